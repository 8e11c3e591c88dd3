"""Judges each import: by R's predictions where R may be asked, and by the file's numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.errors import MissingDependencyError, PyensembleError, warn
from pyensemble.data.ordered import polynomial_contrasts
from pyensemble.data.schema import Schema
from pyensemble.ensemble.stack import CaretStack
from pyensemble.methods.record import Wanted
from pyensemble.model.direct_fit import DirectFit
from pyensemble.model.import_report import ImportCheck
from pyensemble.model.new_rows import NewRows
from pyensemble.model.train import Train
from pyensemble.rng import as_stream
from pyensemble.sl.single_fit import SuperLearnerFit
from r_compat.frames import to_r
from r_compat.importing.evidence import TOLERANCE, judged, loosened, not_compared
from r_compat.importing.live_r import Original, r_polynomials
from r_compat.importing.methods.record import Evidence
from r_compat.importing.parts import outcome_numbers
from r_compat.rds.values import RValue
from r_compat.session import RError

Model = TypeVar("Model", bound=Train)
Comparison = Callable[[pd.DataFrame], Iterator[Evidence]]

_MOST_TRAINING_ROWS = 2000
# R draws among classes whose probabilities are within 1e-5 of each other.
_NEAR_TIE = 1e-4
_ADVICE = (
    "The object was altered after fitting, or uses something that from_r does not know of. Train "
    "the model again with pyensemble."
)
_LAST_BITS = (
    " Its trees may split on the last bits of an ordered factor's contrasts, which vary with the "
    "processor; import it beside the R that fitted it."
)


class Checker:
    """Checks models one by one, and remembers those for which that was impossible.

    `without_r` says why R is not asked; None if it is.
    """

    def __init__(self, newdata: pd.DataFrame | None, without_r: str | None) -> None:
        self._newdata, self._without_r = newdata, without_r
        self._unchecked: dict[str, list[str]] = {}

    def polynomials(self, n_levels: int) -> FloatArray:
        """The last bits of an ordered factor's contrasts depend on the linear algebra library."""
        return polynomial_contrasts(n_levels) if self._without_r else r_polynomials(n_levels)

    def rows_for(self, models: Sequence[Train], lenders: Sequence[Train]) -> pd.DataFrame | None:
        """Rows that all `models` can read: `newdata`, or else any that one of `lenders` kept."""
        if self._newdata is not None:
            return self._newdata
        needed = {column for model in models for column in model.features.schema.columns}
        for data in (lender.dataset for lender in (*models, *lenders)):
            if needed <= set(data.schema.columns) and (frame := data.frame()) is not None:
                return thinned(frame)
        return None

    def checked(
        self, name: str, model: Model, original: Original, rows: pd.DataFrame | None
    ) -> Model:
        """The model with its report. Raises if it disagrees with R, or with the file."""
        compare = partial(_train_evidence, model, original)
        return self._reported(name, model, compare, _as_read(rows, [model.features.schema]))

    def checked_bare(
        self, model: DirectFit, original: Original, package: str, options: Mapping[str, Any]
    ) -> DirectFit:
        def compare(table: pd.DataFrame) -> Iterator[Evidence]:
            own = {name.replace(".", "_"): value for name, value in options.items()}
            ours = model.predict(table, rng=0, **own).to_numpy(float).reshape(len(table), -1)
            yield _paired(ours, original.predictions(table, package, options).numbers(), table)

        rows = _as_read(self.rows_for([model], []), [model.features.schema])
        return self._reported(repr(model.function), model, compare, rows)

    def checked_selection(self, model: Model, original: Original) -> Model:
        def compare(table: pd.DataFrame) -> Iterator[Evidence]:
            theirs, rows = original.predictions(table, "caret", {}), NewRows(table)
            if not theirs.inherits("factor"):
                ours = model.predict_matrix(rows, as_stream(0))
                yield loosened(_paired(ours, theirs.numbers(), table), _methods(model))
            else:
                yield _paired_labels(model, theirs, table)

        rows = _as_read(self.rows_for([model], []), [model.features.schema])
        return self._reported(repr(model.method), model, compare, rows)

    def checked_super_learner(
        self, fit: SuperLearnerFit, original: Original, training: pd.DataFrame | None
    ) -> SuperLearnerFit:
        def compare(table: pd.DataFrame) -> Iterator[Evidence]:
            options: dict[str, Any] = {"onlySL": True}
            if "SL.knn" in wrappers and training is not None:  # R needs its rows again.
                options |= {"X": to_r(training), "Y": to_r(fit.y)}
            theirs = original.predictions(table, "SuperLearner", options)["pred"]
            ours = fit.predict(table, only_sl=True, rng=0).pred.to_numpy()
            yield loosened(_paired(ours[:, None], theirs.numbers(), table), wrappers)

        wrappers = {entry.learner.base for entry in fit.sl_library.entries}
        rows = training if self._newdata is None else self._newdata
        rows = _as_read(
            None if rows is None else thinned(rows.dropna(subset=fit.var_names)), [fit.schema]
        )
        checks = self.verdict("the SuperLearner", fit.import_checks, compare, rows)
        return replace(fit, import_checks=checks)

    def checked_stack(
        self, stack: CaretStack, original: Original, stored: Sequence[ImportCheck]
    ) -> CaretStack:
        """The checks of the stack as a whole join those of its meta-learner."""

        def compare(table: pd.DataFrame) -> Iterator[Evidence]:
            theirs = original.predictions(table, "caretEnsemble", {}).numbers()
            ours = stack.predict_matrix(NewRows(table), as_stream(0))
            paired = _paired(ours, theirs, table)._replace(what="the whole stack's predictions")
            yield loosened(paired, _methods(*members, meta))

        members, meta = list(stack.models.values()), stack.ens_model
        beside = [c for c in meta.features.schema.columns if c.name in stack.original_features]
        schemas = [*(member.features.schema for member in members), Schema(tuple(beside))]
        rows = self.rows_for(members, [])
        rows = None if rows is None or not set(stack.original_features) <= set(rows) else rows
        checks = self.verdict("the stack as a whole", stored, compare, _as_read(rows, schemas))
        return replace(stack, ens_model=replace(meta, import_checks=(*meta.import_checks, *checks)))

    def verdict(
        self,
        name: str,
        stored: Sequence[ImportCheck],
        compare: Comparison,
        rows: pd.DataFrame | None,
        hint: str = "",
    ) -> tuple[ImportCheck, ...]:
        """All of a model's checks. R's own predictions, where there are any, have the last word."""
        by_r = self._against_r(name, compare, rows)
        if by_r[0][1] == "not compared":
            for _, status, gap, _, what in stored:
                if status == "differs":
                    raise PyensembleError(
                        f"The import of {name} disagrees with what R stored in the object, by up "
                        f"to {gap:.3g} in its {what}. {_ADVICE}{hint}"
                    )
            if not stored or self._newdata is not None:
                unused = (
                    "Nothing was compared on newdata" if stored else "Nothing could be compared"
                )
                self._unchecked.setdefault(f"{unused}: {by_r[0][4]}", []).append(name)
        nothing = not_compared("the file", "it stores no predictions with the rows that gave them")
        return *by_r, *(stored or [nothing])

    def warn_of_unchecked(self) -> None:
        for reason, names in self._unchecked.items():
            warn(
                f"Imported, but not checked against R's predictions: {', '.join(names)}. {reason}."
            )

    def _reported(
        self, name: str, model: Model, compare: Comparison, rows: pd.DataFrame | None
    ) -> Model:
        blocks = model.features.terms.blocks if model.features.terms else ()
        is_ordered = any(block.contrasts is not None for block in blocks)
        hint = _LAST_BITS if is_ordered and model.model_info.takes_factors else ""
        checks = self.verdict(name, model.import_checks, compare, rows, hint)
        return replace(model, import_checks=checks)

    def _against_r(
        self, name: str, compare: Comparison, rows: pd.DataFrame | None
    ) -> list[ImportCheck]:
        if self._without_r:
            return [not_compared("R", self._without_r)]
        if rows is None:
            return [not_compared("R", "it keeps no training rows. Pass some rows as newdata=")]
        complete, checks = rows.notna().all(axis=1).to_numpy(), []
        obstacle = "R gave no prediction for any row" if len(rows) else "newdata has no rows"
        # One row that R cannot predict spoils all the others in its table.
        for table in filter(len, (rows[~complete], rows[complete])):
            try:
                for evidence in compare(table):
                    checks += _agreeing(name, evidence)
            except (RError, MissingDependencyError) as error:
                obstacle = str(error).rstrip(".")
        return checks[::-1] or [not_compared("R", obstacle)]


