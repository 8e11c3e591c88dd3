import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.plots.densities import density_curve

CURVES = {
    "plain": (1, {}),
    "reversed": (-1, {}),
    "forced": (1, {"direction": ">"}),
    "swapped": (1, {"levels": ["no", "yes"]}),
}
SHARES = [0, 0.33, 0.5, 0.9, 1]
POINTS = {
    "best": {"x": "best", "ret": "all"},
    "corners": {"x": "local maximas"},
    "weighted": {"x": "best", "best_weights": (3, 0.4), "ret": "all"},
    "nearest": {"x": "best", "best_method": "closest.topleft", "best_weights": (0.5, 0.2)},
    "threshold": {"x": [-0.3, 0.5, 9]},
    "specificity": {"x": SHARES, "input": "specificity"},
    "sensitivity": {"x": SHARES, "input": "sensitivity"},
}


@pytest.fixture
def r(r_case):
    return r_case("measures")


@pytest.fixture(scope="module")
def fit():
    iris, control = pe.datasets.load_iris(), pe.train_control("boot", 4)
    formula = "Species ~ Sepal.Width + Sepal.Length"
    return pe.train(formula, data=iris, method="lda", tr_control=control, rng=4, n_jobs=1)


def curve_of(r, name):
    sign, arguments = CURVES[name]
    return pe.roc(r["obs"], sign * r["score"], quiet=True, **arguments)


@pytest.mark.parametrize("name", CURVES)
def test_roc_equals_procs(r, name):
    curve, theirs = curve_of(r, name), r["curves"][name]
    assert (curve.direction, pe.auc(curve)) == (theirs["direction"], pytest.approx(theirs["auc"]))
    for part in ("thresholds", "sensitivities", "specificities"):
        assert_allclose(getattr(curve, part), theirs[part], rtol=1e-14)


@pytest.mark.parametrize("points", POINTS)
@pytest.mark.parametrize("name", CURVES)
def test_coords_equal_procs(r, name, points):
    ours = pe.coords(curve_of(r, name), **POINTS[points])
    pd.testing.assert_frame_equal(ours, r["curves"][name][points], check_dtype=False, rtol=1e-12)


def test_a_guessed_direction_and_a_third_class_are_announced():
    with pytest.warns(pe.PyensembleWarning, match="lower median"):
        assert pe.auc([0, 0, 1, 1], [4, 3, 2, 1]) == 1
    with pytest.warns(pe.PyensembleWarning, match="only 1, 2 were compared"):
        assert pe.auc([1, 2, 3, 1, 2, 3], range(6)) == 0.75


def test_scores_of_classes_equal_carets(r):
    table = pd.crosstab(pd.Series(r["pred"]), pd.Series(r["obs"]))
    for level, scores in r["by_class"].items():
        for name, value in scores.items():
            assert getattr(pe, name)(r["pred"], r["obs"], level) == pytest.approx(value)
            assert getattr(pe, name)(table, level) == pytest.approx(value)
            if level == ("no" if name in ("specificity", "neg_pred_value") else "yes"):
                assert getattr(pe, name)(r["pred"], r["obs"]) == pytest.approx(value)
    rare = [f(r["pred"], r["obs"], prevalence=0.1) for f in (pe.pos_pred_value, pe.neg_pred_value)]
    assert_allclose([*rare, pe.f_meas(r["pred"], r["obs"], beta=2)], [*r["rare"], r["f2"]])


@pytest.mark.parametrize("name", ["score", "gapped"])
def test_scores_of_numbers_equal_carets(r, name):
    def scores(na_rm):
        pair = r[name], r["truth"]
        plain = [f(*pair, na_rm=na_rm) for f in (pe.rmse, pe.mae, pe.r2)]
        return [*plain, pe.r2(*pair, "traditional", na_rm)]

    assert_allclose(scores(True), r["errors"][name], rtol=1e-13)
    assert np.isnan(scores(False)).tolist() == [name == "gapped"] * 4


def test_linear_combos_equal_carets(r):
    for case in r["combos"]:
        found = pe.find_linear_combos(case["x"])
        assert found.linear_combos == [list(combo - 1) for combo in case["combos"]]
        assert found.remove == list(case["remove"] - 1)
    assert pe.find_linear_combos(np.eye(3)) == ([], [])


def test_summaries_of_a_fit_equal_carets(r, fit):
    pd.testing.assert_frame_equal(pe.get_train_perf(fit), r["performance"], check_dtype=False)
    for norm, table in r["tables"].items():
        assert_allclose(pe.confusion_matrix(fit, norm).table, table)
    accuracy = np.trace(r["tables"]["overall"]) / 100
    assert f"Accuracy (average) : {accuracy:.4f}" in repr(pe.confusion_matrix(fit))


def test_precision_and_recall_equal_rocrs(r):
    points = pe.pr_curve(r["score"], r["obs"], "no")
    assert_allclose(points[["recall", "precision"]].T, [r["recall"], r["precision"]])


def test_the_density_is_rs(r):
    x, y = density_curve(r["truth"])
    assert_allclose(x[::73], r["density"]["x"])
    # R bins the values before it smooths them.
    assert_allclose(y[::73], r["density"]["y"], atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pe.roc([0.1, 0.5, 0.7], [0, 1, 1]), "classes come first"),
        (lambda: pe.roc([0, 1], ["a", "b"]), 'type="prob"'),
        (lambda: pe.roc([0, 1], [1, 2], levels=[0, 2]), "none is of class 2"),
        (lambda: pe.auc([0, 1]), "classes and then the scores"),
        (lambda: pe.rmse(["a", "b"], [1, 2]), "confusion_matrix"),
        (lambda: pe.rmse([1, 2, 3], [1, 2]), "has 2 values"),
        (lambda: pe.recall(list("abc"), list("abc")), "Name one as relevant="),
        (lambda: pe.specificity(list("ab"), list("ab"), "B"), "negative must be one of"),
        (lambda: pe.find_linear_combos({"a": [1, np.nan]}), "missing or infinite values in 'a'"),
    ],
)
def test_slips_are_named(call, message):
    with pytest.raises(pe.PyensembleError, match=message):
        call()


def test_a_fit_takes_no_observed_classes(fit):
    with pytest.raises(pe.ArgumentError, match=r"model\.predict\(newdata\)"):
        pe.confusion_matrix(fit, pe.datasets.load_iris()["Species"])
