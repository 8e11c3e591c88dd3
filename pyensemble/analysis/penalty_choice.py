"""R's `cv.glmnet`: an elastic net whose penalty is chosen by cross-validation."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError
from pyensemble.data.contrasts import expand_factors, expanded_columns, refuse_huge_expansion
from pyensemble.data.dataset import RawTable, missing_counts, read_dataset, read_table
from pyensemble.data.design import Column, Design
from pyensemble.data.outcome import Outcome, factor, per_row
from pyensemble.data.schema import Schema
from pyensemble.learners.elastic_net.estimators import ElasticNetRegressor
from pyensemble.learners.elastic_net.settings import penalties
from pyensemble.learners.elastic_net.tables import PathReading
from pyensemble.learners.elastic_net.validation import (
    Curve,
    checked_measure,
    cross_validated_path,
    dealt_folds,
    settings_for,
)
from pyensemble.methods.record import most_probable
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import NewRows, predict_in_chunks
from pyensemble.rng import RandomStream, Seed, as_stream

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from pyensemble.model.estimator_face import FittedEstimator

Penalty: TypeAlias = Literal["lambda.1se", "lambda.min", "lambda_1se", "lambda_min"] | ArrayLike
"""One of the two chosen penalties by name, or any number or numbers."""

_MEASURE_NAMES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
}
_FAMILIES = ("gaussian", "binomial", "multinomial", "poisson")
_PATH_ARGUMENTS = sorted(vars(ElasticNetRegressor()).keys() - {"lambdas"})
_FEWEST_FOLDS = 3


@dataclass(frozen=True, eq=False, repr=False)
class CVGlmnet(Displayed):
    """An elastic-net path with its cross-validated error, as `cv_glmnet` returns it.

    Attributes
    ----------
    lambda_min : the penalty with the best mean.
    lambda_1se : the largest penalty within one standard error of that.
    lambda_, cvm, cvsd, cvup, cvlo, nzero : for each penalty, its value, the measure's mean and
        standard error, their sum and difference, and the number of slopes that are not zero.
    name : the measure, in words.
    foldid : each row's fold, from 1. Pass it on to compare values of alpha on the same folds.
    levels : the classes, or None.
    """

    curve: Curve
    schema: Schema
    levels: tuple[Hashable, ...] | None
    foldid: IntArray

    @property
    def lambda_(self) -> FloatArray:
        return self.curve.path.lambdas

    @property
    def lambda_min(self) -> float:
        return float(self.lambda_[self.curve.best])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambda_[self.curve.within_one_error])

    @property
    def cvm(self) -> FloatArray:
        return self.curve.means

    @property
    def cvsd(self) -> FloatArray:
        return self.curve.errors

    @property
    def cvup(self) -> FloatArray:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> FloatArray:
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> IntArray:
        return self.curve.path.n_nonzero()

    @property
    def name(self) -> str:
        family, measure = self.curve.family, self.curve.measure
        if measure != "deviance":
            return _MEASURE_NAMES[measure]
        return _MEASURE_NAMES["mse"] if family == "gaussian" else f"{family.title()} Deviance"

    def coef(self, s: Penalty = "lambda.1se") -> pd.Series | pd.DataFrame:
        """The intercept and slopes at penalty `s`, in the columns' own units.

        A binomial fit describes the second class. A multinomial one gives a column per class, and
        several penalties give a column each.
        """
        return self._reading(s).coefficients(expanded_columns(self.schema.columns))

    def predict(
        self,
        newx: TableLike,
        s: Penalty = "lambda.1se",
        type: Literal["link", "response", "class"] = "link",
    ) -> pd.Series | pd.DataFrame:
        """Predictions of the fit to all rows, at penalty `s`, with columns as in `coef`.

        As in R, the default is the linear predictor. "response" gives the mean, which for the
        binomial family is the second class's probability, and "class" the most probable class.
        """
        choice("type", type, ("link", "response", "class") if self.levels else ("link", "response"))
        reading = self._reading(s)
        index, values = predict_in_chunks(newx, lambda rows: self._values(rows, reading, type))
        if type != "class":
            return reading.labelled(values, index)
        labels = [Outcome(codes, self.levels).as_series(index) for codes in values.T]
        if len(labels) == 1:
            return labels[0]
        return pd.concat(labels, axis=1).set_axis(reading.penalties, axis=1)

    def as_estimator(self, s: Penalty = "lambda.1se") -> "FittedEstimator":
        """The fit at one penalty as a fitted scikit-learn estimator; see `Train.as_estimator`."""
        reading = self._reading(s)
        if len(reading.penalties) > 1:
            raise ArgumentError(f"s holds {len(reading.penalties)} penalties; choose one.")
        return _AtPenalty(self.schema, reading).as_estimator()

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the measure with its standard errors against the penalty, and mark both choices."""
        from pyensemble.plots.penalties import draw_penalty_curve

        marks = {"lambda_min": self.lambda_min, "lambda_1se": self.lambda_1se}
        return draw_penalty_curve(self._table(), marks, self.name, ax)

    def _reading(self, s: Penalty) -> PathReading:
        if isinstance(s, str):
            name = choice("s", s.replace("_", "."), ("lambda.1se", "lambda.min"))
            s = self.lambda_min if name == "lambda.min" else self.lambda_1se
        return PathReading(self.curve.path, self.curve.family, self.levels or (), penalties(s))

    def _values(self, rows: NewRows, reading: PathReading, type: str) -> FloatArray | IntArray:
        if rows.unnamed:
            self.schema.check_unnamed(rows.frame.shape[1], "newx")
        x = expand_factors(rows.encoded(self.schema), self.schema.columns)
        if type == "class":
            return np.column_stack([np.asarray(most_probable(p).values) for p in reading.means(x)])
        return reading.links(x) if type == "link" else reading.responses(x)

    def _table(self) -> pd.DataFrame:
        columns = {"Lambda": self.lambda_, "Measure": self.cvm, "SE": self.cvsd}
        return pd.DataFrame(columns | {"Nonzero": self.nzero})

    def _blocks(self) -> Sequence[Block]:
        chosen = self._table().iloc[[self.curve.best, self.curve.within_one_error]]
        return [
            f"Elastic net ({self.curve.family}), cross-validated in {self.foldid.max()} folds",
            f"Measure: {self.name}",
            chosen.set_axis(["min", "1se"]),
        ]


