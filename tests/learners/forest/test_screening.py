"""The histogram that rules out candidates, against trying every cut."""

import numba
import numpy as np
import pytest

from pyensemble.learners.forest.screening import graded, may_gain, new_screen


@numba.njit
def passes(screen, members, labels, weights, totals, needed):
    return may_gain(screen, 0, members, labels, weights, totals, needed, 1e-9)


def best_gain(by_class):
    left, totals = by_class.cumsum(axis=0)[:-1], by_class.sum(axis=0)
    scores = sum((side**2).sum(axis=1) / side.sum(axis=1) for side in (left, totals - left))
    return scores.max() - (totals**2).sum() / totals.sum()


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_a_gain_is_ruled_out_only_if_no_cut_reaches_it(n_classes):
    rng, n_rows = np.random.default_rng(n_classes), 3000
    ranks = rng.permutation(n_rows).astype(np.uint32)
    screen, n_ruled_out = new_screen(graded(ranks[:, None]), n_classes), 0
    for size in rng.integers(5, n_rows, 200):
        members = rng.permutation(n_rows)[:size].astype(np.uint32)
        labels = rng.choice(n_classes, size, p=rng.dirichlet([0.5] * n_classes)).astype(np.uint32)
        labels[:2] = 0, 1
        weights = rng.integers(1, 4, size) * rng.uniform(0.2, 5, n_classes)[labels]
        by_class = np.eye(n_classes)[labels] * weights[:, None]
        gain = best_gain(by_class[ranks[members].argsort()])
        node = screen, members, labels, weights, by_class.sum(axis=0)
        assert passes(*node, gain * (1 - 1e-6))
        n_ruled_out += not passes(*node, 20 * gain)
    assert n_ruled_out  # Letting everything pass would be safe too, and useless.
