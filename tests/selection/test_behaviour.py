"""What rfe and sbf promise beyond R's numbers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

import pyensemble as pe
from tests.support.r_values import case_data, predictors

CV = {"method": "cv", "number": 3}


@pytest.fixture
def pima():
    rows = case_data("pima")
    return predictors(rows), rows["y"]


def by_rfe(data, functions, control=(), **args):
    settings = pe.rfe_control(functions, **CV | dict(control))
    return pe.rfe(*data, **{"sizes": [2, 4], "rng": 1, "n_jobs": 1} | args, rfe_control=settings)


def by_sbf(data, functions, control=(), **args):
    settings = pe.sbf_control(functions, **CV | dict(control))
    return pe.sbf(*data, **{"rng": 1, "n_jobs": 1} | args, sbf_control=settings)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")
def test_pure_noise_scores_as_chance():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 5000))).add_prefix("v")
    data = x, pd.Series(["a", "b"] * 40)
    eliminated = by_rfe(data, "rfFuncs", {"number": 5}, sizes=[10, 40], ntree=50)
    filtered = by_sbf(data, "rfSBF", {"number": 5}, ntree=50)
    for model in (eliminated, filtered):
        assert model.results["Accuracy"].between(0.33, 0.67).all()  # Three standard errors.
    # The same filter before resampling does find "signal", so this test can fail.
    control = pe.train_control("cv", 5)
    leaky = pe.train(x[filtered.opt_variables], data[1], method="knn", tr_control=control, rng=1)
    assert leaky.results["Accuracy"].min() > 0.85


@pytest.mark.parametrize(("select", "functions"), [(by_rfe, "lrFuncs"), (by_sbf, "ldaSBF")])
def test_held_out_outcomes_cannot_reach_their_predictions(pima, select, functions):
    (x, y), control = pima, {"index": [np.arange(120)], "save_details": True}
    flipped = y.copy()
    flipped.iloc[120:] = y.iloc[120:].to_numpy()[::-1]
    made = [select((x, outcome), functions, control).pred["Yes"] for outcome in (y, flipped)]
    assert_array_equal(*made)


def test_selections_stack_beside_other_models(pima):
    folds = pe.create_folds(pima[1], 3, return_train=True, rng=1)
    control = pe.train_control("cv", index=folds)
    models = pe.caret_list(*pima, method_list=["glm"], tr_control=control, rng=1, n_jobs=1)
    eliminated = by_rfe(pima, "ldaFuncs", {"index": folds, "save_details": True})
    inner = {"method": "lda", "tr_control": pe.train_control("none")}
    models = models + eliminated + by_sbf(pima, "caretSBF", {"index": folds}, **inner)
    assert list(models) == ["glm", "rfe", "sbf"]
    held = eliminated.pred.query("Variables == @eliminated.opt_size").sort_values("row_index")
    assert_allclose(models.predict()["rfe"], held["Yes"])
    stack = pe.caret_stack(models, method="glm", rng=1, n_jobs=1)
    assert stack.predict(pima[0]).notna().all(axis=None)
    assert pe.var_imp(models)["rfe"].max() == pytest.approx(100)
    assert "rfe" in repr(pe.resamples(models).summary())


def test_new_rows_need_only_the_selected_columns(pima):
    model = by_rfe(pima, pe.rfe_functions("lrFuncs", select_size=lambda *_: 2))
    few = pima[0][model.predictors()]
    direct = pe.fit(few, pima[1], method="glm", family="binomial")
    assert_allclose(model.predict(few.iloc[:, ::-1], "prob"), direct.predict(few, "prob"))
    pd.testing.assert_series_equal(model.coef(), direct.coef())


def test_a_trained_final_model_shows_as_itself(pima):
    model = by_sbf(pima, "caretSBF", method="glm", tr_control=pe.train_control("none"))
    direct = pe.fit(pima[0][model.opt_variables], pima[1], method="glm", family="binomial")
    assert_allclose(model.coef(), direct.coef())
    assert_allclose(model.as_statsmodels().params, direct.coef())
    assert model.plot_model().axes


def test_workers_change_nothing(pima):
    def run(n_jobs):
        stream = pe.RandomStream(1)
        model = by_rfe(pima, "rfFuncs", {"seeds": True}, ntree=9, n_jobs=n_jobs, rng=stream)
        return model.variables, model.predict(type="prob"), stream.runif(1)

    for one, other in zip(run(1), run(2), strict=True):
        assert_array_equal(one, other)


@pytest.mark.slow
def test_own_functions_that_copy_a_set_give_its_results(pima):
    calls = []

    def fit(x, y, first, last, rng, ntree):
        calls.append((first, last))
        return pe.fit(x, y, method="randomForest", importance=True, ntree=ntree, rng=rng)

    own, built_in = by_rfe(pima, {"fit": fit}, ntree=9), by_rfe(pima, "rfFuncs", ntree=9)
    pd.testing.assert_frame_equal(own.results, built_in.results)
    assert own.opt_variables == built_in.opt_variables
    assert calls == [(True, False), (False, False), (False, False)] * 3 + [(False, True)]


def test_a_scikit_learn_fit_needs_no_pred_or_rank(pima):
    x = (pima[0] - pima[0].mean()) / pima[0].std()
    model = by_rfe((x, pima[1]), {"fit": lambda x, y: LogisticRegression().fit(x, y)})
    assert model.opt_variables[0] == "glu"
    expected = model.final_model.predict_proba(x[model.opt_variables])
    assert_allclose(model.predict(x, "prob"), expected)


@pytest.mark.parametrize(
    "rank",
    [
        lambda model, x, y: x.mean().to_numpy(),
        lambda model, x, y: x.mean().sort_index(),
        lambda model, x, y: x.mean().nlargest(7).rename_axis("var").reset_index(name="Overall"),
    ],
)
def test_own_rank_and_pred(pima, rank):
    own = {"fit": lambda x, y: y.mode()[0], "pred": lambda label, x: [label] * len(x)}
    model = by_rfe(pima, own | {"rank": rank})
    assert model.opt_variables == ["glu", "bp"]
    assert set(model.predict()) == {"No"}
    with pytest.raises(pe.ArgumentError, match="no class probabilities"):
        model.predict(type="prob")


@pytest.mark.parametrize("multivariate", [False, True])
def test_own_score_and_filter(pima, multivariate):
    own = pe.sbf_functions("ldaSBF", score=lambda x, y: x.mean(), filter=lambda s, x, y: s > 50)
    assert by_sbf(pima, own, {"multivariate": multivariate}).opt_variables == ["glu", "bp"]


def test_without_survivors_the_model_is_constant():
    x, y = pd.DataFrame({"flat": 0.1, "even": [0, 0, 1, 1] * 10}), pd.Series([1.0, 2, 2, 1] * 10)
    for data in ((x, y + np.arange(40) % 2 / 100), ("y ~ .", x.assign(y=y + np.arange(40) % 2))):
        model = by_sbf(data, "lmSBF")
        assert model.opt_variables == []
        assert_allclose(model.predict(x), model.dataset.outcome.values.mean())
        assert "predicts a constant" in repr(model)


def test_factors_are_ranked_and_filtered_whole():
    rows = case_data("mixed_regression")
    data = predictors(rows), rows["y"]
    assert set(by_rfe(data, "lmFuncs").variables["var"]) == set(data[0])
    with pytest.warns(pe.DepartureWarning, match="filtered_as_text"):
        assert {"smooth", "size"} <= set(by_sbf(data, "lmSBF").opt_variables)


def test_ranking_four_classes_is_a_departure():
    with pytest.warns(pe.DepartureWarning, match="as_r=True"):
        model = by_rfe(("y ~ .", case_data("vehicle")), "ldaFuncs")
    assert model.departures == ("ranked_classes",)


@pytest.mark.slow
def test_printouts_and_plots(pima):
    eliminated, filtered = by_rfe(pima, "ldaFuncs"), by_sbf(pima, "ldaSBF")
    (marked,) = (line for line in repr(eliminated).splitlines() if line.endswith("*"))
    assert marked.split()[0] == str(eliminated.opt_size)
    assert "glu (100%)" in repr(filtered)
    line = eliminated.plot().axes[0].lines[0]
    assert_allclose(line.get_ydata(), eliminated.results["Accuracy"])
    assert max(bar.get_width() for bar in filtered.plot().axes[0].patches) == 1
    assert sum(bar.get_height() for bar in filtered.plot("Kappa").axes[0].patches) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: by_rfe(d, "rfSBF"), "Did you mean|must be one of"),
        (lambda d: by_rfe(d, "lmFuncs"), "cannot fit two classes"),
        (lambda d: by_rfe(d, "ldaFuncs", sizes=[0]), "Each size"),
        (lambda d: by_rfe(d, "rfFuncs", method="glm"), "is for train"),
        (lambda d: by_rfe(d, "rfFuncs", ntrees=3), "Did you mean 'ntree'"),
        (lambda d: by_rfe(d, "rfFuncs", weights=d[0]["age"]), "cannot follow"),
        (lambda d: by_rfe(d, "ldaFuncs", {"seeds": [1, 2, 3, 4]}), "at least 3 integers"),
        (lambda d: by_rfe(d, "ldaFuncs", {"method": "oob"}), "cannot be scored"),
        (lambda d: by_rfe(d, {"ranks": len}), "no 'ranks'"),
        (lambda d: by_rfe(d, pe.rfe_functions("ldaFuncs", rank=lambda *_: [1])), "1 values for 7"),
        (lambda d: by_rfe(d, pe.rfe_functions("ldaFuncs", select_size=lambda *_: 3)), "2, 4, 7"),
        (lambda d: by_sbf((d[0].assign(f=list("ab") * 100), d[1]), "rfSBF"), "factor 'f'"),
        (lambda d: by_sbf((d[0].mask(d[0] > 190), d[1]), "ldaSBF"), "missing values"),
        (lambda d: pe.rfe(*d, rfe_control=pe.train_control()), "must come from pe.rfe_control"),
    ],
)
def test_slips_are_named(pima, call, message):
    with pytest.raises(pe.PyensembleError, match=message):
        call(pima)
