import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.learners.c50 import C50Classifier
from tests.support.r_values import case_split, load_case, predictors
from tests.support.train_runs import assert_same_values, assert_train_matches_r

pytestmark = pytest.mark.slow

CASES = load_case("train_c50")


def fit_as_in(record):
    rows, test = case_split(record["data"])
    weights = np.arange(len(rows)) % 3 + 1 if record["weighted"] else None
    pe.set_seed(2)
    model = pe.fit("y ~ .", data=rows, method="C5.0", weights=weights, **record["arguments"])
    return model, predictors(test)[:15]


@pytest.mark.identical
@pytest.mark.parametrize("name", CASES["trains"])
def test_train_equals_rs(r_case, name):
    assert_train_matches_r(r_case("train_c50")["trains"][name])


@pytest.mark.identical
@pytest.mark.parametrize("name", CASES["direct"])
def test_the_direct_call_equals_rs(r_case, name):
    record = r_case("train_c50")["direct"][name]
    model, test = fit_as_in(record)
    assert pe.runif(1)[0] == record["next_draw"]
    assert model.summary().sizes == np.atleast_1d(record["sizes"]).tolist()
    assert_same_values(model.predict(test, type="class"), record["predicted"], 0, "classes")
    assert_allclose(model.predict(test, type="prob"), record["probabilities"], atol=1e-12)
    first = model.predict(test, type="prob", trials=1)
    assert_allclose(first.iloc[:, 0], record["first_trial"], atol=1e-12)
    assert_allclose(model.final_model.feature_importances_, record["usage"], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [("tree", r"\w+ [<>]=? [-\d.]+:|: \w+ \([\d./]+\)"), ("rules", r"class \w+  \[[\d.]+\]")],
)
def test_the_summary_shows_what_rs_does(r_case, name, pattern):
    record = r_case("train_c50")["direct"][name]
    summary, output = fit_as_in(record)[0].summary(), record["output"]
    theirs = sorted(re.findall(pattern, output))
    assert len(theirs) > 2
    assert sorted(re.findall(pattern, str(summary))) == theirs
    n_wrong = re.search(r"(\d+)\( ?[\d.]+%\)   <<", output)[1]
    assert f"Training errors: {n_wrong} of" in str(summary)


@pytest.mark.identical
def test_a_tie_between_a_number_and_a_factor_is_settled_as_in_r(r_case):
    records, side = r_case("train_c50")["ties"], np.repeat([0, 1], [7, 9])
    roots = []
    for seed, record in enumerate(records, 1):
        factor = pd.Categorical.from_codes(side, ["a", "b"], ordered=seed % 3 == 0)
        x = pd.DataFrame({"number": side, "factor": factor})[list(record["columns"])]
        model = C50Classifier(no_global_pruning=True, cf=0.9)
        model.fit(x, record["y"], sample_weight=record["weights"])
        roots.append(x.columns[model.members_[0].column[0]])
    assert roots == [record["root"] for record in records]
    assert any(record["root"] == record["columns"][1] for record in records)


def test_a_tree_may_outgrow_its_first_allotment_of_nodes():
    y = np.arange(4800) // 8
    tree = C50Classifier().fit(y[:, None], y)
    assert tree.members_[0].end.size == 2 * 600 - 1
    assert tree.score(y[:, None], y) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tune_grid": {"trials": 101, "model": "tree", "winnow": False}}, "trials must be"),
        ({"tune_grid": {"trials": 1, "model": "rule", "winnow": False}}, "model must be"),
        ({"tune_grid": {"trials": 1, "model": "tree", "winnow": "FALSE"}}, "winnow must be"),
        ({"control": {"CF": 1.5}}, "cf must lie"),
        ({"control": {"minsplit": 3}}, "has no 'minsplit'"),
        ({"control": {"fuzzyThreshold": True}}, "only with fuzzyThreshold=False"),
        ({"control": 3}, "must be a dict"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.train("y ~ .", case_split("iris")[0], method="C5.0", n_jobs=1, **arguments)


def test_numbers_beyond_single_precision_are_refused():
    x = pd.DataFrame({"fine": np.arange(8.0), "huge": np.arange(8.0) * 1e39})
    with pytest.raises(pe.DataError, match=r"huge.*too large"):
        C50Classifier().fit(x, np.arange(8) % 2)


def test_zero_weights_are_announced():
    rows = case_split("iris")[0]
    with pytest.warns(pe.PyensembleWarning, match="weight zero"):
        pe.fit("y ~ .", data=rows, method="C5.0", weights=np.arange(len(rows)) % 3)


def test_winnowing_with_weights_is_listed_as_a_departure():
    rows = case_split("pima")[0]
    weights = np.arange(len(rows)) % 3 + 1
    with pytest.warns(pe.DepartureWarning, match="set winnow=False on both sides"):
        model = pe.train(
            "y ~ .", rows, method="C5.0", weights=weights, tr_control=pe.train_control("cv", 2)
        )
    assert model.departures == ("winnowed_weights",)
