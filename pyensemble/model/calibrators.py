"""Monotone maps from a class's predicted probability to its observed share."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from scipy.special import expit, logit

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray


class LogisticMap(NamedTuple):
    """A line on the scale of log odds.

    Probabilities are first squeezed to within `margin` of 0 and 1, which keeps their order. The
    exact zeros of a tree or of knn would otherwise have infinite leverage.
    """

    intercept: float
    slope: float
    margin: float

    @classmethod
    def fit(cls, chances: FloatArray, events: BoolArray) -> Self:
        from sklearn.linear_model import LogisticRegression

        n, n_events = len(events), int(events.sum())
        margin = 0.5 / n
        odds = _log_odds(chances, margin)
        # Platt's targets stop short of 0 and 1, so that separated classes have a finite slope.
        targets = np.where(events, (n_events + 1) / (n_events + 2), 1 / (n - n_events + 2))
        centre, spread = odds.mean(), odds.std()
        if spread < 1e-9:
            return cls(float(logit(targets.mean())), 0.0, margin)
        line = LogisticRegression(C=1e8, tol=1e-8, max_iter=1000).fit(
            np.tile((odds - centre) / spread, 2)[:, None],
            np.repeat([1, 0], n),
            np.concatenate([targets, 1 - targets]),
        )
        slope = float(line.coef_[0, 0] / spread)
        return cls(float(line.intercept_[0] - slope * centre), slope, margin)

    def apply(self, chances: FloatArray) -> FloatArray:
        return np.asarray(expit(self.intercept + self.slope * _log_odds(chances, self.margin)))

    def describe(self) -> str:
        return f"intercept {self.intercept:.4g}, slope {self.slope:.4g} on the log odds"


class IsotonicMap(NamedTuple):
    """Straight lines between points that never descend."""

    chances: FloatArray
    shares: FloatArray

    @classmethod
    def fit(cls, chances: FloatArray, events: BoolArray) -> Self:
        from sklearn.isotonic import IsotonicRegression

        steps = IsotonicRegression().fit(chances, events.astype(np.float64))
        # No number of rows shows that a class is impossible, and a 0 makes the log loss infinite.
        margin = 0.5 / len(events)
        return cls(steps.X_thresholds_, steps.y_thresholds_.clip(margin, 1 - margin))

    def apply(self, chances: FloatArray) -> FloatArray:
        return np.where(np.isnan(chances), np.nan, np.interp(chances, self.chances, self.shares))

    def describe(self) -> str:
        return f"{len(np.unique(self.shares))} steps"


Maps: TypeAlias = tuple[LogisticMap | IsotonicMap, ...]
CALIBRATORS: dict[str, type[LogisticMap] | type[IsotonicMap]] = {
    "logistic": LogisticMap,
    "isotonic": IsotonicMap,
}


def fit_maps(method: str, probabilities: FloatArray, observed: IntArray) -> Maps:
    """One map for the first of two classes; for more, one for each against the rest."""
    count = 1 if probabilities.shape[1] == 2 else probabilities.shape[1]
    return tuple(CALIBRATORS[method].fit(probabilities[:, k], observed == k) for k in range(count))


def apply_maps(maps: Maps, probabilities: FloatArray) -> FloatArray:
    columns = np.column_stack([one.apply(probabilities[:, k]) for k, one in enumerate(maps)])
    if len(maps) == 1:
        return np.hstack([columns, 1 - columns])
    return np.asarray(columns / columns.sum(axis=1, keepdims=True))


def _log_odds(chances: FloatArray, margin: float) -> FloatArray:
    return np.asarray(logit(margin + (1 - 2 * margin) * chances.clip(0, 1)))
