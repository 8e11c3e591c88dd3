"""Which preprocessing steps were asked for, and their estimation in caret's order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pyensemble.core import arguments
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import (
    ArgumentError,
    DataError,
    UnknownArgumentError,
    did_you_mean,
    listing,
    warn,
)
from pyensemble.core.sums import column_means, column_sds
from pyensemble.data.design import Column
from pyensemble.data.preprocessing import filters, geometry, imputation, power
from pyensemble.data.preprocessing.fitted import Preprocessing, Step

STEPS = (
    *("zv", "nzv", "corr", "BoxCox", "YeoJohnson", "center", "scale", "range"),
    *("medianImpute", "knnImpute", "pca", "spatialSign"),
)
_SUBSTITUTES = {
    "bagImpute": "knnImpute",
    "expoTrans": "YeoJohnson",
    "ica": "pca",
    "conditionalX": "nzv",
}
_NEED_ONE_SCALE = {"knnImpute", "pca", "spatialSign"}
_NEED_TWO_COLUMNS = {"pca", "spatialSign"}


@dataclass(frozen=True)
class StepList:
    """Steps, in the order in which they run, and their options. `read_steps` makes one."""

    steps: tuple[str, ...]
    thresh: float = 0.95
    pca_comp: int | None = None
    k: int = 5
    freq_cut: float = 95 / 5
    unique_cut: float = 10
    cutoff: float = 0.9
    range_bounds: tuple[float, float] = (0.0, 1.0)
    fudge: float = 0.2
    num_unique: int = 3

    @property
    def fills_missing(self) -> bool:
        """Whether missing numbers are imputed. Missing levels of a factor never are."""
        return "medianImpute" in self.steps or "knnImpute" in self.steps

    def after_formula(self) -> Self:
        """The steps that caret really takes when the predictors come out of a formula."""
        if "YeoJohnson" not in self.steps:
            return self
        warn(
            "As in caret 7, 'YeoJohnson' does nothing to the columns of a formula. To apply it, "
            "pass x and y instead; pe.dummy_vars(formula, data, full_rank=True) makes the same x."
        )
        return replace(self, steps=tuple(step for step in self.steps if step != "YeoJohnson"))

    def fit(
        self, x: FloatArray, columns: tuple[Column, ...], gaps: BoolArray | None = None
    ) -> Preprocessing:
        """Estimate every step from these rows. Factors and True/False columns pass through.

        `gaps` marks the rows that lack a value in some further column, outside `x`.
        """
        if len(x) == 0:
            raise DataError("Preprocessing needs at least one row to learn from.")
        numeric = np.array([c.levels is None and not c.carried for c in columns], dtype=bool)
        steps = self._in_effect(int(numeric.sum()))
        kept = np.flatnonzero(~self._filtered(x, numeric))
        if len(kept) == 0:
            raise DataError(
                f"Preprocessing removes every predictor ({listing(c.name for c in columns)}), "
                "since all are constant or nearly so. Relax freq_cut, or leave out the filter."
            )
        incomplete = np.asarray(np.isnan(x[:, ~numeric]).any(axis=1))
        if gaps is not None:
            incomplete |= gaps
        left_in = [columns[j] for j in kept]
        fit = _Estimation(self, x.take(kept, axis=1), left_in, numeric[kept], incomplete)
        with np.errstate(all="ignore"):
            fit.run(steps)
        return Preprocessing(columns, kept, tuple(fit.steps), tuple(fit.columns))

    def _in_effect(self, n_numeric: int) -> set[str]:
        steps = set(self.steps)
        idle = {0: steps, 1: steps & _NEED_TWO_COLUMNS}.get(n_numeric, set())
        if idle:
            warn(
                f"Preprocessing skips {listing(sorted(idle))}, for "
                f"{'only one' if n_numeric else 'no'} predictor is numeric."
            )
        steps = steps - idle
        if steps & _NEED_ONE_SCALE and "range" not in steps:
            steps |= {"center", "scale"}
        return steps

    def _filtered(self, x: FloatArray, numeric: BoolArray) -> BoolArray:
        removed = np.zeros(len(numeric), dtype=bool)
        if "nzv" in self.steps:
            counted = filters.frequencies(x[:, numeric])
            removed[numeric] = counted.near_zero(self.freq_cut, self.unique_cut)
        elif "zv" in self.steps:
            removed[numeric] = filters.constant(x[:, numeric])
        if "corr" in self.steps:
            left = np.flatnonzero(numeric & ~removed)
            correlation = filters.correlations(x[:, left])
            exact = len(left) < filters.EXACT_BELOW
            removed[left[filters.redundant(correlation, self.cutoff, exact)]] = True
        return removed


class _Estimation:
    """Fits each step to the rows as the earlier steps leave them."""

    def __init__(
        self,
        options: StepList,
        x: FloatArray,
        columns: list[Column],
        numeric: BoolArray,
        gaps: BoolArray,
    ) -> None:
        self.steps: list[Step] = []
        self.columns = columns
        self._options = options
        self._x = x
        self._gaps = gaps
        self._applied = 0
        self._numeric: IntArray = np.flatnonzero(numeric)

    def run(self, steps: set[str]) -> None:
        if len(self._numeric) == 0:
            return
        if "BoxCox" in steps:
            self.steps.append(
                power.BoxCox(*self._powers(power.box_cox_lambda), self._options.fudge)
            )
        if "YeoJohnson" in steps:
            self.steps.append(power.YeoJohnson(*self._powers(power.yeo_johnson_lambda)))
        if "center" in steps or "scale" in steps:
            self.steps.append(self._standardize("center" in steps, "scale" in steps))
        if "range" in steps:
            self.steps.append(self._range())
        if "medianImpute" in steps:
            self.steps.append(self._median_impute())
        if "knnImpute" in steps:
            self.steps.append(self._knn_impute())
        # As in caret, spatialSign takes the original columns even after pca, so they are kept.
        if "pca" in steps:
            self.steps.append(self._components(keep_all="spatialSign" in steps))
        if "spatialSign" in steps:
            self.steps.append(geometry.SpatialSign(self._numeric))

    def _numbers(self) -> FloatArray:
        """The numeric columns after the steps so far. Like caret, this leaves out imputation."""
        for step in self.steps[self._applied :]:
            if not isinstance(step, imputation.MedianImpute | imputation.KnnImpute):
                self._x = step.apply(self._x)
        self._applied = len(self.steps)
        return self._x.take(self._numeric, axis=1)

    def _powers(self, estimate: Callable[[FloatArray], float]) -> tuple[IntArray, FloatArray]:
        lambdas = np.full(len(self._numeric), np.nan)
        for j, column in enumerate(self._numbers().T):
            present = column[~np.isnan(column)]
            if len(np.unique(present)) >= self._options.num_unique:
                lambdas[j] = estimate(present)
        found = ~np.isnan(lambdas)
        return self._numeric[found], lambdas[found]

    def _standardize(self, center: bool, scale: bool) -> Step:
        x = self._numbers()
        centres, scales = np.zeros(len(self.columns)), np.ones(len(self.columns))
        if center:
            centres[self._numeric] = np.nan_to_num(column_means(x))
        if scale:
            # caret measures the spread after centring, which can change its last bit.
            sds = column_sds(x - centres[self._numeric])
            self._warn_of_constants(~(sds > 0), "scale")
            scales[self._numeric] = np.where(sds > 0, sds, 1)
        return geometry.Standardize(centres, scales)

    def _range(self) -> Step:
        x = self._numbers()
        lows, highs = np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)
        varies = lows < highs
        self._warn_of_constants(~varies, "range")
        bounds = self._options.range_bounds
        return geometry.Range(self._numeric[varies], lows[varies], highs[varies], bounds)

    def _median_impute(self) -> Step:
        x = np.sort(self._numbers(), axis=0)
        counts, each = self._counts_present(x, "medianImpute"), np.arange(x.shape[1])
        medians = np.full(len(self.columns), np.nan)
        medians[self._numeric] = (x[(counts - 1) // 2, each] + x[counts // 2, each]) / 2
        return imputation.MedianImpute(medians)

    def _knn_impute(self) -> Step:
        k = self._options.k
        donors = self._complete_rows("knnImpute", k, "Lower k, or use 'medianImpute'.")
        return imputation.KnnImpute(self._numeric, donors, k)

    def _components(self, keep_all: bool) -> Step:
        x = self._complete_rows("pca", 2, "Fill the gaps first, or give it more rows.")
        rotation = geometry.principal_axes(x, self._options.thresh, self._options.pca_comp)
        everything = np.arange(len(self.columns))
        kept = everything if keep_all else np.setdiff1d(everything, self._numeric)
        components = [Column(f"PC{j + 1}") for j in range(rotation.shape[1])]
        self.columns = [self.columns[j] for j in kept] + components
        return geometry.Components(self._numeric, rotation, kept)

    def _complete_rows(self, step: str, least: int, advice: str) -> FloatArray:
        x = self._numbers()
        self._counts_present(x, step)
        usable = ~np.isnan(x).any(axis=1)
        # caret also skips the rows that lack a factor's value, and fails if too few remain.
        if (usable & ~self._gaps).sum() >= least:
            usable &= ~self._gaps
        complete: FloatArray = x[usable]
        if len(complete) < least:
            raise DataError(
                f"{step} needs at least {least} rows without missing values, but has "
                f"{len(complete)}. {advice}"
            )
        return complete

    def _counts_present(self, x: FloatArray, step: str) -> IntArray:
        counts: IntArray = len(x) - np.isnan(x).sum(axis=0)
        if not counts.all():
            raise DataError(
                f"{step} has nothing to learn from in {self._names(counts == 0)}: every value is "
                "missing. Drop such columns, or add 'zv' to the preprocessing."
            )
        return counts

    def _warn_of_constants(self, flat: BoolArray, step: str) -> None:
        if flat.any():
            warn(
                f"{step!r} cannot rescale the constant {self._names(flat)}. Add 'zv' to the "
                "preprocessing to remove constant columns."
            )

    def _names(self, chosen: BoolArray) -> str:
        return listing(self.columns[j].name for j in self._numeric[chosen])


def read_steps(steps: str | Sequence[str], options: Mapping[str, Any] | None = None) -> StepList:
    """Check step names and options. The steps run in caret's order, whatever order is given."""
    if isinstance(steps, Mapping):
        raise ArgumentError(
            "Steps apply to every numeric column, and cannot be given columns of their own. Pass "
            f"a list such as {list(steps)!r}."
        )
    asked = [steps] if isinstance(steps, str) or not isinstance(steps, Iterable) else list(steps)
    for step in asked:
        if isinstance(step, str) and step in _SUBSTITUTES:
            raise ArgumentError(
                f"The preprocessing step {step!r} is not available. The nearest that is: "
                f"{_SUBSTITUTES[step]!r}."
            )
        arguments.choice("A preprocessing step", step, STEPS)
    if "range" in asked and {"center", "scale", "BoxCox"} & set(asked):
        raise ArgumentError(
            "'range' cannot be combined with 'center', 'scale' or 'BoxCox'. Leave one side out."
        )
    if "medianImpute" in asked and "knnImpute" in asked:
        raise ArgumentError("Choose either 'medianImpute' or 'knnImpute', not both.")
    return StepList(tuple(step for step in STEPS if step in asked), **_checked_options(options))


