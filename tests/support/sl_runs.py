"""Replays the runs of tests/r_cases/_sl.R."""

from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.core.errors import collected_warnings

NUMBERS = ["a", "b", "c", "d", "e"]
WITH_FACTORS = ["a", "b", "colour", "late", "size"]


def sl_run(case, family, library, columns=NUMBERS, **options):
    rows, options = case["rows"], {"cv_control": {"V": 3}, "n_jobs": 1} | options
    pe.set_seed(1)
    with collected_warnings():
        return pe.sl.super_learner(
            rows[family],
            rows[columns],
            new_x=case["new_rows"][columns],
            family=family,
            sl_library=library,
            **options,
        )


def assert_fit_matches_r(fit, expected, tolerance=1e-8):
    assert fit.library_names == list(expected["names"])
    assert_array_equal(fit.valid_rows[0][:5], expected["first_fold"])
    assert_array_equal(fit.which_screen, expected["screens"])
    ours = {
        "z": fit.z[:4],
        "risk": fit.cv_risk,
        "library": fit.library_predict,
        "coef": fit.coef,
        "pred": fit.sl_predict,
    }
    for name, values in ours.items():
        assert_allclose(values, expected[name], rtol=0, atol=tolerance, err_msg=name)
    assert pe.runif(1)[0] == expected["next_draw"]
