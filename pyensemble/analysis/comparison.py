"""Models compared resample by resample: caret's `resamples`, `diff` and `modelCor`."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice, fraction
from pyensemble.core.config import get_config
from pyensemble.core.display import Block, Displayed, Table
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.names import unique_names
from pyensemble.ensemble.lists import as_caret_list
from pyensemble.ensemble.matching import require_same_rows
from pyensemble.ensemble.score_table import score_table
from pyensemble.ensemble.z_matrix import lay_out, new_z
from pyensemble.methods.spec import named_entries
from pyensemble.model.interface import Fitted, Model
from pyensemble.model.new_rows import labelled_frame, predict_in_chunks
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import Train
from pyensemble.rng import Seed, as_stream

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Compared: TypeAlias = Fitted | Mapping[str, Fitted] | Sequence[Fitted | tuple[str, Fitted]]
Correlation: TypeAlias = Literal["pearson", "spearman", "kendall"]
ResamplesPlot: TypeAlias = Literal["dot", "box", "density", "scatter", "splom"]


_R_HEADINGS = {
    "Min": "Min.",
    "1st Qu": "1st Qu.",
    "3rd Qu": "3rd Qu.",
    "Max": "Max.",
    "NAs": "NA's",
}


class ResamplesSummary(Table):
    """The quartiles, mean and number missing, by metric and model."""

    @property
    def statistics(self) -> dict[str, pd.DataFrame]:
        """R's `summary(resamples)$statistics`: a table per metric, under R's headings."""
        table = self.rename(columns=_R_HEADINGS)
        return {
            str(metric): Table(rows.droplevel("metric").rename_axis(None))
            for metric, rows in table.groupby(level="metric", sort=False)
        }


@dataclass(frozen=True, eq=False, repr=False)
class Resamples(Displayed):
    """Several models' scores in each resample. `resamples["ROC"]` has a column per model.

    Attributes
    ----------
    scores : dict
        For each metric, a frame with a row per resample and a column per model.
    unpaired : tuple of str
        Stacks whose own resamples differ from the others', and so cannot be paired with them.
    by_position : tuple of str
        Models whose resamples differ from the first one's, and are matched by number as in R.
    """

    scores: Mapping[str, pd.DataFrame]
    unpaired: tuple[str, ...] = ()
    by_position: tuple[str, ...] = ()

    @property
    def metrics(self) -> list[str]:
        return list(self.scores)

    @property
    def models(self) -> list[str]:
        return list(self[None].columns)

    @property
    def values(self) -> pd.DataFrame:
        """All scores in R's layout: `Resample`, then a column `model~metric` for each pair."""
        columns = {f"{name}~{m}": self[m][name] for name in self.models for m in self.metrics}
        return with_plain_names(pd.DataFrame(columns).reset_index())

    def __getitem__(self, metric: str | None) -> pd.DataFrame:
        return self.scores[choice("metric", metric or self.metrics[0], self.metrics)]

    def summary(self) -> ResamplesSummary:
        """The quartiles, mean and number missing of each metric and model; also as `statistics`."""
        tables = {metric: self._statistics(metric) for metric in self.metrics}
        return ResamplesSummary(pd.concat(tables, names=["metric", "model"]))

    def diff(self, metric: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """Paired t tests of every pair of models, as caret's `diff`.

        Returns
        -------
        DataFrame
            By metric and pair (`model`, `other`): the mean `difference`, model minus other, its
            interval `lwr` to `upr`, and `p_value`. Both are Bonferroni-adjusted for the number of
            pairs. Resamples share training rows, so such tests find differences too readily.
        """
        level = fraction("level", level)
        pairs = list(itertools.combinations(self.paired(metric).columns, 2))
        rows = {
            (name, a, b): _paired_test((self[name][a] - self[name][b]).dropna(), level, len(pairs))
            for name in (self.metrics if metric is None else [metric])
            for a, b in pairs
        }
        index = pd.MultiIndex.from_tuples(rows, names=["metric", "model", "other"])
        return Table(list(rows.values()), index)

    def plot(
        self,
        kind: ResamplesPlot = "dot",
        metric: str | None = None,
        *,
        models: Sequence[str] | None = None,
        differences: bool = False,
        level: float = 0.95,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """Plot the scores, as R's `dotplot`, `bwplot`, `densityplot`, `xyplot` and `splom`.

        Parameters
        ----------
        kind : {"dot", "box", "density", "scatter", "splom"}
            Means with t intervals, boxes, densities, the first two models against each other, or
            all pairs.
        metric : str, optional
            By default "dot" and "box" have a panel per metric, and the others show the first.
        models : list of str, optional
            The models to show, in this order.
        differences : bool
            Show paired differences: the intervals of `diff`, boxes, or for "scatter" the
            difference against the mean.
        level : float
        ax : matplotlib Axes, optional
        main, xlab, ylab : str, optional
            The title and the axes' labels.
        """
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.comparisons import plot_resamples

        figure = plot_resamples(self, kind, metric, models, differences, level, ax)
        return titled(figure, ax, main, xlab, ylab)

    def paired(self, metric: str | None = None) -> pd.DataFrame:
        """The scores of one metric, provided that they can be paired by resample."""
        if self.unpaired:
            raise DataError(
                f"{listing(self.unpaired)} used other resamples than the rest, so scores cannot be "
                "paired. To see whether a stack beats its members, use pe.compare_models(stack, "
                "test_rows), or without test rows pe.cv_super_learner. To pair the members alone, "
                "use pe.resamples(stack.models). A stack shares their resamples only if its "
                "tr_control has the same explicit index."
            )
        if len(self.models) < 2:
            raise ArgumentError("Comparing needs at least two models.")
        return self[metric]

    def _statistics(self, metric: str) -> pd.DataFrame:
        scores = self[metric]
        table = scores.describe().T[["min", "25%", "50%", "mean", "75%", "max"]]
        table.columns = ["Min", "1st Qu", "Median", "Mean", "3rd Qu", "Max"]
        scored = pd.concat(self.scores.values()).notna().groupby(level=0).any().sum()
        return table.assign(NAs=scored - scores.notna().sum())

    def _blocks(self) -> Sequence[Block]:
        blocks: list[Block] = [f"Resampled scores of {', '.join(self.models)}"]
        for metric in self.metrics:
            blocks += [metric, self._statistics(metric).rename_axis(None)]
        others = (*self.unpaired, *self.by_position)
        note = f"{listing(others)} used other resamples, so is not paired with the rest."
        return [*blocks, note] if others else blocks


def resamples(models: Compared) -> Resamples:
    """Collect the resampled scores of models, as caret's `resamples`.

    Models with equally many resamples, but different ones, are taken as in R, with a warning.

    Parameters
    ----------
    models : Train, CaretList, CaretStack, fitted SuperLearner, or a dict or list of them
        A stack on its own stands beside its members.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "rpart"])
    >>> pe.resamples(models)["RMSE"].shape
    (5, 2)
    """
    entries = named_models(models)
    fitted = {name: model.tuned for name, model in entries.items()}
    for name, model in fitted.items():
        if model.trimmed:
            raise DataError(
                f"Model {name!r} was trimmed of its resamples' rows, so its scores cannot be "
                "paired. Compare the models before trim(), or use extract_metric."
            )
        if model.folds.pooled or not model.folds.folds or not model.scores.metrics:
            raise DataError(
                f'Model {name!r} has no score per resample under "LOOCV", "oob" or "none". Use '
                '"cv" or "boot", or compare with extract_metric.'
            )
    single = {name: fitted[name] for name, model in entries.items() if not model.members()}
    if single:
        require_same_rows(single, "Their scores cannot be compared.")
    plain = {name: model for name, model in single.items() if not model.is_meta_learner}
    first_name, first = next(iter((plain or fitted).items()))
    others = [name for name, model in fitted.items() if not _is_paired(model, first)]
    # R treats a meta-learner like any other model.
    matched = fitted if get_config()["as_r"] else plain
    alike = {name for name, model in matched.items() if len(model.folds) == len(first.folds)}
    by_position = tuple(name for name in others if name in alike)
    unpaired = tuple(name for name in others if name not in alike)
    _check_pairing(first_name, by_position, [name for name in unpaired if name in plain])
    tables = {name: model.resampled_scores() for name, model in fitted.items()}
    labels = first.resampled_scores().index
    tables = {k: t if k in unpaired else t.set_axis(labels) for k, t in tables.items()}
    scores = {m: pd.DataFrame({k: t[m] for k, t in tables.items()}) for m in _metrics(tables)}
    plain_scores = {metric: with_plain_names(table) for metric, table in scores.items()}
    return Resamples(plain_scores, unpaired, by_position)


def model_cor(
    resamples: Resamples | Compared, metric: str | None = None, *, method: Correlation = "pearson"
) -> pd.DataFrame:
    """The correlation of models' *scores* across resamples, as caret's `modelCor`.

    It says whether models find the same resamples hard. For whether they predict alike, see
    `prediction_cor`.

    Parameters
    ----------
    resamples : Resamples
        Or anything that `resamples` takes.
    metric : str, optional
        By default the first, in alphabetical order as in R.
    method : {"pearson", "spearman", "kendall"}
    """
    scores = _as_resamples(resamples).paired(metric)
    return _correlations(scores, method)


def prediction_cor(
    models: Compared,
    newdata: TableLike | None = None,
    *,
    method: Correlation = "pearson",
    rng: Seed = None,
) -> pd.DataFrame:
    """The correlation of the members' *predictions*: the held-out ones, or those of `newdata`."""
    members = models.members() if isinstance(models, Fitted) else {}
    found = members or named_models(models)
    tuned = as_caret_list({name: each.tuned for name, each in found.items()})
    if newdata is None:
        return _correlations(tuned.predict(), method)
    layout, stream = lay_out(tuned, 1), as_stream(rng)
    index, z = predict_in_chunks(newdata, lambda rows: new_z(found, layout, rows, stream))
    return _correlations(labelled_frame(z, index, layout.names), method)


def extract_metric(model: Compared, metric: str | None = None) -> pd.DataFrame:
    """The best candidate's mean score and its standard deviation, as `extractMetric`.

    Parameters
    ----------
    model : Train, CaretList, CaretStack, fitted SuperLearner, or a dict or list of them
    metric : str, optional
        By default the one that each model was tuned by.

    Returns
    -------
    DataFrame
        Columns `model_name`, `metric`, `value` and `sd`. A stack comes before its members.
    """
    ensemble = _as_ensemble(model)
    if ensemble is None:
        models = named_models(model)
    else:
        models = named_models([("ensemble", ensemble), *ensemble.members().items()])
        metric = metric or (ensemble.tuned.metric if ensemble.tuned.scores.metrics else None)
    return score_table([(name, each.tuned) for name, each in models.items()], metric)


def _correlations(table: pd.DataFrame, method: Correlation) -> pd.DataFrame:
    choice("method", method, get_args(Correlation))
    return Table(table.corr(method))


def _as_resamples(given: Resamples | Compared) -> Resamples:
    return given if isinstance(given, Resamples) else resamples(given)


def _as_ensemble(given: object) -> Model | None:
    return given.as_model() if isinstance(given, Fitted) and given.members() else None


def named_models(models: Compared) -> dict[str, Model]:
    """Fitted models by name. An ensemble on its own stands beside its members."""
    ensemble = _as_ensemble(models)
    given = models if ensemble is None else [*ensemble.members().items(), ensemble]
    entries: list[tuple[str, Model]] = []
    for name, item in named_entries(given):
        if not isinstance(item, Fitted):
            entries += as_caret_list([item if name is None else (name, item)]).items()
        elif (model := item.as_model()) is None:
            entries += item.members().items()
        else:
            entries.append((name or ("ensemble" if model.members() else model.tuned.method), model))
    if not entries:
        raise ArgumentError("There are no models to compare.")
    names = unique_names(name for name, _ in entries)
    return dict(zip(names, (model for _, model in entries), strict=True))


def _check_pairing(first: str, by_position: Sequence[str], uneven: Sequence[str]) -> None:
    advice = "Give them one index, or call set_seed with the same seed before each train."
    if uneven:
        raise DataError(
            f"The resamples (folds) of {listing(uneven)} differ from those of {first!r}, even in "
            f"number, so their scores cannot be paired. {advice}"
        )
    if by_position:
        warn(
            f"The resamples (folds) of {listing(by_position)} differ from those of {first!r}, so "
            "their scores are unpaired. As in R they are matched by number, which leaves summaries "
            f"sound, but correlations and paired tests meaningless. {advice}"
        )


def _is_paired(model: Train, first: Train) -> bool:
    """By row label, since Z lacks the rows that were never held out."""
    n_rows = len(first.dataset)
    unlabelled = any(m.dataset.index.equals(pd.RangeIndex(n_rows)) for m in (model, first))
    if unlabelled and len(model.dataset) == n_rows:  # A model from R knows only positions.
        return model.folds.same_as(first.folds)
    return len(model.folds) == len(first.folds) and all(
        set(model.dataset.index[a.held_out]) == set(first.dataset.index[b.held_out])
        for a, b in zip(model.folds.folds, first.folds.folds, strict=True)
    )


def _metrics(tables: Mapping[str, pd.DataFrame]) -> list[str]:
    every = {metric for table in tables.values() for metric in table.columns}
    common = {metric for metric in every if all(metric in table for table in tables.values())}
    if not common:
        raise DataError(
            "The models have no metric in common. Train them with the same summary, or score them "
            "on test rows with pe.compare_models."
        )
    if common != every:
        warn(f"Not every model has {listing(sorted(every - common))}; left out.")
    return sorted(common, key=str.casefold)


def _paired_test(differences: pd.Series, level: float, n_pairs: int) -> dict[str, float]:
    from scipy import stats

    mean, error = differences.agg(["mean", "sem"]).tolist()
    df = len(differences) - 1
    half = stats.t.ppf(1 - (1 - level) / n_pairs / 2, df) * error
    p_value = min(2 * stats.t.sf(abs(mean) / error, df) * n_pairs, 1.0) if error > 0 else np.nan
    return {"difference": mean, "lwr": mean - half, "upr": mean + half, "p_value": p_value}
