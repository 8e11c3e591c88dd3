"""A fitted SuperLearner."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import announced, departure_names, describe_departures
from pyensemble.core.display import Block, Displayed, Verbatim
from pyensemble.core.errors import ArgumentError, FitError, PyensembleError
from pyensemble.core.printing import frame_text
from pyensemble.data.schema import Schema, as_frame
from pyensemble.model.import_report import ImportCheck, import_table
from pyensemble.model.interface import Fitted, Model
from pyensemble.model.new_rows import NewRows, labelled_frame
from pyensemble.model.shuffling import shuffled_importance
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.sl.cv_control import CVControl, FitControl
from pyensemble.sl.inputs import complete_rows
from pyensemble.sl.library import Library
from pyensemble.sl.meta_methods import META_METHODS, LevelOne, weighed
from pyensemble.sl.model_views import ColumnView
from pyensemble.sl.rounds import FittedLearner
from pyensemble.tuning.workers.worker import single_threaded


class LibraryPredictions(NamedTuple):
    """The SuperLearner's predictions, `pred`, and each learner's, `library_predict`."""

    pred: pd.Series
    library_predict: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class SuperLearnerFit(Displayed, Fitted):
    """What `super_learner` returns. The fields are R's, and tables are labelled by library name.

    Attributes
    ----------
    coef, cv_risk : each learner's weight, and its cross-validated risk (NaN if it failed).
    z : the learners' held-out predictions of the training rows.
    sl_predict, library_predict : the ensemble's and the learners' predictions of `new_x`.
    valid_rows : the positions of each fold's held-out rows.
    which_screen : the columns that each screener passed, on all rows.
    errors_in_cv_library, errors_in_library : whether a learner failed in a fold, or on all rows.
    departures : the names of the departures from R that changed this fit.
    call, family, method, control, cv_control, sl_library, y, obs_weights : what was asked for.
    """

    call: str
    family: str
    method: str
    control: FitControl
    cv_control: CVControl
    sl_library: Library
    schema: Schema
    y: pd.Series
    obs_weights: FloatArray | None
    valid_rows: list[IntArray]
    which_screen: pd.DataFrame
    z: pd.DataFrame
    library_predict: pd.DataFrame
    errors_in_cv_library: pd.Series
    errors_in_library: pd.Series
    fitted: list[FittedLearner | None]
    fitted_by_fold: list[list[FittedLearner | None]]
    coef: pd.Series
    cv_risk: pd.Series
    departures: tuple[str, ...] = ()
    import_checks: tuple[ImportCheck, ...] = ()

    @property
    def import_report(self) -> pd.DataFrame | None:
        """How a fit that came from R was checked; None for any other."""
        return import_table({"SuperLearner": self.import_checks})

    @property
    def library_names(self) -> list[str]:
        """Each learner's name joined to its screener's, such as "SL.glm_All"."""
        return self.sl_library.names

    @property
    def var_names(self) -> list[Any]:
        """The columns of `x`."""
        return self.schema.names

    @property
    def sl_predict(self) -> pd.Series:
        """The ensemble's predictions of `new_x`, which by default is `x`."""
        return self._combined(self.library_predict)

    @property
    def fit_library(self) -> dict[str, Any]:
        """The models fitted to all rows, by name; None where one failed or was not kept."""
        return self._models(self.fitted)

    @property
    def cv_fit_library(self) -> list[dict[str, Any]]:
        """Each fold's models, if the control has `saveCVFitLibrary`."""
        return [self._models(fold) for fold in self.fitted_by_fold]

    def predict(
        self, newdata: TableLike | None = None, only_sl: bool = False, *, rng: Seed = None
    ) -> LibraryPredictions:
        """R's `predict`: the ensemble's predictions as `.pred`, and the learners' beside them.

        Parameters
        ----------
        newdata : DataFrame, optional
            Without it, the stored predictions of `new_x`.
        only_sl : bool
            Skip the learners without weight, whose columns are then 0.
        rng : RandomStream or int, optional
            As in R, ranger, knn, lda and qda draw while they predict; no prediction depends on it.
        """
        if newdata is None:
            return LibraryPredictions(self.sl_predict, self.library_predict)
        x, stream = complete_rows(self.schema, newdata, "newdata"), as_stream(rng)
        wanted = self.coef.to_numpy() > 0 if flag("only_sl", only_sl) else np.ones(len(self.coef))
        values = np.zeros((len(x), len(wanted)))
        for position in np.flatnonzero(wanted):
            values[:, position] = self._learner_predictions(int(position), x, stream)
        table = labelled_frame(values, as_frame(newdata, "newdata").index, self.library_names)
        return LibraryPredictions(self._combined(table), table)

    def _learner_predictions(self, position: int, x: FloatArray, rng: RandomStream) -> FloatArray:
        """One learner's predictions of rows that `schema` has encoded."""
        name, fitted = self.library_names[position], self.fitted[position]
        if self.errors_in_library.iloc[position]:
            raise FitError(f"{name} failed to fit, so it cannot predict. Pass only_sl=True.")
        if fitted is None:
            raise ArgumentError(
                'The models were not kept. Fit again with control={"saveFitLibrary": True}.'
            )
        predict = self.sl_library.entries[position].learner.wrapper().predict
        try:
            with single_threaded():
                return predict(fitted.model, fitted.encoding.rows(x), rng)
        except PyensembleError as error:
            raise type(error)(f"{name}: {error}") from error

    def reweighed(self, method: str, weights: FloatArray | None, as_r: bool) -> Self:
        """A copy with the coefficients and risks that `method` finds in Z."""
        names, y = self.library_names, self.y.to_numpy()
        if np.isnan(y).any() or (weights is not None and np.isnan(weights).any()):
            raise ArgumentError(
                "This fit came from R, which did not keep its outcome or its weights, so its "
                "learners cannot be weighed again. Recombine it in R."
            )
        z, failed = np.array(self.z, order="C"), self.errors_in_cv_library.to_numpy()
        weights = np.ones(len(y)) if weights is None else weights
        data, lost = (
            LevelOne(z, y, weights, failed, self.control.trim_logit),
            self.errors_in_library,
        )
        with announced() as found:
            coefficients, risks = weighed(method, data, names, as_r)
            if coefficients[lost].any():
                z[:, lost] = 0
                coefficients, risks = weighed(
                    method, data._replace(failed=failed | lost.to_numpy()), names, as_r
                )
        return replace(
            self,
            method=method,
            z=labelled_frame(z, self.z.index, names),
            coef=pd.Series(coefficients, names, name="Coef"),
            cv_risk=pd.Series(np.where(failed, np.nan, risks), names, name="Risk"),
            departures=departure_names(found),
        )

    def members(self) -> Mapping[str, Model]:
        """The learners that did not fail, as the plots and `permutation_importance` take them."""

        def predict(position: int, rows: NewRows, stream: RandomStream) -> FloatArray:
            x = complete_rows(self.schema, rows.frame, "newdata")
            return self._learner_predictions(position, x, stream)

        z, failed = self.z.to_numpy(), self.errors_in_cv_library | self.errors_in_library
        return {
            name: ColumnView(self.y, self.family, z[:, j], partial(predict, j), self.schema.columns)
            for j, name in enumerate(self.library_names)
            if not failed.iloc[j]
        }

    def as_model(self) -> Model:
        """The ensemble in that form. Its held-out predictions combine Z, so they flatter it."""

        def predict(rows: NewRows, stream: RandomStream) -> FloatArray:
            return self.predict(rows.frame, only_sl=True, rng=stream).pred.to_numpy()

        held_out, columns = self._combined(self.z).to_numpy(), self.schema.columns
        return ColumnView(
            self.y, self.family, held_out, predict, columns, self.members(), self._importance
        )

    def _importance(
        self, newdata: TableLike | None, stream: RandomStream, normalize: bool
    ) -> pd.Series:
        """As a stack's: the permutation importance of each learner's predictions."""

        def combined(rows: NewRows, stream: RandomStream) -> FloatArray:
            return self._combined(rows.frame).to_numpy()

        z = self.z if newdata is None else self.predict(newdata, True, rng=stream).library_predict
        return shuffled_importance(combined, z, stream, normalize)

    def _combined(self, table: pd.DataFrame) -> pd.Series:
        combine, trim = META_METHODS[self.method].combined, self.control.trim_logit
        values = combine(table.to_numpy(), self.coef.to_numpy(), trim)
        return pd.Series(values, table.index, name="pred")

    def _models(self, fitted: list[FittedLearner | None]) -> dict[str, Any]:
        pairs = zip(self.library_names, fitted, strict=True)
        return {name: None if each is None else each.model for name, each in pairs}

    def _blocks(self) -> list[Block]:
        table = pd.DataFrame({"Risk": self.cv_risk.array, "Coef": self.coef.array}, self.coef.index)
        departures = describe_departures(self.departures)
        return [f"Call:\n{self.call}", Verbatim(frame_text(table)), *departures]
