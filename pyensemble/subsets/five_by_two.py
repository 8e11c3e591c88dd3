"""Comparing two learners by five repeats of two-fold cross-validation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import train_test_split

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.outcome import per_row
from pyensemble.data.schema import as_frame, kind_of
from pyensemble.learners import foreign
from pyensemble.learners.base import has_factors
from pyensemble.methods.spec import MethodLike
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.rng.stream import LARGEST_INTEGER
from pyensemble.subsets import MappedClassifier, MappedRegressor
from pyensemble.subsets.gains import Scoring, Stored, scorer_for, scoring_name, stored_predictions
from pyensemble.tuning.driver import train

REPEATS = 5

# Scores that agree to this share of their size differ by rounding alone.
_ROUNDING = 1e-12


@dataclass(frozen=True, repr=False, eq=False)
class FiveByTwoTest(Displayed):
    """The result of `paired_5x2cv`.

    Attributes
    ----------
    scores_a, scores_b : arrays of shape (5, 2), by repeat and fold. Higher is better.
    statistic, pvalue : Dietterich's t, with 5 degrees of freedom, and its two-sided p-value. Its
        sign is that of a's lead on the first fold alone; `difference` says who is better.
    f_statistic, f_pvalue : Alpaydin's combined F, with 10 and 5 degrees of freedom; its p-value.
    difference : the mean of `scores_a - scores_b`.
    names, scoring : what was compared, and by which score.
    """

    scores_a: FloatArray
    scores_b: FloatArray
    names: tuple[str, str] = ("a", "b")
    scoring: str = "score"

    @property
    def difference(self) -> float:
        return float(self._differences.mean())

    @property
    def statistic(self) -> float:
        return _ratio(self._differences[0, 0], math.sqrt(self._variance))

    @property
    def pvalue(self) -> float:
        from scipy import stats

        return float(2 * stats.t.sf(abs(self.statistic), REPEATS))

    @property
    def f_statistic(self) -> float:
        return _ratio(float(np.mean(self._differences**2)), self._variance)

    @property
    def f_pvalue(self) -> float:
        from scipy import stats

        return float(stats.f.sf(self.f_statistic, 2 * REPEATS, REPEATS))

    @property
    def _differences(self) -> FloatArray:
        differences = self.scores_a - self.scores_b
        return np.where(np.abs(differences) <= _ROUNDING * np.abs(self.scores_a), 0.0, differences)

    @property
    def _variance(self) -> float:
        return float(self._differences.var(axis=1, ddof=1).mean())

    def _blocks(self) -> Sequence[Block]:
        means = [self.scores_a.mean(), self.scores_b.mean()]
        tests = {
            "statistic": [self.statistic, self.f_statistic],
            "df": ["5", "10, 5"],
            "p-value": [self.pvalue, self.f_pvalue],
        }
        return [
            "5x2cv comparison",
            pd.DataFrame({"learner": self.names, f"mean {self.scoring}": means}, ["a", "b"]),
            f"Mean difference, a - b: {self.difference:.4g}",
            pd.DataFrame(tests, ["paired t", "combined F"]),
        ]


def paired_5x2cv(
    a: MethodLike,
    b: MethodLike,
    x: TableLike,
    y: VectorLike,
    *,
    scoring: Scoring = None,
    random_state: Seed = None,
) -> FiveByTwoTest:
    """Test whether two learners differ, by Dietterich's 5x2cv t test and Alpaydin's F test.

    The rows are halved at random five times. Both learners are fitted to each half and scored on
    the other.

    Parameters
    ----------
    a, b : scikit-learn estimator, method name, Method or ModelSpec
        A method is tuned by `train` within each half. An estimator is fitted as it is, with factors
        as indicator columns unless it encodes them itself or has categories of its own.
    x : DataFrame or array
    y : one outcome per row
    scoring : str or scorer, optional
        As in scikit-learn; accuracy or R² by default.
    random_state : int or RandomStream, optional
        Seeds the halves and every unseeded learner. An integer gives the halves that mlxtend's
        `random_seed` does. None reads the stream that `set_seed` seeds.

    Returns
    -------
    FiveByTwoTest, with `scores_a`, `scores_b`, `difference`, `statistic`, `pvalue`, `f_statistic`
    and `f_pvalue`.

    Examples
    --------
    >>> from sklearn.svm import SVR
    >>> wine = pe.datasets.load_wine()
    >>> mapped = pe.MappedRegressor(SVR(), mapping="cultivar")
    >>> test = pe.paired_5x2cv(mapped, SVR(), wine.drop(columns="hue"), wine["hue"], random_state=1)
    >>> test.difference > 0.3 and test.f_pvalue < 0.05
    True
    """
    table, outcome = _read(x, y)
    classifies = _is_classification([a, b], outcome)
    scorer = scorer_for(scoring, classifies)
    seed = split_seed(random_state)
    stream, scores = RandomStream(seed), np.empty((2, 2 * REPEATS))
    for fold, (seen, held) in enumerate(_halves(len(outcome), seed)):
        fit_seed = stream.integer()
        halves = _Halves(table, outcome, seen, held, classifies, fit_seed)
        scores[:, fold] = [halves.score(learner, scorer) for learner in (a, b)]
    names = (_name(a), _name(b))
    for name, row in zip(names, scores, strict=True):
        if not np.isfinite(row).all():
            raise DataError(
                f"The score of {name} is undefined on some halves. Try another scoring."
            )
    label = scoring_name(scoring, "accuracy" if classifies else "r2")
    return FiveByTwoTest(scores[0].reshape(-1, 2), scores[1].reshape(-1, 2), names, label)


def split_seed(random_state: Seed) -> int:
    """An integer as it is; otherwise one drawn from the stream that `random_state` stands for."""
    is_seed = isinstance(random_state, int | np.integer)
    seed = random_state if is_seed else as_stream(random_state).integer()
    return whole_number("random_state", seed, 0, LARGEST_INTEGER)


@dataclass(frozen=True)
class _Halves:
    table: Any
    outcome: pd.Series
    seen: IntArray
    held: IntArray
    classifies: bool
    seed: int

    def score(self, learner: Any, scorer: Callable[..., float]) -> float:
        x_seen, x_held = (self.table.take(rows, axis=0) for rows in (self.seen, self.held))
        y = self.outcome.to_numpy()
        if hasattr(learner, "get_params"):
            model = foreign.seeded(self._with_encoding(learner), lambda: self.seed)
            foreign.fit_estimator(model, x_seen, y[self.seen])
            return scorer(model, foreign.acceptable(model, x_held), y[self.held])
        return scorer(self._trained(learner, x_seen, x_held), np.arange(len(x_held)), y[self.held])

    def _with_encoding(self, estimator: Any) -> Any:
        """As it is if it takes the table and the classes; else as a mapping of one subset."""
        takes_table = not has_factors(self.table) or foreign.encodes_for_itself(estimator)
        if takes_table and not (self.classifies and foreign.needs_numbered_classes(estimator)):
            return estimator
        kind = MappedClassifier if self.classifies else MappedRegressor
        return kind(estimator, mapping=None, fallback="raise")

    def _trained(self, method: Any, x_seen: Any, x_held: Any) -> Stored:
        """The held-out predictions of a method that `train` has tuned."""
        y = self.outcome.take(self.seen)
        y = y.astype("category") if self.classifies else y
        stream = RandomStream(self.seed)
        model = train(x_seen, y, method=method, progress=False, rng=stream)
        classes = np.unique(self.outcome.to_numpy()) if self.classifies else None
        return stored_predictions(model, x_held, classes, stream)


def _read(x: Any, y: Any) -> tuple[Any, pd.Series]:
    frame = as_frame(x, "x")
    outcome = per_row(y, frame.index, "y", indexed=isinstance(x, pd.DataFrame))
    if outcome.isna().any():
        raise DataError(f"y has {outcome.isna().sum()} missing value(s). Drop those rows.")
    if len(frame) < 4:
        raise DataError(f"x has {len(frame)} row(s), too few to halve; it needs at least 4.")
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return x, outcome
    # As a Categorical, text keeps in each half the levels that only the other has.
    text = [name for name, values in frame.items() if pd.api.types.is_string_dtype(values)]
    return frame.astype(dict.fromkeys(text, "category")), outcome


def _is_classification(learners: Sequence[Any], y: pd.Series) -> bool:
    for learner in learners:
        if isinstance(learner, type):
            raise ArgumentError(f"Pass an estimator, {learner.__name__}(), rather than its class.")
    estimators = [learner for learner in learners if hasattr(learner, "get_params")]
    labelled = kind_of(y, "y") != "numbers"
    classifies = labelled or any(map(is_classifier, estimators))
    if classifies and any(map(is_regressor, estimators)):
        cause = "y holds classes" if labelled else "the other is a classifier"
        raise ArgumentError(f"One of a and b is a regressor, but {cause}.")
    return classifies


def _halves(n_rows: int, seed: int) -> Iterator[tuple[IntArray, IntArray]]:
    seeds = np.random.RandomState(seed)
    for _ in range(REPEATS):
        first, second = train_test_split(
            np.arange(n_rows), test_size=0.5, random_state=seeds.randint(0, 32767)
        )
        yield first, second
        yield second, first


def _ratio(signal: float, noise: float) -> float:
    """Equal scores are no evidence of a difference; a lead that never varies is certain."""
    if noise == 0:
        return math.copysign(math.inf, signal) if signal else 0.0
    return float(signal / noise)


def _name(learner: Any) -> str:
    method = getattr(learner, "method", learner) if not hasattr(learner, "get_params") else learner
    if hasattr(method, "get_params"):
        return " ".join(repr(method).split())
    return str(getattr(method, "name", method))
