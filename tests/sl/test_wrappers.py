"""Each wrapper and screener against R, the next random number included."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.sl import rounds
from tests.support.sl_runs import NUMBERS, WITH_FACTORS, assert_fit_matches_r, sl_run

SHORT_GBM = pe.sl.learner(
    "SL.gbm", "short_gbm", gbm_trees=200, shrinkage=0.05, n_cores=1, n_minobsinnode=4
)
FOREST3 = pe.sl.learner("screen.randomForest", "screen.forest3", nVar=3, ntree=100)
ADDITIVE_EARTH = pe.sl.learner("SL.earth", "additive_earth", degree=1)
QUICK = ["glm", "glm.interaction", "lm", "lda", "qda", "gam", "bayesglm", "stepAIC"]
FAMILIES = pytest.mark.parametrize("family", ["gaussian", "binomial"])


def named(name):
    return {own.name: own for own in (SHORT_GBM, FOREST3, ADDITIVE_EARTH)}.get(name, name)


def wrappers():
    names = {*pe.sl.list_wrappers("SL"), "short_gbm"} - {"SL.mean", "SL.gbm"}
    return [
        pytest.param(name, marks=() if name[3:] in QUICK else pytest.mark.slow)
        for name in sorted(names)
    ]


@FAMILIES
@pytest.mark.parametrize("name", wrappers())
def test_wrapper_equals_r(r_case, name, family):
    case = r_case("sl_wrappers")
    fit = sl_run(case, family, ["SL.mean", named(name)], obs_weights=case["rows"]["w"])
    expected = case["runs"][f"{name} {family}"]
    assert_fit_matches_r(fit, expected, 1e-4 if name == "SL.gam" else 1e-8)
    if not fit.errors_in_library.any():
        later = fit.predict(case["new_rows"][NUMBERS])
        assert_allclose(later.library_predict, fit.library_predict, rtol=0, atol=1e-14)


@pytest.mark.slow
@FAMILIES
@pytest.mark.parametrize("name", [*pe.sl.list_wrappers("screen")[1:], "screen.forest3"])
def test_screener_equals_r(r_case, name, family):
    case = r_case("sl_wrappers")
    fit = sl_run(case, family, ["SL.mean", ["SL.glm", named(name)]])
    assert_fit_matches_r(fit, case["runs"][f"{name} {family}"])


@pytest.mark.slow
@FAMILIES
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_all_wrappers_together_take_or_refuse_factors_as_in_r(r_case, family, n_jobs):
    case = r_case("sl_wrappers")
    expected = case["runs"][f"factors {family}"]
    library = [named(name.removesuffix("_All")) for name in expected["names"]]
    fit = sl_run(case, family, library, WITH_FACTORS, n_jobs=n_jobs)
    exact = np.array(fit.library_names) != "SL.gam_All"
    assert_allclose(fit.cv_risk[exact], expected["risk"][exact], rtol=0, atol=1e-8)
    assert_fit_matches_r(fit, expected, 1e-4)


@pytest.mark.slow
@FAMILIES
def test_workers_change_no_number_and_nothing_is_fitted_twice(r_case, family, monkeypatch):
    case = r_case("sl_wrappers")
    names = set(pe.sl.list_wrappers("SL")) - {"SL.gbm", "SL.xgboost", "SL.step.interaction"}
    library = [*sorted(names), SHORT_GBM, pe.sl.learner(SHORT_GBM, "on_workers", n_cores=None)]
    alone, after = sl_run(case, family, library), pe.runif(1)
    finish, endings = rounds.Rounds.finish, []

    def watched(self, pool):
        endings.append(finish(self, pool))
        return endings[-1]

    monkeypatch.setattr(rounds.Rounds, "finish", watched)
    shared = sl_run(case, family, library, n_jobs=2)
    assert shared.z.equals(alone.z)
    assert shared.library_predict.equals(alone.library_predict)
    assert pe.runif(1) == after
    assert endings == [True]


@pytest.mark.slow
@FAMILIES
def test_unordered_factors_equal_r(r_case, family):
    case, library = r_case("sl_wrappers"), ["SL.randomForest", SHORT_GBM, "SL.glmnet"]
    fit = sl_run(case, family, library, ["colour", "a", "b"])
    assert_fit_matches_r(fit, case["runs"][f"unordered {family}"])


@pytest.mark.slow
@FAMILIES
def test_settings_in_rs_spelling_equal_r(r_case, family):
    case = r_case("sl_wrappers")
    library = [pe.sl.learner(base, f"{base}_1", **own) for base, own in case["settings"].items()]
    assert_fit_matches_r(sl_run(case, family, library), case["runs"][f"settings {family}"])
