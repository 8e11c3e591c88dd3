"""randomForest's arguments, checked against the data and turned into what the kernels take."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pyensemble.core.arguments import flag, number, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.learners.cart.arithmetic import midpoint_overflow, refuse_extreme_outcome
from pyensemble.learners.forest.drawing import Bag, new_bag

PerClass: TypeAlias = ArrayLike | Mapping[Any, float]
"""A number for each class: a list in the order of the levels, or a dict by label."""

# A split holds its levels as the bits of a double.
MOST_LEVELS = 53


class Settings(NamedTuple):
    ntree: int
    mtry: int
    nodesize: int
    most_nodes: int
    importance: bool
    bag: Bag
    n_levels: IntArray


def checked_settings(given: Mapping[str, Any], design: Design) -> Settings:
    """The arguments that classification and regression share."""
    refuse_extreme_outcome(design)
    if overflow := midpoint_overflow(design):
        raise DataError(overflow)  # R grows such a forest, but refuses to predict from it.
    bag = _bag(given["sampsize"], flag("replace", given["replace"]), design)
    nodesize = whole_number("nodesize", given["nodesize"])
    return Settings(
        ntree=whole_number("ntree", given["ntree"]),
        mtry=checked_mtry(given["mtry"], design),
        nodesize=min(nodesize, len(bag.drawn)),
        most_nodes=_most_nodes(given["maxnodes"], len(bag.drawn)),
        importance=flag("importance", given["importance"]),
        bag=bag,
        n_levels=split_levels(design),
    )


def default_mtry(design: Design) -> int:
    n_columns = len(design.columns)
    return math.isqrt(n_columns) if design.n_classes else max(n_columns // 3, 1)


def split_levels(design: Design) -> IntArray:
    """Per column, the number of levels if it is split by subsets of them, and otherwise 0."""
    counts = design.n_levels
    if large := [c.name for c, n in zip(design.columns, counts, strict=True) if n > MOST_LEVELS]:
        raise DataError(
            f"A random forest splits factors of at most {MOST_LEVELS} levels, but "
            f"{listing(large)} has more. Merge rare levels, make the factor ordered, or use a "
            "formula, which expands it to dummies."
        )
    return np.where(counts > 1, counts, 0)


def class_weights(classwt: Any, design: Design) -> FloatArray:
    """The weight of one row of each class. By default it is 1, up to R's rounding."""
    n, counts = len(design.y), np.bincount(design.y, minlength=design.n_classes)
    if classwt is None:
        return np.asarray(counts / n * n / counts)
    priors = positive_per_class("classwt", classwt, design)
    return np.asarray(priors / priors.cumsum()[-1] * n / counts)


def class_cutoff(cutoff: Any, design: Design) -> FloatArray:
    if cutoff is None:
        return np.full(design.n_classes, 1 / design.n_classes)
    shares = positive_per_class("cutoff", cutoff, design)
    if shares.sum() > 1 + 1e-12:
        raise ArgumentError(f"cutoff must sum to at most 1, but sums to {shares.sum():g}.")
    return shares


def per_class(name: str, given: Any, design: Design) -> list[Any]:
    """One value for each class, from a sequence in class order or a mapping from labels."""
    classes = design.classes or ()
    if hasattr(given, "keys"):
        if set(given.keys()) == set(classes):
            return [given[label] for label in classes]
    elif np.ndim(given) == 1 and len(given) == len(classes):
        return list(given)
    raise ArgumentError(
        f"{name} needs one value for each class ({listing(classes)}), as a list in that order or "
        f"a dict by label, not {given!r}."
    )


def positive_per_class(name: str, given: Any, design: Design) -> FloatArray:
    values = np.array([number(name, value) for value in per_class(name, given, design)])
    if values.min() <= 0:
        raise ArgumentError(f"Every value of {name} must be positive, not {given!r}.")
    return values


def checked_mtry(given: Any, design: Design) -> int:
    if given is None:
        return default_mtry(design)
    n_columns = len(design.columns)
    mtry = max(1, min(n_columns, round(number("mtry", given))))
    if not 1 <= given <= n_columns:
        warn(
            f"mtry={given:g} lies outside 1 to {n_columns}, the number of predictors; used {mtry}."
        )
    return mtry


def _most_nodes(maxnodes: Any, size: int) -> int:
    leaves = size + 1 if maxnodes is None else whole_number("maxnodes", maxnodes, 2)
    return 2 * min(leaves, size + 1) - 1


def _bag(sampsize: Any, replace: bool, design: Design) -> Bag:
    n = len(design.y)
    if sampsize is None:
        sampsize = n if replace else math.ceil(0.632 * n)
    if np.ndim(sampsize) == 0 and not hasattr(sampsize, "keys"):
        strata, sizes = [np.arange(n)], [sampsize]
    elif design.n_classes:
        strata = [np.flatnonzero(design.y == k) for k in range(design.n_classes)]
        sizes = per_class("sampsize", sampsize, design)
    else:
        raise ArgumentError(f"For regression, sampsize must be one number, not {sampsize!r}.")
    sizes = [whole_number("sampsize", size) for size in sizes]
    for size, rows in zip(sizes, strata, strict=True):
        if size > len(rows):
            raise ArgumentError(
                f"sampsize asks for {size} rows out of {len(rows)}. Lower it, and remember that "
                "a resample has fewer rows than the whole data."
            )
    return new_bag(strata, sizes, replace)
