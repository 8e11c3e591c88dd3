"""caret's own nnls, and the corners in which a method says that it leaves R."""

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from pyensemble.learners import XGBTreeRegressor
from tests.support.r_values import case_data, predictors
from tests.support.train_runs import assert_train_matches_r

CARS = case_data("cars")
X = predictors(CARS)


def fit_once(method, x=X, y=CARS.y, **arguments):
    return pe.train(x, y, method=method, tr_control=pe.train_control("none"), rng=1, **arguments)


def warnings_of(learner, x):
    with collected_warnings() as messages:
        learner.fit(x, CARS.y)
    return " ".join(messages)


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
def test_nnls_without_normalizing_is_carets(r_case, tmp_path):
    record = r_case("method_departures")
    assert_train_matches_r(record["nnls_run"], normalize=False)
    model = fit_once("nnls", normalize=False)
    table = pe.var_imp(model, scale=False).loc[list(X)]
    assert_allclose(np.ravel(table), record["nnls_importance"], atol=1e-9)
    pe.save(model, tmp_path / "nnls")
    assert_allclose(pe.load(tmp_path / "nnls").predict(X), model.predict(X))


def test_nnls_as_a_meta_learner_normalizes_unless_told_not_to():
    models = pe.caret_list(X, CARS.y, method_list=["lm", "pls"], n_jobs=1, rng=1)
    usual = pe.caret_stack(models, method="nnls", n_jobs=1, rng=1).weights
    raw = pe.caret_stack(models, method="nnls", normalize=False, n_jobs=1, rng=1).weights
    assert abs(raw.sum() - 1) > 1e-3
    assert_allclose(usual, raw / raw.sum())


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
def test_carets_nnls_is_not_for_classes():
    with pytest.raises(pe.ArgumentError, match="numeric outcome"):
        fit_once("nnls", y=np.where(CARS.y > 20, "high", "low"), normalize=False)


def test_pls_beyond_the_rank_warns_and_gives_the_model_at_the_rank(r_case):
    collinear = X[["wt", "hp", "qsec"]].assign(both=X.wt + X.qsec)
    with pytest.warns(pe.PyensembleWarning, match="room for only 3 component"):
        model = fit_once("pls", collinear, tune_grid={"ncomp": 4})
    assert_allclose(model.predict(collinear), r_case("method_departures")["pls_at_rank"])


@pytest.mark.slow
def test_pca_nnet_after_pca_keeps_the_inputs_that_caret_loses(r_case):
    record, grid = r_case("method_departures"), {"size": 1, "decay": 0.1}
    plain = fit_once("pcaNNet", tune_grid=grid, linout=True)
    assert plain.final_model.rotation_.shape[1] == record["network_inputs"]
    with pytest.warns(pe.PyensembleWarning, match="network without inputs"):
        model = fit_once("pcaNNet", tune_grid=grid, linout=True, pre_process="pca")
    assert record["network_inputs_after_pca"] == 0
    assert np.corrcoef(model.predict(X), CARS.y)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("version", "tested"), [("3.2.1", True), ("3.5.0", False), ("3.20.0", False)]
)
def test_an_untested_xgboost_is_announced(monkeypatch, version, tested):
    monkeypatch.setattr(xgboost, "__version__", version)
    said = warnings_of(XGBTreeRegressor(2, random_state=1), X)
    assert not said if tested else f"{version} is installed" in said
