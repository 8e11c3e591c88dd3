"""rpart's arguments, checked."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from pyensemble.core.arguments import choice, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, UnknownArgumentError, did_you_mean, listing
from pyensemble.learners.cart.structures import Limits

LIMIT_NAMES = ("cp", "minsplit", "minbucket", "maxdepth", "maxcompete", "maxsurrogate")
DEEPEST = 30

_ONLY_AT_DEFAULT = {"usesurrogate": 2, "surrogatestyle": 0}
_LARGEST_COUNT = 2**31 - 1


def checked_control(control: Any) -> dict[str, Any]:
    """The entries of a dict of `rpart.control`'s arguments."""
    entries = _entries("control", control, (*LIMIT_NAMES, *_ONLY_AT_DEFAULT, "xval"))
    for name, default in _ONLY_AT_DEFAULT.items():
        if entries.pop(name, default) != default:
            raise ArgumentError(f"Only R's default {name}={default} is supported; leave it out.")
    whole_number("xval", entries.get("xval", 0), 0)
    return entries


def checked_parms(parms: Any, n_classes: int) -> dict[str, Any]:
    """The entries of R's `parms`, the prior and the loss matrix as arrays."""
    entries = _entries("parms", parms, ("split", "prior", "loss"))
    if entries and not n_classes:
        raise ArgumentError("parms applies to classification only; leave it out for a numeric y.")
    choice("split", entries.get("split", "gini"), ("gini", "information"))
    if "prior" in entries:
        prior = entries["prior"] = _array("prior", entries["prior"], (n_classes,))
        if abs(prior.sum() - 1) > 1e-9:
            raise ArgumentError(f"prior must sum to 1, not {prior.sum():g}.")
    if "loss" in entries:
        loss = entries["loss"] = _array("loss", entries["loss"], (n_classes, n_classes))
        if loss.diagonal().any() or not loss.any(axis=1).all():
            raise ArgumentError(
                "loss must have zeros on its diagonal and a positive cost in every row; rows are "
                "the true classes and columns the predicted ones."
            )
    return entries


def limits_from(given: Mapping[str, Any], parms: Mapping[str, Any]) -> Limits:
    """Fill in `rpart.control`'s defaults, where `minsplit` and `minbucket` imply each other."""

    def count(name: str, default: int, least: int, most: int = _LARGEST_COUNT) -> int:
        return whole_number(name, default if given.get(name) is None else given[name], least, most)

    implied = 20 if given.get("minbucket") is None else 3 * count("minbucket", 0, 0)
    minsplit = count("minsplit", implied, 0)
    return Limits(
        cp=number("cp", given.get("cp", 0.01)),
        minsplit=minsplit,
        minbucket=max(1, count("minbucket", round(minsplit / 3), 0)),
        maxdepth=count("maxdepth", DEEPEST, 1, DEEPEST),
        maxcompete=count("maxcompete", 4, 0),
        maxsurrogate=count("maxsurrogate", 5, 0),
        information=parms.get("split") == "information",
    )


def _entries(name: str, given: Any, known: Collection[str]) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise ArgumentError(
            f"{name} must be a dict with any of {listing(known, 9)}, not {given!r}."
        )
    for key in given or ():
        if key not in known:
            raise UnknownArgumentError(
                f"{name} has no entry {key!r}.{did_you_mean(key, known)} "
                f"It takes {listing(known, 9)}."
            )
    return {key: value for key, value in (given or {}).items() if value is not None}


def _array(name: str, given: Any, shape: tuple[int, ...]) -> FloatArray:
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != shape or not (np.isfinite(values) & (values >= 0)).all():
        raise ArgumentError(
            f"{name} must hold {' by '.join(map(str, shape))} non-negative numbers, in the order "
            f"of the classes, not {given!r}."
        )
    return values
