"""Mapped ensembles as scikit-learn estimators."""

import functools
import operator
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.aliases import Estimator, TableLike, VectorLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, listing, warn
from pyensemble.data.design import Design
from pyensemble.learners import foreign
from pyensemble.model.tables import with_plain_names
from pyensemble.rng import Seed, as_stream
from pyensemble.subsets import mappings, routing
from pyensemble.subsets.gains import (
    Scoring,
    row_hashes,
    scoring_name,
    subset_scores,
    training_sample,
)
from pyensemble.subsets.keys import Training, position_of
from pyensemble.subsets.tables import (
    AS_GIVEN,
    Reader,
    Rows,
    View,
    as_table,
    paired_with,
    training_rows,
    view_for,
)
from pyensemble.tuning.workers.pool import Pool, RunsIn


class Member(NamedTuple):
    """A wrapped estimator together with its view of the table.

    `numbered` holds the classes of an estimator that knows them only by their positions there.
    """

    estimator: Any
    view: View
    numbered: NDArray[Any] | None = None

    @classmethod
    def constant(cls, label: NDArray[Any]) -> "Member":
        """A member that always predicts the one class in `label`."""
        return cls(DummyClassifier().fit(np.zeros((1, 1)), label), AS_GIVEN)

    @property
    def name(self) -> str:
        return type(foreign.last_step(self.estimator)).__name__

    def table(self, rows: Rows) -> Any:
        return foreign.acceptable(self.estimator, self.view.table(rows))

    def predict(self, table: Any) -> NDArray[Any]:
        values = np.ravel(self.estimator.predict(table))
        return values if self.numbered is None else self.numbered[values]

    def probabilities(self, table: Any, classes: NDArray[Any]) -> FloatArray:
        """A column for each of the sorted `classes`, zero for those that the estimator lacks."""
        padded = np.zeros((len(table), len(classes)))
        own = self.estimator.classes_ if self.numbered is None else self.numbered
        known = np.searchsorted(classes, own)
        padded[:, known] = self.estimator.predict_proba(table)
        return padded


def _fit_member(template: Any, view: View, design: Design, rows: Rows) -> Member:
    y = design.y if design.classes is None else np.array(design.classes)[design.y]
    estimator, numbered = foreign.unfitted_copy(template), None
    if design.classes is not None and foreign.needs_numbered_classes(estimator):
        numbered, y = np.unique(y, return_inverse=True)
    foreign.fit_estimator(estimator, view.table(rows), y, design.weights)
    return Member(estimator, view, numbered)


def _fit_subset_member(
    template: Any, view: View, design: Design, rows: Rows, positions: IntArray
) -> tuple[Member | None, str]:
    """A member fitted to the rows at `positions`, or None and the learner's reason."""
    if design.weights is not None:  # Refusing weights is no reason to fall back.
        foreign.check_takes_weights(template)
    own = rows.take(positions)

    def fit() -> Member:
        member = _fit_member(template, view, design.take(positions), own)
        # Some learners, such as k-NN, find that they have too few rows only when they predict.
        probe = member.table(own.take(np.array([0])))
        if design.classes is None:
            routing.refuse_unless_finite(member.estimator.predict(probe))
        elif hasattr(member.estimator, "predict_proba"):
            routing.refuse_unless_finite(member.estimator.predict_proba(probe))
        else:
            member.estimator.predict(probe)
        return member

    return routing.attempt(fit)


