"""ranger's arguments, checked against the data and turned into what its kernel takes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import choice, flag, fraction, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.design import Design
from pyensemble.learners.forest.native import Positions
from pyensemble.learners.forest.ranger_splits import BEST_CUT, MAXSTAT, RANDOM_CUT, Rule
from pyensemble.learners.forest.ranger_trees import MEANS, SHARES, VOTES, Limits
from pyensemble.learners.forest.settings import checked_mtry, split_levels
from pyensemble.rng import RandomStream

_CLASS_RULES = {"gini": BEST_CUT, "extratrees": RANDOM_CUT}
_REGRESSION_RULES = {"variance": BEST_CUT, "extratrees": RANDOM_CUT, "maxstat": MAXSTAT}
_USUAL_NODE_SIZES = {MEANS: 5, VOTES: 1, SHARES: 10}


class Sampling(NamedTuple):
    """How many of the rows a tree gets, and their relative chances if these differ."""

    n_rows: int
    size: int
    replace: bool
    weights: FloatArray | None

    def draw(self, n_trees: int, rng: RandomStream) -> Positions:
        """The rows of each tree."""
        if not self.replace:
            # Those first to arrive after exponential waits are a weighted sample.
            waits = -np.log(rng.runif(n_trees * self.n_rows)).reshape(n_trees, -1)
            with np.errstate(divide="ignore"):
                waits /= 1.0 if self.weights is None else self.weights
            rows = np.argpartition(waits, self.size - 1)[:, : self.size]
        elif self.weights is None:
            rows = rng.runif(n_trees * self.size, 0, self.n_rows).astype(np.int64)
        else:
            ends = self.weights.cumsum()
            rows = np.searchsorted(ends, rng.runif(n_trees * self.size, 0, ends[-1]))
        return np.ascontiguousarray(rows.reshape(n_trees, -1), dtype=np.uint32)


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
    rule = _rule(given, design)
    factors = _factor_treatment(given["respect_unordered_factors"], rule)
    return Settings(
        whole_number("num_trees", given["num_trees"]),
        rule,
        _limits(given, design),
        _sampling(given, design),
        n_levels=split_levels(design) if factors == "partition" else 0 * design.n_levels,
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
    weights = design.weights
    if weights is not None and (usable := np.count_nonzero(weights)) < (1 if replace else size):
        raise DataError(
            f"Each tree needs {size} rows, but only {usable} have a positive weight. Lower "
            "sample_fraction, or give more rows a weight."
        )
    if weights is not None and weights.min() == weights.max():
        weights = None
    return Sampling(n, size, replace, weights)


def _factor_treatment(given: Any, rule: Rule) -> str:
    if given is None:
        return "partition" if rule.kind == RANDOM_CUT else "ignore"
    if isinstance(given, bool):
        return "order" if given else "ignore"
    treatment = choice("respect_unordered_factors", given, ("ignore", "order", "partition"))
    if treatment == "partition" and rule.kind != RANDOM_CUT:
        raise ArgumentError(
            'respect_unordered_factors="partition" is available with splitrule="extratrees" only. '
            'Use "order", or method="rf", which searches subsets of levels.'
        )
    return treatment