@dataclass(frozen=True, eq=False)
class _AtPenalty(Model):
    """One fit of the path, with as much of a `Model` as `as_estimator` needs."""

    schema: Schema
    reading: PathReading

    @property
    def levels(self) -> tuple[Hashable, ...] | None:
        return tuple(self.reading.classes) or None

    @property
    def has_probabilities(self) -> bool:
        return self.levels is not None

    def input_columns(self) -> tuple[Column, ...]:
        return self.schema.columns

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        x = expand_factors(rows.encoded(self.schema), self.schema.columns)
        return np.asarray(self.reading.means(x)[0])


def cv_glmnet(
    x: TableLike,
    y: VectorLike,
    *,
    family: Literal["gaussian", "binomial", "multinomial", "poisson"] = "gaussian",
    alpha: float = 1,
    nfolds: int = 10,
    foldid: VectorLike | None = None,
    type_measure: Literal["default", "mse", "deviance", "class", "auc", "mae"] = "default",
    weights: VectorLike | None = None,
    lambda_: ArrayLike | None = None,
    grouped: bool = True,
    alignment: Literal["lambda", "fraction"] = "lambda",
    rng: Seed = None,
    **arguments: object,
) -> CVGlmnet:
    """Choose an elastic net's penalty by cross-validation, with the draws of R's `cv.glmnet`.

    Parameters
    ----------
    x : DataFrame or array
        The predictors. Factors become the columns that `model.matrix` would give.
    y : array-like
        Under "binomial" and "multinomial", numbers count as class labels, as in R.
    family : {"gaussian", "binomial", "multinomial", "poisson"}
    alpha : float
        The lasso's share of the penalty: 1 is the lasso, 0 is ridge regression.
    nfolds : int
        At least 3. The folds are not stratified.
    foldid : array-like, optional
        Each row's fold, under any labels. Nothing is drawn then.
    type_measure : {"default", "mse", "deviance", "class", "auc", "mae"}
        By default the deviance, which for "gaussian" is the squared error. "class" is the share
        misclassified; "auc" is for "binomial" alone.
    weights : array-like, optional
        Case weights, for the fits and the measure.
    lambda_ : sequence, optional
        The penalties to try, in place of glmnet's own.
    grouped : bool
        Whether standard errors are taken over folds, or over rows.
    alignment : {"lambda", "fraction"}
        Whether the folds' paths are paired by penalty, or by position.
    rng : RandomStream or int, optional
    **arguments
        Those of `learners.ElasticNetRegressor`, such as `standardize` and `penalty_factor`.

    Examples
    --------
    >>> x = pd.DataFrame({"signal": pe.rnorm(60, rng=1), "noise": pe.rnorm(60, rng=2)})
    >>> pe.set_seed(1)
    >>> lasso = pe.cv_glmnet(x, 3 * x["signal"] + pe.rnorm(60, rng=3))
    >>> (lasso.coef("lambda.1se") != 0).to_dict()
    {'(Intercept)': True, 'signal': True, 'noise': False}
    """
    table = read_table(x, y, None)
    design, schema = _read_design(table, choice("family", family, _FAMILIES), weights)
    for name in arguments:
        choice("Each further argument of cv_glmnet", name, _PATH_ARGUMENTS)
    arguments |= {"family": family, "alpha": alpha, "lambdas": lambda_}
    if lambda_ is not None and len(penalties(lambda_)) < 2:
        raise ArgumentError("lambda_ needs at least two penalties to choose between.")
    # A slip must not use up the draws.
    checked_measure(type_measure, settings_for(design, arguments).family)
    if foldid is None:
        count = whole_number("nfolds", nfolds, _FEWEST_FOLDS, len(design.y))
        folds = dealt_folds(len(design.y), count, as_stream(rng))
    else:
        folds = _given_folds(per_row(foldid, table.frame.index, "foldid", table.has_index))
    curve = cross_validated_path(
        design, folds, arguments, type_measure, grouped=grouped, alignment=alignment
    )
    return CVGlmnet(curve, schema, design.classes, folds + 1)


