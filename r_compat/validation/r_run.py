"""The R side of a validation."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import collected_warnings
from pyensemble.model.train import Train
from r_compat.frames import folds_from_r, from_r_frame, from_r_vector, to_r
from r_compat.session import RError, call, sourced
from r_compat.streams import call_keeping_stream, stream_state
from r_compat.validation.plan import ENSEMBLE
from r_compat.validation.records import Record, in_grid_order, in_our_spelling
from r_compat.validation.script import Script

RERUNS = 8

_TIMED = ("list", "stack", "predictions")


class Rerun(NamedTuple):
    """One of R's models, fitted again."""

    results: pd.DataFrame
    z: FloatArray
    predictions: FloatArray


def _quietly(function: str, *args: Any) -> Any:
    """Call a function of `r/records.R`, whose warnings the script has given already."""
    with collected_warnings():
        return call_keeping_stream(sourced("records.R")[function], *args)


def _parts(r_list: Any) -> dict[str, Any]:
    return dict(zip(call("names", r_list), r_list, strict=True))


def _matrix(r_frame: Any) -> FloatArray:
    return np.asarray(from_r_frame(r_frame).to_numpy(float, na_value=np.nan))


def _run(script: Script) -> Any:
    code = to_r({name: "\n".join(lines) for name, lines in script.sections.items()})
    try:
        return call_keeping_stream(sourced("records.R")["run_script"], code, script.inputs_in_r())
    except RError as error:
        failure = RError(f"The workflow runs in Python but not in R. {error}")
        failure.add_note(f"\nThe script was:\n{script.text}")
        raise failure from None


class RRun:
    """Runs the script, and answers questions about what it fitted.

    Attributes
    ----------
    states : the random stream after the "list" and after the "stack".
    fitted : the names of the models that R fitted, the ensemble last.
    predictions : for each of those, a column per class or a single one.
    """

    def __init__(self, script: Script) -> None:
        with collected_warnings() as self.warnings:
            self._scope, sections = _run(script)
        sections = _parts(sections)
        self.seconds = sum(float(sections[name][0][0]) for name in _TIMED)
        self.states = {name: stream_state(sections[name][1]) for name in ("list", "stack")}
        self._names = script.names
        present = set(call("names", self._scope["models"]))
        self.fitted = [name for name, r_name in script.names.items() if r_name in present]
        self.fitted += [ENSEMBLE] if script.sections["stack"] else []
        columns = np.hsplit(_matrix(self._scope["predictions"]), len(self.fitted))
        self.predictions = dict(zip(self.fitted, columns, strict=True))

    def numbers(self, variable: str) -> FloatArray:
        """One of the script's vectors or matrices, flattened."""
        return np.asarray(from_r_vector(call("as.double", self._scope[variable])))

    def record(self, name: str, parameters: list[str]) -> Record:
        parts = _parts(_quietly("record", self._part(name)))
        held_out = _matrix(parts["held_out"])
        tables = {
            key: in_our_spelling(from_r_frame(parts[key]), parameters)
            for key in ("results", "resampled", "best_tune")
        }
        return Record(
            design=_matrix(parts["design"]),
            outcome=_matrix(parts["outcome"])[:, 0],
            classes=list(parts["classes"]),
            folds=list(
                zip(*(folds_from_r(parts[k]) for k in ("index", "index_out")), strict=False)
            ),
            seeds=np.asarray(from_r_vector(parts["seeds"])),
            results=in_grid_order(tables["results"], parameters),
            resampled=tables["resampled"],
            best_tune=tables["best_tune"],
            z_rows=held_out[:, 0].astype(np.int64),
            z=held_out[:, 1:],
        )

    def reruns(self, name: str, like: Train, choice: int, reseed: bool) -> list[Rerun]:
        """R's model from other seeds or other last bits, keeping row `choice` of its results."""
        part, parameters = self._part(name), list(like.best_tune)
        settings = reseed, choice + 1, to_r(list(like.steps) or None), to_r(like.dataset.weights)
        runs = []
        for number in range(1, RERUNS + 1):
            results, held_out, predictions = _quietly("rerun", part, number, *settings)
            table = in_grid_order(in_our_spelling(from_r_frame(results), parameters), parameters)
            runs.append(Rerun(table, _matrix(held_out)[:, 1:], _matrix(predictions)))
        return runs

    def _part(self, name: str) -> Any:
        return _quietly("fitted_part", self._scope, self._names[name], name == ENSEMBLE)


def r_versions(packages: Iterable[str]) -> dict[str, str]:
    versions = {name: str(_quietly("package_version_of", name)[0]) for name in packages}
    return {"R": str(_quietly("package_version_of", "base")[0]), **versions}
