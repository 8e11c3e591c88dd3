"""A forest's attributes follow `classes_`, whatever the order of the outcome's levels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pyensemble as pe
from pyensemble.learners.forest import RandomForestClassifier

LEVELS = ["mid", "top", "low"]
X = np.repeat([0.0, 1.0, 2.0], [10, 20, 40])[:, None]
CODES = X[:, 0].astype(int)


def fitted(y, ntree=30):
    return RandomForestClassifier(ntree, importance=True, random_state=1).fit(X, y)


@pytest.fixture(params=["fresh", "pickled", "saved"])
def forest(request, tmp_path):
    forest = fitted(pd.Categorical.from_codes(CODES, LEVELS))
    if request.param == "saved":
        pe.save(forest, tmp_path / "forest.pye")
        return pe.load(tmp_path / "forest.pye")
    return pickle.loads(pickle.dumps(forest)) if request.param == "pickled" else forest


def test_out_of_bag_results_name_the_right_classes(forest):
    labels = np.array(LEVELS)[CODES]
    assert_array_equal(forest.classes_[forest.oob_prediction_], labels)
    assert_array_equal(forest.classes_[forest.oob_votes_.argmax(axis=1)], labels)
    assert forest.oob_error_ == 0


def test_permutation_importance_has_the_overall_column_last(forest):
    by_level = fitted(CODES)
    for name in ("permutation_importance_", "permutation_importance_se_"):
        assert_array_equal(getattr(forest, name), getattr(by_level, name)[:, [2, 0, 1, 3]])


def test_the_stored_fields_keep_the_order_that_older_files_have(forest):
    assert_array_equal(vars(forest)["oob_prediction_"], CODES)
    assert_array_equal(vars(forest)["oob_votes_"].argmax(axis=1), CODES)


def test_a_row_without_votes_has_no_class():
    forest = fitted(pd.Categorical.from_codes(CODES, LEVELS), ntree=1)
    assert_array_equal(forest.oob_prediction_ == -1, forest.oob_times_ == 0)


def test_an_unfitted_forest_has_no_results():
    assert not hasattr(RandomForestClassifier(), "oob_votes_")
