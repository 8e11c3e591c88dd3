"""Users' own learners, results in use, and the messages for bad input."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from tests.support.sl_runs import NUMBERS, WITH_FACTORS, sl_run


@pytest.fixture
def case(r_case):
    return r_case("sl_wrappers")


@pytest.fixture
def fitted(case):
    def fit(y=None, x=None, function=pe.sl.super_learner, **options):
        y = case["rows"]["binomial"] if y is None else y
        x = case["rows"][NUMBERS] if x is None else x
        usual = {"sl_library": ["SL.mean", "SL.lm"], "cv_control": {"V": 3}, "n_jobs": 1, "rng": 1}
        return function(y, x, **usual | options)

    return fit


def least_squares(Y, X, newX, obsWeights, **rest):
    model = LinearRegression().fit(X, Y, sample_weight=obsWeights)
    return {"pred": model.predict(newX), "fit": model}


def first_columns(x, count):
    return x.columns[:count]


def test_estimators_and_functions_equal_the_wrapper_of_the_same_model(case):
    library = ["SL.lm", LinearRegression(), least_squares]
    fit = sl_run(case, "gaussian", library, obs_weights=case["rows"]["w"])
    assert fit.library_names == ["SL.lm_All", "LinearRegression_All", "least_squares_All"]
    for table in (fit.z, fit.predict(case["new_rows"]).library_predict):
        assert_allclose(table, table.iloc[:, [0, 0, 0]], atol=1e-10)


def test_a_classifier_predicts_the_chance_of_a_one_and_gets_contrasts(case):
    unpenalised = pe.sl.learner(LogisticRegression(), "logit", C=1e12, tol=1e-10)
    fit = sl_run(case, "binomial", ["SL.glm", unpenalised], WITH_FACTORS)
    assert_allclose(fit.z["logit_All"], fit.z["SL.glm_All"], atol=1e-5)


def test_a_function_screens(case):
    fit = sl_run(case, "gaussian", [["SL.lm", pe.sl.learner(first_columns, count=2)]])
    assert (
        fit.z.to_numpy().tolist() == sl_run(case, "gaussian", "SL.lm", ["a", "b"]).z.values.tolist()
    )


def test_own_code_saves_and_loads_when_trusted(case, tmp_path):
    fit = sl_run(case, "gaussian", [least_squares, LinearRegression()])
    pe.save(fit, tmp_path / "own.pyens")
    loaded = pe.load(tmp_path / "own.pyens", trusted=[least_squares])
    assert loaded.predict(case["rows"]).pred.equals(fit.predict(case["rows"]).pred)


@pytest.mark.slow
def test_an_unforeseen_failure_leaves_workers_with_the_same_numbers(case):
    # SL.svm refuses factors before it draws, so the draws after it were foreseen wrongly.
    library = ["SL.svm", "SL.glmnet"]
    alone, after = sl_run(case, "binomial", library, WITH_FACTORS), pe.runif(1)
    assert sl_run(case, "binomial", library, WITH_FACTORS, n_jobs=2).z.equals(alone.z)
    assert pe.runif(1) == after


@pytest.mark.slow
def test_the_lasso_passes_a_factor_whole(case):
    fit = sl_run(case, "gaussian", [["SL.lm", "screen.glmnet"]], WITH_FACTORS)
    assert fit.which_screen.loc["screen.glmnet", ["a", "colour"]].all()
    assert fit.departures == ("screened_factors",)


def test_a_failure_is_told_once_with_its_cause(fitted, case):
    with collected_warnings() as messages:
        fitted(
            x=case["rows"][WITH_FACTORS],
            function=pe.sl.cv_super_learner,
            family="binomial",
            sl_library=["SL.mean", "SL.lda"],
        )
    (message,) = messages
    assert message.startswith(
        "SL.lda_All failed, and gets no weight. As in R it takes only numbers"
    )


def test_a_level_that_a_fold_lacks_fails_the_regression_as_in_r(fitted, case):
    x = case["rows"][["a"]].assign(shop=["rare", *np.resize(["east", "west"], 99)])
    with pytest.warns(pe.PyensembleWarning, match=r"SL.lm_All failed.*'shop'.*Merge its rare"):
        assert fitted(x=x).coef.tolist() == [1, 0]


def test_rows_keep_their_labels_and_arrays_work(fitted, case):
    rows = case["rows"].set_axis([f"row {k}" for k in range(100)])
    fit = fitted(rows["binomial"] == 1, rows[NUMBERS])
    assert fit.z.index.equals(rows.index)
    assert fit.predict(rows.iloc[::-1]).pred.index.equals(rows.index[::-1])
    plain = fitted(rows["binomial"].to_numpy(), rows[NUMBERS].to_numpy())
    assert_allclose(plain.predict(rows[NUMBERS].to_numpy()).pred, fit.sl_predict)


def test_models_are_kept_as_the_control_says(fitted, case):
    fit = fitted(control={"saveFitLibrary": False, "saveCVFitLibrary": True})
    assert fit.cv_fit_library[0]["SL.mean_All"].value == fit.z.iloc[fit.valid_rows[0][0], 0]
    with pytest.raises(pe.ArgumentError, match="saveFitLibrary"):
        fit.predict(case["rows"])


def test_recombining_a_nested_run_equals_running_it_under_that_method(fitted):
    options = {"function": pe.sl.cv_super_learner, "inner_cv_control": {"V": 2}}
    again = pe.sl.recombine(fitted(**options), method="method.CC_LS")
    assert again.summary().table.equals(fitted(method="method.CC_LS", **options).summary().table)


def test_the_plot_has_the_smallest_risk_on_top(fitted):
    nested = fitted(function=pe.sl.cv_super_learner, inner_cv_control={"V": 2})
    table, (axes,) = nested.summary().table.sort_values("Ave", kind="stable"), nested.plot().axes
    assert [text.get_text() for text in axes.get_yticklabels()] == list(table.index)
    ends = np.array(axes.collections[0].get_segments())[:, 1, 0]
    assert_allclose(ends, table["Ave"] + 1.959964 * table["se"], rtol=1e-6)


def test_plots_and_importance_take_the_results(fitted, case):
    fit = fitted(family="binomial")
    area = pe.auc(pe.roc(case["rows"]["binomial"], fit.z["SL.lm_All"]))
    legend = [text.get_text() for text in pe.plot_roc(fit).axes[0].get_legend().get_texts()]
    assert any("SL.lm_All" in text and f"{area:.3f}" in text for text in legend)
    assert pe.permutation_importance(fit, case["rows"][NUMBERS], rng=1).idxmax() == "a"
    with pytest.raises(pe.ArgumentError, match="cv_risk"):
        pe.resamples(fit)


@pytest.mark.parametrize("on_new_rows", [False, True])
def test_only_learners_with_weight_are_important(fitted, case, on_new_rows):
    fit = fitted(family="binomial")
    found = pe.var_imp(fit, case["rows"][NUMBERS] if on_new_rows else None, rng=1)
    assert found.sum() == pytest.approx(1)
    assert found.idxmax() == "SL.lm_All"
    assert not found[fit.coef == 0].any()


def test_a_redefined_name_means_the_new_learner_and_says_so():
    pe.sl.create_learner("SL.knn", {"k": 3}, name_prefix="near")
    with pytest.warns(pe.PyensembleWarning, match="'near_1' had other settings"):
        pe.sl.create_learner("SL.knn", {"k": 4}, name_prefix="near")
    assert pe.sl.learner("near_1").settings == {"k": 4}


def test_a_setting_that_r_ignores_is_refused_unless_as_r():
    with pytest.raises(pe.UnknownArgumentError, match=r"no setting 'max.depth'"):
        pe.sl.create_learner("SL.ranger", {"max.depth": 2})
    with pe.config_context(as_r=True), pytest.warns(pe.PyensembleWarning, match="ignored"):
        made = pe.sl.learner("SL.ranger", **{"max.depth": 2, "num.tree": 9})
    assert made.settings == {"num_trees": 9}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sl_library": ["glm"]}, "Did you mean 'SL.glm'"),
        ({"sl_library": []}, "empty"),
        ({"sl_library": {"SL.glm"}}, "order"),
        ({"sl_library": ["SL.glm", "screen.corP"]}, "is a screener"),
        ({"sl_library": [["SL.glm", "SL.mean"]]}, "unpack"),
        ({"sl_library": [LinearRegression]}, "instance"),
        ({"sl_library": [LinearSVC()]}, "no probabilities"),
        ({"sl_library": [lambda data: 0]}, "cannot be called"),
        ({"sl_library": [lambda y: y]}, "Every learner failed.\n.*one prediction for each"),
        ({"method": "NNLS"}, "method.NNLS"),
        ({"cv_control": {"folds": 3}}, "no setting 'folds'"),
        ({"cv_control": {"V": 101}}, "Lower V"),
        ({"cv_control": {"validRows": [range(1, 51), range(51, 101)]}}, "Subtract 1"),
        ({"cv_control": {"validRows": [range(50), range(51, 100)]}}, "lacks 50"),
        ({"cv_control": {"stratifyCV": True}, "id": range(100)}, "Leave one out"),
        ({"y": np.resize(["no", "yes"], 100)}, "y == 'yes'"),
        ({"y": np.resize([1, 2], 100), "family": "binomial"}, "y == 2"),
        ({"y": np.linspace(0, 1, 100), "method": "method.NNloglik"}, "zeros and ones"),
        ({"y": pd.Series(np.zeros(100), range(1, 101))}, "index of y differs"),
        ({"x": {"gappy": np.resize([1, np.nan], 100)}}, "missing values in 'gappy'"),
        ({"new_x": {"a": [1]}}, "new_x lacks columns"),
        ({"obs_weights": np.full(100, -1)}, "not negative"),
        ({"function": pe.sl.cv_super_learner, "v": 4}, "only one of them"),
        ({"function": pe.sl.cv_super_learner, "inner_cv_control": [{}, {}]}, "one for each"),
    ],
)
def test_bad_input_is_refused_with_its_fix(fitted, options, message):
    with pytest.raises(pe.PyensembleError, match=message):
        fitted(**options)
