"""xgboost's trees, called as R calls them: the same labels, objective and random seed."""

import threading
from collections.abc import Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from pyensemble.core.arguments import choice, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.compiled import checkpoint
from pyensemble.core.errors import (
    ArgumentError,
    DataError,
    FitError,
    MissingDependencyError,
    listing,
    warn,
)
from pyensemble.data.design import Column, Design, Task
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.rng import RandomStream, Seed

if TYPE_CHECKING:
    from xgboost import Booster

OBJECTIVES: dict[Task, str] = {
    "regression": "reg:squarederror",
    "binary": "binary:logistic",
    "multiclass": "multi:softprob",
}
# Old releases added a regression's base score after the trees, which rounds otherwise. A booster
# that was imported from one repeats the score in this attribute.
LATE_START = "base_score_added_last"
# The release that is compared with R.
_TESTED_RELEASE = "3.2"
_SHARES = ("subsample", "colsample_bytree", "colsample_bylevel", "colsample_bynode", "base_score")
_LEAST_COUNTS = {"max_depth": 0, "max_bin": 2, "nthread": 1, "seed": 0}
_POSITIONS = ("first", "second")
_LARGEST_SINGLE = float(np.finfo(np.float32).max)


def import_xgboost() -> ModuleType:
    """The xgboost package, or an error that says how to get it."""
    try:
        import xgboost
    except ImportError as error:
        raise MissingDependencyError(
            "xgbTree needs the xgboost package, as does xgbLinear. In pyensemble's folder, "
            'run: pip install ".[xgboost]"'
        ) from error
    return xgboost


def _warn_if_untested(version: str) -> None:
    if not version.startswith(f"{_TESTED_RELEASE}."):
        warn(
            f"xgbTree gives R's numbers with xgboost {_TESTED_RELEASE}, but {version} is "
            f"installed, which may grow other trees. To match R, install xgboost {_TESTED_RELEASE}."
        )


