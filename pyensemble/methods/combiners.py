"""Methods that weigh the members of a stack."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners import combiners
from pyensemble.learners.base import Learner
from pyensemble.learners.combiners.averages import read_member_weights
from pyensemble.learners.combiners.members import check_layout, member_names
from pyensemble.methods.grids import zipped
from pyensemble.methods.record import (
    ALL_TASKS,
    CLASS_TASKS,
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
)

_GIVEN_WEIGHTS = frozenset({"members", "member_weights"})


def _fit(
    regressor: type[Learner] | None,
    classifier: type[Learner],
    design: Design,
    candidate: Candidate,
    context: Context,
) -> Learner:
    settings = dict(candidate)
    if "member_weights" in context.arguments:
        settings["member_weights"] = _given_weights(design, context.arguments).tolist()
    if not context.arguments.get("normalize", True):
        regressor = combiners.RawNNLSRegressor
    learner = regressor if regressor and design.classes is None else classifier
    return learner(**settings).fit_design(design, context.rng)


def _given_weights(design: Design, arguments: Mapping[str, Any]) -> FloatArray:
    names = list(arguments.get("members", member_names(design)))
    return read_member_weights(arguments.get("member_weights"), names)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    if not flag("normalize", arguments.get("normalize", True)) and design.classes:
        raise ArgumentError(
            "normalize=False is caret's nnls, which is for a numeric outcome. For classes the "
            "weights must sum to 1, so leave it out."
        )
    check_layout(design, arguments.get("members"))
    _given_weights(design, arguments)


def _importance(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    """Each column's share of all the weight; for caret's nnls, its coefficient."""
    if isinstance(model, combiners.RawNNLSRegressor):
        return model.weights_[:, None]
    weights = model.weights_.reshape(len(model.weights_), -1).sum(axis=1, keepdims=True)
    by_column = np.repeat(weights, len(design.columns) // len(weights), axis=0)
    return np.asarray(by_column / by_column.sum())


def _greedy_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return zipped(max_iter=np.linspace(100, 250, length).astype(np.int64))


def _combiner(
    name: str,
    label: str,
    regressor: type[Learner] | None,
    classifier: type[Learner],
    **fields: Any,
) -> Method:
    return Method(
        name,
        label,
        partial(_fit, regressor, classifier),
        tasks=ALL_TASKS if regressor else CLASS_TASKS,
        importance=_importance,
        takes_weights=True,
        takes_empty_classes=True,
        runs_in="threads",
        combines_members=True,
        **{"arguments": frozenset({"members"}), "check": _check, **fields},
    )


def _like_super_learner(method: str, note: str = "") -> str:
    return f"Against SuperLearner's {method}, which has no multiclass form. {note}".strip()


METHODS = [
    _combiner(
        "greedy",
        "Greedy Mean Squared Error Optimizer",
        combiners.GreedyRegressor,
        combiners.GreedyClassifier,
        parameters=("max_iter",),
        grid=_greedy_grid,
        random_grid=_greedy_grid,
        simplest_first=("max_iter",),
        direct=DirectCall(names=("greedyMSE",), defaults={"max_iter": 100}),
        check=None,
        parity=Parity(
            "identical",
            note="Against caretEnsemble's greedyMSE, which ignores case weights; here they count. "
            "Of identical columns the first takes all their weight.",
        ),
    ),
    _combiner(
        "mean",
        "Mean of the Members",
        combiners.MeanRegressor,
        combiners.SoftVoteClassifier,
        arguments=_GIVEN_WEIGHTS,
    ),
    _combiner(
        "majority_vote",
        "Majority Vote",
        None,
        combiners.MajorityVoteClassifier,
        arguments=_GIVEN_WEIGHTS,
    ),
    _combiner(
        "soft_vote", "Soft Vote", None, combiners.SoftVoteClassifier, arguments=_GIVEN_WEIGHTS
    ),
    _combiner(
        "nnls",
        "Non-Negative Least Squares",
        combiners.NNLSRegressor,
        combiners.NNLSClassifier,
        arguments=frozenset({"members", "normalize"}),
        parity=Parity(
            "identical",
            note=_like_super_learner(
                "method.NNLS",
                "With normalize=False it is caret's nnls, whose coefficients need not sum to 1; "
                "case weights count, though caret ignores them.",
            ),
        ),
    ),
    _combiner(
        "nnloglik",
        "Non-Negative Log Likelihood",
        None,
        combiners.NNLogLikClassifier,
        parity=Parity("identical", note=_like_super_learner("method.NNloglik")),
    ),
    _combiner(
        "convex",
        "Convex Least Squares",
        combiners.ConvexRegressor,
        combiners.ConvexClassifier,
        parity=Parity("identical", note=_like_super_learner("method.CC_LS")),
    ),
    _combiner(
        "auc",
        "Largest Area Under the ROC Curve",
        None,
        combiners.AUCClassifier,
        parity=Parity(
            "identical",
            note=_like_super_learner(
                "method.AUC",
                "Not so when every member predicts only a few distinct values: rounding then "
                "breaks tied scores, and the search can end at other weights. Case weights count, "
                "though R ignores them.",
            ),
        ),
    ),
    _combiner(
        "discrete",
        "Best Single Member",
        combiners.DiscreteRegressor,
        combiners.DiscreteClassifier,
        parity=Parity("identical", note=_like_super_learner("discrete choice")),
    ),
]
