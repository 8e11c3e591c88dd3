"""What `validate` returns, as text, in notebooks and as a file."""

import base64
import html
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from pyensemble.core.display import html_text
from pyensemble.core.errors import DataError
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.plots import canvas
from r_compat.session import call
from r_compat.validation.checks import Check
from r_compat.validation.scatter import draw_agreement
from r_compat.validation.script import INPUTS_FILE, Script

_MEANINGS = {
    "match": "equal, or within the method's tolerance",
    "within spread": "as close to R as R is to itself under other seeds or, if numerical, rounding",
    "inherited": "beyond the tolerance, but only through accepted gaps in this stage's inputs",
    "fault": "a difference that nothing accounts for; later faults may only follow from it",
}
_UNITS = "A regression's gaps are in standard deviations of the outcome."
_SHADES = {"match": "#2a94", "within spread": "#29d4", "inherited": "#29d4", "fault": "#e336"}
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-size: 14px }
th, td { padding: 2px 10px; border-bottom: 1px solid #ddd; vertical-align: top }
pre { background: #f5f5f5; padding: 1em; overflow-x: auto }
"""


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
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
    def passed(self) -> bool:
        """Whether no stage has a fault. Deliberate departures from R are no faults."""
        return self._first_fault is None

    @property
    def first_divergence(self) -> str | None:
        """The stage of the first fault, such as "folds"; None if there is none."""
        return self._first_fault.stage if self._first_fault else None

    @property
    def table(self) -> pd.DataFrame:
        """A row per check in the order of events, then a row per deliberate departure."""
        return pd.DataFrame(self.checks)

    @property
    def script(self) -> str:
        """The R code that was run. `save_script` writes it together with its data."""
        return self.source.text

    def __bool__(self) -> bool:
        return self.passed

    def plot(self) -> Figure:
        """Python's predictions against R's."""
        if self.pairs.empty:
            raise DataError("There is nothing to plot: the two sides fitted different models.")
        return draw_agreement(self.pairs, canvas.new_figure(1, 1))

    def save(self, path: str | Path) -> Path:
        """Write the report as one HTML file, which needs no other file and leaves out the data."""
        versions = pd.DataFrame(self.versions.items(), columns=["software", "version"])
        warnings = "".join(f"<li>{html_text(warning)}</li>" for warning in self.r_warnings)
        page = (
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
            f"<title>pyensemble against R</title><style>{_STYLE}</style></head>\n<body>"
            f"<h1>pyensemble against R</h1>{self._repr_html_()}"
            + f"<h3>R's warnings</h3><ul>{warnings}</ul>"
            * bool(warnings)
            + f"<h3>Versions</h3>{_html_table(versions)}<h3>The R script</h3>"
            f"<p><code>save_script</code> writes it with its data, <code>{INPUTS_FILE}</code>.</p>"
            f"<pre>{html.escape(self.script)}</pre></body></html>\n"
        )
        Path(path).write_text(page, encoding="utf-8")
        return Path(path)

    def save_script(self, folder: str | Path) -> Path:
        """Write `validate.R` and the data that it reads; `Rscript validate.R` runs it there."""
        script = Path(folder) / "validate.R"
        script.parent.mkdir(parents=True, exist_ok=True)
        call("saveRDS", self.source.inputs_in_r(), str(script.with_name(INPUTS_FILE)))
        script.write_text(self.script, encoding="utf-8")
        return script

    def __repr__(self) -> str:
        shown = self._shown_checks()
        widths = [max(map(len, [str(name), *shown[name]])) for name in shown]
        rows = [shown.columns, *shown.to_numpy()]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        departures = "".join(f"\n- {text}" for text in self._departures())
        blocks = [self._verdict(), self._facts(), "\n".join(lines), "\n".join(self._legend())]
        blocks += [f"Deliberate departures from R:{departures}"] if departures else []
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        departures = "".join(f"<li>{html_text(text)}</li>" for text in self._departures())
        scores = self.scores
        return (
            f'<div class="pyensemble"><p><b>{html_text(self._verdict())}</b></p>'
            f"<p>{html_text(self._facts())}</p>{self._image()}"
            + f"<h3>Deliberate departures from R</h3><ul>{departures}</ul>" * bool(departures)
            + (
                "<h3>Scores on the new rows</h3>"
                + _html_table(scores.map("{:.7g}".format).reset_index(names="model"))
                if scores is not None
                else ""
            )
            + f"<h3>Stages</h3>{_html_table(self._shown_checks())}"
            + f"<p>{'<br>'.join(map(html_text, self._legend()))}</p></div>"
        )

    @property
    def _first_fault(self) -> Check | None:
        return next((check for check in self.checks if check.failed), None)

    def _verdict(self) -> str:
        if fault := self._first_fault:
            model = f" of {fault.model!r}" * bool(fault.model)
            return f"FAILED. The first divergence from R is in {fault.stage}{model}: {fault.detail}"
        count = len(self._departures())
        departures = f", given {count} deliberate departure{'s' * (count > 1)}" * bool(count)
        return f"PASSED. Python agrees with R at every stage{departures}."

    def _facts(self) -> str:
        versions, seconds = self.versions, self.seconds
        return (
            f"Seed {self.seed} ({self.sample_kind}). pyensemble {versions['pyensemble']} took "
            f"{seconds['Python']:.1f} s; caretEnsemble {versions['caretEnsemble']} on R "
            f"{versions['R']} took {seconds['R']:.1f} s."
        )

    def _shown_checks(self) -> pd.DataFrame:
        table = self.table[self.table["status"] != "departure"]
        return table.assign(gap=table["gap"].map(_brief), allowed=table["allowed"].map(_brief))

    def _departures(self) -> list[str]:
        rows = (check for check in self.checks if check.status == "departure")
        return [f"{row.model}: " * bool(row.model) + row.detail for row in rows]

    def _legend(self) -> list[str]:
        seen = {check.status for check in self.checks}
        lines = [f"{status}: {meaning}." for status, meaning in _MEANINGS.items() if status in seen]
        return lines + [_UNITS] * (self.models[0].levels is None)

    def _image(self) -> str:
        if self.pairs.empty:
            return ""
        picture = io.BytesIO()
        # A figure of pyplot's would stay open, and a notebook would show it a second time.
        figure = draw_agreement(self.pairs, Figure(layout="constrained"))
        figure.savefig(picture, format="png", dpi=110)
        source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
        return f'<img alt="Predictions of Python against R" style="max-width:100%" src="{source}">'


def _brief(number: float) -> str:
    return "" if math.isnan(number) else f"{number:.2g}"


def _html_table(table: pd.DataFrame) -> str:
    def cell(name: str, value: str) -> str:
        shade = f";background:{_SHADES[value]};white-space:nowrap" if name == "status" else ""
        return f'<td style="text-align:left{shade}">{html_text(value)}</td>'

    head = "".join(f'<th style="text-align:left">{html_text(name)}</th>' for name in table)
    rows = "".join(f"<tr>{''.join(map(cell, table.columns, row))}</tr>" for row in table.to_numpy())
    return f"<table><tr>{head}</tr>{rows}</table>"
