"""ranger's arguments, checked against the data and turned into what its kernel takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import choice, flag, fraction, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.design import Design
from pyensemble.learners.forest.ranger_draws import Sampling
from pyensemble.learners.forest.ranger_splits import BEST_CUT, MAXSTAT, RANDOM_CUT, Rule
from pyensemble.learners.forest.ranger_trees import MEANS, SHARES, VOTES, Limits
from pyensemble.learners.forest.settings import checked_mtry, split_levels
from pyensemble.rng.stream import LARGEST_INTEGER

_CLASS_RULES = {"gini": BEST_CUT, "extratrees": RANDOM_CUT}
_REGRESSION_RULES = {"variance": BEST_CUT, "extratrees": RANDOM_CUT, "maxstat": MAXSTAT}
_USUAL_NODE_SIZES = {MEANS: 5, VOTES: 1, SHARES: 10}
# Past these, a single tree would take hours, in R too.
_MOST_LEVELS_SEARCHED = 20
_RAREST_DRAW = 1e-8


class Settings(NamedTuple):
    num_trees: int
    rule: Rule
    limits: Limits
    sampling: Sampling
    n_levels: IntArray
    orders_levels: bool


def split_rules(design: Design) -> Mapping[str, int]:
    """The rules for this task, the usual one first."""
    return _CLASS_RULES if design.classes else _REGRESSION_RULES


def checked_settings(given: Mapping[str, Any], design: Design) -> Settings:
    choice("importance", given["importance"], ("none", "impurity", "permutation"))
    flag("scale_permutation_importance", given["scale_permutation_importance"])
    flag("oob_error", given["oob_error"])
    if given["seed"] is not None:
        whole_number("seed", given["seed"], 1, LARGEST_INTEGER)
    rule = _rule(given, design)
    factors = _factor_treatment(given["respect_unordered_factors"], rule)
    return Settings(
        whole_number("num_trees", given["num_trees"]),
        rule,
        _limits(given, design),
        _sampling(given, design),
        n_levels=_partitioned(design, rule) if factors == "partition" else 0 * design.n_levels,
        orders_levels=factors == "order",
    )


def _rule(given: Mapping[str, Any], design: Design) -> Rule:
    rules, name, mtry = split_rules(design), given["splitrule"], given["mtry"]
    return Rule(
        kind=BEST_CUT if name is None else rules[choice("splitrule", name, rules)],
        mtry=int(len(design.columns) ** 0.5) if mtry is None else checked_mtry(mtry, design),
        min_bucket=whole_number("min_bucket", given["min_bucket"]),
        num_random_splits=whole_number("num_random_splits", given["num_random_splits"]),
        alpha=fraction("alpha", given.get("alpha", 0.5)),
        minprop=number("minprop", given.get("minprop", 0.1), 0, 0.5),
    )


def _limits(given: Mapping[str, Any], design: Design) -> Limits:
    leaves = MEANS
    if design.classes:
        leaves = SHARES if flag("probability", given["probability"]) else VOTES
    size, depth = (
        0 if given[name] is None else whole_number(name, given[name], 0)
        for name in ("min_node_size", "max_depth")
    )
    return Limits(leaves, size or _USUAL_NODE_SIZES[leaves], depth or len(design.y))


def _sampling(given: Mapping[str, Any], design: Design) -> Sampling:
    n, replace, share = len(design.y), flag("replace", given["replace"]), given["sample_fraction"]
    if share is None:
        size = n if replace else max(1, int(0.632 * n))
    elif not (size := int(number("sample_fraction", share, 0, 1) * n)):
        raise ArgumentError(f"sample_fraction={share:g} of {n} rows leaves none. Raise it.")
    return Sampling(size, replace, _cumulative_chances(design.weights, size, replace))


def _cumulative_chances(weights: FloatArray | None, size: int, replace: bool) -> FloatArray:
    if weights is None:
        return np.empty(0)
    if (usable := np.count_nonzero(weights)) < (1 if replace else size):
        raise DataError(
            f"Each tree needs {size} rows, but only {usable} have a positive weight. Lower "
            "sample_fraction, or give more rows a weight."
        )
    if weights.min() == weights.max():
        return np.empty(0)
    chances = weights / weights.cumsum()[-1]
    if not replace and np.sort(chances)[::-1][size - 1 :].sum() < _RAREST_DRAW:
        raise DataError(
            f"Each tree needs {size} different rows, but the weights are so uneven that the last "
            "would hardly ever be drawn. Lower sample_fraction, or use replace=True."
        )
    return np.append(chances.cumsum()[:-1], 1.0)


def _factor_treatment(given: Any, rule: Rule) -> str:
    if given is None:
        return "partition" if rule.kind == RANDOM_CUT else "ignore"
    if isinstance(given, bool):
        return "order" if given else "ignore"
    treatment = choice("respect_unordered_factors", given, ("ignore", "order", "partition"))
    if treatment == "partition" and rule.kind == MAXSTAT:
        raise ArgumentError(
            'splitrule="maxstat" cannot split factors by subsets of levels. Use '
            'respect_unordered_factors="order".'
        )
    return treatment


def _partitioned(design: Design, rule: Rule) -> IntArray:
    n_levels = split_levels(design)
    large = [design.columns[j].name for j in np.flatnonzero(n_levels > _MOST_LEVELS_SEARCHED)]
    if large and rule.kind == BEST_CUT:
        raise DataError(
            f'respect_unordered_factors="partition" tries every subset of a factor\'s levels, up '
            f'to {_MOST_LEVELS_SEARCHED} levels, but {listing(large)} has more. Use "order".'
        )
    return n_levels
