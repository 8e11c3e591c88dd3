"""caret's lda, qda and pls."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import warn
from pyensemble.data.contrasts import expanded_columns
from pyensemble.data.design import Design
from pyensemble.learners.discriminant import LDAClassifier, QDAClassifier
from pyensemble.learners.pls import PLSClassifier, PLSRegressor
from pyensemble.learners.ties import max_col
from pyensemble.methods.grids import crossed, grouped_by
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    DirectCall,
    Method,
    Parity,
    Prediction,
    Wanted,
    class_codes,
    most_probable,
    single_candidate,
)

Discriminant = type[LDAClassifier] | type[QDAClassifier]


def _check_discriminant(kind: Discriminant, design: Design, arguments: Mapping[str, Any]) -> None:
    kind(**arguments).checked_settings(design)


def _fit_discriminant(
    kind: Discriminant, design: Design, candidate: Candidate, context: Context
) -> Any:
    return kind(**context.arguments).fit_design(design, context.rng)


def _predict_discriminant(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    probabilities = model.probabilities(x)
    present = np.flatnonzero(model.counts_)
    # R works out the labels, drawing on near-ties, in its call for probabilities too.
    labels = [max_col(probabilities[:, present], context.rng) for _ in range(sum(wanted))]
    return [Prediction(class_codes(labels[0], present) if wanted.values else None, probabilities)]


def _positions(model: LDAClassifier, x: FloatArray, context: Context) -> Any:
    return model.discriminants(x)


def _discriminant(name: str, label: str, kind: Discriminant, note: str) -> Method:
    # R's predict returns a list, and these are the names of its parts.
    parts: dict[str, Any] = {"class": "raw", "posterior": "prob"}
    if kind is LDAClassifier:
        parts["x"] = _positions
    return Method(
        name=name,
        label=label,
        fit=partial(_fit_discriminant, kind),
        predict=_predict_discriminant,
        tasks=CLASS_TASKS,
        random_grid=single_candidate,
        arguments=frozenset({"prior", "tol"}),
        check=partial(_check_discriminant, kind),
        direct=DirectCall(types=parts),
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity("identical", note=note),
    )


def _pls_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(ncomp=range(1, max(min(len(design.columns) - 1, length), 1) + 1))


def _pls_random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    """caret draws once per column, whatever the length asked for."""
    drawn = context.rng.positions(len(design.columns), replace=True) + 1
    return crossed(ncomp=dict.fromkeys(drawn.tolist()))


def _check_pls(design: Design, arguments: Mapping[str, Any]) -> None:
    flag("scale", arguments.get("scale", False))


def _fit_pls(design: Design, candidate: Candidate, context: Context) -> Any:
    kind = PLSClassifier if design.classes else PLSRegressor
    model = kind(candidate["ncomp"], **context.arguments).fit_design(design, context.rng)
    if model.ncomp_ < model.ncomp:
        warn(
            f"pls has room for only {model.ncomp_} component(s) in these rows, so a larger ncomp "
            "gives that same model. R fits the rest to rounding error, or fails, so its results "
            "differ there. Lower ncomp, or remove collinear columns."
        )
    return model


def _predict_pls(
    model: Any, x: FloatArray, candidates: Sequence[Candidate], wanted: Wanted, context: Context
) -> list[Prediction]:
    counts = [whole_number("ncomp", candidate["ncomp"]) for candidate in candidates]
    if isinstance(model, PLSRegressor):
        return [Prediction(model.values(x, ncomp)) for ncomp in counts]
    return [most_probable(model.probabilities(x, ncomp)) for ncomp in counts]


def _pls_defaults(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    return {"ncomp": 2 if design.classes else min(len(design.y) - 1, len(design.columns))}


def _pls_values(model: Any, x: FloatArray, context: Context, ncomp: int | None = None) -> Any:
    used = model.ncomp_ if ncomp is None else whole_number("ncomp", ncomp, 1, model.ncomp_)
    return _predict_pls(model, x, [{"ncomp": used}], Wanted(True, False), context)[0].values


def _pls_importance(model: Any, candidate: Candidate, design: Design) -> FloatArray:
    """The components' absolute coefficients, weighted by the squared error that each removes."""
    totals = model.explained_.sum(axis=1, keepdims=True)
    shares = model.explained_ / np.where(totals > 0, totals, 1)
    table = np.abs(model.rotations_) @ (np.abs(model.y_loadings_) * shares).T
    # A factor that arrived whole takes the value of its most important contrast.
    ends = np.cumsum([len(expanded_columns((column,))) for column in design.columns])
    rows = np.array([part.max(axis=0, initial=0) for part in np.split(table, ends[:-1])])
    return rows if design.n_classes > 2 else rows[:, :1]


METHODS = [
    _discriminant(
        "lda",
        "Linear discriminant analysis",
        LDAClassifier,
        "Columns that are constant within the classes, which R refuses, are dropped.",
    ),
    _discriminant(
        "qda",
        "Quadratic discriminant analysis",
        QDAClassifier,
        "Columns that are constant or collinear within a class, which R refuses, are dropped.",
    ),
    Method(
        name="pls",
        label="Partial least squares",
        fit=_fit_pls,
        predict=_predict_pls,
        parameters=("ncomp",),
        grid=_pls_grid,
        random_grid=_pls_random_grid,
        fit_groups=partial(grouped_by, names=(), largest="ncomp"),
        simplest_first=("ncomp",),
        arguments=frozenset({"scale"}),
        check=_check_pls,
        importance=_pls_importance,
        direct=DirectCall(
            names=("plsr", "plsda"),
            defaults=_pls_defaults,
            types={"raw": _pls_values, "response": "raw", "class": "raw"},
        ),
        takes_factors=True,
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity(
            "identical",
            note="As in R, the softmax leaves some probability to a class without training rows. "
            "Components beyond the predictors' rank, which R fits to rounding error, are left out "
            "with a warning. Unscaled columns whose spreads differ by thousands can widen the gap "
            "to about 1e-8.",
        ),
    ),
]
