"""What `validate` returns, as text, in notebooks and as a file."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from pyensemble.core.errors import DataError
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.plots import canvas
from r_compat.session import call
from r_compat.validation.checks import Check
from r_compat.validation.scatter import draw_agreement
from r_compat.validation.script import INPUTS_FILE, Script
from r_compat.validation.stage_report import StageReport, html_code, html_table

_UNITS = "A regression's gaps are in standard deviations of the outcome."
_NOT_COMPARED = (
    "Not compared: your own R script. R ran code that was written from this call, on the data as "
    "Python holds it, so a slip in reading or preparing the data, or in porting an argument, is on "
    "both sides. To find those, run `python -m r_compat check SCRIPT.R SCRIPT.py`."
)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(StageReport):
    """The comparison of a workflow with R's.

    Attributes
    ----------
    scores : DataFrame or None
        Each model's AUC or RMSE on the new rows, on both sides. AUC is the mean over the classes.
    pairs : DataFrame
        Every held-out and new prediction, with R's beside ours.
    seconds : Series
        The time that each side took to fit and predict. A first run includes our compiling.
    versions : dict
    models : CaretList
    stack : CaretStack or None
        What the Python side fitted.
    r_warnings : list of str
    """

    checks: Sequence[Check]
    scores: pd.DataFrame | None
    pairs: pd.DataFrame
    seconds: pd.Series
    versions: dict[str, str]
    seed: int
    sample_kind: str
    models: CaretList
    stack: CaretStack | None
    r_warnings: list[str]
    source: Script

    @property
    def verdict(self) -> str:
        """The outcome in words, and what it does not cover."""
        if fault := self._first_fault:
            model = f" of {fault.model!r}" if fault.model else ""
            return f"FAILED. The first divergence from R is in {fault.stage}{model}: {fault.detail}"
        count = len(self._departures())
        plural = "s" if count > 1 else ""
        given = f", given {count} deliberate departure{plural}" if count else ""
        return f"PASSED. Python agrees with R at every stage{given}.\n{_NOT_COMPARED}"

    @property
    def script(self) -> str:
        """The R code that was run. `save_script` writes it together with its data."""
        return self.source.text

    def plot(self) -> Figure:
        """Python's predictions against R's."""
        if self.pairs.empty:
            raise DataError("There is nothing to plot: the two sides fitted different models.")
        return draw_agreement(self.pairs, canvas.new_figure(1, 1))

    def save_script(self, folder: str | Path) -> Path:
        """Write `validate.R` and the data that it reads; `Rscript validate.R` runs it there."""
        script = Path(folder) / "validate.R"
        script.parent.mkdir(parents=True, exist_ok=True)
        call("saveRDS", self.source.inputs_in_r(), str(script.with_name(INPUTS_FILE)))
        script.write_text(self.script, encoding="utf-8")
        return script

    def _facts(self) -> str:
        versions, seconds = self.versions, self.seconds
        return (
            f"Seed {self.seed} ({self.sample_kind}). pyensemble {versions['pyensemble']} took "
            f"{seconds['Python']:.1f} s; caretEnsemble {versions['caretEnsemble']} on R "
            f"{versions['R']} took {seconds['R']:.1f} s."
        )

    def _figures(self) -> str:
        if self.scores is None:
            return self._image()
        scores = self.scores.map("{:.7g}".format).reset_index(names="model")
        return f"{self._image()}<h3>Scores on the new rows</h3>{html_table(scores)}"

    def _appendix(self) -> str:
        note = f"<code>save_script</code> writes it with its data, <code>{INPUTS_FILE}</code>."
        return f"{html_code('The R script', self.script)}<p>{note}</p>"

    def _legend(self) -> list[str]:
        return super()._legend() + ([] if self.models[0].levels else [_UNITS])

    def _image(self) -> str:
        if self.pairs.empty:
            return ""
        picture = io.BytesIO()
        # A figure of pyplot's would stay open, and a notebook would show it a second time.
        figure = draw_agreement(self.pairs, Figure(layout="constrained"))
        figure.savefig(picture, format="png", dpi=110)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'<img alt="Predictions of Python against R" style="max-width:100%" src="{source}">'