def thinned(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: 1 + len(frame) // _MOST_TRAINING_ROWS]


def _as_read(rows: pd.DataFrame | None, schemas: Sequence[Schema]) -> pd.DataFrame | None:
    """Only the columns that the models read, each with the type that it had in training."""
    if rows is None:
        return None
    columns: dict[Any, pd.Series] = {}
    for schema in dict.fromkeys(schema for schema in schemas if schema.columns):
        logical = {column.name: "boolean" for column in schema.columns if column.is_logical}
        decoded = schema.decode(schema.encode(rows))
        columns |= dict(decoded.astype(dict.fromkeys(logical, object)).astype(logical).items())
    return pd.DataFrame(columns)


def _train_evidence(model: Train, original: Original, table: pd.DataFrame) -> Iterator[Evidence]:
    def in_r(kind: str) -> RValue:
        return original.predictions(table, "caret", {"type": kind})

    rows, stream = NewRows(table), as_stream(0)  # Ties must not draw from the user's stream.
    if model.levels is None:
        paired = _paired(model.predict_matrix(rows, stream), in_r("raw").numbers(), table)
        yield loosened(paired, _methods(model))
        return
    by_label = _paired_labels(model, in_r("raw"), table)
    if getattr(model.final_model, "prob_model", True):
        shares = model.predict_matrix(rows, stream)
        if getattr(model.final_model, "probability", True):  # ranger's votes give R none.
            paired = _paired(shares, in_r("prob").numbers(), table)
            yield loosened(paired._replace(what="probabilities"), _methods(model))
        by_label.theirs[_is_tied(shares / getattr(model.final_model, "cutoff_", 1))] = np.nan
    yield by_label


def _paired_labels(model: Train, in_r: RValue, table: pd.DataFrame) -> Evidence:
    labels = model.predict_rows(NewRows(table), Wanted(True, False), as_stream(0)).values
    assert labels is not None
    ours, theirs = np.where(labels < 0, np.nan, labels), outcome_numbers(in_r, model.levels)
    return _paired(ours[:, None], theirs, table)._replace(what="labels")


def _methods(*models: Train) -> list[str]:
    """A selection goes by the method that it holds."""
    return [str(getattr(model.final_model, "method", model.method)) for model in models]


def _is_tied(scores: FloatArray) -> BoolArray:
    ranked = np.sort(scores, axis=1)
    return np.asarray(ranked[:, -1] - ranked[:, -2] < _NEAR_TIE)


def _paired(ours: FloatArray, theirs: Any, table: pd.DataFrame) -> Evidence:
    """R's side is NaN where there is nothing to compare."""
    if np.size(theirs) != ours.size:
        raise RError(f"R gave {np.size(theirs)} values for {len(table)} rows")
    # R sometimes gets past a missing value that it has no use for, where we give no prediction.
    declined = np.isnan(ours) & table.isna().any(axis=1).to_numpy()[:, None]
    return Evidence("predictions", ours, np.where(declined, np.nan, theirs.reshape(ours.shape)))


def _agreeing(name: str, evidence: Evidence) -> list[ImportCheck]:
    """The check, unless R predicted none of the rows. Raises on a disagreement."""
    ours, theirs = evidence.ours, evidence.theirs
    compared = np.isfinite(theirs)
    if not compared.any():
        return []
    with np.errstate(invalid="ignore"):
        allowed = TOLERANCE * np.abs(theirs[compared]).max(initial=max(evidence.size, 1))
        wrong = compared & ~(np.abs(ours - theirs) <= allowed)
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise PyensembleError(
            f"The import of {name} disagrees with R on {wrong.any(axis=1).sum()} of {len(ours)} "
            f"rows: the first is predicted as {ours[row, column]:.12g} here and "
            f"{theirs[row, column]:.12g} in R. {_ADVICE}"
        )
    return [judged(evidence._replace(ours=ours[compared], theirs=theirs[compared]), "R")]
