import numpy as np
import pytest

import pyensemble as pe
from tests.support.r_values import case_data, run_names
from tests.support.train_runs import assert_train_matches_r


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("controls"))
def test_train_equals_r(r_case, name):
    record = r_case("controls")[name]
    model = assert_train_matches_r(record)
    theirs = record["results"].columns.drop("parameter", errors="ignore")
    assert len(model.results.columns) == len(theirs)


def fit(method="lm", *, control, **arguments):
    cars = case_data("cars")
    return pe.train("y ~ wt + hp", cars, method=method, tr_control=control, rng=1, **arguments)


def test_oob_has_scores_but_no_held_out_rows():
    model = fit("rf", control=pe.train_control("oob", save_predictions=True), ntree=9)
    assert "out-of-bag" in str(model)
    assert model.pred is None
    assert model.resample is None
    assert pe.extract_metric(model)["value"][0] == model.results["RMSE"].min()


def test_oob_refuses_what_it_cannot_score():
    control = pe.train_control("oob")
    with pytest.raises(pe.ArgumentError, match=r"'lm' has no out-of-bag scores.*'rf'"):
        fit(control=control)
    with pytest.raises(pe.ArgumentError, match=r"'MAE' is not computed.*'RMSE', 'Rsquared'"):
        fit("rf", control=control, ntree=5, metric="MAE")


@pytest.mark.parametrize("given", [3, (1, 2, 3), ("0", "1"), "no"])
def test_bounds_must_be_a_pair(given):
    with pytest.raises(pe.ArgumentError, match="a lower and an upper limit"):
        pe.train_control(prediction_bounds=given)


def test_bounds_may_not_cross():
    with pytest.raises(
        pe.ArgumentError, match=r"lower limit of 50, above its upper limit of 35.075"
    ):
        fit(control=pe.train_control("none", prediction_bounds=(50, True)))


def test_zero_is_a_bound_and_it_is_saved(tmp_path):
    model = fit(control=pe.train_control("boot632", 2, prediction_bounds=(0, None)))
    pe.save(model, tmp_path / "model")
    loaded = pe.load(tmp_path / "model")
    new = case_data("cars")[:3].assign(wt=[50, -50, np.nan])
    low, high, unknown = loaded.predict(new)
    assert (low, high > 100, np.isnan(unknown)) == (0, True, True)
    assert loaded.results.equals(model.results)


def test_a_cache_tells_the_bootstraps_apart(tmp_path):
    for scheme in ("boot632", "optimism_boot", "optimism_boot"):
        control = pe.train_control(scheme, 2)
        assert fit(control=control, cache_dir=tmp_path).results.equals(fit(control=control).results)
