import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe


def assert_equals(ours, theirs):
    assert_allclose([ours.cv_auc, ours.se], [theirs["cvAUC"], theirs["se"]], atol=1e-14)
    assert_allclose(ours.ci, theirs["ci"], atol=1e-14)


def test_area_and_interval_equal_cvaucs(r_case):
    r = r_case("cv_auc")
    by_row = pe.cv_auc(r["scores"], r["labels"], r["fold"], confidence=0.9)
    assert_equals(by_row, r["over_folds"])
    assert_allclose(by_row.fold_auc, r["by_fold"], atol=1e-14)
    listed = [np.flatnonzero(np.asarray(r["fold"]) == fold) for fold in (1, 2, 3, 4)]
    assert_equals(pe.cv_auc(r["scores"], r["labels"], listed, confidence=0.9), r["over_folds"])
    assert_equals(pe.cv_auc(r["scores"], r["labels"]), r["pooled"])
    assert "90% interval" in str(by_row)


@pytest.mark.parametrize(
    ("scores", "labels", "folds", "message"),
    [
        ([0.1, 0.2, 0.3, 0.4], [0, 1, 0, 1], [[1, 2], [3, 4]], "counted from 0"),
        ([0.1, 0.2, 0.3, 0.4], [0, 1, 0, 1], [1, 2], "each of the 4 rows"),
        ([0.1, 0.2, 0.3, 0.4], [0, 1, 0, 1], 2, "each of the 4 rows"),
        ([0.1, 0.2, 0.3, 0.4], [0, 1, 0, 1], [1, 2, 1, 2], "lacks one of the classes"),
        ([0.1, 0.2, 0.3, 0.4], [0, 1, 2, 1], None, "two classes"),
        ([0.1, np.nan, 0.3, 0.4], [0, 1, 0, 1], None, "missing values"),
        (["a", "b", "a", "b"], [0, 1, 0, 1], None, "must be numbers"),
    ],
)
def test_bad_input_names_its_cause(scores, labels, folds, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.cv_auc(scores, labels, folds)
