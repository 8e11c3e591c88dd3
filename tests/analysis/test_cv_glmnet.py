"""cv_glmnet against R's cv.glmnet."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.analysis.penalty_choice import cv_glmnet
from tests.support.r_values import case_data, case_split, predictors, run_names
from tests.support.train_runs import snake


def replay(call):
    rows, test = case_split(call["data"])
    rows = rows.iloc[: int(call["rows"])] if call["rows"] else rows
    given = (call["arguments"] or {}).items()
    arguments = {"nlambda": 20} | {"lambda_" if k == "lambda" else snake(k): v for k, v in given}
    if call["weighted"]:
        arguments["weights"] = np.arange(len(rows)) % 3 + 1
    if call["own_folds"]:
        arguments["foldid"] = np.resize([1, 2, 2, 3, 4], len(rows))
    pe.set_seed(5)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*as in R")
        fit = cv_glmnet(predictors(rows), rows["y"], family=call["family"], **arguments)
    return fit, predictors(test).head(3)


@pytest.mark.parametrize("name", run_names("cv_glmnet"))
def test_equals_r(r_case, name):
    r = r_case("cv_glmnet")[name]
    fit, test = replay(r["call"])
    assert pe.runif(1)[0] == r["next_draw"]
    ours = {
        "lambda": fit.lambda_,
        "cvm": fit.cvm,
        "cvsd": fit.cvsd,
        "chosen": [fit.lambda_min, fit.lambda_1se],
        "coef": fit.coef("lambda.min"),
        "link": fit.predict(test),
        "response": fit.predict(test, 0.02, "response"),
    }
    # The least of these penalties separates iris, which glmnet's parity note covers.
    tolerance = 1e-6 if name == "own_class_penalties" else 1e-8
    for what, values in ours.items():
        assert_allclose(values, r[what], rtol=tolerance, atol=1e-9, err_msg=what)
    assert_array_equal(fit.nzero, r["nzero"])
    assert fit.name.lower() == r["name"].lower()
    if fit.levels:
        assert_array_equal(fit.predict(test, "lambda.min", "class").astype(str), r["class"])


@pytest.fixture(scope="module")
def pima():
    frame = case_data("pima")
    return predictors(frame), frame["y"]


@pytest.fixture(scope="module")
def lasso(pima):
    return cv_glmnet(*pima, family="binomial", nlambda=10, rng=1)


def test_numbers_and_arrays_give_the_same_fit(pima, lasso):
    x, y = pima[0].to_numpy(), pima[1].cat.codes.to_numpy()
    again = cv_glmnet(x, y, family="binomial", nlambda=10, foldid=lasso.foldid - 1)
    assert_allclose(again.cvm, lasso.cvm)
    assert_allclose(again.predict(x), lasso.predict(pima[0].iloc[:, ::-1]))


def test_several_penalties_give_a_column_each(pima, lasso):
    both = [lasso.lambda_min, lasso.lambda_1se]
    assert_allclose(lasso.coef(both).iloc[:, 1], lasso.coef())
    assert_allclose(lasso.predict(pima[0], both).iloc[:, 0], lasso.predict(pima[0], "lambda_min"))
    assert list(lasso.coef().index) == ["(Intercept)", *pima[0].columns]


def test_a_row_with_a_gap_keeps_its_place(pima, lasso):
    rows = pima[0].head(3).assign(glu=[100, np.nan, 150])
    with pytest.warns(pe.PyensembleWarning, match="'glu'"):
        assert lasso.predict(rows, type="class").isna().tolist() == [False, True, False]


def test_print_and_plot_show_both_choices(lasso):
    from matplotlib.figure import Figure

    assert "Binomial Deviance" in repr(lasso)
    assert f"{lasso.lambda_1se:.5f}"[:-1] in repr(lasso)
    axes = Figure().subplots()
    lasso.plot(axes)
    assert [line.get_xdata()[0] for line in axes.lines[-2:]] == [lasso.lambda_min, lasso.lambda_1se]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"family": "gaussian"}, 'Pass family="binomial"'),
        ({"family": "cox"}, "family must be one of"),
        ({"family": "multinomial", "type_measure": "auc"}, "type_measure must be one of"),
        ({"nfolds": 2}, "nfolds must be"),
        ({"foldid": [1, 2] * 100}, "has 2 folds"),
        ({"foldid": [1, 2, 3]}, "foldid has 3 values"),
        ({"lambda_": 0.1}, "at least two"),
        ({"lambda_": [1, -1]}, "negative"),
        ({"standardise": False}, "standardize"),
    ],
)
def test_slips_are_named_before_any_draw(pima, arguments, message):
    pe.set_seed(1)
    with pytest.raises(pe.PyensembleError, match=message):
        cv_glmnet(*pima, **{"family": "binomial"} | arguments)
    assert pe.runif(1) == pe.runif(1, rng=1)


def test_unusable_data_is_refused(pima):
    x, y = pima
    with pytest.raises(pe.DataError, match="missing values in 'glu'"):
        cv_glmnet(x.assign(glu=x["glu"].mask(x.index == 3)), y, family="binomial")
    with pytest.raises(pe.DataError, match=r"Without fold \d+, y has [01] row"):
        cv_glmnet(x, pd.Series(["a"] * 2 + ["b"] * 198), family="binomial", nlambda=3)
    with pytest.raises(pe.DataError, match="models counts"):
        cv_glmnet(x, x["bmi"].to_numpy() - 30, family="poisson")


def test_as_estimator_predicts_at_one_penalty():
    rows = case_data("pima")
    x, y = predictors(rows), rows["y"].cat.reorder_categories(rows["y"].cat.categories[::-1])
    lasso = pe.cv_glmnet(x, y, family="binomial", nfolds=3, nlambda=10, rng=1)
    estimator = lasso.as_estimator("lambda.min")
    second = list(estimator.classes_).index(lasso.levels[1])
    expected = lasso.predict(x, "lambda.min", "response")
    assert_allclose(estimator.predict_proba(x)[:, second], expected)
    assert_array_equal(estimator.predict(x), lasso.predict(x, "lambda.min", "class"))
    line = pe.cv_glmnet(x.iloc[:, 1:], x.iloc[:, 0], nfolds=3, nlambda=10, rng=1)
    assert_allclose(line.as_estimator().predict(x), line.predict(x))
    with pytest.raises(pe.ArgumentError, match="choose one"):
        line.as_estimator([0.1, 0.2])
