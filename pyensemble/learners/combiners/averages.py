"""Combiners that learn nothing: means and votes, with equal or given weights."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arguments import number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, did_you_mean, listing
from pyensemble.data.design import Design
from pyensemble.learners.combiners.members import (
    ClassCombiner,
    Combiner,
    RegressionCombiner,
    as_shares,
    member_names,
    weighted_sum,
)

_SUM_SLACK = 1e-6
_TIE = 1e-12


class _GivenWeights(Combiner):
    size_limits = "none"

    def __init__(self, member_weights: Any = None) -> None:
        self.member_weights = member_weights

    def _member_weights(self, design: Design) -> FloatArray:
        return read_member_weights(self.member_weights, member_names(design))


class MeanRegressor(RegressionCombiner, _GivenWeights):
    """The mean of the members' predictions.

    Parameters
    ----------
    member_weights : sequence or mapping, optional
        Non-negative and summing to 1; equal by default. A mapping is by member name, and gives
        zero to the members that it leaves out.
    """


class SoftVoteClassifier(ClassCombiner, _GivenWeights):
    """The mean of the members' probabilities. Among tied classes the first wins.

    Parameters
    ----------
    member_weights : sequence or mapping, optional
        As for `MeanRegressor`.
    """

    def _pooled(self, members: FloatArray) -> FloatArray:
        return _with_exact_ties(as_shares(weighted_sum(members, self.weights_)))


class MajorityVoteClassifier(SoftVoteClassifier):
    """Each member votes for its most probable class; probabilities are shares of the vote.

    Among tied classes the first wins, both within a member and in the count.

    Parameters
    ----------
    member_weights : sequence or mapping, optional
        As for `MeanRegressor`.
    """

    def _pooled(self, members: FloatArray) -> FloatArray:
        votes, rows = np.zeros((len(members), members.shape[2])), np.arange(len(members))
        for member in np.flatnonzero(self.weights_):
            opinion = members[:, member]
            votes[rows, opinion.argmax(axis=1)] += self.weights_[member] * opinion.any(axis=1)
        return _with_exact_ties(as_shares(votes))


def read_member_weights(given: Any, names: Sequence[Hashable]) -> FloatArray:
    """The user's `member_weights`, checked and in the order of `names`."""
    if given is None:
        return np.full(len(names), 1 / len(names))
    values = _in_member_order(given, names)
    weights = np.array([number("Each of member_weights", value, 0) for value in values])
    total = weights.sum()
    if abs(total - 1) > _SUM_SLACK:
        raise ArgumentError(
            f"member_weights must sum to 1, but they sum to {total:.7g}. Divide them by their sum."
        )
    return np.asarray(weights / total)


def _in_member_order(given: Any, names: Sequence[Hashable]) -> list[Any]:
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        given = given.to_dict()
    if isinstance(given, Mapping):
        for name in given:
            if name not in names:
                raise ArgumentError(
                    f"member_weights names {name!r}, but the members are {listing(names)}."
                    f"{did_you_mean(name, names)}"
                )
        return [given.get(name, 0) for name in names]
    is_ordered = isinstance(given, Iterable) and not isinstance(given, str | Set)
    values = list(given) if is_ordered else []
    if len(values) != len(names):
        raise ArgumentError(
            f"member_weights must have one number for each of the {len(names)} members "
            f"({listing(names)}), as a list or a dict, but is {given!r:.80}."
        )
    return values


def _with_exact_ties(shares: FloatArray) -> FloatArray:
    """Make 0.1 + 0.2 tie with 0.3, so that the tie rule decides rather than rounding."""
    top = shares.max(axis=1, keepdims=True)
    return np.where(shares >= top - _TIE, top, shares)
