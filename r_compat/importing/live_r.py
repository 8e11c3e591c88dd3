"""All that an import asks of R, where there is one: a live object's bytes, and its predictions."""

import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import collected_warnings
from r_compat.frames import to_r
from r_compat.rds.files import read_file
from r_compat.rds.values import RValue
from r_compat.session import RObject, call, sourced

_SCRIPT = Path(__file__).parent / "predicting.R"


@dataclass(frozen=True)
class Original:
    """The object, or a part of it, as R has it. R is not asked for it until it must predict."""

    fetch: Callable[[], RObject]

    def part(self, key: str | int) -> "Original":
        subscript = key if isinstance(key, str) else key + 1
        return replace(self, fetch=lambda: call(".subset2", self.fetch(), subscript))

    def excluding(self, class_id: int) -> "Original":
        return replace(self, fetch=lambda: _ask("excluding", self.fetch(), class_id))

    def predictions(self, rows: pd.DataFrame, package: str, options: Mapping[str, Any]) -> RValue:
        # Settling ties draws random numbers, which must not move the user's stream.
        keeping_stream = sourced("session.R")["call_keeping_stream"]
        predict, r_rows = sourced(_SCRIPT)["r_predictions"], to_r(rows.reset_index(drop=True))
        with collected_warnings():
            return value_of(call(keeping_stream, predict, self.fetch(), r_rows, package, **options))


def is_live(source: object) -> bool:
    """Whether this is an object of rpy2's, which cannot be unless that has been imported."""
    interface = sys.modules.get("rpy2.rinterface")
    return interface is not None and isinstance(source, interface.Sexp)


def value_of(live: RObject) -> RValue:
    with tempfile.TemporaryDirectory() as folder, collected_warnings():
        path = Path(folder, "object.rds")
        _ask("save_alone", live, str(path))
        return read_file(path, sys.maxsize).value  # It fits in memory, for R has it there.


def loaded_by_r(path: Path, name: str | None) -> RObject:
    return _ask("loaded", str(path), name)


def r_polynomials(n_levels: int) -> FloatArray:
    return np.asarray(value_of(call("stats::contr.poly", n_levels)).numbers())


def _ask(function: str, *args: Any) -> Any:
    return call(sourced(_SCRIPT)[function], *args)
