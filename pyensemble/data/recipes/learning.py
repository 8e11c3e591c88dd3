"""How each step is estimated from the rows that reach it: one record each in `RECIPE_STEPS`."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing, warn
from pyensemble.core.magnitudes import standard_deviations
from pyensemble.core.rank import independent_columns, upper_triangle
from pyensemble.core.sums import extended_mean, r_mean
from pyensemble.data.contrasts import refuse_huge_expansion
from pyensemble.data.design import Column
from pyensemble.data.names import make_names
from pyensemble.data.preprocessing import filters
from pyensemble.data.preprocessing.geometry import Components, Range, Standardize
from pyensemble.data.preprocessing.imputation import MedianImpute
from pyensemble.data.preprocessing.power import YeoJohnson, yeo_johnson_lambda
from pyensemble.data.recipes.gower import GowerImpute, commonest
from pyensemble.data.recipes.operations import UNSEEN, Clip, Dummies, Keep, Logarithm, Recode
from pyensemble.data.recipes.selectors import NOMINAL, NUMERIC, Kind, Variable
from pyensemble.rng import RandomStream

Operation = (
    Keep | Recode | Dummies | Logarithm | Clip | GowerImpute
    | Standardize | Range | MedianImpute | YeoJohnson | Components
)  # fmt: skip
_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Reaching:
    """The training rows as they reach a step, and the positions of the columns that it `chose`."""

    x: FloatArray
    columns: tuple[Column, ...]
    variables: tuple[Variable, ...]
    chose: IntArray
    stream: RandomStream

    @property
    def values(self) -> FloatArray:
        return self.x.take(self.chose, axis=1)

    def names(self, positions: Iterable[int]) -> list[Hashable]:
        return [self.columns[j].name for j in positions]

    def others(self, positions: IntArray) -> IntArray:
        return np.setdiff1d(np.arange(len(self.columns)), positions)

    def present(self, j: int) -> FloatArray:
        """The values of one column, of which there must be some."""
        values: FloatArray = self.x[~np.isnan(self.x[:, j]), j]
        if not len(values):
            raise DataError(
                f"every value of {self.columns[j].name!r} is missing. Remove the column first, "
                "with step_zv or step_rm."
            )
        return values

    def complete(self) -> FloatArray:
        """The chosen columns, which must have no gaps."""
        values = self.values
        if len(gapped := self.chose[~np.isfinite(values).all(axis=0)]):
            raise DataError(
                f"there are missing or infinite values in {listing(self.names(gapped))}. Impute "
                "them in an earlier step."
            )
        return values


class Learned(NamedTuple):
    """What a step does; the columns after it; and which it acts on, if not all that it chose."""

    operations: Sequence[Operation]
    columns: Sequence[Column]
    acts_on: IntArray | None = None


# Numbers


def _standardize(rows: Reaching, center: bool, factor: float | None) -> Learned:
    centres, scales = np.zeros(len(rows.columns)), np.ones(len(rows.columns))
    if center:
        centres[rows.chose] = [extended_mean(rows.present(j)) for j in rows.chose]
    if factor is not None:
        sds = standard_deviations(rows.values)
        varies = sds >= sys.float_info.epsilon
        _warn_of_flat(rows, rows.chose[~varies])
        scales[rows.chose] = np.where(varies, sds, 1) * factor
    return Learned([Standardize(centres, scales)], rows.columns)


def _to_range(rows: Reaching, bounds: tuple[float, float], clipping: bool) -> Learned:
    lows, highs = np.fmin.reduce(rows.values, axis=0), np.fmax.reduce(rows.values, axis=0)
    _warn_of_flat(rows, rows.chose[~(lows < highs)])
    # An endless range sends a constant to the lower bound, where R makes it NaN.
    scaling = Range(rows.chose, lows, np.where(lows < highs, highs, np.inf), bounds)
    return Learned([scaling, Clip(rows.chose, bounds)] if clipping else [scaling], rows.columns)


def _warn_of_flat(rows: Reaching, flat: IntArray) -> None:
    if len(flat):
        warn(
            f"The recipe cannot rescale the constant {listing(rows.names(flat))}. Put "
            "step_zv(all_predictors()) before that step."
        )


def _log(rows: Reaching, base: float, offset: float, signed: bool) -> Learned:
    return Learned([Logarithm(rows.chose, base, offset, signed)], rows.columns)


def _yeo_johnson(rows: Reaching, limits: tuple[float, float], num_unique: int) -> Learned:
    lambdas = np.full(len(rows.chose), np.nan)
    for k, column in enumerate(rows.values.T):
        present = column[~np.isnan(column)]
        if len(np.unique(present)) >= num_unique:
            lambdas[k] = yeo_johnson_lambda(present, limits)
    found = ~np.isnan(lambdas)
    return Learned([YeoJohnson(rows.chose[found], lambdas[found])], rows.columns, rows.chose[found])


def _pca(
    rows: Reaching, num_comp: int, threshold: float | None, prefix: str, keep_original_cols: bool
) -> Learned:
    if num_comp == 0:
        return Learned([], rows.columns, rows.chose[:0])
    # The signs are LAPACK's: R's prcomp calls the same routine on the same matrix.
    _, singular, axes = np.linalg.svd(rows.complete(), full_matrices=False)
    if threshold is not None:
        num_comp = 1 + int(np.sum(np.cumsum(singular**2 / np.sum(singular**2)) < threshold))
    rotation = np.ascontiguousarray(axes[:num_comp].T)
    count = rotation.shape[1]
    names = [f"{prefix}{k:0{len(str(count))}}" for k in range(1, count + 1)]
    kept = rows.others(rows.chose[:0] if keep_original_cols else rows.chose)
    return Learned([Components(rows.chose, rotation, kept)], _appended(rows, kept, names))


def _appended(rows: Reaching, kept: IntArray, names: Sequence[str]) -> list[Column]:
    if repeated := [name for name, n in Counter([*rows.names(kept), *names]).items() if n > 1]:
        raise DataError(
            f"it would make a second column named {listing(repeated)}. Rename the column or the "
            "level that the name comes from."
        )
    return [*(rows.columns[j] for j in kept), *map(Column, names)]


# Filters


def _remove(rows: Reaching, removed: IntArray) -> Learned:
    kept = rows.others(removed)
    return Learned([Keep(kept)], [rows.columns[j] for j in kept], removed)


def _zv(rows: Reaching) -> Learned:
    return _remove(rows, rows.chose[filters.constant(rows.values)])


def _nzv(rows: Reaching, freq_cut: float, unique_cut: float) -> Learned:
    flagged = filters.frequencies(rows.values).near_zero(freq_cut, unique_cut)
    return _remove(rows, rows.chose[flagged])


def _corr(rows: Reaching, threshold: float, method: str) -> Learned:
    if method == "pearson":
        r = filters.correlations(rows.values)
    else:
        r = pd.DataFrame(rows.values).corr("kendall" if method == "kendall" else "spearman").values
    return _remove(rows, rows.chose[filters.redundant(np.nan_to_num(r), threshold, exact=False)])


def _lincomb(rows: Reaching) -> Learned:
    is_kept = independent_columns(upper_triangle(rows.complete()), _RANK_TOLERANCE)
    return _remove(rows, rows.chose[~is_kept])


# Gaps


def _fill(rows: Reaching, typical: Callable[[FloatArray], float]) -> Learned:
    fills = np.full(len(rows.columns), np.nan)
    for j in rows.chose:
        value = typical(rows.present(j))
        fills[j] = np.round(value) if rows.variables[j].kind == "integer" else value
    return Learned([MedianImpute(fills)], rows.columns)


def _impute_mean(rows: Reaching, trim: float) -> Learned:
    def mean(values: FloatArray) -> float:
        cut = min(int(len(values) * trim), (len(values) - 1) // 2)
        return r_mean(np.sort(values)[cut : len(values) - cut] if cut else values)

    return _fill(rows, mean)


def _impute_median(rows: Reaching) -> Learned:
    return _fill(rows, lambda values: float(np.median(values)))


def _impute_mode(rows: Reaching) -> Learned:
    return _fill(rows, lambda codes: commonest(codes, rows.stream))


def _impute_knn(rows: Reaching, neighbors: int, impute_with: Sequence[int]) -> Learned:
    readers = np.array(impute_with, np.int64)
    for j in rows.chose:
        rows.present(j)
        if not (readers != j).any():
            raise DataError(
                f"impute_with leaves no other column by which to find neighbours for "
                f"{rows.columns[j].name!r}. Name some, or use step_impute_median."
            )
    used = np.union1d(rows.chose, readers)
    operation = GowerImpute(
        np.searchsorted(used, rows.chose),
        np.searchsorted(used, readers),
        np.array([rows.variables[j].kind == "integer" for j in rows.chose]),
        used,
        tuple(rows.columns[j] for j in used),
        rows.x.take(used, axis=1),
        neighbors,
    )
    return Learned([operation], rows.columns)


# Factors


def _dummy(rows: Reaching, one_hot: bool, keep_original_cols: bool) -> Learned:
    factors = tuple(rows.columns[j] for j in rows.chose)
    refuse_huge_expansion(len(rows.x), factors)
    names = []
    for factor in factors:
        levels = (factor.levels or ())[0 if one_hot else 1 :]
        if len(factor.levels or ()) < 2:
            raise DataError(
                f"{factor.name!r} has fewer than two levels. Remove it first, with step_zv."
            )
        ends = range(1, len(levels) + 1) if factor.ordered else make_names(levels)
        names += [f"{factor.name}_{end}" for end in ends]
    kept = rows.others(rows.chose[:0] if keep_original_cols else rows.chose)
    return Learned([Dummies(rows.chose, factors, one_hot, kept)], _appended(rows, kept, names))


def _other(rows: Reaching, threshold: float, other: str) -> Learned:
    operations, columns = [], list(rows.columns)
    for j in rows.chose:
        levels, codes = columns[j].levels or (), rows.present(j).astype(np.int64)
        counts = np.bincount(codes, minlength=len(levels))
        stays = (counts if threshold >= 1 else counts / len(codes)) >= threshold
        stays[np.argmax(counts)] = True
        if not stays.all():
            kept = tuple(level for level, is_kept in zip(levels, stays, strict=True) if is_kept)
            columns[j] = _with_level(Column(columns[j].name, kept), other, "other")
            new_codes = np.where(stays, np.cumsum(stays) - 1, len(kept)).astype(np.float64)
            operations.append(Recode(int(j), new_codes, unseen=float(len(kept))))
    return Learned(operations, columns, np.array([pooled.position for pooled in operations], int))


def _add_level(rows: Reaching, new_level: str, for_missing: bool) -> Learned:
    operations, columns = [], list(rows.columns)
    for j in rows.chose:
        last = float(len(columns[j].levels or ()))
        missing, unseen = (last, UNSEEN) if for_missing else (np.nan, last)
        operations.append(Recode(int(j), np.arange(last), missing, unseen))
        columns[j] = _with_level(columns[j], new_level, "new_level")
    return Learned(operations, columns)


def _with_level(column: Column, level: str, argument: str) -> Column:
    if level in (column.levels or ()):
        raise DataError(
            f"{column.name!r} already has the level {level!r}. Give the step another, with "
            f"{argument}=."
        )
    return replace(column, levels=(*(column.levels or ()), level), contrasts=None)


@dataclass(frozen=True)
class RecipeStepKind:
    """What a step's name stands for.

    Attributes
    ----------
    label : what a printout calls it.
    learn : estimates it from the rows that reach it, and its settings as keywords.
    takes : the kinds of column that it can work on; None for all.
    removes : whether it only takes columns away.
    fills : whether it only fills gaps.
    draws : whether it can draw random numbers.
    """

    label: str
    learn: Callable[..., Learned]
    takes: tuple[Kind, ...] | None = None
    removes: bool = False
    fills: bool = False
    draws: bool = False


RECIPE_STEPS = {
    "center": RecipeStepKind("Centering", _standardize, NUMERIC),
    "scale": RecipeStepKind("Scaling", _standardize, NUMERIC),
    "normalize": RecipeStepKind("Centering and scaling", _standardize, NUMERIC),
    "range": RecipeStepKind("Range scaling", _to_range, NUMERIC),
    "log": RecipeStepKind("Log transformation", _log, NUMERIC),
    "YeoJohnson": RecipeStepKind("Yeo-Johnson transformation", _yeo_johnson, NUMERIC),
    "pca": RecipeStepKind("Principal components", _pca, NUMERIC),
    "rm": RecipeStepKind("Removal", lambda rows: _remove(rows, rows.chose), removes=True),
    "zv": RecipeStepKind("Zero variance filter", _zv, removes=True),
    "nzv": RecipeStepKind("Near-zero variance filter", _nzv, removes=True),
    "corr": RecipeStepKind("Correlation filter", _corr, NUMERIC, removes=True),
    "lincomb": RecipeStepKind("Linear combination filter", _lincomb, NUMERIC, removes=True),
    "impute_mean": RecipeStepKind("Mean imputation", _impute_mean, NUMERIC, fills=True),
    "impute_median": RecipeStepKind("Median imputation", _impute_median, NUMERIC, fills=True),
    "impute_mode": RecipeStepKind("Mode imputation", _impute_mode, NOMINAL, fills=True, draws=True),
    "impute_knn": RecipeStepKind("Neighbour imputation", _impute_knn, fills=True, draws=True),
    "dummy": RecipeStepKind("Dummy variables", _dummy, NOMINAL),
    "other": RecipeStepKind("Pooling of rare levels", _other, NOMINAL),
    "novel": RecipeStepKind("A level for new labels", _add_level, NOMINAL),
    "unknown": RecipeStepKind("A level for missing labels", _add_level, NOMINAL),
}
