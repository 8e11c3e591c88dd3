"""Boosting: a tree or rule set per trial, each on rows reweighted by the last one's mistakes."""

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.learners.c50.candidates import Prices
from pyensemble.learners.c50.grower import Grower
from pyensemble.learners.c50.rules import RuleSet
from pyensemble.learners.c50.selection import rule_set
from pyensemble.learners.c50.structures import SingleArray
from pyensemble.learners.c50.tree import DecisionTree, Verdict

Member = DecisionTree | RuleSet

_LIGHTEST_ROW = 0.001
_MANY_ROWS = 4001


def run_trials(grower: Grower) -> tuple[list[Member], FloatArray]:
    """The trials that are kept, and the percentage of rows for which each predictor is used."""
    settings, limits = grower.settings, grower.limits()
    tallies = np.zeros((grower.y.size, grower.n_classes), np.float32)
    members: list[Member] = []
    used, prices, easy_weight = np.zeros(grower.x.shape, np.bool_), None, 1.0
    for trial in range(1, settings.trials + 1):
        grower.grown(np.flatnonzero(grower.weights > _sitting_out(grower, easy_weight)), limits)
        tree = grower.finished(grower.pruned(np.flatnonzero(grower.weights), limits))
        if trial == 1:
            limits = grower.limits(float(np.float32(1.1 * tree.size / grower.y.size)))
            prices = Prices(grower, tree) if settings.rules else None
        member = rule_set(tree, grower, prices) if prices else tree
        if 1 < trial < settings.trials and settings.early_stopping and not member.tested.size:
            break
        now_used = used.copy()
        verdict = member.classify_training(grower.x, now_used)
        is_wrong = verdict.labels != grower.y
        wrong_weight = 0.0
        if trial < settings.trials:
            _retire_hopeless(grower, tallies, verdict, trial)
            wrong_weight = grower.weights[is_wrong].sum(dtype=float)
        is_poor = wrong_weight >= max(0.49 * np.count_nonzero(grower.weights), 0.1)
        is_poor &= settings.early_stopping
        if trial == 1 or not is_poor:
            members, used = [*members, member], now_used
        if is_poor or wrong_weight < 0.1:
            break
        easy_weight *= _reweigh(grower, is_wrong)
    if len(members) == 2:
        members, used = members[:1], np.zeros_like(used)
        members[0].classify_training(grower.x, used)
    return members, np.round(100 * used.mean(axis=1), 2)


def _sitting_out(grower: Grower, easy_weight: float) -> float:
    """The weight up to which rows miss a growth. In large data, the easy rows sit out."""
    if grower.y.size > _MANY_ROWS and easy_weight <= 0.2:
        return easy_weight + _LIGHTEST_ROW
    return 0.0


def _retire_hopeless(grower: Grower, tallies: SingleArray, verdict: Verdict, trial: int) -> None:
    """Count the trial's votes, and give up on rows that the remaining trials cannot put right."""
    rows, requested = np.arange(grower.y.size), grower.settings.trials
    tallies[rows, verdict.labels] += verdict.confidence
    if trial > requested / 2:
        within_reach = tallies[rows, grower.y] + np.float32(requested - trial)
        grower.weights[tallies.max(axis=1) > within_reach] = 0


def _reweigh(grower: Grower, is_wrong: BoolArray) -> float:
    """Move weight from the right rows to the wrong ones; returns the right rows' multiplier."""
    weights = grower.weights.astype(float)
    wrong, right = is_wrong & (weights > 0), ~is_wrong & (weights > 0)
    bad, good = weights[wrong].sum(), weights[right].sum()
    moved, scale = (good - bad) / 4, np.count_nonzero(weights) / (good + bad)
    multiplier = scale * ((good - moved) / good)
    grower.weights[wrong] = scale * (weights[wrong] + moved / np.count_nonzero(wrong))
    grower.weights[right] = np.maximum(weights[right] * multiplier, _LIGHTEST_ROW)
    return float(multiplier)
