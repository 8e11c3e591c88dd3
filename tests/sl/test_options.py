"""Controls, methods, failures and nested runs against R."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from tests.support.sl_runs import NUMBERS, assert_fit_matches_r, sl_run

THREE = ["SL.mean", "SL.glm", "SL.lm"]
METHODS = ["NNLS", "NNLS2", "CC_LS", "NNloglik", "CC_nloglik", "AUC"]


@pytest.fixture
def case(r_case):
    return r_case("sl_wrappers") | r_case("sl_options")


def broken():
    raise RuntimeError("no")


def broken_last(y, x, new_x):
    if len(x) == 100:
        raise RuntimeError("no")
    return pe.learners.LMRegressor().fit(x, y)


def contrary(new_x):
    return -new_x["a"]


def tolerance(method):
    # R's search for this one stops within about 1e-8 of the best likelihood, not of its weights.
    return 1e-6 if method == "CC_nloglik" else 1e-8


@pytest.mark.parametrize(
    ("name", "family", "control", "by_id"),
    [
        ("stratified", "binomial", {"V": 3, "stratifyCV": True}, False),
        ("stratified_unshuffled", "binomial", {"v": 3, "stratify_cv": 1, "shuffle": False}, False),
        ("unshuffled", "gaussian", {"V": 3, "shuffle": False}, False),
        ("ids", "gaussian", {"V": 3}, True),
        ("ids_unshuffled", "gaussian", {"V": 3, "shuffle": False}, True),
        ("overlapping", "gaussian", {"validRows": [range(59, -1, -1), range(40, 100)]}, False),
    ],
)
def test_folds_equal_r(case, name, family, control, by_id):
    ids = case["rows"]["id"] if by_id else None
    fit = sl_run(case, family, THREE, cv_control=control, id=ids)
    assert_fit_matches_r(fit, case["runs"][name])


@pytest.mark.parametrize("method", METHODS)
def test_methods_equal_r(case, method):
    library = ["SL.mean", ["SL.glm", "All", "screen.corRank"], "SL.lda"]
    fit = sl_run(
        case, "binomial", library, method=f"method.{method}", obs_weights=case["rows"]["w"]
    )
    assert_fit_matches_r(fit, case["runs"][f"method.{method}"], tolerance(method))


@pytest.mark.parametrize("method", ["NNLS", "NNloglik", "AUC"])
def test_a_failed_learner_is_weighed_as_in_r(case, method):
    fit = sl_run(case, "binomial", [*THREE, broken], method=f"method.{method}")
    assert_fit_matches_r(fit, case["runs"][f"broken method.{method}"])
    assert fit.errors_in_cv_library.tolist() == [False, False, False, True]


@pytest.mark.parametrize("method", ["method.NNLS2", "method.CC_LS", "method.CC_nloglik"])
def test_a_failed_learner_is_left_out_where_r_predicts_nothing(case, method):
    fit, without = (
        sl_run(case, "binomial", THREE + more, method=method) for more in ([broken], [])
    )
    assert_allclose(fit.sl_predict, without.sl_predict)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["poisson", "quasibinomial", "proportions"])
def test_other_outcomes_equal_r(case, name):
    family, y = "binomial" if name == "proportions" else name, case["rows"]["gaussian"]
    y = np.exp(y / 2).round() if name == "poisson" else (1 / (1 + np.exp(-y))).round(3)
    library = [column.removesuffix("_All") for column in case["runs"][name]["names"]]
    fit = sl_run(case | {"rows": case["rows"].assign(**{family: y})}, family, library)
    assert_fit_matches_r(fit, case["runs"][name], 1e-4)  # The library has gam.


def test_screening_by_rank_correlations_equals_r(case):
    spearman = pe.sl.learner("screen.corP", "by_spearman", method="spearman", minPvalue=0.3)
    kendall = pe.sl.learner("screen.corRank", "by_kendall", method="kendall", rank=3)
    fit = sl_run(case, "gaussian", [["SL.lm", spearman, kendall]])
    assert_fit_matches_r(fit, case["runs"]["rank_tests"])


def test_the_lasso_screens_without_the_weights(case):
    weights = case["rows"]["w"] ** 3
    fit = sl_run(case, "binomial", [["SL.lm", "screen.glmnet"]], obs_weights=weights)
    assert_fit_matches_r(fit, case["runs"]["weighted_lasso"])


def test_an_svm_whose_own_fold_has_too_few_events_equals_r(case):
    events = case["rows"]["gaussian"].rank() > 72
    rare = case | {"rows": case["rows"].assign(binomial=events)}
    fit = sl_run(rare, "binomial", ["SL.mean", "SL.svm"], cv_control={"V": 3, "stratifyCV": True})
    assert_fit_matches_r(fit, case["runs"]["rare_svm"])
    assert fit.z["SL.svm_All"].value_counts().max() > 30  # A fold's rows, all alike.


def test_only_the_mean_survives_a_screener_that_passes_nothing(case):
    nothing = pe.sl.learner(lambda: [], "nothing")
    fit = sl_run(case, "gaussian", [[name, nothing] for name in THREE])
    assert_fit_matches_r(fit, case["runs"]["no_columns"])


def test_trim_logit_equals_r(case):
    fit = sl_run(case, "binomial", THREE, method="method.NNloglik", control={"trimLogit": 0.1})
    assert_fit_matches_r(fit, case["runs"]["trimmed"])


def test_a_failed_final_fit_loses_its_weight_as_in_r(case):
    fit = sl_run(case, "gaussian", ["SL.mean", broken_last])
    assert_fit_matches_r(fit, case["runs"]["broken_last"])
    with pytest.raises(pe.FitError, match=r"broken_last_All failed.*only_sl=True"):
        fit.predict(case["new_rows"])
    assert fit.predict(case["new_rows"], only_sl=True).pred.equals(fit.sl_predict)


def test_glmnet_draws_before_it_fails_on_one_column(case):
    fit = sl_run(case, "gaussian", ["SL.glmnet", "SL.glm"], ["a"])
    assert_fit_matches_r(fit, case["runs"]["one_column"])


def test_zero_weights_predict_zero_only_as_r(case):
    rows = case["rows"]
    with pytest.warns(pe.DepartureWarning, match="contrary_All has the least risk"):
        fit = pe.sl.super_learner(rows["gaussian"], rows[NUMBERS], sl_library=[contrary], rng=1)
    assert fit.departures == ("zero_weights",)
    assert "Unlike R (zero_weights)" in repr(fit)
    assert_allclose(fit.sl_predict, -rows["a"])
    with pe.config_context(as_r=True):
        assert_fit_matches_r(sl_run(case, "gaussian", [contrary]), case["runs"]["zero_weights"])


def test_printing_and_recombining_equal_r(case):
    rows, in_r = case["rows"], case["recombined"]
    options = {"family": "binomial", "obs_weights": rows["w"], "cv_control": {"V": 3}, "rng": 1}
    fit = pe.sl.super_learner(rows["binomial"], rows[NUMBERS], sl_library=THREE, **options)
    assert repr(fit).splitlines()[-4:] == list(case["printed"])

    with pe.config_context(as_r=True), pytest.warns(pe.PyensembleWarning, match="forgets"):
        again = pe.sl.recombine(fit, rows["binomial"])
    assert_allclose(again.coef, in_r["coef"], atol=1e-8)
    assert_allclose(again.cv_risk, in_r["risk"], atol=1e-8)
    assert_allclose(again.sl_predict[:6], in_r["pred"], atol=1e-8)

    with pytest.warns(pe.DepartureWarning, match="recombined_weights"):
        weighted = pe.sl.recombine(fit, method="method.NNLS")
    assert weighted.coef.equals(fit.coef)


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("method", ["NNLS", "NNloglik", "AUC"])
def test_nested_runs_equal_r(case, method, n_jobs):
    rows, in_r = case["rows"], case["nested"][method]
    options = {
        "NNLS": {
            "v": 2,
            "id": rows["id"],
            "obs_weights": rows["w"],
            "inner_cv_control": [{"V": 3}],
        },
        "NNloglik": {"v": 2, "inner_cv_control": [{"V": 2}, {"V": 3}]},
        "AUC": {"cv_control": {"V": 2, "stratifyCV": True}},
    }[method]
    pe.set_seed(1)
    with collected_warnings():
        fit = pe.sl.cv_super_learner(
            rows["binomial"],
            rows[NUMBERS],
            family="binomial",
            sl_library=["SL.mean", "SL.glm", "SL.glmnet"],
            method=f"method.{method}",
            n_jobs=n_jobs,
            **options,
        )
    assert pe.runif(1)[0] == in_r["next_draw"]
    assert_allclose(fit.coef, in_r["coef"], atol=1e-8)
    assert_allclose(fit.sl_predict[:6], in_r["pred"], atol=1e-8)
    assert_allclose(fit.discrete_sl_predict[:6], in_r["discrete"], atol=1e-8)
    if method != "AUC":  # R loses the names under that method.
        assert fit.which_discrete_sl == list(in_r["chosen"])
    for summary, table in ((fit.summary(), "table"), (fit.summary(rows["w"]), "weighted")):
        expected = in_r[table].iloc[:, 1:].astype(float)
        assert_allclose(summary.table.iloc[:, 1:], expected, rtol=0, atol=1e-8)
    assert repr(fit.summary()).splitlines()[-10:] == [line.rstrip() for line in in_r["printed"]]


def test_created_learners_are_named_as_in_r(case):
    tune = {"alpha": np.array([1 / 3, 0.001]), "useMin": [True, False]}
    created = pe.sl.create_learner("SL.glmnet", tune=tune, detailed_names=True)
    assert created.names == list(case["created"])
    assert created.learners[2].settings == {"alpha": 1 / 3, "use_min": False}
