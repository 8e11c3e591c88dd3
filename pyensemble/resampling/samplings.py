"""The ways in which `train_control(sampling=...)` balances each training set, one record each."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.arguments import choice
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.dataset import missing_counts
from pyensemble.data.design import Design
from pyensemble.data.factors import codes_of
from pyensemble.data.schema import Schema
from pyensemble.resampling.balance import balanced_rows
from pyensemble.resampling.synthetic import refuse_small_classes, rose, smote
from pyensemble.rng import RandomStream


class Sampler(Protocol):
    """A sampler in the style of imbalanced-learn."""

    def fit_resample(self, X: Any, y: Any) -> Any: ...


SamplingLike: TypeAlias = Literal["down", "up", "smote", "rose"] | Sampler


@dataclass(frozen=True)
class Sampling:
    """One way of balancing classes.

    Attributes
    ----------
    name : what printouts call it.
    balance : `balance(design, stream)` returns the rows to fit to.
    check : `check(design)` refuses, before any fit, data on which it can never work.
    r_package : the package that R needs for it; None if R has no such thing.
    """

    name: str
    balance: Callable[[Design, RandomStream], Design]
    check: Callable[[Design], None] = lambda _: None
    r_package: str | None = "caret"


def _copied(direction: str, design: Design, stream: RandomStream) -> Design:
    return design.take(balanced_rows(design.y, direction, stream))


def _refuse_gaps(name: str, design: Design) -> None:
    is_predictor = np.array([not column.carried for column in design.columns])
    if found := missing_counts(design.x, design.columns, is_predictor):
        raise DataError(
            f"sampling={name!r} makes new rows out of complete ones, and comes before any "
            f'imputation, but values are missing in {found}. Use na_action="omit", or "up".'
        )


def _check_smote(design: Design) -> None:
    if factors := [c.name for c in design.columns if c.levels and not c.carried]:
        raise DataError(
            f'sampling="smote" needs numeric predictors, which {listing(factors)} is not. Use a '
            'formula, which makes dummies; "rose"; or imbalanced-learn\'s SMOTENC.'
        )
    _refuse_gaps("smote", design)
    refuse_small_classes(design)


def _check_rose(design: Design) -> None:
    if design.n_classes != 2:
        raise DataError(
            f'sampling="rose" is for two classes, and y has {design.n_classes}. Use "smote".'
        )
    _refuse_gaps("rose", design)


SAMPLINGS = {
    row.name: row
    for row in (
        Sampling("down", partial(_copied, "down")),
        Sampling("up", partial(_copied, "up")),
        Sampling("smote", smote, _check_smote, "themis"),
        Sampling("rose", rose, _check_rose, "ROSE"),
    )
}


def read_sampling(given: Any) -> str | Sampler | None:
    """What a control keeps: a name, or its own copy of a sampler."""
    if given is None or isinstance(given, str):
        return None if given is None else choice("sampling", given, SAMPLINGS)
    if isinstance(given, type) or not hasattr(given, "fit_resample"):
        raise ArgumentError(
            f"sampling must be one of {listing(SAMPLINGS)}, or an object with fit_resample such "
            f"as imbalanced-learn's SMOTE(), not {given!r:.80}."
        )
    sampler: Sampler = copy.deepcopy(given)
    return sampler


def sampling_of(given: str | Sampler) -> Sampling:
    """The record for a control's `sampling`."""
    if isinstance(given, str):
        return SAMPLINGS[given]
    return Sampling(type(given).__name__, partial(_by_sampler, given), r_package=None)


def sampling_name(given: object) -> str:
    """What printouts call a control's `sampling`, also where a saved file left a sampler out."""
    if isinstance(given, str):
        return given
    printed = re.search(r"(\w+)(\(| object at )", repr(given))
    return printed[1] if printed else type(given).__name__


def check_sampling(given: str | Sampler, design: Design) -> None:
    """Refuse data that this sampling can never balance."""
    sampling = sampling_of(given)
    if design.classes is None:
        raise ArgumentError(f"sampling={sampling.name!r} balances classes, but y is numeric.")
    sampling.check(design)


def _by_sampler(given: Sampler, design: Design, stream: RandomStream) -> Design:
    sampler, classes = _seeded_copy(given, stream), design.classes or ()
    schema = Schema(tuple(column for column in design.columns if not column.carried))
    count = len(schema.columns)
    labels = pd.Series([classes[code] for code in design.y])
    x, y = sampler.fit_resample(schema.decode(design.x[:, :count]), labels)
    frame = pd.DataFrame(x).set_axis(schema.names, axis=1)
    x, y = schema.encode(frame, "The sampled rows"), codes_of(pd.Series(y), classes)
    if len(x) != len(y) or (y < 0).any():
        raise DataError(
            f"{type(given).__name__}.fit_resample must return rows and, for each, one of the "
            f"classes {listing(classes)}."
        )
    if design.weights is None and count == len(design.columns):
        return replace(design, x=x, y=y)
    if not hasattr(sampler, "sample_indices_"):
        raise ArgumentError(
            f"{type(given).__name__} does not say which row each of its rows came from, so case "
            'weights and subset keys cannot follow them. Use sampling="smote", which does.'
        )
    taken = design.take(np.asarray(sampler.sample_indices_))
    return replace(taken, x=np.hstack([x, taken.x[:, count:]]), y=y)


def _seeded_copy(given: Sampler, stream: RandomStream) -> Any:
    """A copy for one fit. Any `random_state` that is None comes from that fit's seed."""
    sampler: Any = copy.deepcopy(given)
    settings = sampler.get_params() if hasattr(sampler, "get_params") else {}
    unset = [k for k, v in settings.items() if k.endswith("random_state") and v is None]
    if unset:
        sampler.set_params(**{name: stream.integer() for name in unset})
    elif getattr(sampler, "random_state", 0) is None:
        sampler.random_state = stream.integer()
    return sampler
