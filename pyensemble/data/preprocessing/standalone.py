"""caret's preprocessing on tables, for scripts that call it outside `train`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, Unpack, overload

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from pyensemble.core import arguments
from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.preprocessing import filters
from pyensemble.data.preprocessing.fitted import Preprocessing
from pyensemble.data.preprocessing.geometry import Components, Standardize
from pyensemble.data.preprocessing.steps import StepName, StepOptions, read_steps
from pyensemble.data.schema import Schema, as_floats, as_frame, is_unnamed, refuse_duplicate_names

_Kind = TypeVar("_Kind")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True, repr=False)
class PreProcess(Displayed):
    """Preprocessing learned by `pre_process`.

    Attributes
    ----------
    method : the steps that were asked for, in the order in which they run.
    n_rows : how many rows they were learned from.
    ignored : the columns that are not numeric, and so pass through.
    """

    method: tuple[str, ...]
    n_rows: int
    ignored: list[Hashable]
    schema: Schema
    fitted: Preprocessing

    def predict(self, newdata: TableLike) -> pd.DataFrame:
        """The processed rows, with `newdata`'s index.

        Columns are matched by name and keep `newdata`'s order; principal components come last.
        Those that took no part, such as factors and the outcome, are returned untouched.
        """
        frame = as_frame(newdata, "newdata")
        if is_unnamed(newdata, frame) and not self.ignored:
            self.schema.check_unnamed(frame.shape[1], "newdata")
        x = self.fitted.transform(self.schema.encode(frame))
        names = [column.name for column in self.fitted.columns]
        processed = pd.DataFrame(x, columns=pd.Index(names, tupleize_cols=False))
        n_in_place = len(names) - (self.num_comp or 0)
        source = {name: j for j, name in enumerate(names[:n_in_place])}
        numeric, width = set(self.schema.names), frame.shape[1]
        order = [
            width + source[name] if name in source else j
            for j, name in enumerate(frame.columns)
            if name in source or name not in numeric
        ]
        both = pd.concat([frame.reset_index(drop=True), processed], axis=1)
        chosen = both.take([*order, *range(width + n_in_place, both.shape[1])], axis=1)
        return chosen.set_axis(frame.index)

    @property
    def removed(self) -> list[Hashable]:
        """The columns that "zv", "nzv" or "corr" removed."""
        kept = set(self.fitted.kept.tolist())
        return [name for j, name in enumerate(self.schema.names) if j not in kept]

    @property
    def mean(self) -> pd.Series | None:
        """What is subtracted from each column; None without centring and scaling."""
        step = self._step(Standardize)
        return None if step is None else pd.Series(step.centres, index=self._kept_names)

    @property
    def std(self) -> pd.Series | None:
        """What each column is divided by; None without centring and scaling."""
        step = self._step(Standardize)
        return None if step is None else pd.Series(step.scales, index=self._kept_names)

    @property
    def rotation(self) -> pd.DataFrame | None:
        """Each column's loading on each principal component; None without "pca"."""
        step = self._step(Components)
        if step is None:
            return None
        components = [column.name for column in self.fitted.columns[len(step.kept) :]]
        return pd.DataFrame(step.rotation, index=self._kept_names, columns=components)

    @property
    def num_comp(self) -> int | None:
        """The number of principal components; None without "pca"."""
        step = self._step(Components)
        return None if step is None else int(step.rotation.shape[1])

    @property
    def _kept_names(self) -> list[Hashable]:
        return [self.schema.names[j] for j in self.fitted.kept]

    def _step(self, kind: type[_Kind]) -> _Kind | None:
        return next((step for step in self.fitted.steps if isinstance(step, kind)), None)

    def _blocks(self) -> Sequence[Block]:
        lines = [f"Steps: {', '.join(self.method) or 'none'}"]
        for label, names in (("Ignored", self.ignored), ("Removed", self.removed)):
            if names:
                lines.append(f"{label} ({len(names)}): {listing(names)}")
        if self.num_comp:
            lines.append(f"Principal components: {self.num_comp}")
        n_columns = len(self.schema.columns) + len(self.ignored)
        return [f"Preprocessing from {self.n_rows} rows and {n_columns} columns", "\n".join(lines)]


def pre_process(
    x: TableLike,
    method: StepName | Sequence[StepName] | list[str] = ("center", "scale"),
    **options: Unpack[StepOptions],
) -> PreProcess:
    """caret's `preProcess`: learn transformations of the numeric columns, to apply to any rows.

    To keep held-out rows out of the estimates, prefer `train(..., pre_process=method)`.

    Parameters
    ----------
    x : DataFrame or array
    method : str or sequence of str
        Any of "zv", "nzv", "corr", "BoxCox", "YeoJohnson", "center", "scale", "range",
        "medianImpute", "knnImpute", "pca" and "spatialSign". They always run in that order.
    **options
        `thresh=0.95`, `pca_comp=None`, `k=5`, `freq_cut=19`, `unique_cut=10`, `cutoff=0.9`,
        `range_bounds=(0, 1)`, `fudge=0.2` and `num_unique=3`, as in caret.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 3], "g": ["u", "v", "u"], "same": 7})
    >>> pe.pre_process(data, ["center", "scale", "zv"]).predict(data)
         a  g
    0 -1.0  u
    1  0.0  v
    2  1.0  u
    """
    steps = read_steps(method, options)
    frame = as_frame(x, "x")
    refuse_duplicate_names(frame, list(frame.columns), "x")
    numeric = np.array([_holds_numbers(values) for _, values in frame.items()], dtype=bool)
    if not numeric.any():
        raise DataError(
            "x has no numeric columns to preprocess. Convert numbers held as text with "
            "pd.to_numeric, or encode factors with dummy_vars."
        )
    schema = Schema.infer(frame.loc[:, numeric])
    gaps = frame.loc[:, ~numeric].isna().any(axis=1).to_numpy()
    fitted = steps.fit(schema.encode(frame, "x"), schema.columns, gaps)
    return PreProcess(steps.steps, len(frame), list(frame.columns[~numeric]), schema, fitted)


