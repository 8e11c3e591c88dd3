"""The routes that large jobs take give what the plain ones give, in less memory."""

import tracemalloc

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.data.outcome import read_outcome
from pyensemble.data.preprocessing import filters, neighbours
from pyensemble.resampling.folds import draw_folds


def peak_of(function):
    function()  # Loads modules and kernels.
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def left_out(n, groups=None):
    outcome = read_outcome(np.arange(float(n)))
    return draw_folds(pe.train_control("LOOCV"), None, outcome, groups, pe.RandomStream(1))


def test_leave_one_out_keeps_no_training_rows():
    assert peak_of(lambda: left_out(3000).describe()) < 3000**2  # An eighth of their size.


def test_a_left_out_group_reads_as_a_fold():
    fold = left_out(5, np.array([0, 1, 0, 2, 1])).folds[1]
    name, train, held_out = fold
    assert (name, train.tolist(), held_out.tolist()) == ("Fold2", [0, 2, 3], [1, 4])
    assert fold.train.tolist() == fold[1].tolist() == [0, 2, 3]


@pytest.mark.parametrize("missing", [0, 0.1])
def test_correlations_in_blocks_remove_the_same_columns(monkeypatch, missing):
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 20))[:, random.integers(20, size=150)]
    x += random.normal(size=x.shape) * random.uniform(0, 0.8, 150)
    x[random.random(x.shape) < missing] = np.nan
    x[:, 140], x[:, 7] = x[:, 3], 1.0
    whole = filters.correlated_columns(x, 0.9)
    monkeypatch.setattr(filters, "_PAIRS_AT_ONCE", 150 * 11)
    assert 10 < len(whole) < 140
    assert filters.correlated_columns(x, 0.9).tolist() == whole.tolist()


def test_a_wide_table_s_correlations_are_not_all_held(monkeypatch):
    monkeypatch.setattr(filters, "_PAIRS_AT_ONCE", 20_000)
    x = np.random.default_rng(0).normal(size=(10, 1500))
    assert peak_of(lambda: pe.pre_process(x, ["corr"])) < 8 * 1500**2 / 2


@pytest.mark.parametrize("decimals", [0, 1, 8])
@pytest.mark.parametrize(("n_points", "k"), [(400, 1), (400, 5), (5, 5)])
def test_the_tree_finds_the_neighbours_that_all_distances_give(decimals, n_points, k):
    random = np.random.default_rng(decimals)
    points, queries = (random.normal(size=(n, 3)).round(decimals) for n in (n_points, 60))
    arguments = points, queries, k, random.normal(size=(n_points, 1))
    assert np.array_equal(neighbours.nearest(*arguments), neighbours._by_all_distances(*arguments))
