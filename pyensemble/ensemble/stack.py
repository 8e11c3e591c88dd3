"""A fitted stack: the members, and the meta-learner over their predictions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from pyensemble.core.aliases import PredictionType, TableLike
from pyensemble.core.arguments import choice, flag, fraction
from pyensemble.core.arrays import FloatArray
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings, listing
from pyensemble.data.design import Column
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import as_frame, without_new_levels
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.score_table import Summary, score_table
from pyensemble.ensemble.z_matrix import Layout, lay_out, new_z, remaining_classes
from pyensemble.methods.record import likeliest_classes
from pyensemble.methods.registry import ENSEMBLE_METHOD
from pyensemble.model.import_report import import_table
from pyensemble.model.interface import Model
from pyensemble.model.new_rows import NewRows, Unseen, labelled_frame, predict_in_chunks
from pyensemble.model.shuffling import shuffled_importance
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import Train, describe_modelled_class, describe_sampling, tuning_table
from pyensemble.model.trimming import describe_trimming, trimmed_train, warn_of_kept_rows
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.subsets.subset_models import SubsetModels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OPTIMISM = (
    "The ensemble's score reuses Z, whose members were tuned on the same rows, so it is "
    "optimistic. For an honest one use a test set or cv_super_learner."
)


@dataclass(frozen=True, eq=False, repr=False)
class CaretStack(Displayed, Model):
    """What `caret_stack` and `caret_ensemble` return.

    Attributes
    ----------
    models : CaretList
        The members.
    ens_model : Train
        The meta-learner.
    excluded_class_id : int or label
        The class that Z leaves out.
    original_features : tuple
        The columns of the data that stand beside Z.
    """

    models: CaretList
    ens_model: Train
    excluded_class_id: Hashable = 1
    original_features: tuple[Hashable, ...] = ()
    on_new_data: bool = False

    def __post_init__(self) -> None:
        if not self.ens_model.is_meta_learner:
            object.__setattr__(self, "ens_model", replace(self.ens_model, is_meta_learner=True))

    @property
    def tuned(self) -> Train:
        return self.ens_model

    def members(self) -> CaretList:
        return self.models

    @property
    def error(self) -> pd.DataFrame:
        """The meta-learner's resampled scores."""
        return self.ens_model.results

    @property
    def departures(self) -> tuple[str, ...]:
        """The departures from R that changed the members or the meta-learner."""
        return tuple(dict.fromkeys([*self.models.departures, *self.ens_model.departures]))

    @property
    def weights(self) -> pd.Series | pd.DataFrame | None:
        """A combiner's weight for each member (greedy: by column and class); otherwise None."""
        weights = getattr(self.ens_model.final_model, "weights_", None)
        if weights is None or not self.ens_model.model_info.combines_members:
            return None
        if self.levels and np.ndim(weights) == 2:
            return with_plain_names(
                labelled_frame(weights, pd.Index(self._layout.names), self.levels)
            )
        names = list(self.models) if len(weights) == len(self.models) else self._layout.names
        return pd.Series(np.ravel(weights), index=list(names), name="weight")

    @property
    def subset_weights(self) -> pd.DataFrame | None:
        """A mapped combiner's weights: a row per subset, then the fallback's; otherwise None."""
        meta = self.ens_model
        if not (isinstance(meta.final_model, SubsetModels) and meta.model_info.combines_members):
            return None

        def weights(combiner: Any) -> pd.Series | None:
            values = np.ravel(getattr(combiner, "weights_", ()))
            return pd.Series(values, list(self.models)) if len(values) == len(self.models) else None

        table = meta.final_model.by_subset(weights)
        return None if table is None else with_plain_names(table.rename_axis(columns="member"))

    @property
    def import_report(self) -> pd.DataFrame | None:
        """For a stack from `r_compat.from_r`: what was checked, how, and the largest gap."""
        checks = {name: model.import_checks for name, model in self.models.items()}
        return import_table(checks | {"the meta-learner": self.ens_model.import_checks})

    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: Literal["raw"],
        se: Literal[False] = False,
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: bool = False,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: Literal["prob"],
        se: bool = False,
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: Literal[False] = False,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: PredictionType | None = None,
        se: Literal[True],
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: Literal[False] = False,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: None = None,
        se: Literal[False] = False,
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: Literal[True],
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series: ...
    @overload
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: PredictionType | None = None,
        se: bool = False,
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: bool = False,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series | pd.DataFrame: ...
    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        type: PredictionType | None = None,
        se: bool = False,
        level: float = 0.95,
        excluded_class_id: Hashable = 0,
        return_class_only: bool = False,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.Series | pd.DataFrame:
        """Predict new rows; without `newdata`, give the meta-learner's held-out predictions.

        Parameters
        ----------
        newdata : DataFrame or array, optional
        type : {"prob", "raw"}, optional
            For classes, a frame of probabilities (the default) or a Series of labels.
        se : bool
            Add R's band, as columns `pred`, `lwr` and `upr`. It shows how much the members
            *disagree*, weighted by their importance on these rows. It is no prediction interval
            and covers far fewer outcomes than `level`; see `predict_interval`.
        level : float
        excluded_class_id : int or label
            A class to leave out of the probabilities, counted from 1; 0 keeps all.
        return_class_only : bool
            The same as `type="raw"`.
        aggregate_resamples : bool
            Without `newdata`, False gives a row for each time that a row was held out.
        unseen : {"error", "missing"}
            Refuse levels that training lacked, or take them as missing values, with a warning.
        rng : RandomStream or int, optional
        """
        labels, stream = self._wants_labels(type, return_class_only), as_stream(rng)
        if flag("se", se) and labels:
            raise ArgumentError("se=True gives a band around numbers, not around class labels.")
        aggregate = flag("aggregate_resamples", aggregate_resamples)
        if se and newdata is not None:
            z = self.meta_features(newdata, stream, unseen=unseen)
            index, values = z.index, self.ens_model.predict_matrix(NewRows(z), stream)
        else:
            index, values = self._matrix(newdata, stream, aggregate, unseen)
        if labels:
            codes = likeliest_classes(values)
            return Outcome(codes, self.levels).as_series(index, self.ens_model.dataset.outcome_name)
        kept = remaining_classes(self.levels, excluded_class_id) if self.levels else [0]
        names = [self.levels[k] for k in kept] if self.levels else ["pred"]
        if se:
            z = self.meta_features(None, stream) if newdata is None else z
            with collected_warnings():  # They were given above.
                shuffled = self.meta_features(newdata, stream, unseen=unseen)
            importance = shuffled_importance(self.ens_model.predict_matrix, shuffled, stream, True)
            band = NormalDist().inv_cdf(fraction("level", level)) * self._spread(z, importance)
            rows = self._held_out(aggregate)[0] if newdata is None else slice(None)
            return _banded(values[:, kept], band[rows, None], index, names)
        if self.levels:
            return with_plain_names(labelled_frame(values[:, kept], index, names))
        return pd.Series(values[:, 0], index=index, name="pred")

    def trim(self) -> "CaretStack":
        """A new stack without the training rows and Z; see `Train.trim`."""
        meta = trimmed_train(self.ens_model, self.error_sizes_to_keep())
        warn_of_kept_rows({"the meta-learner": meta})
        return replace(self, models=self.models.trim(), ens_model=meta)

    def input_columns(self) -> tuple[Column, ...]:
        members = self.models.values()
        read = {column.name for model in members for column in model.input_columns()}
        read.update(self.original_features)
        found: dict[Hashable, Column] = {}
        for model in (*members, self.ens_model):
            for column in model.dataset.schema.columns:
                found.setdefault(column.name, column)
        return tuple(column for name, column in found.items() if name in read)

    def training_predictors(self) -> pd.DataFrame | None:
        frame, rows = self.models[0].dataset.frame(), self.ens_model.dataset.index
        if frame is None or self.on_new_data:
            return None
        if frame.index.equals(rows):
            return frame
        is_labelled = frame.index.is_unique and rows.isin(frame.index).all()
        return frame.loc[rows] if is_labelled else None

    def summary(self, *, rng: Seed = None) -> Summary:
        """Members' and ensemble's scores, and importances, which draw random numbers as R's do."""
        importance = self.member_importance(None, as_stream(rng)) if self._has_z else None
        return Summary(self._title(), self._facts(), self.scores(), importance, _OPTIMISM)

    def coef(self, **options: object) -> pd.Series | pd.DataFrame:
        """The meta-learner's coefficients, or a combiner's weights."""
        weights = self.weights
        return self.ens_model.coef(**options) if weights is None or options else weights

    def scores(self, metric: str | None = None) -> pd.DataFrame:
        """The resampled score of the ensemble, then of each member."""
        models = [("ensemble", self.ens_model), *self.models.items()]
        own = self.ens_model.metric if self.ens_model.scores.metrics else None
        return score_table(models, metric or own)

    def plot(
        self,
        metric: str | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The ensemble's and the members' mean scores, give or take their standard deviations."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.scores import draw_scores

        return titled(draw_scores(self.scores(metric), ax), ax, main, xlab, ylab)

    def meta_features(
        self, newdata: TableLike | None = None, rng: Seed = None, *, unseen: Unseen = "error"
    ) -> pd.DataFrame:
        """What the meta-learner sees: Z and any original features; by default its training rows."""
        if newdata is None:
            frame = self.ens_model.dataset.frame()
            if frame is None:
                return self.models.predict(excluded_class_id=self.excluded_class_id)
            return with_plain_names(frame)
        z = self.models.predict(
            newdata, excluded_class_id=self.excluded_class_id, unseen=unseen, rng=rng
        )
        if not self.original_features:
            return z
        frame = with_columns(z, as_frame(newdata, "newdata"), self.original_features)
        if unseen == "missing":
            frame = without_new_levels(frame, self.ens_model.features.schema.columns)
        return with_plain_names(frame)

    def member_importance(
        self, newdata: TableLike | None, stream: RandomStream, normalize: bool = True
    ) -> pd.Series:
        """The permutation importance of the meta-learner's inputs; see `var_imp`."""
        z = self.meta_features(newdata, stream)
        return shuffled_importance(self.ens_model.predict_matrix, z, stream, normalize)

    def predict_matrix(self, rows: NewRows, stream: RandomStream) -> FloatArray:
        """A column per class, or the one column of a regression."""
        z = new_z(self.models, self._layout, rows, stream, self._unused_members)
        rows.used.update(self.original_features)
        frame = pd.DataFrame(z, columns=self._z_columns, copy=False)
        frame = with_columns(frame, rows.frame, self.original_features)
        return self.ens_model.predict_matrix(NewRows(frame, unseen=rows.unseen), stream)

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self.models, self.excluded_class_id)

    @cached_property
    def _z_columns(self) -> pd.Index:
        return pd.Index(self._layout.names)

    @cached_property
    def _unused_members(self) -> set[str]:
        """The members to which a combiner gave no weight."""
        meta = self.ens_model
        used = getattr(meta.final_model, "used_columns_", None)
        # caretEnsemble asks every member of its own combiner, and some of them draw when asked.
        if meta.method == ENSEMBLE_METHOD:
            return set()
        if used is None or meta.steps or len(used) != len(self._layout.names):
            return set()
        owners = [name for name, kept in self._layout.kept.items() for _ in kept]
        return set(owners) - {name for name, is_used in zip(owners, used, strict=True) if is_used}

    @property
    def _has_z(self) -> bool:
        if self.ens_model.trimmed:
            return False
        return self.ens_model.dataset.x is not None or not (
            self.on_new_data or self.original_features
        )

    def _matrix(
        self, newdata: Any, stream: RandomStream, aggregate: bool = True, unseen: Unseen = "error"
    ) -> tuple[pd.Index, FloatArray]:
        if newdata is not None:
            return predict_in_chunks(
                newdata, lambda rows: self.predict_matrix(rows, stream), unseen
            )
        rows, values = self._held_out(aggregate)
        return self.ens_model.dataset.index[rows], values

    def _held_out(self, aggregate: bool = True) -> tuple[Any, FloatArray]:
        meta = self.ens_model
        if meta.trimmed:
            raise ArgumentError("This stack was trimmed of its held-out predictions. Pass newdata.")
        if not meta.held_out and meta.folds.folds:
            raise ArgumentError(
                "The meta-learner has no held-out predictions, because R resampled it with "
                "savePredictions off. Pass newdata, or stack its .models again."
            )
        if not meta.held_out:
            raise ArgumentError(
                "The meta-learner was not resampled, so it has no held-out predictions. Stack "
                'again with a control other than "none".'
            )
        held = meta.held_out[meta.best]
        if aggregate:
            return held.by_row()
        order = np.lexsort((held.fold, held.rows))
        return held.rows[order], held.matrix[order]

    def _spread(self, z: pd.DataFrame, importance: pd.Series) -> FloatArray:
        """Each row's standard deviation over the members, weighted by their importance."""
        names = [name for name in self._layout.names if name in z]
        values, weights = z[names].to_numpy(), importance[names].to_numpy()
        weights = weights / weights.sum() if weights.any() else np.full(len(names), 1 / len(names))
        variance = (values - (values @ weights)[:, None]) ** 2 @ weights
        spread: FloatArray = np.sqrt(variance * len(names) / max(len(names) - 1, 1))
        return spread

    def _wants_labels(self, type: str | None, return_class_only: bool) -> bool:
        kind = None if type is None else choice("type", type, ("raw", "prob"))
        class_only = flag("return_class_only", return_class_only)
        if self.levels is None and (class_only or kind == "prob"):
            raise ArgumentError(
                "This is a regression stack, so it has no classes or probabilities."
            )
        if class_only and kind == "prob":
            raise ArgumentError('return_class_only=True contradicts type="prob". Pass one of them.')
        return self.levels is not None and (class_only or kind == "raw")

    def _title(self) -> str:
        return f"Stack of {', '.join(self.models)}, combined by {self.ens_model.method}"

    def _facts(self) -> str:
        meta = self.ens_model
        source = "new rows" if self.on_new_data else "rows of Z"
        tune = "".join(f", {name} = {value}" for name, value in meta.best_tune.items())
        line = f"Meta-learner: {len(meta.dataset)} {source}, {meta.folds.describe()}{tune}"
        sampling = [f"Meta-learner's {text.lower()}" for text in describe_sampling({"": meta})]
        own = describe_departures(n for n in meta.departures if n not in self.models.departures)
        kept = describe_trimming({"the meta-learner": meta})[1:]
        notes = [*describe_modelled_class(meta), *sampling, *own, *kept]
        return "\n".join([self.models.describe(), line, *notes])

    def _blocks(self) -> Sequence[Block]:
        meta = self.ens_model
        is_tuned = len(meta.grid) > 1 and meta.folds.folds
        tuning: list[Block] = ["Meta-learner's tuning:", tuning_table(meta)] if is_tuned else []
        return [self._title(), self._facts(), self.scores(), *tuning, *self._weighing(), _OPTIMISM]

    def _weighing(self) -> list[Block]:
        if self.weights is not None:
            return ["Weights:", self.weights]
        if (table := self.subset_weights) is not None:
            return ["Weights by subset:", table.rename_axis(columns=None)]
        mapped = self.ens_model.final_model
        table = mapped.by_subset(_coefficients) if isinstance(mapped, SubsetModels) else None
        return [] if table is None else ["Coefficients by subset:", table]


def _coefficients(learner: Any) -> pd.Series | None:
    found = learner.coefficients() if hasattr(learner, "coefficients") else None
    return found if isinstance(found, pd.Series) else None


def with_columns(z: pd.DataFrame, source: pd.DataFrame, names: Sequence[Hashable]) -> pd.DataFrame:
    """Z with the named columns of `source`, which has the same rows, on its right."""
    if not names:
        return z
    if absent := [name for name in names if name not in source]:
        raise DataError(f"The data lacks {listing(absent)}, which the meta-learner uses.")
    parts = [z.reset_index(drop=True), source[list(names)].reset_index(drop=True)]
    return pd.concat(parts, axis=1).set_axis(z.index)


def _banded(
    values: FloatArray, half: Any, index: pd.Index, names: Sequence[Hashable]
) -> pd.DataFrame:
    suffixes = [""] if len(names) == 1 else [f"_{name}" for name in names]
    columns = [f"{part}{suffix}" for part in ("pred", "lwr", "upr") for suffix in suffixes]
    bands = np.hstack([values, values - half, values + half])
    return with_plain_names(labelled_frame(bands, index, columns))
