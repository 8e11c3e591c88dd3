import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.r_values import load_case

STORED = load_case("metrics")
SCORES, OBS = STORED["scores"], STORED["frames"]["two"]["obs"]


def test_col_auc_equals_catools(r_case):
    r = r_case("metrics")
    ours = pe.col_auc(r["scores"], r["frames"]["two"]["obs"])
    assert list(ours.index) == list(r["scores"])
    assert_allclose(ours, r["col_auc"]["two"][0], atol=1e-14)
    three = r["frames"]["three"]
    ours = pe.col_auc(three.iloc[:, 2:], three["obs"])
    assert list(ours.index) == list(r["pairs"])
    assert_allclose(ours, r["col_auc"]["three"], atol=1e-14)


def test_curve_equals_procs(r_case):
    r = r_case("metrics")
    curve = pe.roc_curve(r["scores"][["tied", "smooth"]], OBS).query("model == 'tied'")
    for name, values in r["curve"].items():
        assert_allclose(curve[name], values[::-1], atol=1e-14)
    called = r["scores"]["tied"][OBS == "yes"].to_numpy() >= curve[["threshold"]].to_numpy()
    assert_allclose(called.mean(axis=1), curve["sensitivity"])


def test_intervals_equal_procs(r_case):
    r = r_case("metrics")
    ours = pe.auc_ci(r["scores"], OBS, "yes", level=0.9).eval("variance = se ** 2")
    assert_allclose(ours[["lwr", "auc", "upr", "variance"]], r["intervals"], atol=1e-14)


@pytest.mark.parametrize("alternative", STORED["paired"])
def test_paired_test_equals_procs(r_case, alternative):
    r = r_case("metrics")
    a, b = r["scores"]["tied"], r["scores"]["smooth"]
    ours = pe.delong_test(a, b, OBS, alternative=alternative, level=0.9)
    for name, value in r["paired"][alternative].items():
        assert_allclose(getattr(ours, name), value, rtol=1e-12, err_msg=name)
    assert f"Z = {ours.statistic:.4f}" in repr(ours)


def test_equal_rankings_do_not_differ():
    result = pe.delong_test(SCORES["tied"], np.exp(SCORES["tied"].to_numpy()), OBS)
    assert (result.statistic, result.pvalue) == (0, 1)


def test_scores_of_the_other_class_are_pointed_out():
    text = OBS.astype(str)
    with pytest.warns(pe.PyensembleWarning, match="positive='yes'"):
        inverted = pe.auc_ci(SCORES["tied"], text)
    assert_allclose(1 - inverted["auc"], STORED["intervals"][0, 1])
    assert_allclose(pe.col_auc(SCORES, text), STORED["col_auc"]["two"][0])


def test_one_class_against_the_rest():
    three = STORED["frames"]["three"]
    ours = pe.auc_ci(three["mid"], three["obs"], "mid")
    pd.testing.assert_frame_equal(ours, pe.auc_ci(three["mid"], three["obs"] == "mid", True))


def test_incomplete_rows_and_unused_levels_are_left_out():
    holes = SCORES.assign(tied=SCORES["tied"].mask(SCORES.index == 0).astype("Float64"))
    labels = OBS.mask(OBS.index == 1).cat.add_categories("maybe")
    with pytest.warns(pe.PyensembleWarning, match="left out: 2"):
        ours = pe.col_auc(holes, labels)
    pd.testing.assert_series_equal(ours, pe.col_auc(SCORES[2:], OBS[2:]))


def test_a_perfect_ranking_warns_of_its_empty_interval():
    with pytest.warns(pe.PyensembleWarning, match="no width"):
        assert pe.auc_ci([4, 3, 2, 1], list("aabb"))["lwr"].item() == 1


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (pe.col_auc, (SCORES, OBS[::-1]), "index of y differs"),
        (pe.col_auc, (SCORES, ["a"] * 60), "only one class"),
        (pe.col_auc, (OBS, OBS), "must hold numbers"),
        (pe.col_auc, (OBS == "yes", SCORES["noise"]), "scores come first"),
        (pe.col_auc, (SCORES[[]], OBS), "no columns"),
        (pe.roc_curve, ([1, 2, 3], list("abc")), "Pass positive="),
        (pe.auc_ci, ([3, 2, 1], list("abb")), "two rows of each class"),
        (pe.auc_ci, (SCORES, OBS, "maybe"), "positive must be one of"),
        (pe.delong_test, (SCORES["tied"], SCORES["noise"][::-1], OBS), "index of b differs"),
        (pe.delong_test, (np.arange(60), SCORES["noise"][::-1], OBS), "index of y differs"),
        (pe.delong_test, (SCORES, SCORES, OBS), "one value per row"),
    ],
)
def test_bad_input_is_explained(function, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        function(*arguments)