def _bounds(name: str, value: Any) -> tuple[float, float]:
    pair = list(value) if isinstance(value, Iterable) else []
    if len(pair) != 2 or arguments.number(name, pair[0]) >= arguments.number(name, pair[1]):
        raise ArgumentError(f"{name} must be a lower and a higher number, not {value!r}.")
    return float(pair[0]), float(pair[1])


_OPTIONS: dict[str, Callable[[str, Any], Any]] = {
    "thresh": lambda name, value: arguments.number(name, value, 0, 1),
    "pca_comp": lambda name, value: None if value is None else arguments.whole_number(name, value),
    "k": arguments.whole_number,
    "freq_cut": lambda name, value: arguments.number(name, value, 0),
    "unique_cut": lambda name, value: arguments.number(name, value, 0, 100),
    "cutoff": lambda name, value: arguments.number(name, value, 0, 1),
    "range_bounds": _bounds,
    "fudge": lambda name, value: arguments.number(name, value, 0, 1),
    "num_unique": lambda name, value: arguments.whole_number(name, value, 2),
}


def _checked_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise ArgumentError(
            f"Preprocessing options go in a dict, such as {{'thresh': 0.9}}, not {options!r}."
        )
    for name in options:
        if name not in _OPTIONS:
            raise UnknownArgumentError(
                f"{name!r} is not a preprocessing option.{did_you_mean(name, _OPTIONS)} The "
                f"options are {listing(_OPTIONS, 30)}."
            )
    return {name: _OPTIONS[name](name, value) for name, value in options.items()}
