import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pyensemble as pe
from tests.support.r_values import run_names


def assert_same_rows(ours, theirs):
    assert ours.keys() == list(theirs)
    for name, rows in theirs.items():
        assert_array_equal(ours[name] + 1, np.atleast_1d(rows), err_msg=name)


@pytest.mark.parametrize("name", run_names("partitions"))
@pytest.mark.filterwarnings("ignore:Every row of class")
def test_partitions_equal_r(r_case, name):
    r = r_case("partitions")[name]
    y, n = r["y"], len(r["y"])
    pe.set_seed(3, sample_kind=r["kind"])
    assert_same_rows(pe.create_data_partition(y, times=2, p=0.7), r["partition"])
    assert_array_equal(pe.create_data_partition(y, p=0.55, list=False) + 1, r["single"][:, 0])
    assert_same_rows(pe.create_folds(y, k=10), r["folds"])
    assert_same_rows(pe.create_folds(y, k=3, return_train=True), r["training"])
    assert_array_equal(pe.create_folds(y, k=4, list=False), r["numbers"])
    assert_same_rows(pe.create_multi_folds(y, k=2, times=2), r["repeated"])
    assert_same_rows(pe.create_resample(y, 2), r["bootstrap"])
    assert_same_rows(pe.group_k_fold(r["groups"], k=3), r["grouped"])
    sliding = pe.create_time_slices(y, n // 2, horizon=2, skip=3)
    growing = pe.create_time_slices(y, n - 2, fixed_window=False)
    for side in ("train", "test"):
        assert_same_rows(sliding[side], r["sliding"][side])
        assert_same_rows(growing[side], r["growing"][side])
    assert pe.runif(1)[0] == r["next_draw"]


def test_a_gap_separates_training_from_test_rows():
    slices = pe.create_time_slices(range(10), 4, horizon=2, gap=3)
    assert [rows.tolist() for rows in slices["train"]] == [[0, 1, 2, 3], [1, 2, 3, 4]]
    assert [rows.tolist() for rows in slices["test"]] == [[7, 8], [8, 9]]


def test_partitions_answer_to_positions_and_names():
    folds = pe.create_folds(list("abababab"), k=2, rng=1)
    assert folds[1] is folds["Fold2"] is dict(folds)["Fold2"] is list(folds)[1]
