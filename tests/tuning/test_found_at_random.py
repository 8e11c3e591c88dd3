"""Differences from R that random workflows brought to light."""

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.learners.stepwise import StepGLMClassifier
from tests.support.r_values import case_split
from tests.support.train_runs import assert_train_matches_r


@pytest.fixture
def case(r_case):
    return r_case("found_at_random")


def test_spatial_sign_has_the_last_bits_of_r(case):
    x, in_r = case["spatial_sign"]["x"], case["spatial_sign"]["hex"]
    signs = pe.pre_process(x, method="spatialSign").predict(x)
    assert signs.to_numpy().ravel("F").tolist() == [float.fromhex(text) for text in in_r]


def test_a_search_with_fractional_weights_ends_where_r_does(case):
    rows, weights = case["stepwise"]["rows"], np.asarray(case["stepwise"]["weights"])
    model = StepGLMClassifier().fit(rows.drop(columns="y"), rows["y"], sample_weight=weights)
    assert model.selected_ == np.atleast_1d(case["stepwise"]["terms"]).tolist()


def test_corrected_scores_rank_text_alphabetically(case):
    model = assert_train_matches_r(case["corrected_rlm"])
    assert model.best_tune["psi"] == "psi.bisquare"


def test_a_random_search_of_the_usual_grid_keeps_its_order(case):
    assert_train_matches_r(case["undrawn_rlm"])


def test_a_forests_draws_for_ties_continue_through_a_resamples_predictions(case):
    assert_train_matches_r(case["tied_optimism"])


@pytest.mark.parametrize("call", ["fit", "train"])
def test_under_the_switch_they_continue_through_a_scripts_predictions(case, call):
    (rows, test), theirs = case_split("pima"), case["tied_votes"][call]
    resampling = {"tr_control": pe.train_control("cv", 2)} if call == "train" else {}
    pe.set_seed(1)
    with pe.config_context(as_r=True):
        model = getattr(pe, call)("y ~ .", data=rows, method="rf", ntree=2, **resampling)
    steps = {
        "first": lambda: None,
        "second": lambda: None,
        "after_probabilities": lambda: model.predict(test, type="prob"),
        "after_scores": lambda: pe.confusion_matrix(model.predict(test), test["y"]),
        "after_a_draw": lambda: pe.runif(1),
        "after_a_seed": lambda: pe.set_seed(2),
        "after_it_again": lambda: pe.set_seed(2),
    }
    for name, step in steps.items():
        step()
        assert model.predict(test).tolist() == list(theirs[name]), name
    assert list(theirs["first"]) != list(theirs["second"])


def test_by_default_a_forest_settles_its_ties_alike_each_time(case):
    (rows, test), theirs = case_split("pima"), case["tied_votes"]["fit"]
    pe.set_seed(1)
    model = pe.fit("y ~ .", data=rows, method="rf", ntree=2)
    assert model.predict(test).tolist() == model.predict(test).tolist() == list(theirs["first"])


def test_rose_tells_that_it_keeps_the_terms_that_r_drops():
    rows = pe.datasets.load_iris()[50:140]
    rows = rows.assign(Species=rows["Species"].astype(str))
    control = pe.train_control("none", sampling="rose")
    with pytest.warns(pe.PyensembleWarning, match="rose_terms"):
        model = pe.train("Species ~ log(Sepal.Width)", data=rows, method="lda", tr_control=control)
    assert model.departures == ("rose_terms",)


@pytest.mark.slow
def test_the_optimism_leaves_out_a_resample_whose_fit_failed(case):
    record = case["failed_optimism"]
    index = {name: np.asarray(rows, int) - 1 for name, rows in record["index"].items()}
    pe.set_seed(1)
    with pe.config_context(as_r=True), pytest.warns(pe.PyensembleWarning):
        model = pe.train(
            "y ~ .",
            data=record["rows"],
            method="ranger",
            num_trees=5,
            pre_process="zv",
            tune_grid={"mtry": 3, "splitrule": "variance", "min_node_size": 2},
            tr_control=pe.train_control("optimism_boot", index=index),
            n_jobs=1,
        )
    assert model.results["RMSE"].item() == pytest.approx(record["rmse"], abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rules_first", "trees_first"])
def test_c50_draws_its_samples_in_the_order_of_the_grid(case, name):
    assert_train_matches_r(case[name])