def checked_parameters(given: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """Booster parameters of the types that xgboost reads; None leaves one at its default."""
    checked: dict[str, Any] = {}
    for name, value in given.items():
        if value is None:
            continue
        if name == "scale_pos_weight" and task != "binary":
            raise ArgumentError("scale_pos_weight needs an outcome with two classes; use weights.")
        if name in _LEAST_COUNTS:
            checked[name] = whole_number(name, value, _LEAST_COUNTS[name], 2**31 - 1)
        elif name == "tree_method":
            checked[name] = choice(name, value, ("auto", "hist", "approx", "exact"))
        elif name == "base_score" and task != "binary":
            checked[name] = number(name, value)
        else:
            checked[name] = number(name, value, 0, 1 if name in _SHARES else np.inf)
    return checked


def _refuse_huge_values(x: FloatArray, columns: Sequence[Column]) -> None:
    """xgboost holds numbers in single precision, where these would become infinite."""
    huge = np.flatnonzero(((x > _LARGEST_SINGLE) | (x < -_LARGEST_SINGLE)).any(axis=0))
    if huge.size:
        raise DataError(
            f"xgboost cannot hold values beyond {_LARGEST_SINGLE:.1e}, which occur in "
            f"{listing(columns[j].name for j in huge.tolist())}. Rescale them."
        )


class _MatrixCache(threading.local):
    """A design's DMatrix, which keeps its bins. Each thread has its own, and copies start empty."""

    matrix: Any = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


def _training_matrix(design: Design, binning: tuple[Any, ...], positive: int) -> Any:
    cache = design.shared(("xgboost", binning, positive), _MatrixCache)
    if cache.matrix is None:
        _refuse_huge_values(design.x, design.columns)
        labels = design.y == positive if design.task == "binary" else design.y
        # Factors arrive whole only from SuperLearner's wrapper, which leaves them to xgboost.
        kinds = ["c" if n_levels else "q" for n_levels in design.n_levels]
        factors = {"feature_types": kinds, "enable_categorical": True} if "c" in kinds else {}
        cache.matrix = import_xgboost().DMatrix(
            design.x, labels, weight=design.weights, nthread=1, **factors
        )
    return cache.matrix


def _run_rounds(booster: Any, matrix: Any, nrounds: int) -> None:
    # Every update would compare feature names, of which the matrix has none. On small data that
    # takes about as long as the round itself, and it holds the GIL.
    booster._assign_dmatrix_features = lambda matrix: None
    for iteration in range(nrounds):
        checkpoint()
        booster.update(matrix, iteration)
    del booster._assign_dmatrix_features


class _XGBTree(Weighted):
    size_limits = "overall"
    takes_missing = True

    def __init__(
        self,
        nrounds: int = 100,
        *,
        max_depth: int = 6,
        eta: float = 0.3,
        gamma: float = 0.0,
        colsample_bytree: float = 1.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        reg_lambda: float = 1.0,
        reg_alpha: float = 0.0,
        max_delta_step: float = 0.0,
        colsample_bylevel: float = 1.0,
        colsample_bynode: float = 1.0,
        scale_pos_weight: float | None = None,
        base_score: float | None = None,
        tree_method: str = "auto",
        max_bin: int = 256,
        nthread: int = 1,
        random_state: Seed = None,
        seed: int | None = None,
        positive: str = "first",
    ) -> None:
        self.nrounds = nrounds
        self.max_depth = max_depth
        self.eta = eta
        self.gamma = gamma
        self.colsample_bytree = colsample_bytree
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.reg_lambda = reg_lambda
        self.reg_alpha = reg_alpha
        self.max_delta_step = max_delta_step
        self.colsample_bylevel = colsample_bylevel
        self.colsample_bynode = colsample_bynode
        self.scale_pos_weight = scale_pos_weight
        self.base_score = base_score
        self.tree_method = tree_method
        self.max_bin = max_bin
        self.nthread = nthread
        self.random_state = random_state
        self.seed = seed
        self.positive = positive

    def _fit(self, design: Design, rng: RandomStream) -> None:
        xgboost = import_xgboost()
        _warn_if_untested(xgboost.__version__)
        self.nrounds_ = whole_number("nrounds", self.nrounds)
        positive = _POSITIONS.index(choice("positive", self.positive, _POSITIONS))
        parameters = self._booster_parameters(design)
        parameters["seed"] = rng.integer() if self.seed is None else parameters["seed"]
        try:
            matrix = _training_matrix(design, (self.tree_method, self.max_bin), positive)
            booster = xgboost.Booster(parameters, [matrix])
            _run_rounds(booster, matrix, self.nrounds_)
        except xgboost.core.XGBoostError as error:
            raise FitError(f"xgboost refused the fit: {str(error).splitlines()[0]}") from error
        self.booster_bytes_ = np.frombuffer(booster.save_raw("ubj"), np.uint8)
        self._booster = booster

    def _booster_parameters(self, design: Design) -> dict[str, Any]:
        ours = ("nrounds", "random_state", "positive")
        given = {k: v for k, v in self.get_params().items() if k not in ours}
        classes = {"num_class": design.n_classes} if design.task == "multiclass" else {}
        return (
            checked_parameters(given, design.task)
            | classes
            | {"objective": OBJECTIVES[design.task]}
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: v for name, v in super().__getstate__().items() if name != "_booster"}

    def get_booster(self) -> "Booster":
        """The fitted `xgboost.Booster`; a loaded model rebuilds it from `booster_bytes_`."""
        if "_booster" not in vars(self):
            raw = bytearray(self.booster_bytes_)
            self._booster = import_xgboost().Booster({"nthread": self.nthread}, model_file=raw)
        return self._booster

    def staged_outputs(self, x: FloatArray, nrounds: Sequence[int]) -> list[FloatArray]:
        """xgboost's predictions after each number of rounds."""
        stops = [whole_number("nrounds", count, 1, self.nrounds_) for count in nrounds]
        _refuse_huge_values(x, self.columns_)
        predict = partial(self.get_booster().inplace_predict, x, validate_features=False)
        staged = (predict(iteration_range=(0, stop)) for stop in stops)
        if start := self.get_booster().attr(LATE_START):
            from_zero = partial(predict, base_margin=np.zeros(len(x), np.float32))
            staged = (from_zero(iteration_range=(0, stop)) + np.float32(start) for stop in stops)
        return [outputs.astype(np.float64) for outputs in staged]

    def gain_shares(self) -> FloatArray:
        """Each predictor's share of the total gain, as R's `xgb.importance`."""
        gains = self.get_booster().get_score(importance_type="total_gain")
        totals = np.array([gains.get(f"f{j}", 0.0) for j in range(len(self.columns_))])
        return totals / (totals.sum() or 1.0)


class XGBTreeRegressor(Regressor, _XGBTree):
    """xgboost's boosted trees for squared error, seeded as in R. Needs the xgboost extra.

    It takes missing values and case weights; factors become contrast columns.

    Parameters
    ----------
    nrounds : int
        The number of boosting rounds.
    max_depth, eta, gamma, colsample_bytree, min_child_weight, subsample : number
        The xgboost parameters that caret tunes, with xgboost's defaults.
    reg_lambda, reg_alpha, max_delta_step, colsample_bylevel, colsample_bynode : float
    scale_pos_weight, base_score, tree_method, max_bin, nthread
        As in xgboost, except that a fit uses one thread by default.
    random_state : int or RandomStream, optional
        An integer acts like `set.seed`; None reads the stream that `pyensemble.set_seed` seeds.
    seed : int, optional
        xgboost's own seed. By default it is drawn from `random_state`, as by R's `xgb.train`.
    positive : {"first", "second"}
        Which of two classes is coded 1.

    Examples
    --------
    >>> from pyensemble.learners.xgb import XGBTreeRegressor
    >>> x = np.arange(100.0).reshape(-1, 1)
    >>> XGBTreeRegressor(random_state=1).fit(x, 5.0 * (x[:, 0] >= 50)).predict([[90]]).round()
    array([5.])
    """

    def values(self, x: FloatArray) -> FloatArray:
        return self.staged_outputs(x, [self.nrounds_])[0]


class XGBTreeClassifier(Classifier, _XGBTree):
    """xgboost's boosted trees for class probabilities, seeded as in R. Needs the xgboost extra.

    The parameters are those of `XGBTreeRegressor`. As in caret, the first of two classes is by
    default the positive one.

    Examples
    --------
    >>> from pyensemble.learners.xgb import XGBTreeClassifier
    >>> x = np.arange(100.0).reshape(-1, 1)
    >>> labels = np.where(x[:, 0] < 50, "low", "high")
    >>> XGBTreeClassifier(random_state=1).fit(x, labels).predict([[10], [90]]).tolist()
    ['low', 'high']
    """

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.staged_probabilities(x, [self.nrounds_])[0]

    def staged_probabilities(self, x: FloatArray, nrounds: Sequence[int]) -> list[FloatArray]:
        """Class probabilities after each number of rounds."""
        staged = self.staged_outputs(x, nrounds)
        if len(self.classes_) == 2:
            is_first = self.positive == "first"
            return [np.column_stack([p, 1 - p] if is_first else [1 - p, p]) for p in staged]
        return [outputs.reshape(len(x), len(self.classes_)) for outputs in staged]
