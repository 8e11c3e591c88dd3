"""Differences from R that random workflows brought to light."""

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.learners.stepwise import StepGLMClassifier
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
