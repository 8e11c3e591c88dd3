"""caret's function sets, such as rfFuncs and ldaSBF, and a user's changes to them."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from pyensemble.core.arguments import number
from pyensemble.core.errors import ArgumentError, bare_name, did_you_mean, listing
from pyensemble.metrics.selection import select_candidate
from pyensemble.metrics.summaries import default_summary

RfeName = Literal[
    "rfFuncs", "lmFuncs", "lrFuncs", "ldaFuncs", "nbFuncs", "treebagFuncs", "caretFuncs"
]
SbfName = Literal["rfSBF", "lmSBF", "ldaSBF", "nbSBF", "treebagSBF", "caretSBF"]
OwnFunction: TypeAlias = Callable[..., Any]


def pick_size_best(x: pd.DataFrame, metric: str, maximize: bool) -> int:
    """The size with the best score in an `rfe`'s results `x`; among equals, the smallest."""
    table = x.sort_values("Variables")
    return int(table["Variables"].iloc[select_candidate("best", table, metric, maximize, 1)])


def pick_size_tolerance(x: pd.DataFrame, metric: str, maximize: bool, tol: float = 1.5) -> int:
    """The smallest size whose score in an `rfe`'s results `x` is within `tol`% of the best.

    Examples
    --------
    >>> results = pd.DataFrame({"Variables": [1, 2, 3], "RMSE": [3.0, 2.02, 2.0]})
    >>> pe.pick_size_tolerance(results, "RMSE", maximize=False)
    2
    """
    sizes, scores = x["Variables"], x[metric]
    best = scores[sizes == pick_size_best(x, metric, maximize)].iloc[0]
    shortfalls = np.abs(scores - best) / abs(best) * 100
    return int(sizes[(shortfalls <= number("tol", tol, 0)) | (scores == best)].min())


@dataclass(frozen=True, eq=False)
class Functions:
    """What `rfe` and `sbf` share: how a subset is fitted, predicted and scored.

    `method` and `arguments` are the direct call that fits, unless there is a `fit`. Without
    either, `train` does.
    """

    name: str
    method: str | None = None
    arguments: Mapping[str, object] = field(default_factory=dict)
    summary: OwnFunction = default_summary
    fit: OwnFunction | None = None
    pred: OwnFunction | None = None

    def __repr__(self) -> str:
        return f"<Function set {self.name!r}>"


@dataclass(frozen=True, eq=False, repr=False)
class RfeFunctions(Functions):
    """A function set for `rfe`. `rfe_functions` makes one."""

    ranks_by: Literal["importance", "coefficients", "auc"] = "importance"
    rank: OwnFunction | None = None
    select_size: OwnFunction = pick_size_best
    select_var: OwnFunction | None = None


@dataclass(frozen=True, eq=False, repr=False)
class SbfFunctions(Functions):
    """A function set for `sbf`. `sbf_functions` makes one."""

    score: OwnFunction | None = None
    filter: OwnFunction | None = None


_KERNEL_BAYES = {"usekernel": True, "f_l": 2}
RFE_SETS = (
    RfeFunctions("rfFuncs", "rf", {"importance": True}),
    RfeFunctions("lmFuncs", "lm", ranks_by="coefficients"),
    RfeFunctions("lrFuncs", "glm", {"family": "binomial"}),
    RfeFunctions("ldaFuncs", "lda", ranks_by="auc"),
    RfeFunctions("nbFuncs", "nb", _KERNEL_BAYES, ranks_by="auc"),
    RfeFunctions("treebagFuncs", "treebag"),
    RfeFunctions("caretFuncs"),
)
SBF_SETS = (
    SbfFunctions("rfSBF", "rf"),
    SbfFunctions("lmSBF", "lm"),
    SbfFunctions("ldaSBF", "lda"),
    SbfFunctions("nbSBF", "nb", _KERNEL_BAYES),
    SbfFunctions("treebagSBF", "treebag"),
    SbfFunctions("caretSBF"),
)