@overload
def near_zero_var(
    x: TableLike,
    freq_cut: float = ...,
    unique_cut: float = ...,
    save_metrics: Literal[False] = ...,
    names: Literal[False] = ...,
) -> IntArray: ...
@overload
def near_zero_var(
    x: TableLike,
    freq_cut: float = ...,
    unique_cut: float = ...,
    save_metrics: Literal[False] = ...,
    *,
    names: Literal[True],
) -> list[Hashable]: ...
@overload
def near_zero_var(
    x: TableLike,
    freq_cut: float = ...,
    unique_cut: float = ...,
    *,
    save_metrics: Literal[True],
    names: bool = ...,
) -> pd.DataFrame: ...
@overload
def near_zero_var(
    x: TableLike,
    freq_cut: float = ...,
    unique_cut: float = ...,
    save_metrics: bool = ...,
    names: bool = ...,
) -> IntArray | list[Hashable] | pd.DataFrame: ...
def near_zero_var(
    x: TableLike,
    freq_cut: float = 95 / 5,
    unique_cut: float = 10,
    save_metrics: bool = False,
    names: bool = False,
) -> IntArray | list[Hashable] | pd.DataFrame:
    """caret's `nearZeroVar`: find the columns that are constant, or nearly so.

    Parameters
    ----------
    x : DataFrame or array
        Columns of any type.
    freq_cut, unique_cut : float
        A column is flagged if its commonest value is over `freq_cut` times as frequent as the next,
        and its distinct values number at most `unique_cut` percent of the rows.
    save_metrics : bool
        Return a row for every column instead: freq_ratio, percent_unique, zero_var and nzv.
    names : bool
        Return the flagged columns' names instead of their 0-based positions.

    Examples
    --------
    >>> pe.near_zero_var(pd.DataFrame({"a": range(50), "rare": [0] * 49 + [1]}), names=True)
    ['rare']
    """
    cuts = read_steps((), {"freq_cut": freq_cut, "unique_cut": unique_cut})
    frame = as_frame(x, "x")
    if frame.empty:
        raise DataError("x is empty, so there are no values to count.")
    codes = np.column_stack([pd.factorize(values)[0] for _, values in frame.items()])
    counted = filters.frequencies(np.where(codes < 0, np.nan, codes))
    flagged = counted.near_zero(cuts.freq_cut, cuts.unique_cut)
    if arguments.flag("save_metrics", save_metrics):
        return pd.DataFrame({**counted._asdict(), "nzv": flagged}, index=frame.columns)
    return _reported(np.flatnonzero(flagged), frame, names)


@overload
def find_correlation(
    x: TableLike, cutoff: float = ..., *, names: Literal[False] = ..., exact: bool | None = ...
) -> IntArray: ...
@overload
def find_correlation(
    x: TableLike, cutoff: float = ..., *, names: Literal[True], exact: bool | None = ...
) -> list[Hashable]: ...
@overload
def find_correlation(
    x: TableLike, cutoff: float = ..., *, names: bool, exact: bool | None = ...
) -> IntArray | list[Hashable]: ...
def find_correlation(
    x: TableLike, cutoff: float = 0.9, *, names: bool = False, exact: bool | None = None
) -> IntArray | list[Hashable]:
    """caret's `findCorrelation`: columns to remove so that no two others correlate highly.

    Parameters
    ----------
    x : DataFrame or array
        A correlation matrix, such as `data.corr()`.
    cutoff : float
        The largest absolute correlation to leave.
    names : bool
        Return names instead of 0-based positions.
    exact : bool, optional
        Update the average correlations after each removal, which removes fewer columns. By
        default this is done below 100 columns.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 2, 3, 5], "c": [1, 0, 0, 1]})
    >>> pe.find_correlation(data.corr(), names=True)
    ['b']
    """
    frame = as_frame(x, "x")
    correlation = _correlation_matrix(frame)
    exact = len(frame) < filters.EXACT_BELOW if exact is None else arguments.flag("exact", exact)
    found = filters.redundant(correlation, arguments.number("cutoff", cutoff, 0, 1), exact)
    return _reported(found, frame, names)


def _correlation_matrix(frame: pd.DataFrame) -> FloatArray:
    square = len(frame) == frame.shape[1] > 0
    if square and all(_holds_numbers(values) for _, values in frame.items()):
        r = np.column_stack([as_floats(values) for _, values in frame.items()])
        if np.allclose(r, r.T, equal_nan=True) and not (np.abs(r) > 1 + 1e-8).any():
            return r
    raise ArgumentError(
        "find_correlation needs a correlation matrix (symmetric, from -1 to 1), and this "
        f"{len(frame)} by {frame.shape[1]} table is not one. Pass data.corr()."
    )


def _holds_numbers(values: pd.Series) -> bool:
    return values.dtype.kind in "fiu" or infer_dtype(values) in _NUMBERS


def _reported(positions: IntArray, frame: pd.DataFrame, names: bool) -> IntArray | list[Hashable]:
    return list(frame.columns[positions]) if arguments.flag("names", names) else positions
