"""thresholder, lift and calibration against caret."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe

CUTS = [0.5, 0, 1, 0.2, 0.85]


@pytest.fixture(scope="module")
def case(r_case):
    return r_case("decisions")


def assert_same_table(found, expected):
    assert list(found) == list(expected) and len(found) == len(expected)
    for name, values in expected.items():
        if values.dtype.kind in "fi":
            assert_allclose(found[name], values, rtol=1e-9, atol=1e-12, err_msg=name)
        else:
            assert list(found[name]) == list(values)


def fitted(case, method, scheme, **more):
    control = pe.train_control(scheme, 4, class_probs=True, save_predictions="all")
    common = {"tr_control": control, "rng": 1, "n_jobs": 1}
    return pe.train("y ~ .", data=case["rows"], method=method, **common, **more)


def test_thresholder(case):
    knn = fitted(case, "knn", "cv", tune_grid={"k": [9, 5]})
    for name, model in {"glm": fitted(case, "glm", "boot"), "knn": knn}.items():
        with pytest.warns(pe.PyensembleWarning, match="left out of the means"):
            assert_same_table(pe.thresholder(model, CUTS), case["thresholds"][name])
    every = pe.thresholder(knn, [0.4, 0.6], False, ["J", "Sensitivity"])
    assert_same_table(every, case["thresholds"]["every"])


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("plain", "y ~ p", {}),
        ("even", "y ~ p", {"cuts": 11, "positive": "good"}),
        ("given", "y ~ q", {"cuts": [0.2, 0.7, 0.5]}),
        ("scores", "y ~ a", {}),
    ],
)
def test_lift(case, name, formula, options):
    rows = case["rows"][:12] if name == "scores" else case["scored"]
    assert_same_table(pe.lift(formula, rows, **options).data, case["lift"][name])


def test_lift_multiplies_counts_by_the_number_of_models_only_as_r(case):
    with pe.config_context(as_r=True), pytest.warns(pe.PyensembleWarning, match="multiplied"):
        assert_same_table(pe.lift("y ~ q + p", case["scored"], cuts=4).data, case["lift"]["two"])
    assert pe.lift("y ~ q + p", case["scored"]).data["n"].max() == len(case["scored"])


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("plain", "y ~ q", {}),
        ("two", "y ~ q + p", {"cuts": 10}),
        ("given", "y ~ p", {"cuts": [0.2, 0.5, 0.7], "positive": "good"}),
    ],
)
def test_calibration(case, name, formula, options):
    found = pe.calibration(formula, case["scored"], **options)
    assert_same_table(found.data, case["calibration"][name])


def test_slope_and_intercept_are_glms(case):
    found = pe.calibration_scores("y ~ q", case["scored"]).loc["q"]
    for name in ("slope", "intercept"):
        assert_allclose(found[[name, f"{name}_lwr", f"{name}_upr"]], case[name], rtol=1e-6)


def test_separated_classes_have_no_slope():
    rows = pd.DataFrame({"y": list("aabb"), "p": [1, 0.8, 0.3, 0]})
    found = pe.calibration_scores("y ~ p", rows).loc["p"]
    assert np.isnan(found["slope"]) and found["Brier"] == pytest.approx(0.13 / 4)


def test_plots_show_the_tables_without_empty_bins(case):
    table = pe.calibration("y ~ q", case["scored"][:8])
    drawn = table.plot().axes[0].lines[0].get_ydata()
    assert_allclose(drawn, table.data.dropna()["Percent"] / 100)
    gains = pe.lift("y ~ q", case["scored"])
    assert_allclose(gains.plot().axes[0].lines[0].get_ydata(), gains.data["CumEventPct"])
    assert_allclose(gains.plot("lift").axes[0].lines[0].get_ydata(), gains.data["lift"].dropna())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rows: pe.lift("y ~ a * b", rows), "takes a formula such as"),
        (lambda rows: pe.lift("y ~ a", rows, "ugly"), "one of the classes"),
        (lambda rows: pe.calibration("y ~ a", rows), "must hold probabilities"),
        (lambda rows: pe.calibration("y ~ a", rows, cuts=0.5), "whole number"),
    ],
)
def test_bad_input_is_named(case, call, words):
    with pytest.raises(pe.PyensembleError, match=words):
        call(case["rows"])
