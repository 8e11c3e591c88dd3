"""caret's `rfeControl` and `sbfControl`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError
from pyensemble.resampling.control import RowSets, TrainControl, train_control
from pyensemble.resampling.schemes import SchemeName, Splitter
from pyensemble.selection.functions import (
    RFE_SETS,
    SBF_SETS,
    Functions,
    OwnFunction,
    RfeFunctions,
    RfeName,
    SbfFunctions,
    SbfName,
    read_functions,
)

SeedsLike: TypeAlias = bool | Iterable[ArrayLike] | None
_Set_co = TypeVar("_Set_co", bound=Functions, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class SelectionControl(Displayed, Generic[_Set_co]):
    """How a selection is resampled. `resampling` holds the scheme, the summary and given seeds."""

    functions: _Set_co
    resampling: TrainControl
    draws_seeds: bool

    def _blocks(self) -> Sequence[Block]:
        own = {name: value for name, value in vars(self).items() if value is True}
        lines = [f"{name}: {value}" for name, value in own.items()]
        title = f"Selection control for {self.functions.name}"
        return [title, "\n".join([*map(str, self.resampling._blocks()[1:]), *lines])]


@dataclass(frozen=True, eq=False, repr=False)
class RfeControl(SelectionControl[RfeFunctions]):
    """What `rfe_control` returns."""

    rerank: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class SbfControl(SelectionControl[SbfFunctions]):
    """What `sbf_control` returns."""

    multivariate: bool = False


@completing()
def rfe_control(
    functions: RfeName | RfeFunctions | Mapping[str, OwnFunction] | None = None,
    rerank: bool = False,
    method: SchemeName | Splitter = "boot",
    save_details: bool = False,
    number: int | None = None,
    repeats: int | None = None,
    verbose: bool = False,
    return_resamp: Literal["final", "all", "none"] = "final",
    p: float = 0.75,
    index: RowSets | None = None,
    index_out: RowSets | None = None,
    *,
    seeds: SeedsLike = False,
    allow_parallel: bool = True,
    groups: VectorLike | None = None,
) -> RfeControl:
    """Describe how `rfe` fits, ranks and resamples, as caret's `rfeControl`.

    Parameters
    ----------
    functions : str, dict or the result of `rfe_functions`
        "rfFuncs", "lmFuncs", "lrFuncs", "ldaFuncs", "nbFuncs", "treebagFuncs", or by default
        "caretFuncs", which calls `train`.
    rerank : bool
        Rank the columns again after every fit, and not only after the first.
    method, number, repeats, return_resamp, p, index, index_out, allow_parallel, groups
        As for `train_control`.
    save_details : bool
        Show every size's held-out predictions in `pred`.
    verbose : bool
        The same as `progress=True`.
    seeds : bool or list
        False is R's NA: the fits run on from one another, on one core. True, or None as R's NULL,
        draws a seed for each fit, so that resamples can run side by side. A list has for each
        resample a seed per size, the largest size first, and then one more entry.

    Examples
    --------
    >>> pe.rfe_control("rfFuncs", method="cv", number=5).resampling.number
    5
    """
    chosen = read_functions(functions, RFE_SETS)
    scheme = {"p": p, "index": index, "index_out": index_out, "groups": groups}
    running = {"return_resamp": return_resamp, "allow_parallel": allow_parallel}
    resampling = _resampling(
        chosen, method, number, repeats, save_details, verbose, seeds, scheme | running
    )
    return RfeControl(chosen, resampling, seeds is None or seeds is True, flag("rerank", rerank))


@completing()
def sbf_control(
    functions: SbfName | SbfFunctions | Mapping[str, OwnFunction] | None = None,
    method: SchemeName | Splitter = "boot",
    save_details: bool = False,
    number: int | None = None,
    repeats: int | None = None,
    verbose: bool = False,
    return_resamp: Literal["final", "all", "none"] = "final",
    p: float = 0.75,
    index: RowSets | None = None,
    index_out: RowSets | None = None,
    *,
    seeds: SeedsLike = False,
    allow_parallel: bool = True,
    multivariate: bool = False,
    groups: VectorLike | None = None,
) -> SbfControl:
    """Describe how `sbf` filters, fits and resamples, as caret's `sbfControl`.

    Parameters
    ----------
    functions : str, dict or the result of `sbf_functions`
        "rfSBF", "lmSBF", "ldaSBF", "nbSBF", "treebagSBF", or by default "caretSBF", which calls
        `train`.
    seeds : bool or list
        As for `rfe_control`, but a list has one integer for each resample, and one more.
    multivariate : bool
        Give your own `score` all columns at once.
    method, save_details, number, repeats, verbose, return_resamp, p, index, index_out
        As for `rfe_control`, as are `allow_parallel` and `groups`.
    """
    chosen = read_functions(functions, SBF_SETS)
    scheme = {"p": p, "index": index, "index_out": index_out, "groups": groups}
    running = {"return_resamp": return_resamp, "allow_parallel": allow_parallel}
    resampling = _resampling(
        chosen, method, number, repeats, save_details, verbose, seeds, scheme | running
    )
    draws_seeds = seeds is None or seeds is True
    return SbfControl(chosen, resampling, draws_seeds, flag("multivariate", multivariate))


def _resampling(
    functions: Functions,
    method: Any,
    number: int | None,
    repeats: int | None,
    save_details: bool,
    verbose: bool,
    seeds: Any,
    others: Mapping[str, Any],
) -> TrainControl:
    if method == "timeslice" and others["index"] is None:
        raise ArgumentError("Pass the slices of create_time_slices as index and index_out.")
    is_flag = isinstance(seeds, bool) or (not np.iterable(seeds) and pd.isna(seeds))
    control = train_control(
        method,
        number,
        repeats,
        seeds=None if is_flag else seeds,
        save_predictions=flag("save_details", save_details),
        verbose_iter=flag("verbose", verbose),
        summary_function=functions.summary,
        **others,
    )
    scheme = control.resampling
    if not scheme.holds_out or scheme.out_of_bag or scheme.correction == "optimism":
        raise ArgumentError(
            f'A selection cannot be scored by method={method!r}. Use "cv", "boot" or "boot632".'
        )
    return control
