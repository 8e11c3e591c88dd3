"""Models fitted in live R, from the data and shorthands of tests/against_r/from_r_models.R."""

from pathlib import Path

import numpy as np

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from r_compat import from_r, from_r_frame
from r_compat.session import call, sourced

_SHORTHANDS = Path(__file__).parents[1] / "against_r" / "from_r_models.R"


def in_r(code):
    """The value of R code, without R's warnings. Its assignments last."""
    with collected_warnings():
        return call("eval", call("parse", text=code), sourced(_SHORTHANDS))


def fit_in_r(code):
    """Fit a model, which R then knows as `model`."""
    return in_r(f"set.seed(2); model <- {code}")


def r_array(code):
    value = in_r(code)
    return np.array(value, dtype=float)


def r_frame(code):
    return from_r_frame(in_r(f"as.data.frame({code})"))


def imported(code):
    """Fit and import a model, never mind whether it could be checked."""
    fitted = fit_in_r(code)
    with collected_warnings():
        return from_r(fitted)


def predicted(model, rows):
    """The counterpart of `predicted` in R."""
    is_classifier = isinstance(model, pe.Train) and model.levels
    made = model.predict(rows, type="prob") if is_classifier else model.predict(rows)
    return made.to_numpy().reshape(len(rows), -1)


def assert_predicts_as_r(model, rows="new"):
    expected = r_array(f"predicted(model, {rows})")
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(predicted(model, r_frame(rows)), expected, rtol=0, atol=1e-8)
