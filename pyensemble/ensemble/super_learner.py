"""Stacks as scikit-learn estimators. They only delegate to `caret_list` and `caret_stack`."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.model_selection import BaseCrossValidator, BaseShuffleSplit
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.config import config_context
from pyensemble.core.departures import unannounced
from pyensemble.core.errors import ArgumentError, DataError, PyensembleError, listing
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import per_row, read_outcome
from pyensemble.data.schema import as_frame, kind_of
from pyensemble.ensemble.lists import CaretList, caret_list
from pyensemble.ensemble.risks import member_risks
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.stacking import caret_stack
from pyensemble.ensemble.stand_ins import with_stand_ins
from pyensemble.learners.base import most_probable_or_refuse
from pyensemble.methods.spec import ModelSpec, tune_check
from pyensemble.metrics.summaries import two_class_summary
from pyensemble.model.interface import Fitted
from pyensemble.model.new_rows import Unseen
from pyensemble.resampling.control import TrainControl, train_control
from pyensemble.resampling.folds import draw_folds
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream, Seed, as_stream

Learner: TypeAlias = str | ModelSpec | BaseEstimator
CrossValidation: TypeAlias = (
    int
    | TrainControl
    | BaseCrossValidator
    | BaseShuffleSplit
    | Iterable[tuple[VectorLike, VectorLike]]
)

# Settings that are younger than the first release, which let learners have these names.
_ALSO_NAMES = {"metric", "unseen"}

_SHARED_DOC = """

    Parameters
    ----------
    learners : list
        Method names and specs, which are tuned as in `caret_list`; estimators, which are fitted as
        given; or (name, learner) pairs, whose settings `set_params` reaches as `name__setting`.
    meta : str, ModelSpec or estimator
        "nnls", "nnloglik", "convex", "auc", "discrete", or any other method of `caret_stack`.
    cv : int, splitter, list of (train, test) pairs or TrainControl
        A number means `train_control("cv", number)`. Repeated, grouped and time-series splitters
        all work.
    n_jobs : int, optional
    progress : bool, optional
        By default a bar shows in terminals and notebooks once the work has taken two seconds.
    random_state : int, optional
        Acts like `set_seed` before `caret_list`. None reads the stream that `set_seed` seeds.
    metric : str, optional
        What the learners are tuned by. As in `caret_list`, the default is "RMSE", or "ROC" for two
        classes and "Accuracy" for more; a TrainControl whose summary lacks that uses its first.
    unseen : {"error", "missing"}
        What becomes of a level that training lacked, as happens to text in `cross_val_score`.
        "missing" takes it as a missing value, with a warning. A scorer needs a number for every
        row, so where a learner gives none for that, the column's commonest level stands in.

    Attributes
    ----------
    stack_ : CaretStack
    z_ : DataFrame
        The held-out predictions: a column per learner (for two classes, the probability of
        `classes_[1]`), or one per learner and class.
    weights_ : Series, DataFrame or None
        Each learner's weight, if `meta` is a combiner ("greedy" has them by class).
    cv_risk_ : Series
        Each learner's cross-validated mean squared error; for classes, the Brier score. With case
        weights it is a weighted mean; R's `cvRisk` is that times the mean weight.
    """


def control_from_cv(cv: Any, groups: Any) -> TrainControl:
    """The control that a scikit-learn style `cv` argument stands for."""
    if isinstance(cv, TrainControl):
        return cv if groups is None else replace(cv, groups=groups)
    if isinstance(cv, Real):
        return train_control("cv", whole_number("cv", cv, least=2), groups=groups)
    if hasattr(cv, "get_n_splits"):
        return train_control(cv, groups=groups)
    try:
        training, held_out = zip(*cv, strict=True)
    except (TypeError, ValueError) as error:
        raise ArgumentError(
            "cv must be a number of folds, a scikit-learn splitter, a list of (train, test) "
            f"positions or a train_control, not {cv!r:.80}."
        ) from error
    return train_control("cv", index=training, index_out=held_out, groups=groups)


class SuperLearner(Fitted, TransformerMixin, BaseEstimator):
    """What `SuperLearnerClassifier` and `SuperLearnerRegressor` share."""

    unseen: Unseen = "error"  # For a model that was saved without the setting.

    def __init__(
        self,
        learners: Iterable[Learner | tuple[str, Learner]] | Mapping[str, Learner],
        *,
        meta: Learner = "nnls",
        cv: CrossValidation = 10,
        n_jobs: int | None = None,
        progress: bool | None = None,
        random_state: Seed | np.random.RandomState = None,
        metric: str | None = None,
        unseen: Unseen = "error",
    ) -> None:
        self.learners = learners
        self.meta = meta
        self.cv = cv
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state
        self.metric = metric
        self.unseen = unseen

    def fit(
        self,
        X: TableLike,
        y: VectorLike,
        sample_weight: VectorLike | None = None,
        groups: VectorLike | None = None,
    ) -> Self:
        """Cross-validate the learners, refit them to all rows, and fit the meta-learner to Z."""
        self._check_names()
        choice("unseen", self.unseen, ("error", "missing"))
        table, outcome = self._training_data(X, y)
        stream = as_stream(self.random_state)
        shared: dict[str, Any] = {"n_jobs": self.n_jobs, "progress": self.progress, "rng": stream}
        # caret has no such estimator, so there are no numbers of R's to follow or to depart from.
        with config_context(as_r=False), unannounced():
            models = caret_list(
                table,
                outcome,
                tr_control=self._control(table, outcome, groups, stream),
                metric=self.metric,
                tune_list=self.learners,
                weights=sample_weight if hasattr(sample_weight, "iloc") else _array(sample_weight),
                **shared,
            )
            self.stack_ = caret_stack(models, method=self.meta, **shared)
        self._seed = self.stack_.ens_model.final_seed or 0
        self.z_ = models.predict(excluded_class_id=self._excluded())
        self.weights_ = self.stack_.weights
        self.cv_risk_ = member_risks(models)
        return self

    def trim(self) -> Self:
        """A copy that predicts alike, without the training rows and `z_`; see `Train.trim`."""
        slim = copy(self)
        slim.stack_, slim.z_ = self.as_model().trim(), self.z_.iloc[:0].copy()
        return slim

    def members(self) -> CaretList:
        """The fitted learners, by name."""
        return self.as_model().models

    def as_model(self) -> CaretStack:
        """The fitted stack, `stack_`."""
        check_is_fitted(self, "stack_")
        return self.stack_

    def transform(self, X: TableLike) -> FloatArray:
        """The learners' predictions, in the columns of `z_`."""
        table, excluded = self._new_data(X), self._excluded()
        predict = partial(self.stack_.models.predict, excluded_class_id=excluded)
        return np.array(self._for_every_row(predict, table))

    def get_feature_names_out(self, input_features: VectorLike | None = None) -> NDArray[Any]:
        """The columns of `z_` and of `transform`."""
        check_is_fitted(self)
        return np.array(self.z_.columns, dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings, including with `deep` the named learners and theirs."""
        settings: dict[str, Any] = super().get_params(deep)
        for name, learner in self._named_learners().items() if deep else ():
            inner = learner.get_params() if hasattr(learner, "get_params") else {}
            settings.setdefault(name, learner)
            settings |= {f"{name}__{key}": value for key, value in inner.items()}
        return settings

    def set_params(self, **params: Any) -> Self:
        """Change settings; a named learner can be replaced under its name."""
        self.learners = params.pop("learners", self.learners)
        named = self._named_learners()
        replaced = {name: params.pop(name) for name in named.keys() & (params.keys() - _ALSO_NAMES)}
        if replaced and isinstance(self.learners, Mapping):
            self.learners = named | replaced
        elif replaced:
            self.learners = [
                (entry[0], replaced.get(entry[0], entry[1])) if _is_pair(entry) else entry
                for entry in self.learners
            ]
        for name, learner in self._named_learners().items():
            if not hasattr(learner, "set_params") and any(
                key.startswith(f"{name}__") for key in params
            ):
                raise ArgumentError(
                    f"The learner {name!r} is no estimator, so set_params cannot reach its "
                    f"settings. Replace it whole: set_params({name}=pe.caret_model_spec(...))."
                )
            # scikit-learn would look for these in the setting of the same name.
            for key in [
                key for key in params if name in _ALSO_NAMES and key.startswith(f"{name}__")
            ]:
                learner.set_params(**{key.removeprefix(f"{name}__"): params.pop(key)})
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(PyensembleError):  # fit will explain what is wrong with the learners.
            specs = tune_check(self.learners).values()
            tags.input_tags.allow_nan = all(
                spec.method.takes_missing or "Impute" in str(spec.arguments.get("pre_process"))
                for spec in specs
            )
        return tags

    def _named_learners(self) -> dict[str, Any]:
        if isinstance(self.learners, Mapping):
            return dict(self.learners)
        entries = self.learners if isinstance(self.learners, list | tuple) else ()
        return dict(filter(_is_pair, entries))

    def _check_names(self) -> None:
        own = [name for name in self.get_params(deep=False) if name not in _ALSO_NAMES]
        if unusable := [n for n in self._named_learners() if n in own or "__" in str(n)]:
            raise ArgumentError(
                f"set_params could not tell the learners {listing(unusable)} from settings. Use "
                f'names without "__", and other than {listing(own)}.'
            )

    def _training_data(self, X: Any, y: Any) -> tuple[Any, pd.Series]:
        is_frame = isinstance(X, pd.DataFrame)
        validate_data(self, X, y, skip_check_array=True)
        table = X if is_frame else validate_data(self, X, ensure_min_samples=2, **self._rules())
        if isinstance(y, pd.DataFrame):
            # scikit-learn's check gives its usual warning, but would lose the index and levels.
            column_or_1d(y, warn=True)
        elif not isinstance(y, pd.Series | pd.Categorical):
            y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        index = X.index if is_frame else pd.RangeIndex(len(table))
        return table, self._outcome(per_row(y, index, "y", is_frame))

    def _new_data(self, X: Any) -> pd.DataFrame:
        """Frames are matched by name if the training table had names, and otherwise by position."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and (names is not None or X.columns.dtype.kind == "i"):
            return X
        x = validate_data(self, X, reset=False, ensure_min_samples=0, **self._rules())
        return pd.DataFrame(x, columns=names)

    def _rules(self) -> dict[str, Any]:
        allowed = self.__sklearn_tags__().input_tags.allow_nan
        return {"dtype": np.float64, "ensure_all_finite": "allow-nan" if allowed else True}

    def _predicted(self, X: Any) -> Any:
        table = self._new_data(X)
        return self._for_every_row(self.stack_.predict, table)

    def _for_every_row(self, predict: Callable[..., Any], table: pd.DataFrame) -> Any:
        # A fixed seed for R's random tie-breaks, so that predicting is repeatable.
        seeded = partial(predict, unseen=self.unseen, rng=self._seed)
        if self.unseen != "missing":
            return seeded(table)
        return with_stand_ins(seeded, table, self.stack_.models[0].dataset)

    def _control(self, table: Any, y: pd.Series, groups: Any, stream: RandomStream) -> TrainControl:
        return control_from_cv(self.cv, groups)

    def _outcome(self, y: pd.Series) -> pd.Series:
        raise NotImplementedError

    def _excluded(self) -> int:
        return 0


class SuperLearnerRegressor(RegressorMixin, SuperLearner):
    __doc__ = f"""A cross-validated combination of regression learners.{_SHARED_DOC}
    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> model = pe.SuperLearnerRegressor(["lm", "rpart"], cv=5, random_state=1)
    >>> model.fit(iris.iloc[:, 1:], iris["Sepal.Length"]).z_.shape
    (150, 2)
    """

    def predict(self, X: TableLike) -> FloatArray:
        """Predict the outcome."""
        return np.array(self._predicted(X))

    def predict_interval(
        self, X: TableLike, level: float = 0.9, adaptive: bool = False
    ) -> pd.DataFrame:
        """Conformal intervals, as columns `pred`, `lwr` and `upr`; see `CaretStack`."""
        table = self._new_data(X)
        predict = partial(self.stack_.predict_interval, level=level, adaptive=adaptive)
        return pd.DataFrame(self._for_every_row(predict, table))

    def _outcome(self, y: pd.Series) -> pd.Series:
        if kind_of(y, "y") == "labels":
            raise DataError("y holds labels. Use SuperLearnerClassifier, or pd.to_numeric(y).")
        return y.astype(np.float64)


class SuperLearnerClassifier(ClassifierMixin, SuperLearner):
    __doc__ = f"""A cross-validated combination of classifiers. `classes_` is sorted.{_SHARED_DOC}
    Examples
    --------
    >>> iris = pe.datasets.load_iris()
    >>> model = pe.SuperLearnerClassifier(["lda", "rpart"], cv=5, random_state=1)
    >>> model.fit(iris.iloc[:, :4], iris["Species"]).weights_.index.tolist()
    ['lda', 'rpart']
    """

    def predict_proba(self, X: TableLike) -> FloatArray:
        """Predict class probabilities, in the order of `classes_`."""
        return np.array(self._predicted(X))[:, self._positions()]

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict the most probable class."""
        best = most_probable_or_refuse(np.array(self._predicted(X)))
        labels: NDArray[Any] = self.classes_[np.argsort(self._positions())]
        return labels[best]

    def _outcome(self, y: pd.Series) -> pd.Series:
        known = np.asarray(y.dropna())
        check_classification_targets(known)
        self.classes_ = np.unique(known)
        return y.astype("category") if kind_of(y, "y") == "numbers" else y

    def _control(self, table: Any, y: pd.Series, groups: Any, stream: RandomStream) -> TrainControl:
        """Two classes get the summary of `default_control`, unless the user gave a control."""
        control = control_from_cv(self.cv, groups)
        if len(self.classes_) != 2 or isinstance(self.cv, TrainControl):
            return control
        if not _holds_out_both_classes(control, table, y, stream):
            return control
        return replace(control, summary_function=two_class_summary, class_probs=True)

    def _positions(self) -> NDArray[Any]:
        """Where each of `classes_` stands among the stack's levels, which keep R's order."""
        return codes_of(pd.Series(self.classes_), self.stack_.levels or ())

    def _excluded(self) -> int:
        return int(self._positions()[0]) + 1 if len(self.classes_) == 2 else 0


def _holds_out_both_classes(
    control: TrainControl, table: Any, y: pd.Series, stream: RandomStream
) -> bool:
    """Whether any fold has a ROC curve. None does if, say, each holds out a single row."""
    outcome = read_outcome(y)
    groups = control.groups
    codes = None if groups is None else group_codes(per_row(groups, y.index, "groups", False))
    # Copies, so that this look at the folds leaves the real draws as they would be.
    folds = draw_folds(deepcopy(control), as_frame(table, "X"), outcome, codes, stream.copy())
    return any(len(np.unique(outcome.values[fold.held_out])) == 2 for fold in folds.folds)


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2


def _array(values: Any) -> NDArray[Any] | None:
    return None if values is None else np.asarray(values)
