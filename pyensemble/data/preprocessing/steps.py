"""The preprocessing steps, one record each in `STEPS`, and their estimation in caret's order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, TypedDict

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
from pyensemble.core.magnitudes import standard_deviations
from pyensemble.core.sums import column_means
from pyensemble.data.design import Column
from pyensemble.data.preprocessing import filters, geometry, imputation, power
from pyensemble.data.preprocessing.fitted import Imputation, Preprocessing, Step

StepName: TypeAlias = Literal[
    "zv", "nzv", "corr", "BoxCox", "YeoJohnson", "center", "scale", "range",
    "medianImpute", "knnImpute", "pca", "spatialSign",
]  # fmt: skip
_SUBSTITUTES = {
    "bagImpute": "knnImpute",
    "expoTrans": "YeoJohnson",
    "ica": "pca",
    "conditionalX": "nzv",
}


class StepOptions(TypedDict, total=False):
    """The options that a user may give; `StepList` has their defaults."""

    thresh: float
    pca_comp: int | None
    k: int
    freq_cut: float
    unique_cut: float
    cutoff: float
    range_bounds: Sequence[float]
    fudge: float
    num_unique: int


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
        return any(STEPS[name].fills_missing for name in self.steps)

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
        kept = self._kept(x, numeric)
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
        idle = {name for name in self.steps if n_numeric < STEPS[name].least_columns}
        if idle:
            warn(
                f"Preprocessing skips {listing(sorted(idle))}, for "
                f"{'only one' if n_numeric else 'no'} predictor is numeric."
            )
        steps = set(self.steps) - idle
        if any(STEPS[name].needs_one_scale for name in steps) and "range" not in steps:
            steps |= {"center", "scale"}
        return steps

    def _kept(self, x: FloatArray, numeric: BoolArray) -> IntArray:
        """The columns that the filters let through. Each sees what the earlier ones left."""
        kept = np.ones(len(numeric), dtype=bool)
        for name in self.steps:
            if removes := STEPS[name].removes:
                left = np.flatnonzero(numeric & kept)
                kept[left[removes(x[:, left], self)]] = False
        return np.flatnonzero(kept)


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
        self._names_in_effect: set[str] = set()
        self._numeric: IntArray = np.flatnonzero(numeric)

    def run(self, names: set[str]) -> None:
        self._names_in_effect = names
        # "center" and "scale" share one estimate, which is made once.
        learners = dict.fromkeys(kind.learn for name, kind in STEPS.items() if name in names)
        for learn in filter(None, learners):
            self.steps.append(learn(self))

    def _numbers(self) -> FloatArray:
        """The numeric columns after the steps so far. Like caret, this leaves out imputation."""
        for step in self.steps[self._applied :]:
            if not isinstance(step, Imputation):
                self._x = step.apply(self._x)
        self._applied = len(self.steps)
        return self._x.take(self._numeric, axis=1)

    def box_cox(self) -> Step:
        step = power.BoxCox(*self._powers(power.box_cox_lambda), self._options.fudge)
        return self._keeping_variation(step, "BoxCox")

    def yeo_johnson(self) -> Step:
        step = power.YeoJohnson(*self._powers(power.yeo_johnson_lambda))
        return self._keeping_variation(step, "YeoJohnson")

    def _keeping_variation(self, step: power.BoxCox | power.YeoJohnson, name: str) -> Step:
        """A power that is tiny beside the 1 that is taken from it rounds to one value."""
        ends = np.array([np.fmin.reduce(self._x, axis=0), np.fmax.reduce(self._x, axis=0)])
        flat = (~filters.constant(ends) & filters.constant(step.apply(ends.copy())))[self._numeric]
        if flat.any():
            warn(
                f"{name!r} leaves {self._names(flat)} constant, as in R: the values are too large "
                "or too small for it. Express them in a unit that brings them nearer to 1."
            )
        return step

    def _powers(self, estimate: Callable[[FloatArray], float]) -> tuple[IntArray, FloatArray]:
        lambdas = np.full(len(self._numeric), np.nan)
        for j, column in enumerate(self._numbers().T):
            present = column[~np.isnan(column)]
            if len(np.unique(present)) >= self._options.num_unique:
                lambdas[j] = estimate(present)
        found = ~np.isnan(lambdas)
        return self._numeric[found], lambdas[found]

    def standardize(self) -> Step:
        x = self._numbers()
        centres, scales = np.zeros(len(self.columns)), np.ones(len(self.columns))
        if "center" in self._names_in_effect:
            centres[self._numeric] = np.nan_to_num(column_means(x))
        if "scale" in self._names_in_effect:
            # caret measures the spread after centring, which can change its last bit.
            sds = standard_deviations(x - centres[self._numeric])
            self._warn_of_constants(~(sds > 0), "scale")
            scales[self._numeric] = np.where(sds > 0, sds, 1)
        return geometry.Standardize(centres, scales)

    def to_range(self) -> Step:
        x = self._numbers()
        lows, highs = np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)
        varies = lows < highs
        self._warn_of_constants(~varies, "range")
        bounds = self._options.range_bounds
        return geometry.Range(self._numeric[varies], lows[varies], highs[varies], bounds)

    def median_impute(self) -> Step:
        x = np.sort(self._numbers(), axis=0)
        counts, each = self._counts_present(x, "medianImpute"), np.arange(x.shape[1])
        medians = np.full(len(self.columns), np.nan)
        medians[self._numeric] = (x[(counts - 1) // 2, each] + x[counts // 2, each]) / 2
        return imputation.MedianImpute(medians)

    def knn_impute(self) -> Step:
        k = self._options.k
        donors = self._complete_rows("knnImpute", k, "Lower k, or use 'medianImpute'.")
        return imputation.KnnImpute(self._numeric, donors, k)

    def components(self) -> Step:
        x = self._complete_rows("pca", 2, "Fill the gaps first, or give it more rows.")
        rotation = geometry.principal_axes(x, self._options.thresh, self._options.pca_comp)
        everything = np.arange(len(self.columns))
        # As in caret, spatialSign takes the original columns even after pca, so they are kept.
        keep_all = "spatialSign" in self._names_in_effect
        kept = everything if keep_all else np.setdiff1d(everything, self._numeric)
        components = [Column(f"PC{j + 1}") for j in range(rotation.shape[1])]
        self.columns = [self.columns[j] for j in kept] + components
        return geometry.Components(self._numeric, rotation, kept)

    def spatial_sign(self) -> Step:
        return geometry.SpatialSign(self._numeric)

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


@dataclass(frozen=True)
class StepKind:
    """What a step's name stands for. A filter has `removes`; any other step has `learn`.

    Attributes
    ----------
    learn : estimates the step from the rows as the earlier steps leave them.
    removes : picks, by mask or position, which of the numeric columns go.
    options : the fields of `StepList` that it reads.
    excludes : the steps that it cannot be combined with.
    fills_missing : whether no number is missing after it.
    needs_one_scale : whether it implies "center" and "scale", unless "range" is given.
    least_columns : with fewer numeric columns it is skipped, with a warning.
    """

    learn: Callable[[_Estimation], Step] | None = None
    removes: Callable[[FloatArray, StepList], BoolArray | IntArray] | None = None
    options: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    fills_missing: bool = False
    needs_one_scale: bool = False
    least_columns: int = 1


def _nearly_constant(x: FloatArray, options: StepList) -> BoolArray:
    return filters.frequencies(x).near_zero(options.freq_cut, options.unique_cut)


def _correlated(x: FloatArray, options: StepList) -> IntArray:
    return filters.correlated_columns(x, options.cutoff)


# In the order in which they run.
STEPS: dict[str, StepKind] = {
    "zv": StepKind(removes=lambda x, _: filters.constant(x)),
    "nzv": StepKind(removes=_nearly_constant, options=("freq_cut", "unique_cut")),
    "corr": StepKind(removes=_correlated, options=("cutoff",)),
    "BoxCox": StepKind(_Estimation.box_cox, options=("fudge", "num_unique")),
    "YeoJohnson": StepKind(_Estimation.yeo_johnson, options=("num_unique",)),
    "center": StepKind(_Estimation.standardize),
    "scale": StepKind(_Estimation.standardize),
    "range": StepKind(
        _Estimation.to_range, options=("range_bounds",), excludes=("center", "scale", "BoxCox")
    ),
    "medianImpute": StepKind(
        _Estimation.median_impute, excludes=("knnImpute",), fills_missing=True
    ),
    "knnImpute": StepKind(
        _Estimation.knn_impute, options=("k",), fills_missing=True, needs_one_scale=True
    ),
    "pca": StepKind(
        _Estimation.components,
        options=("thresh", "pca_comp"),
        needs_one_scale=True,
        least_columns=2,
    ),
    "spatialSign": StepKind(_Estimation.spatial_sign, needs_one_scale=True, least_columns=2),
}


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
    for step in asked:
        if clashing := [other for other in STEPS[step].excludes if other in asked]:
            raise ArgumentError(
                f"{step!r} cannot be combined with {listing(clashing)}. Choose either, not both."
            )
    return StepList(tuple(step for step in STEPS if step in asked), **_checked_options(options))


def read_interval(name: str, value: Any) -> tuple[float, float]:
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
    "range_bounds": read_interval,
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
