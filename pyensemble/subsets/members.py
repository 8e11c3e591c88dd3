"""A wrapped estimator together with its view of the table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.data.design import Design
from pyensemble.learners import foreign
from pyensemble.subsets.routing import attempt, refuse_unless_finite
from pyensemble.subsets.views import AS_GIVEN, Rows, View


class Member(NamedTuple):
    estimator: Any
    view: View

    @classmethod
    def constant(cls, label: NDArray[Any]) -> "Member":
        """A member that always predicts the one class in `label`."""
        return cls(DummyClassifier().fit(np.zeros((1, 1)), label), AS_GIVEN)

    @property
    def name(self) -> str:
        return type(foreign.last_step(self.estimator)).__name__

    def table(self, rows: Rows) -> Any:
        return foreign.acceptable(self.estimator, self.view.table(rows))

    def probabilities(self, table: Any, classes: NDArray[Any]) -> FloatArray:
        """A column for each of the sorted `classes`, zero for those that the estimator lacks."""
        padded = np.zeros((len(table), len(classes)))
        known = np.searchsorted(classes, self.estimator.classes_)
        padded[:, known] = self.estimator.predict_proba(table)
        return padded


def fit_member(template: Any, view: View, design: Design, rows: Rows) -> Member:
    y = design.y if design.classes is None else np.array(design.classes)[design.y]
    estimator = foreign.unfitted_copy(template)
    foreign.fit_estimator(estimator, view.table(rows), y, design.weights)
    return Member(estimator, view)


def fit_subset_member(
    template: Any, view: View, design: Design, rows: Rows, positions: IntArray
) -> tuple[Member | None, str]:
    """A member fitted to the rows at `positions`, or None and the learner's reason."""
    if design.weights is not None:  # Refusing weights is no reason to fall back.
        foreign.check_takes_weights(template)
    own = rows.take(positions)

    def fit() -> Member:
        member = fit_member(template, view, design.take(positions), own)
        # Some learners, such as k-NN, find that they have too few rows only when they predict.
        probe = member.table(own.take(np.array([0])))
        if design.classes is None:
            refuse_unless_finite(member.estimator.predict(probe))
        elif hasattr(member.estimator, "predict_proba"):
            refuse_unless_finite(member.estimator.predict_proba(probe))
        else:
            member.estimator.predict(probe)
        return member

    return attempt(fit)