def _read_design(table: RawTable, family: str, weights: VectorLike | None) -> tuple[Design, Schema]:
    if table.formula is not None:
        raise ArgumentError("cv_glmnet takes no formula. Pass pe.model_matrix(formula, data) as x.")
    wants_classes = family in ("binomial", "multinomial")
    if wants_classes:
        table = table._replace(y=factor(table.y))
    rows, _ = read_dataset(table, table.candidates, weights, None, "pass")
    (y, classes), columns = rows.outcome, rows.schema.columns
    if classes and not wants_classes:
        fitting = "binomial" if len(classes) == 2 else "multinomial"
        raise DataError(f'y holds classes, but family is "{family}". Pass family="{fitting}".')
    if rows.x is None or not columns:
        raise DataError("There are no predictors. Pass at least one column.")
    if found := missing_counts(rows.x, columns):
        raise DataError(f"x has missing values in {found}. Drop those rows, or fill them in.")
    refuse_huge_expansion(len(y), columns)
    matrix = expand_factors(rows.x, columns)
    return Design(matrix, expanded_columns(columns), y, classes, rows.weights), rows.schema


def _given_folds(foldid: pd.Series) -> IntArray:
    folds, labels = pd.factorize(foldid, sort=True)
    if (folds < 0).any():
        raise DataError(f"foldid has {(folds < 0).sum()} missing values; every row needs a fold.")
    if len(labels) < _FEWEST_FOLDS:
        raise ArgumentError(f"foldid has {len(labels)} folds; at least {_FEWEST_FOLDS} are needed.")
    return folds.astype(np.int64)
