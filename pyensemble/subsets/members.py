"""A wrapped estimator together with its view of the table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Design
from pyensemble.subsets.routing import attempt, refuse_unless_finite
from pyensemble.subsets.views import AS_GIVEN, Rows, View
from pyensemble.subsets.wrapped import weight_argument


class Member(NamedTuple):
    estimator: Any
    view: View

    @classmethod
    def constant(cls, label: NDArray[Any]) -> "Member":
        """A member that always predicts the one class in `label`."""
        return cls(DummyClassifier().fit(np.zeros((1, 1)), label), AS_GIVEN)

    @property
    def name(self) -> str:
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        return type(last).__name__

    def probabilities(self, table: Any, classes: NDArray[Any]) -> FloatArray:
        """A column for each of the sorted `classes`, zero for those that the estimator lacks."""
        padded = np.zeros((len(table), len(classes)))
        known = np.searchsorted(classes, self.estimator.classes_)
        padded[:, known] = self.estimator.predict_proba(table)
        return padded


def fit_member(template: Any, view: View, design: Design, rows: Rows) -> Member:
    y = design.y if design.classes is None else np.array(design.classes)[design.y]
    estimator = clone(template)
    estimator.fit(view.table(rows), y, **weight_argument(estimator, design.weights))
    return Member(estimator, view)


def fit_subset_member(
    template: Any, view: View, design: Design, rows: Rows, positions: IntArray
) -> tuple[Member | None, str]:
    """A member fitted to the rows at `positions`, or None and the learner's reason."""
    weight_argument(template, design.weights)  # refusing weights is no reason to fall back
    own = rows.take(positions)

    def fit() -> Member:
        member = fit_member(template, view, design.take(positions), own)
        # Some learners, such as k-NN, find that they have too few rows only when they predict.
        probe = view.table(own.take(np.array([0])))
        if design.classes is None:
            refuse_unless_finite(member.estimator.predict(probe))
        elif hasattr(member.estimator, "predict_proba"):
            refuse_unless_finite(member.estimator.predict_proba(probe))
        else:
            member.estimator.predict(probe)
        return member

    return attempt(fit)