_Set = TypeVar("_Set", bound=Functions)
_NOT_FUNCTIONS = ("name", "method", "arguments", "ranks_by")


def rfe_functions(
    base: RfeName | RfeFunctions = "caretFuncs",
    *,
    summary: OwnFunction | None = None,
    fit: OwnFunction | None = None,
    pred: OwnFunction | None = None,
    rank: OwnFunction | None = None,
    select_size: Callable[..., int] | None = None,
    select_var: Callable[..., Iterable[Hashable]] | None = None,
) -> RfeFunctions:
    """One of caret's function sets for `rfe`, with some of its functions replaced.

    Parameters
    ----------
    base : str
    summary : callable, optional
        A summary function, such as `two_class_summary`.
    fit : callable, optional
        `fit(x, y, **args)` returns a model. It also gets those of `first`, `last` and `rng` that
        it names.
    pred : callable, optional
        `pred(model, x)` returns predictions, or a DataFrame of `pred` and a column per class. It
        is not needed for our models or scikit-learn's.
    rank : callable, optional
        `rank(model, x, y)` returns a score for each column, the higher the better: an array, a
        Series by name, or as in R a DataFrame of `var` and `Overall`.
    select_size : callable, optional
        `select_size(results, metric, maximize)`, such as `pick_size_tolerance`.
    select_var : callable, optional
        `select_var(variables, size)` returns the final columns' names.

    Examples
    --------
    >>> pe.rfe_functions("rfFuncs", select_size=pe.pick_size_tolerance)
    <Function set 'rfFuncs'>
    """
    own = {"summary": summary, "fit": fit, "pred": pred, "rank": rank}
    own |= {"select_size": select_size, "select_var": select_var}
    return _changed(read_functions(base, RFE_SETS), own)


def sbf_functions(
    base: SbfName | SbfFunctions = "caretSBF",
    *,
    summary: OwnFunction | None = None,
    fit: OwnFunction | None = None,
    pred: OwnFunction | None = None,
    score: OwnFunction | None = None,
    filter: OwnFunction | None = None,
) -> SbfFunctions:
    """One of caret's function sets for `sbf`, with some of its functions replaced.

    Parameters
    ----------
    base : str
    summary, fit, pred : callable, optional
        As for `rfe_functions`.
    score : callable, optional
        `score(x, y)` returns one column's score; under `multivariate=True`, every column's.
    filter : callable, optional
        `filter(score, x, y)` returns True or False for each score in a Series.

    Examples
    --------
    >>> pe.sbf_functions("ldaSBF", filter=lambda score, x, y: score <= 0.05 / len(score))
    <Function set 'ldaSBF'>
    """
    own = {"summary": summary, "fit": fit, "pred": pred, "score": score, "filter": filter}
    return _changed(read_functions(base, SBF_SETS), own)


def read_functions(given: object, sets: tuple[_Set, ...]) -> _Set:
    """The set for a name, or for a dict like R's list. The last of `sets` is the default."""
    default = sets[-1]
    if given is None or isinstance(given, Mapping):
        return _changed(default, given or {})
    if isinstance(given, type(default)):
        return given
    for one in sets:
        if isinstance(given, str) and bare_name(given) == bare_name(one.name):
            return one
    names = [one.name for one in sets]
    raise ArgumentError(
        f"functions must be one of {listing(names)}, or a dict of your own, not {given!r:.80}."
        f"{did_you_mean(given, names)} For any other method, use {default.name!r} and pass method=."
    )


def _changed(base: _Set, own: Mapping[str, Any]) -> _Set:
    known = {bare_name(f.name): f.name for f in fields(base) if f.name not in _NOT_FUNCTIONS}
    for name, function in own.items():
        if bare_name(name) not in known:
            raise ArgumentError(
                f"This function set has {listing(known.values())}, but no {name!r}."
            )
        if function is not None and not callable(function):
            raise ArgumentError(f"{name} must be a function, not {function!r:.80}.")
    return replace(base, **{known[bare_name(k)]: v for k, v in own.items() if v is not None})