class _Mapped(BaseEstimator):
    takes_factors = True
    classes_: NDArray[Any]
    global_: Any

    def __init__(
        self,
        estimator: Estimator,
        mapping: mappings.MappingLike,
        *,
        fallback: mappings.FallbackName = "global",
        min_samples: int = 2,
        subset_estimators: Mapping[Any, Estimator] | None = None,
        drop_key: bool | Literal["auto"] = "auto",
        encode: bool | Literal["auto"] = "auto",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.mapping = mapping
        self.fallback = fallback
        self.min_samples = min_samples
        self.subset_estimators = subset_estimators
        self.drop_key = drop_key
        self.encode = encode
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: TableLike, y: VectorLike, sample_weight: VectorLike | None = None) -> Self:
        """Fit the mapping, then a model to each subset and one to all rows."""
        self._check_parameters()
        fallback = routing.fallback_rules(self.fallback, self.min_samples)
        table = as_table(self, X, reset=True)
        self.reader_ = self._reader_for(table)
        rows = self.reader_.rows(table)
        self.row_hashes_ = training_sample(row_hashes(rows))
        y, sample_weight = paired_with(X, y), paired_with(X, sample_weight)
        design, rows = training_rows(self, self.reader_, rows, y, sample_weight)
        # One seed serves every copy, so that no result depends on the order of the fits.
        draw_seed = functools.cache(lambda: as_stream(self.random_state).integer())
        training = Training(design, rows, draw_seed)
        self.router_, codes = routing.fit_router(self.mapping, training)
        self.subsets_, to_fit = routing.plan_subsets(self.router_, codes, design, fallback)
        self._warn_of_unused_estimators()
        self._fit_members(training, to_fit, fallback.allowed)
        routing.report_fallbacks(self.subsets_, len(codes), fallback)
        return self

    @property
    def estimators_(self) -> dict[Hashable, Any]:
        """The fitted estimators by subset, without the subsets that fell back."""
        return {s.label: s.model.estimator for s in self.subsets_ if s.model is not None}

    @property
    def global_estimator_(self) -> Any:
        """The estimator fitted to all rows; None under fallback="raise"."""
        return None if self.global_ is None else self.global_.estimator

    def route(self, X: TableLike) -> pd.Series:
        """Each row's subset, as a Categorical; missing where the key is missing or new."""
        rows = self._rows(X)
        labels = pd.Index([subset.label for subset in self.subsets_], tupleize_cols=False)
        subsets = pd.Categorical.from_codes(self._codes(rows), labels)
        return pd.Series(subsets, X.index if isinstance(X, pd.DataFrame) else None, name="subset")

    def predict(self, X: TableLike) -> NDArray[Any]:
        """Predict each row with its own subset's model."""
        rows = self._rows(X)
        dtype = self.classes_.dtype if is_classifier(self) else np.float64
        predictions = np.empty(len(rows.x), dtype=dtype)
        for member, table, positions in self._served(rows):
            predictions[positions] = member.predict(table)
        return predictions

    def subset_table(
        self,
        X: TableLike | None = None,
        y: VectorLike | None = None,
        *,
        cv: mappings.FoldsLike | Literal["auto"] | None = "auto",
        scoring: Scoring = None,
        sample_weight: VectorLike | None = None,
    ) -> pd.DataFrame:
        """Describe each subset and, given data, score it on held-out rows.

        Parameters
        ----------
        X, y : optional
            The rows to score on.
        cv : "auto", None, int or scikit-learn splitter
            None scores the fitted models, so `X` must be new to them. A number of folds or a
            splitter cross-validates the whole model, mapping included, and scores the pooled
            held-out predictions. "auto" is 5 folds if `X` holds training rows, and else None.
        scoring : str or scorer, optional
            As in scikit-learn; R² or accuracy by default.
        sample_weight : optional
            Weights for the cross-validation's fits and for the scores.

        Returns
        -------
        DataFrame by subset, with `rule`, `size`, `learner`, `fell_back` and `reason`. Data adds
        `n_scored`, `score`, `unmapped_score` (of `estimator` fitted to all rows) and `gain`,
        with its jackknife standard error `gain_se`;
        `attrs["scoring"]` names the score.
        """
        check_is_fitted(self)
        served = [subset.model or self.global_ for subset in self.subsets_]
        table = routing.summary_table(self.subsets_, [member.name for member in served])
        if X is None and y is None:
            return table
        y, sample_weight = paired_with(X, y), paired_with(X, sample_weight)
        table = with_plain_names(
            table.assign(**subset_scores(self, X, y, cv, scoring, sample_weight))
        )
        table.attrs["scoring"] = scoring_name(scoring, "accuracy" if is_classifier(self) else "R²")
        return table

    def _rows(self, X: Any) -> Rows:
        check_is_fitted(self)
        return self.reader_.rows(as_table(self, X, reset=False))

    def _codes(self, rows: Rows) -> IntArray:
        return self.router_.route(rows) if len(rows.x) else np.empty(0, dtype=np.int64)

    def _served(self, rows: Rows) -> Iterator[tuple[Member, Any, IntArray]]:
        """Each model that is needed, with its table of rows and their positions."""
        codes = self._codes(rows)
        keys = functools.partial(self.reader_.key_values, rows)
        routing.report_strays(codes, keys, self.global_ is not None)
        for code, positions in routing.grouped(routing.stand_ins_merged(self.subsets_, codes)):
            member = self.global_ if code == routing.NO_SUBSET else self.subsets_[code].model
            yield member, member.table(rows.take(positions)), positions

    def _learners(self) -> list[Any]:
        return [self.estimator, *(self.subset_estimators or {}).values()]

    def _check_parameters(self) -> None:
        if not isinstance(self.subset_estimators, Mapping | None):
            raise ArgumentError("subset_estimators must be a dict from subset to estimator.")
        for learner in self._learners():
            _check_learner(learner, self)
        for name in ("drop_key", "encode"):
            value = getattr(self, name)
            if value != "auto" and not isinstance(value, bool | np.bool_):
                raise ArgumentError(f'{name} must be True, False or "auto", not {value!r}.')

    def _as_given(self, learner: Any) -> bool:
        return foreign.encodes_for_itself(learner) if self.encode == "auto" else not self.encode

    def _reader_for(self, table: Any) -> Reader:
        names = list(table.columns if isinstance(table, pd.DataFrame) else range(table.shape[1]))
        keys = tuple(position_of(column, names) for column in mappings.named_columns(self.mapping))
        learned = any(map(mappings.is_learned, mappings.parts_of(self.mapping)))
        return Reader.infer(table, keys, not learned and all(map(self._as_given, self._learners())))

    def _subset_view(self, learner: Any, training: Training) -> View:
        columns = training.design.columns
        names = [column.name for column in columns]
        parts = mappings.parts_of(self.mapping)
        constant = [position_of(part, names) for part in parts if mappings.is_column(part)]
        if self._as_given(learner):
            return View(None, {}, dropped=tuple(constant)) if self.drop_key is True else AS_GIVEN
        if self.drop_key == "auto":
            constant = [j for j in constant if columns[j].levels is not None]
        hidden = constant if self.drop_key else ()
        return view_for(learner, columns, training.rows, hidden=hidden, encode=self.encode)

    def _global_view(self, training: Training) -> View:
        if self._as_given(self.estimator):
            return AS_GIVEN
        columns = training.design.columns
        # A numeric column that forms no subset is an ordinary predictor, and is not filled in.
        maps = any(not subset.reason for subset in self.subsets_)
        keys = [j for j in self.reader_.keys if maps or columns[j].levels is not None]
        return view_for(self.estimator, columns, training.rows, keys=keys, encode=self.encode)

    def _fit_members(
        self, training: Training, to_fit: dict[int, IntArray], fit_global: bool
    ) -> None:
        design, rows, draw_seed = training
        special = self.subset_estimators or {}
        prepared = {
            id(learner): (foreign.seeded(learner, draw_seed), self._subset_view(learner, training))
            for learner in self._learners()
        }
        fits: list[Any] = []
        for code, positions in to_fit.items():
            learner = special.get(self.subsets_[code].label, self.estimator)
            fits.append(
                functools.partial(
                    _fit_subset_member, *prepared[id(learner)], design, rows, positions
                )
            )
        if fit_global:
            template, view = prepared[id(self.estimator)][0], self._global_view(training)
            # Second in line: it takes longest, and the first fit runs alone.
            fits.insert(1, functools.partial(_fit_member, template, view, design, rows))
        runs_in: RunsIn = "threads_if_slow" if self.n_jobs is None else "threads"
        with Pool(self.n_jobs) as pool:
            results = pool.map(operator.call, fits, runs_in=runs_in)
        self.global_ = results.pop(min(1, len(to_fit))) if fit_global else None
        for code, (member, reason) in zip(to_fit, results, strict=True):
            self.subsets_[code] = self.subsets_[code]._replace(model=member, reason=reason)
        self._add_constants()

    def _add_constants(self) -> None:
        for code, subset in enumerate(self.subsets_):
            if subset.only_class is not None:
                member = Member.constant(self.classes_[[subset.only_class]])
                self.subsets_[code] = subset._replace(model=member)

    def _warn_of_unused_estimators(self) -> None:
        labels = dict.fromkeys(subset.label for subset in self.subsets_)
        unused = [label for label in self.subset_estimators or () if label not in labels]
        if unused:
            warn(
                f"subset_estimators names subsets that the training rows lack: {listing(unused)}. "
                f"The subsets are {listing(labels)}."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "global_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        parts = self.mapping if isinstance(self.mapping, list | tuple) else [self.mapping]
        routers = [getattr(part, "classifier", part) for part in parts]
        fitted = [self.estimator, *(router for router in routers if hasattr(router, "fit"))]
        tags.input_tags.allow_nan = all(
            isinstance(part, BaseEstimator) and get_tags(part).input_tags.allow_nan
            for part in fitted
        )
        return tags


class MappedRegressor(RegressorMixin, _Mapped):
    """One regressor per subset of the rows; a new row is predicted by its own subset's model.

    Parameters
    ----------
    estimator : scikit-learn regressor
        A copy is fitted to each subset, and one to all rows.
    mapping : str, int, ColumnBins, callable, estimator, PredictedClass, TreeLeaves, list or None
        What decides a row's subset: a column, by name or position; bins of a column; a function
        from the table to a label per row; a classifier (of bins of y), a clusterer or a tree's
        leaves, all learned from the training rows; or the combinations of a list of these. None
        makes a single subset.
    fallback : {"global", "raise"}
        What happens where a key is missing or new, or a subset is too small for the learner: the
        model of all rows predicts, or an error is raised.
    min_samples : int
        A subset with fewer rows falls back without being tried.
    subset_estimators : dict, optional
        Other estimators for some subsets, by label.
    drop_key : bool or "auto"
        Whether the subsets' models are spared the mapping's columns, which are constant for them.
        "auto" leaves out those that would have to be encoded.
    encode : bool or "auto"
        Whether factors become indicator columns. "auto" encodes them unless the estimator contains
        a ColumnTransformer or an encoder; it then gets the table as it was given. An estimator
        with categories of its own, such as LightGBM, gets Categoricals unless this is True.
    n_jobs : int, optional
        Threads for the fits. None uses every core if fits are slow, and 1 inside another pool.
    random_state : int, optional
        Seeds the estimators whose own `random_state` is None. None reads the stream of `set_seed`.

    Attributes
    ----------
    estimators_ : dict from subset label to fitted estimator, without those that fell back.
    global_estimator_ : the estimator fitted to all rows, or None under fallback="raise".

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> wine = pe.datasets.load_wine()
    >>> model = pe.MappedRegressor(LinearRegression(), mapping="cultivar")
    >>> list(model.fit(wine.drop(columns="hue"), wine["hue"]).estimators_)
    ['class_0', 'class_1', 'class_2']
    """


def _all_have_probabilities(model: _Mapped) -> bool:
    return all(hasattr(learner, "predict_proba") for learner in model._learners())


class MappedClassifier(ClassifierMixin, _Mapped):
    """One classifier per subset of the rows; a new row is predicted by its own subset's model.

    The parameters and attributes are those of `MappedRegressor`. A classifier as the mapping learns
    the classes themselves. A subset with one class predicts that class, and a class that a subset
    lacks gets probability 0. `classes_` is sorted, as in scikit-learn.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> iris = pe.datasets.load_iris()
    >>> model = pe.MappedClassifier(GaussianNB(), pe.ColumnBins("Petal.Length", [2.5]))
    >>> model.fit(iris.drop(columns="Species"), iris["Species"]).subset_table()["learner"].tolist()
    ['constant', 'GaussianNB']
    """

    @available_if(_all_have_probabilities)
    def predict_proba(self, X: TableLike) -> FloatArray:
        """Predict the probabilities of all classes, in the order of `classes_`."""
        rows = self._rows(X)
        probabilities = np.zeros((len(rows.x), len(self.classes_)))
        for member, table, positions in self._served(rows):
            probabilities[positions] = member.probabilities(table, self.classes_)
        return probabilities


def _check_learner(learner: Any, model: _Mapped) -> None:
    if isinstance(learner, type) or not hasattr(learner, "fit"):
        raise ArgumentError(
            f"{type(model).__name__} needs a scikit-learn estimator, such as SVR(), not "
            f"{learner!r}. For a method's name, use pe.mapped; for a learner per subset, "
            "subset_estimators."
        )
    if is_classifier(learner) != is_classifier(model):
        other = "MappedRegressor" if is_classifier(model) else "MappedClassifier"
        raise ArgumentError(
            f"{type(learner).__name__} is no learner for {type(model).__name__}. Use {other}."
        )
