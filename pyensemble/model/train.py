"""A tuned and fitted model: caret's `train` object."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import PredictionType, TableLike
from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Displayed, Report
from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.dataset import Dataset
from pyensemble.data.design import Design
from pyensemble.data.features import Features
from pyensemble.data.outcome import Outcome
from pyensemble.data.recipes.prepared import PreparedRecipe
from pyensemble.data.recipes.training import FittedRecipe
from pyensemble.methods.estimators import Wrapped
from pyensemble.methods.record import (
    Candidate,
    Context,
    Method,
    Prediction,
    Wanted,
    with_new_levels,
)
from pyensemble.model.fit import Fit
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.import_report import ImportCheck, import_table
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import NewRows, Unseen, labelled_frame, predict_in_chunks
from pyensemble.model.reading import called_with
from pyensemble.model.results import Scores, grid_columns, results_table, table_order
from pyensemble.model.stages import treats_all_rows_alike
from pyensemble.model.tables import with_plain_names
from pyensemble.model.trimming import Trimmed, describe_trimming, trimmed_train, warn_of_kept_rows
from pyensemble.resampling.control import TrainControl
from pyensemble.resampling.folds import Folds
from pyensemble.resampling.samplings import sampling_name
from pyensemble.rng import RandomStream, Seed, as_stream

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from statsmodels.base.model import LikelihoodModelResults

ModelFigure = Literal["tree", "cp", "error", "path", "influence", "residuals"]

_RULE_WORDS = {"oneSE": "within one standard error of the ", "tolerance": "within 1.5% of the "}


@dataclass(frozen=True, eq=False, repr=False)
class Train(Displayed, Model):
    """A model that `train` tuned and fitted.

    Attributes
    ----------
    model_info : Method
        The method's record; `method` is its name.
    control : TrainControl
    metric : str
    maximize : bool
    folds : Folds
        The resamples that were used.
    seeds : ndarray
        The seed of each fit, a row per resample; `final_seed` is the final model's.
    is_meta_learner : bool
        Whether this is a stack's `ens_model`, whose predictors are other models' predictions.
    departures : tuple of str
        The departures from R that changed this fit; docs/porting.md describes each.
    bounds : tuple or None
        The limits that the control's `prediction_bounds` sets on predictions.
    trimmed : Trimmed or None
        After `trim()`; its `kept` says what the learner could not do without.
    """

    model_info: Method
    arguments: Mapping[str, Any]
    control: TrainControl
    metric: str
    maximize: bool
    dataset: Dataset
    features: Features
    folds: Folds
    grid: list[Candidate]
    seeds: IntArray
    final_seed: int | None
    scores: Scores
    best: int
    held_out: Mapping[int, HeldOutPredictions]
    fit: Fit
    steps: Sequence[str] = ()
    is_meta_learner: bool = False
    departures: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    trimmed: Trimmed | None = None
    import_checks: tuple[ImportCheck, ...] = ()

    @property
    def method(self) -> str:
        return self.model_info.name

    @property
    def tuned(self) -> "Train":
        return self

    @property
    def best_tune(self) -> Candidate:
        """The selected value of each tuning parameter."""
        return dict(self.grid[self.best])

    @property
    def final_model(self) -> Any:
        """The learner fitted to all rows. It takes predictors after formula and preprocessing."""
        model = self.fit.model
        return model.estimator if isinstance(model, Wrapped) else model

    @property
    def recipe(self) -> PreparedRecipe | None:
        """The model's recipe, as prepared on all rows. It leaves the outcome as it is."""
        recipes = (s.prepared for s in self.fit.adapter.stages if isinstance(s, FittedRecipe))
        return next(recipes, None)

    @property
    def transformers(self) -> list[Any]:
        """The scikit-learn transformers in `pre_process`, as fitted to all rows."""
        return [s.estimator for s in self.fit.adapter.stages if hasattr(s, "estimator")]

    @property
    def results(self) -> pd.DataFrame:
        """Each candidate's mean scores over the resamples, and their standard deviations."""
        table = results_table(self.grid, self.scores, self.folds.pooled)
        rows = table_order(self.grid) if self.scores.metrics else []
        return with_plain_names(table.iloc[rows].reset_index(drop=True))

    @property
    def resample(self) -> pd.DataFrame | None:
        """The best candidate's scores in each resample; None under "LOOCV" and "none"."""
        shown = self.control.return_resamp
        if shown == "none" or self.folds.pooled or not self.folds.folds:
            return None
        if shown == "final":
            table = self.resampled_scores().reset_index()
            return with_plain_names(table[[*self.scores.metrics, "Resample"]])
        parts = {row: self.resampled_scores(row).reset_index() for row in table_order(self.grid)}
        return with_plain_names(self._with_parameters(parts))

    @property
    def pred(self) -> pd.DataFrame | None:
        """Held-out predictions, as the control's `save_predictions` asked for them.

        A row for each time that a training row was held out, under that row's index label:
        `pred`, `obs`, class probabilities, `row_index` (0-based), `Resample` and the parameters.
        """
        if self.control.save_predictions == "none" or not self.held_out:
            return None
        parts = {row: self._held_out_frame(held) for row, held in sorted(self.held_out.items())}
        table = self._with_parameters(parts)
        rows = np.concatenate([self.held_out[row].rows for row in parts])
        return with_plain_names(table.set_axis(self.dataset.index[rows]))

    @property
    def import_report(self) -> pd.DataFrame | None:
        """For a model from `r_compat.from_r`: what was checked, how, and the largest gap."""
        return import_table({self.method: self.import_checks})

    def resampled_scores(self, candidate: int | None = None) -> pd.DataFrame:
        """A row of scores per resample, for the best candidate or the given row of the grid."""
        names = ["Pooled"] if self.folds.pooled else [fold.name for fold in self.folds.folds]
        values = self.scores.values[self.best if candidate is None else candidate]
        table = pd.DataFrame(values, pd.Index(names, name="Resample"), list(self.scores.metrics))
        return with_plain_names(table)

    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        type: Literal["raw"] = "raw",
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None,
        type: Literal["prob"],
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self, *, type: Literal["prob"], unseen: Unseen = "error", rng: Seed = None
    ) -> pd.DataFrame: ...
    def predict(
        self,
        newdata: TableLike | None = None,
        type: PredictionType = "raw",
        *,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series | pd.DataFrame:
        """Predict new rows, or without `newdata` the training rows, as R does.

        Parameters
        ----------
        newdata : DataFrame or array, optional
            Columns are matched by name. A row that cannot be predicted comes back missing.
        type : {"raw", "prob"}
            Numbers or labels as a Series, or class probabilities as a DataFrame.
        unseen : {"error", "missing"}
            Refuse levels that training lacked, or take them as missing values, with a warning.
        rng : RandomStream or int, optional
            Some of R's learners break tied votes at random.
        """
        wants_probabilities = choice("type", type, ("raw", "prob")) == "prob"
        if wants_probabilities and self.levels is None:
            raise ArgumentError('type="prob" is for classes, and this is a regression model.')
        wanted, stream = Wanted(not wants_probabilities, wants_probabilities), as_stream(rng)

        def predict(rows: NewRows) -> Any:
            return self.predict_rows(rows, wanted, stream)[wants_probabilities]

        index, values = predict_in_chunks(self._table(newdata), predict, unseen)
        return self._labelled(values, index, wants_probabilities)

    def coef(self, **options: object) -> pd.Series | pd.DataFrame:
        """The final model's coefficients, as R's `coef`: "(Intercept)" first, NaN if dropped.

        They apply to the predictors after formula and preprocessing. `options` are the R
        function's own, such as `s` for glmnet.
        """
        found = called_with(self._offered("coefficients", "coefficients"), "coef", options)
        return found if isinstance(found, pd.Series) else with_plain_names(found)

    def trim(self) -> Self:
        """A new model that predicts alike, without the training rows.

        Their predictors, outcomes, labels, weights, groups, resamples and held-out predictions go.
        Scores stay, and for a regression the sorted sizes of its errors, which intervals need. A
        learner that predicts from training rows, such as knn, keeps them: a warning and the
        printout say so. Calibrate and choose a threshold first.
        """
        slim = trimmed_train(self, self.error_sizes_to_keep())
        warn_of_kept_rows({self.method: slim})
        return slim

    def printout(self) -> Report:
        """The final model as R prints it, such as a tree's rules."""
        model = self.final_model
        own = model.printout() if hasattr(model, "printout") else [repr(model)]
        return Report([self._title(), *own])

    def summary(self, **options: object) -> Report | pd.DataFrame:
        """R's `summary` of the final model, whose figures are also its attributes."""
        model = self.final_model
        made: Report | pd.DataFrame
        if hasattr(model, "summary_of"):
            made = called_with(model.summary_of, "summary", options, self.training_design())
        elif hasattr(model, "summary"):
            made = called_with(model.summary, "summary", options)
        else:
            made = called_with(self.printout, "summary", options)
            return made
        if isinstance(made, Report):
            made.blocks.insert(0, self._title())
        return with_plain_names(made) if isinstance(made, pd.DataFrame) else made

    def as_statsmodels(self) -> "LikelihoodModelResults":
        """For lm and glm, statsmodels' results with R's numbers and names.

        Intervals, residuals, influence measures and tests come from there.
        """
        convert = self._offered("as_statsmodels", "statsmodels form, as lm and glm have")
        design = self.training_design()
        if design is None:
            raise ArgumentError(
                "statsmodels needs the rows of the final fit, and this model did not keep them. "
                "Train it with return_data=True and without sampling."
            )
        return convert(design, self.dataset.index, self.dataset.outcome_name)

    def plot_model(
        self,
        kind: ModelFigure | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """R's `plot` of the final model.

        Parameters
        ----------
        kind : {"tree", "cp", "error", "path", "influence", "residuals"}, optional
            By default the first that the model has: rpart's tree or its cross-validated errors, a
            forest's error curve, glmnet's path, gbm's influence, or a linear model's residuals.
        ax : matplotlib Axes, optional
        main, xlab, ylab : str, optional
            The title and the axes' labels.
        """
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.final_models import draw_final_model

        return titled(draw_final_model(self, kind, ax), ax, main, xlab, ylab)

    def training_design(self) -> Design | None:
        """The rows as the final learner saw them; None if they cannot be made again."""
        data, frame, adapter = self.dataset, self.dataset.frame(), self.fit.adapter
        if frame is None or self.control.sampling or adapter.present is not None:
            return None
        if not all(map(treats_all_rows_alike, adapter.stages)):
            return None
        x = adapter.transform(self.features.matrix(self.features.schema.encode(frame)))
        columns = adapter.learner_columns(self.features.columns)
        return Design(x, columns, *data.outcome, data.weights)

    def plot(
        self,
        metric: str | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The tuning profile: each candidate's resampled score, and a ring around the selected."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.profiles import draw_profiles

        if not self.folds.folds:
            raise ArgumentError('A model trained under "none" has no scores to plot. Use "cv".')
        metric = choice("metric", self.metric if metric is None else metric, self.scores.metrics)
        results, best = self.results, table_order(self.grid).index(self.best)
        figure = draw_profiles(results[list(self.best_tune)], results[metric], best, ax)
        return titled(figure, ax, main, xlab, ylab)

    def predict_rows(self, rows: NewRows, wanted: Wanted, stream: RandomStream) -> Prediction:
        """The array-level prediction behind `predict`, lists and stacks."""
        if wanted.probabilities and not self.model_info.has_probabilities:
            raise ArgumentError(
                f"{self.method} cannot predict class probabilities. Train it wrapped in "
                "sklearn.calibration.CalibratedClassifierCV."
            )
        new_levels = self.fit.new_levels(self.features, rows.frame)
        context = Context(stream, self.arguments, self.control.class_probs, True, new_levels)
        if rows.unnamed:
            self.dataset.schema.check_unnamed(rows.frame.shape[1], "newdata")
        raw, size = self._encoded(rows), self.fit.adapter.rows_at_once(self.features.columns)
        batches = (self.features.matrix(raw[k : k + size]) for k in range(0, len(raw) or 1, size))
        parts = [
            self.fit.predict(self._predictor, x, [self.best_tune], wanted, context)[0]
            for x in batches
        ]
        made = Prediction(
            *(p[0] if p[0] is None else np.concatenate(p) for p in zip(*parts, strict=True))
        )
        if self.bounds is None or made.values is None:
            return made
        return Prediction(made.values.clip(*self.bounds))

    def feature_matrix(self, rows: NewRows) -> FloatArray:
        """The rows after the formula."""
        return self.features.matrix(self._encoded(rows))

    def _encoded(self, rows: NewRows) -> FloatArray:
        """The columns that the model reads. One that only names subsets may have new levels."""
        new_levels = self.fit.new_levels(self.features, rows.frame)
        schema = with_new_levels(self.features.schema, new_levels)
        if beside := schema.columns[self.features.n_predictors :]:
            keys = getattr(self.fit.model, "unread_columns", ())
            rows = rows.without_new_levels([column for column in beside if column.name in keys])
        raw, steps = rows.encoded(schema), self.fit.adapter.preprocessing
        if steps and steps.fills_missing:
            self.features.warn_of_imputed_factors(raw)
        return raw

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        """What gets stacked: a column per class, or the one column of a regression."""
        is_class = self.levels is not None
        matrix = self.predict_rows(rows, Wanted(not is_class, is_class), stream)[is_class]
        assert matrix is not None
        return matrix if is_class else matrix[:, None]

    @property
    def _predictor(self) -> Method:
        return self.model_info

    def _offered(self, name: str, what: str, error: type[Exception] = ArgumentError) -> Any:
        """An attribute that only some learners have."""
        found = getattr(self.final_model, name, None)
        if found is None:
            raise error(f"This {self.method} model has no {what}. See its summary(), or var_imp.")
        return found

    def _labelled(self, values: Any, index: pd.Index, by_class: bool) -> pd.Series | pd.DataFrame:
        if by_class:
            return with_plain_names(labelled_frame(values, index, self.levels or ()))
        return Outcome(values, self.levels).as_series(index, self.dataset.outcome_name)

    def _table(self, newdata: Any) -> Any:
        table = self.dataset.frame() if newdata is None else newdata
        if table is None:
            raise ArgumentError("This model did not keep its training rows. Pass newdata.")
        return table

    def _held_out_frame(self, held: HeldOutPredictions) -> pd.DataFrame:
        index, data = pd.RangeIndex(len(held.rows)), self.dataset
        parts: list[pd.Series | pd.DataFrame] = [
            Outcome(held.values, self.levels).as_series(index, "pred"),
            Outcome(data.outcome.values[held.rows], self.levels).as_series(index, "obs"),
        ]
        if held.probabilities is not None:
            parts.append(labelled_frame(held.probabilities, index, self.levels or ()))
        if data.weights is not None:
            parts.append(pd.Series(data.weights[held.rows], name="weights"))
        names = np.array([fold.name for fold in self.folds.folds])
        parts.append(pd.DataFrame({"row_index": held.rows, "Resample": names[held.fold]}))
        return pd.concat(parts, axis=1)

    def _with_parameters(self, parts: Mapping[int, pd.DataFrame]) -> pd.DataFrame:
        rows = np.repeat(list(parts), [len(part) for part in parts.values()])
        grid = pd.DataFrame(grid_columns(self.grid), index=range(len(self.grid)))
        stacked = pd.concat(parts.values(), ignore_index=True)
        return pd.concat([stacked, grid.iloc[rows].reset_index(drop=True)], axis=1)

    def _title(self) -> str:
        return f"{self.model_info.label} ({self.method})"

    def _sizes(self) -> str:
        outcome = describe_outcome(self.levels)
        return f"{len(self.dataset)} rows, {self.features.n_predictors} predictors, {outcome}"

    def _blocks(self) -> Sequence[Block]:
        facts = [
            self._sizes(),
            *describe_modelled_class(self),
            *(
                [f"{'Recipe steps' if self.recipe else 'Pre-processing'}: {', '.join(self.steps)}"]
                if self.steps
                else []
            ),
            f"Resampling: {self.folds.describe()}",
            *describe_sampling({self.method: self}),
            *describe_departures(self.departures),
            *describe_trimming({self.method: self}),
        ]
        blocks: list[Block] = [self._title(), "\n".join(facts)]
        if self.folds.folds:
            blocks.append(tuning_table(self))
        return [*blocks, self._choice()] if self.best_tune else blocks

    def _choice(self) -> str:
        tune = describe_candidate(self.best_tune)
        rule = self.control.selection_function
        if len(self.grid) == 1 or not isinstance(rule, str):
            return f"Final model: {tune}"
        best = f"{'highest' if self.maximize else 'lowest'} {self.metric}"
        return f"Final model: {tune} ({_RULE_WORDS.get(rule, '')}{best})"


def tuning_table(model: Train) -> pd.DataFrame:
    """Each candidate's mean scores, as they are printed."""
    return model.results[[*model.best_tune, *model.scores.metrics]]


def describe_modelled_class(model: Train) -> list[str]:
    """A line for a model whose coefficients are about another class than the event."""
    note = getattr(model.final_model, "modelled_class_note", None)
    return [note()] if note else []


def describe_candidate(candidate: Candidate) -> str:
    return ", ".join(
        f"{name} = {value:.7g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in candidate.items()
    )


def describe_sampling(models: Mapping[str, Train]) -> list[str]:
    """Lines on how models balanced their classes, which name them unless all did alike."""
    users: dict[str, list[str]] = {}
    for name, model in models.items():
        if model.control.sampling:
            users.setdefault(sampling_name(model.control.sampling), []).append(name)
    if not users:
        return []
    kinds = [
        kind if len(names) == len(models) else f"{kind} ({', '.join(names)})"
        for kind, names in users.items()
    ]
    return [f"Sampling: {', '.join(kinds)}; probabilities are shifted towards the rarer classes"]


def describe_outcome(levels: Sequence[Hashable] | None) -> str:
    if levels is None:
        return "regression"
    event = f" (event class: {listing(levels[:1])})" if len(levels) == 2 else ""
    return f"{len(levels)} classes: {listing(levels)}{event}"
