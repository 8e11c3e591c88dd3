"""Did it help? Models compared on the same test rows."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyensemble.analysis.comparison import Compared
from pyensemble.analysis.outcomes import comparable_models, refuse_training_rows, stream_aside
from pyensemble.analysis.yardsticks import Metric, Yardstick, rows_of, standard_errors, yardsticks
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import choice, fraction, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Displayed, Table
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.factors import codes_of
from pyensemble.data.outcome import Outcome, per_row, read_groups
from pyensemble.data.schema import as_frame
from pyensemble.methods.record import Wanted
from pyensemble.metrics.predictions import HeldOut, class_position, read_pair
from pyensemble.model.interface import Fitted, Model
from pyensemble.model.new_rows import NewRows, Unseen, predict_in_chunks
from pyensemble.model.observed import observed_outcome
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.subsets import MappedClassifier, MappedRegressor
from pyensemble.subsets.gains import unseen_predictions
from pyensemble.subsets.plain_twins import is_mapped, without_mapping

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Displayed):
    """What `compare_models` returns.

    Attributes
    ----------
    scores : DataFrame
        A row per model and a column per metric.
    differences : DataFrame
        By metric and `other` model: the `difference`, `reference` minus other, its `se`, the
        interval `lwr` to `upr`, and `p_value`. None is adjusted for the number of comparisons.
    reference : str
    level : float
    n_rows : int
    maximize : dict
        For each metric whether higher is better; None if that is not known.
    """

    scores: pd.DataFrame
    differences: pd.DataFrame
    reference: str
    level: float
    n_rows: int
    maximize: Mapping[str, bool | None]

    def plot(
        self,
        metric: str | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """The differences with their intervals, in a panel for each metric or for this one."""
        from pyensemble.plots.canvas import short_name, titled
        from pyensemble.plots.scores import draw_intervals

        shown = self.maximize if metric is None else [choice("metric", metric, self.maximize)]
        tables = {}
        for name in shown:
            table = self._of(name).rename(columns={"difference": "value"})
            table.index = pd.Index([f"{self.reference} − {other}" for other in table.index])
            tables[f"Difference in {short_name(name)}{self._direction(name)}"] = table
        return titled(draw_intervals(tables, ax, zero_line=True), ax, main, xlab, ylab)

    def _of(self, metric: str) -> pd.DataFrame:
        return pd.DataFrame(self.differences.xs(metric)).rename_axis(None)

    def _direction(self, metric: str) -> str:
        words = {True: " (higher is better)", False: " (lower is better)", None: ""}
        return words[self.maximize[metric]]

    def _blocks(self) -> Sequence[Block]:
        blocks: list[Block] = [f"Scores on {self.n_rows} new rows", self.scores.map(_four_digits)]
        for metric in self.maximize:
            heading = f"{metric}{self._direction(metric)}: {self.reference} minus each"
            table = self._of(metric).map(_four_digits)
            blocks += [f"{heading}, with {self.level * 100:g}% intervals", table]
        return blocks


def compare_models(
    models: Compared | MappedClassifier | MappedRegressor,
    newdata: TableLike,
    y: VectorLike | None = None,
    *,
    metric: Metric | Sequence[Metric] | None = None,
    reference: str | None = None,
    positive: Hashable = None,
    groups: VectorLike | None = None,
    level: float = 0.95,
    times: int = 1000,
    unseen: Unseen = "error",
    rng: Seed = None,
) -> ModelComparison:
    """Score models on the same test rows, with an interval for each paired difference.

    The intervals allow for the choice of test rows, not for that of the training rows.

    Parameters
    ----------
    models : stack, mapped model, list, or a dict or list of fitted models
        A stack is compared with its members, a mapped model with its model of all rows, and a
        calibrated or thresholded model with what it was before.
    newdata : DataFrame or array
        Rows that no model was trained on. Any that one cannot predict are left out for all.
    y : array-like, optional
        Their outcomes; by default those in `newdata`, computed as the formula says.
    metric : str, function, or a list of them, optional
        A name of caret's ("ROC", "Brier", "MAE") or of scikit-learn's, a summary function, a
        scorer, or `f(observed, predicted)` of numbers or labels. By default "RMSE", "ROC" for two
        classes, or else "Accuracy".
    reference : str, optional
        The model from whose score the others' are subtracted; by default the ensemble, or the
        first.
    positive : label, optional
        The event for caret's metrics such as "Sens"; by default the first class.
    groups : array-like, optional
        Rows that belong together, such as one customer's, and count as one observation.
    level : float
    times : int
        The bootstrap samples behind a standard error. ROC (by DeLong's method), RMSE, MAE,
        Accuracy, Brier and logLoss have formulas instead.
    unseen : {"error", "missing"}
        As for `predict`.
    rng : RandomStream or int, optional
        By default the stream that `set_seed` seeds is read, but not advanced.

    Examples
    --------
    >>> rows = pe.datasets.load_diabetes()
    >>> models = pe.caret_list("target ~ .", data=rows[:300], method_list=["lm", "knn"], rng=1)
    >>> found = pe.compare_models(pe.caret_ensemble(models, rng=1), rows[300:])
    >>> found.differences.index.tolist()
    [('RMSE', 'lm'), ('RMSE', 'knn')]
    """
    level, times = fraction("level", level), whole_number("times", times, 20, 1_000_000)
    stream, frame = stream_aside() if rng is None else as_stream(rng), as_frame(newdata, "newdata")
    if isinstance(models, MappedClassifier | MappedRegressor):
        made = _of_mapped_estimator(models, newdata, y)
    else:
        made = _of_models(_contenders(models), newdata, y, unseen, stream)
    first = next(iter(made))
    reference = choice("reference", first if reference is None else reference, made)
    complete = _complete_rows(made)
    names = [reference, *(name for name in made if name != reference)]
    held = [_with_event_first(rows_of(made[name], complete), positive) for name in names]
    if not all(each.probabilities is not None for each in held):
        held = [each._replace(probabilities=None) for each in held]
    codes = None
    if groups is not None:
        given = per_row(groups, frame.index, "groups", isinstance(newdata, pd.DataFrame))
        codes = read_groups(given)[complete]
    sticks = _yardsticks(metric, held[0])
    scores = Table({s.name: [s.compute(each) for each in held] for s in sticks}, names)
    tables = {s.name: _differences(s, held, scores, codes, level, times, stream) for s in sticks}
    differences = Table(pd.concat(tables, names=["metric", "other"]))
    maximize = {stick.name: stick.maximize for stick in sticks}
    return ModelComparison(scores, differences, reference, level, int(complete.sum()), maximize)


def held_out_form(
    model: Model, rows: NewRows, classes: tuple[Hashable, ...] | None, stream: RandomStream
) -> FloatArray:
    """A column of numbers or of positions in `classes`, then any probabilities in their order."""
    values, chances = model.predict_rows(rows, Wanted(True, model.has_probabilities), stream)
    assert values is not None
    if classes is None:
        return values[:, None]
    positions = codes_of(pd.Series(model.levels), classes)
    table = np.zeros((len(rows), 1 + len(classes) if model.has_probabilities else 1))
    table[:, 0] = np.where(values < 0, np.nan, positions[values])
    if model.has_probabilities:
        table[:, 1 + positions] = chances
    return table


def beside_outcome(table: FloatArray, outcome: Outcome) -> HeldOut:
    """What `held_out_form` gave, as the summaries take it."""
    if outcome.classes is None:
        return HeldOut(outcome.values, table[:, 0])
    labels = np.where(np.isnan(table).any(axis=1), -1, table[:, 0]).astype(np.int64)
    chances = table[:, 1:] if table.shape[1] > 1 else None
    return HeldOut(outcome.values, labels, chances, outcome.classes)


def _contenders(given: Compared) -> dict[str, Model]:
    """The models by name, the default reference first."""
    models = comparable_models(given)
    own = given.as_model() if isinstance(given, Fitted) else None
    if own is not None:
        name = list(models)[-1]  # An ensemble comes after its members.
        twins = {}
        if own.unadjusted() is not own:
            twins["unadjusted"] = own.unadjusted()
        elif is_mapped(own):
            twins["unmapped"] = without_mapping(own)
        models = {name: models[name], **twins, **models}
    if len(models) < 2:
        raise ArgumentError(
            'There is only one model to compare. Pass a stack, a list, or a dict such as {"new": '
            'a, "old": b}.'
        )
    return models


def _of_models(
    models: Mapping[str, Model],
    newdata: TableLike,
    y: VectorLike | None,
    unseen: Unseen,
    stream: RandomStream,
) -> dict[str, HeldOut]:
    refuse_training_rows(models.values(), newdata)
    (first_name, first), made = next(iter(models.items())), {}
    outcome = observed_outcome(first, newdata, y)
    for name, model in models.items():
        own = observed_outcome(model, newdata, y) if model.levels is None else outcome
        if not np.array_equal(own.values, outcome.values):
            raise DataError(
                f"{first_name!r} and {name!r} predict different outcomes, or one on two scales, so "
                "their scores cannot be compared."
            )
        predict = partial(held_out_form, model, classes=outcome.classes, stream=stream)
        made[name] = beside_outcome(predict_in_chunks(newdata, predict, unseen)[1], outcome)
    return made


def _of_mapped_estimator(model: Any, x: TableLike, y: VectorLike | None) -> dict[str, HeldOut]:
    if y is None:
        raise ArgumentError("Pass y, the outcome of each row of newdata.")
    observed, both = unseen_predictions(model, x, y)
    made = {}
    for name, stored in zip(("mapped", "unmapped"), both, strict=True):
        levels = None if stored.classes is None else stored.classes.tolist()
        held = read_pair(stored.values, observed, levels)
        made[name] = held._replace(probabilities=stored.probabilities)
    return made


def _complete_rows(made: Mapping[str, HeldOut]) -> Any:
    gaps = {name: h.pred < 0 if h.classes else np.isnan(h.pred) for name, h in made.items()}
    complete = ~np.any(list(gaps.values()), axis=0)
    first = next(iter(made.values()))
    if complete.sum() < 2 or (first.classes and np.ptp(first.obs[complete]) == 0):
        raise DataError(
            "Comparing needs at least two rows that every model predicts, and for a classifier "
            "rows of two classes."
        )
    if not complete.all():
        warn(
            f"{(~complete).sum()} rows are left out for every model, because "
            f"{listing(name for name, gap in gaps.items() if gap.any())} could not predict them."
        )
    return complete


def _with_event_first(held: HeldOut, positive: Hashable) -> HeldOut:
    if positive is None:
        return held
    if held.classes is None:
        raise ArgumentError("positive names a class, but this is a regression. Leave it out.")
    event = class_position(positive, held.classes)
    order = [event, *(k for k in range(len(held.classes)) if k != event)]
    chances = None if held.probabilities is None else held.probabilities[:, order]
    moved = np.argsort(order)
    return HeldOut(
        moved[held.obs], moved[held.pred], chances, tuple(held.classes[k] for k in order)
    )


def _yardsticks(metric: Metric | Sequence[Metric] | None, example: HeldOut) -> list[Yardstick]:
    if metric is None:
        has_curve = len(example.classes or ()) == 2 and example.probabilities is not None
        metric = "RMSE" if example.classes is None else "ROC" if has_curve else "Accuracy"
    several: Any = metric if isinstance(metric, list | tuple) else [metric]
    found = [stick for each in several for stick in yardsticks(each, example)]
    if not found or len({stick.name for stick in found}) < len(found):
        raise ArgumentError(
            "metric needs one or more metrics with different names, but has "
            f"{listing(stick.name for stick in found) or 'none'}."
        )
    return found


def _differences(
    stick: Yardstick,
    held: Sequence[HeldOut],
    scores: pd.DataFrame,
    groups: IntArray | None,
    level: float,
    times: int,
    stream: RandomStream,
) -> pd.DataFrame:
    from scipy.special import stdtr, stdtrit

    others = len(held) - 1
    contrasts = np.hstack([np.ones((others, 1)), -np.eye(others)])
    error = standard_errors(stick, held, contrasts, groups, times, stream)
    values = scores[stick.name].to_numpy()
    gap = values[0] - values[1:]
    df = (len(held[0].obs) if groups is None else len(np.unique(groups))) - 1
    half = stdtrit(df, (1 + level) / 2) * error
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = np.where(gap == 0, 1.0, 2 * stdtr(df, -np.abs(gap) / error))
    columns = {"difference": gap, "se": error, "lwr": gap - half, "upr": gap + half}
    return pd.DataFrame(columns | {"p_value": p_value}, scores.index[1:])


def _four_digits(value: float) -> str:
    return f"{value:.4g}"
