"""Ways to choose a step's columns: by role, type or name, with `-` to leave some out."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from pyensemble.core.errors import ArgumentError, DataError, did_you_mean, listing

Kind: TypeAlias = Literal["double", "integer", "factor", "text", "logical", "other"]
NUMERIC: tuple[Kind, ...] = ("double", "integer")
NOMINAL: tuple[Kind, ...] = ("factor", "text")


@dataclass(frozen=True)
class Variable:
    """A column as selectors see it."""

    name: Hashable
    kind: Kind
    role: Literal["predictor", "outcome"] = "predictor"


@dataclass(frozen=True, repr=False)
class Selector:
    """Some of a recipe's columns. `-selector` takes them out of those chosen so far.

    A column must meet every condition that is set. `text` is the call that made the selector.
    """

    text: str
    role: str | None = None
    kinds: tuple[Kind, ...] | None = None
    pattern: str | None = None
    names: tuple[Hashable, ...] | None = None
    must_exist: bool = False
    negated: bool = False

    def __neg__(self) -> Self:
        return replace(self, negated=not self.negated)

    __invert__ = __neg__

    def __repr__(self) -> str:
        return f"-{self.text}" if self.negated else self.text

    def admits(self, variable: Variable) -> bool:
        return (
            self.role in (None, variable.role)
            and (self.kinds is None or variable.kind in self.kinds)
            and (self.pattern is None or bool(re.search(self.pattern, str(variable.name))))
        )


Selecting: TypeAlias = Selector | Hashable | Iterable[Selector | Hashable]
"""A column's name, a selector, or a list of either. "-name" leaves a column out."""


def read_selectors(given: Iterable[Selecting], known: Sequence[Variable]) -> tuple[Selector, ...]:
    """What a user passed to a step, as selectors."""
    names, read = {variable.name for variable in known}, list[Selector]()
    for one in given:
        if isinstance(one, Selector):
            read.append(one)
        elif isinstance(one, str) and one.startswith("-") and one not in names:
            read.append(-_named(one[1:]))
        elif isinstance(one, str | int | np.integer) and not isinstance(one, bool):
            read.append(_named(one))
        elif isinstance(one, Iterable) and not isinstance(one, set | frozenset | bytes):
            read += read_selectors(one, known)
        else:
            advice = f" Call it: {one.__name__}()." if hasattr(one, "__name__") else ""
            raise ArgumentError(
                "A step takes column names, lists of them, and selectors such as "
                f"all_predictors(), not {one!r:.60}.{advice} Its settings go by keyword."
            )
    return tuple(read)


def chosen_names(
    selectors: Sequence[Selector], variables: Sequence[Variable], strict: bool = True
) -> list[Hashable]:
    """The columns in the order of their choosing. An opening `-` starts from all of them."""
    present = dict.fromkeys(variable.name for variable in variables)
    chosen = dict(present) if selectors and selectors[0].negated else {}
    for selector in selectors:
        if selector.names is None:
            found = [variable.name for variable in variables if selector.admits(variable)]
        else:
            found = [name for name in selector.names if name in present]
            absent = [name for name in selector.names if name not in present]
            if absent and strict and selector.must_exist:
                raise DataError(
                    f"there is no column {listing(absent)} at that point of the recipe."
                    f"{did_you_mean(absent[0], present)} The columns are {listing(present)}."
                )
        for name in found:
            if selector.negated:
                chosen.pop(name, None)
            else:
                chosen[name] = None
    return list(chosen)


def all_predictors() -> Selector:
    """For a recipe's step: every predictor, those that earlier steps made included."""
    return Selector("all_predictors()", "predictor")


def all_outcomes() -> Selector:
    """For a recipe's step: the outcome. Mostly used as `-all_outcomes()`."""
    return Selector("all_outcomes()", "outcome")


def all_numeric() -> Selector:
    """For a recipe's step: every column of numbers, the outcome included."""
    return Selector("all_numeric()", kinds=NUMERIC)


def all_nominal() -> Selector:
    """For a recipe's step: every factor and text column, the outcome included; not True/False."""
    return Selector("all_nominal()", kinds=NOMINAL)


def all_numeric_predictors() -> Selector:
    """For a recipe's step: the predictors that hold numbers."""
    return Selector("all_numeric_predictors()", "predictor", NUMERIC)


def all_nominal_predictors() -> Selector:
    """For a recipe's step: the predictors that are factors or text."""
    return Selector("all_nominal_predictors()", "predictor", NOMINAL)


def everything() -> Selector:
    """For a recipe's step: every column, the outcome included."""
    return Selector("everything()")


def starts_with(match: str, ignore_case: bool = True) -> Selector:
    """For a recipe's step: the columns whose names start with this text."""
    return _by_pattern("starts_with", match, f"^{re.escape(str(match))}", ignore_case)


def ends_with(match: str, ignore_case: bool = True) -> Selector:
    """For a recipe's step: the columns whose names end with this text."""
    return _by_pattern("ends_with", match, f"{re.escape(str(match))}$", ignore_case)


def contains(match: str, ignore_case: bool = True) -> Selector:
    """For a recipe's step: the columns whose names contain this text."""
    return _by_pattern("contains", match, re.escape(str(match)), ignore_case)


def matches(match: str, ignore_case: bool = True) -> Selector:
    """For a recipe's step: the columns whose names match this Python regular expression."""
    return _by_pattern("matches", match, match, ignore_case)


def all_of(names: Hashable | Iterable[Hashable]) -> Selector:
    """For a recipe's step: these columns, all of which must exist. `-all_of(...)` omits them."""
    listed = _listed(names)
    return Selector(f"all_of([{listing(listed)}])", names=listed, must_exist=True)


def any_of(names: Hashable | Iterable[Hashable]) -> Selector:
    """For a recipe's step: those of these columns that exist."""
    listed = _listed(names)
    return Selector(f"any_of([{listing(listed)}])", names=listed)


def _named(name: Hashable) -> Selector:
    return Selector(str(name), names=(name,), must_exist=True)


def _listed(names: Hashable | Iterable[Hashable]) -> tuple[Hashable, ...]:
    if isinstance(names, set | frozenset):
        raise ArgumentError("names is a set, whose order varies from run to run. Pass a list.")
    return tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)


def _by_pattern(function: str, match: str, pattern: str, ignore_case: bool) -> Selector:
    if not isinstance(match, str) or not match:
        raise ArgumentError(f"{function} takes a piece of text, not {match!r}.")
    pattern = f"(?i){pattern}" if ignore_case else pattern
    try:
        re.compile(pattern)
    except re.error as error:
        raise ArgumentError(f"{match!r} is no regular expression: {error}.") from None
    return Selector(f"{function}({match!r})", pattern=pattern)
