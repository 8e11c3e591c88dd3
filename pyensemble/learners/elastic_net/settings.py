"""glmnet's arguments, checked against the data."""

import reprlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice, flag, fraction, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import Design
from pyensemble.learners.outcome_ranges import (
    refuse_negative_counts,
    refuse_other_than_zero_and_one,
)

_FAMILIES = {
    "regression": ("gaussian", "poisson", "binomial"),
    "binary": ("binomial", "multinomial"),
    "multiclass": ("multinomial",),
}


class Settings(NamedTuple):
    """Everything that shapes a path. Factors and limits have one value per column."""

    family: str
    alpha: float
    standardize: bool
    intercept: bool
    nlambda: int
    lambda_min_ratio: float
    lambdas: FloatArray | None
    thresh: float
    maxit: int
    factors: FloatArray
    lower: FloatArray
    upper: FloatArray


def checked_settings(given: Mapping[str, Any], design: Design) -> Settings:
    """The settings that an estimator's parameters stand for on this design."""
    families = _FAMILIES[design.task]
    family = families[0] if given["family"] is None else given["family"]
    ratio = given["lambda_min_ratio"]
    if ratio is None:
        ratio = 0.01 if design.x.shape[0] < design.x.shape[1] else 1e-4
    factors = _per_column("penalty_factor", given, design, 1)
    if not ((factors > 0) & np.isfinite(factors)).any():
        raise ArgumentError(
            "penalty_factor leaves no column penalised; give at least one a finite value above 0, "
            "or use glm."
        )
    choice(f"For a {design.task} outcome, glmnet's family", family, families)
    if family == "poisson":
        refuse_negative_counts(design)
    if family == "binomial" and design.classes is None:
        refuse_other_than_zero_and_one(design, family)
    return Settings(
        family=family,
        alpha=number("alpha", given["alpha"], 0, 1),
        standardize=flag("standardize", given["standardize"]),
        intercept=flag("intercept", given["intercept"]),
        nlambda=whole_number("nlambda", given["nlambda"], 2, 100_000),
        lambda_min_ratio=fraction("lambda_min_ratio", ratio),
        lambdas=None if given["lambdas"] is None else -np.sort(-penalties(given["lambdas"])),
        thresh=fraction("thresh", given["thresh"]),
        maxit=whole_number("maxit", given["maxit"], 1, 2**62),
        factors=factors,
        lower=_per_column("lower_limits", given, design, -1),
        upper=_per_column("upper_limits", given, design, 1),
    )


def penalties(given: Any) -> FloatArray:
    """One penalty or several, as an array."""
    values = np.ravel(given)
    if not values.size or values.dtype.kind not in "fiu" or not np.isfinite(values).all():
        raise ArgumentError(f"Penalties must be finite numbers, not {reprlib.repr(given)}.")
    if (values < 0).any():
        raise ArgumentError(f"Penalties cannot be negative, as {values.min():g} is.")
    return values.astype(np.float64)


def _per_column(name: str, given: Mapping[str, Any], design: Design, sign: int) -> FloatArray:
    """One number for all columns, or one each: in order, or by name. None may oppose `sign`."""
    value, names = given[name], [column.name for column in design.columns]
    if isinstance(value, Mapping) or (
        isinstance(value, pd.Series) and value.index.isin(names).any()
    ):
        if set(value.keys()) != set(names):
            raise ArgumentError(f"{name} must name exactly the columns {listing(names)}.")
        value = [value.get(column) for column in names]
    values = np.ravel(value)
    if values.dtype.kind not in "fiu" or not (sign * values >= 0).all():
        bound = "least" if sign > 0 else "most"
        raise ArgumentError(f"{name} must hold numbers of at {bound} 0, not {given[name]!r}.")
    if len(values) not in (1, len(names)):
        raise ArgumentError(
            f"{name} has {len(values)} values, but needs one, or one for each of the {len(names)} "
            f"columns: {listing(names)}."
        )
    return np.resize(values, len(names)).astype(np.float64)
