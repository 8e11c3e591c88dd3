"""Models fitted under one control: caretEnsemble's `caretList`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
import pandas as pd

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import NaAction, TableLike, VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.config import get_config
from pyensemble.core.departures import describe_departures
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, FitError, did_you_mean, listing, warn
from pyensemble.data.names import unique_names
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.ensemble.score_table import Summary, score_table
from pyensemble.ensemble.z_matrix import held_out_z, lay_out, new_z
from pyensemble.methods.spec import MethodsLike, ModelSpec, named_entries, tune_check
from pyensemble.model.import_report import import_table
from pyensemble.model.interface import Fitted, Model
from pyensemble.model.new_rows import Unseen, labelled_frame, predict_in_chunks
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import Train, describe_outcome, describe_sampling
from pyensemble.model.trimming import describe_trimming, trimmed_train, warn_of_kept_rows
from pyensemble.resampling.control import TrainControl
from pyensemble.rng import Seed, as_stream
from pyensemble.tuning.driver import train_models
from pyensemble.tuning.job import make_jobs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _NoSuchPosition(IndexError, KeyError):
    """An IndexError as for any list, and a KeyError so that `get` returns its default."""


class CaretList(Displayed, Fitted, Mapping[str, Train]):
    """An ordered mapping of names to fitted models.

    `models["rf"]` and `models[0]` are single models; `models[["rf", "gbm"]]` and `models[:2]` are
    shorter lists; `a + b` joins lists and models.

    Attributes
    ----------
    failures : dict
        Why each model that `continue_on_fail` left out had failed.
    """

    def __init__(
        self, models: Mapping[str, Train], failures: Mapping[str, str] | None = None
    ) -> None:
        if not models:
            raise ArgumentError("A list needs at least one model.")
        self._models = dict(models)
        self.failures = dict(failures or {})

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def __contains__(self, name: object) -> bool:
        return name in self._models

    @overload
    def __getitem__(self, key: str | int | np.integer[Any]) -> Train: ...
    @overload
    def __getitem__(
        self, key: slice | list[str] | list[int] | tuple[str | int, ...] | pd.Index
    ) -> "CaretList": ...
    def __getitem__(self, key: Any) -> "Train | CaretList":
        if isinstance(key, slice):
            key = list(self._models)[key]
        if isinstance(key, str) or not np.iterable(key):
            return self._models[self._name(key)]
        return CaretList({name: self._models[name] for name in map(self._name, key)})

    def __add__(self, other: Train | Mapping[str, Train]) -> "CaretList":
        return as_caret_list([self, other])

    def __radd__(self, other: Train | Mapping[str, Train]) -> "CaretList":
        return as_caret_list([other, self])

    __or__, __ror__ = __add__, __radd__

    def members(self) -> "CaretList":
        """The models by name, which for a list is the list itself."""
        return self

    def predict(
        self,
        newdata: TableLike | None = None,
        *,
        excluded_class_id: Hashable = 1,
        aggregate_resamples: bool = True,
        unseen: Unseen = "error",
        rng: Seed = None,
    ) -> pd.DataFrame:
        """Every member's predictions; without `newdata`, the held-out predictions Z.

        Parameters
        ----------
        newdata : DataFrame or array, optional
        excluded_class_id : int or label
            The class to leave out, counted from 1 as in R; 0 keeps all. By default a two-class Z
            thus holds the probability of the *second* level.
        aggregate_resamples : bool
            If False, Z has a row for each time that a row was held out, instead of their mean.
        unseen : {"error", "missing"}
            Refuse levels that training lacked, or take them as missing values, with a warning.
        rng : RandomStream or int, optional

        Returns
        -------
        DataFrame
            Columns are named `model`, or `model_level` where several classes remain. Z leaves out
            the training rows that were never held out.
        """
        layout = lay_out(self, excluded_class_id)
        if newdata is None:
            rows, z = held_out_z(self, layout, flag("aggregate_resamples", aggregate_resamples))
            return with_plain_names(labelled_frame(z, self[0].dataset.index[rows], layout.names))
        stream = as_stream(rng)
        index, z = predict_in_chunks(
            newdata, lambda rows: new_z(self, layout, rows, stream), unseen
        )
        return with_plain_names(labelled_frame(z, index, layout.names))

    @property
    def departures(self) -> tuple[str, ...]:
        """The departures from R that changed any of the models; see docs/porting.md."""
        return tuple(dict.fromkeys(name for model in self.values() for name in model.departures))

    @property
    def coverage(self) -> float:
        """The share of the training rows that every model held out at least once."""
        rows = [m.held_out[m.best].rows if m.held_out else np.empty(0) for m in self.values()]
        return len(np.unique(reduce(np.intersect1d, rows))) / len(self[0].dataset)

    def summary(self, metric: str | None = None) -> Summary:
        """Each model's resampled score, with the outcome, the resamples and any failures."""
        failed = "\n".join(f"Left out: {reason}" for reason in self.failures.values())
        title = f"List of {len(self)} model{'s' * (len(self) > 1)}"
        return Summary(title, self.describe(), score_table(list(self.items()), metric), note=failed)

    def plot(
        self,
        metric: str | None = None,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
    ) -> "Figure":
        """Each model's mean resampled score, give or take its standard deviation."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.scores import draw_scores

        figure = draw_scores(score_table(list(self.items()), metric), ax)
        return titled(figure, ax, main, xlab, ylab)

    @property
    def import_report(self) -> pd.DataFrame | None:
        """For a list from `r_compat.from_r`: what was checked, how, and the largest gap."""
        return import_table({name: model.import_checks for name, model in self.items()})

    def trim(self) -> "CaretList":
        """A new list without the training rows; see `Train.trim`. It can no longer be stacked."""
        slim = {name: trimmed_train(m, m.error_sizes_to_keep()) for name, m in self.items()}
        warn_of_kept_rows(slim)
        return CaretList(slim, self.failures)

    def describe(self) -> str:
        """The training data and the resamples, in two or three lines."""
        first = self[0]
        n = len(first.dataset)
        schemes = " and ".join(dict.fromkeys(model.folds.describe() for model in self.values()))
        lines = [f"{n} rows, {describe_outcome(first.levels)}", f"Resampling: {schemes}"]
        lines += describe_sampling(self)
        lines += describe_trimming(self)
        if 0 < (coverage := self.coverage) < 1:
            lines.append(f"Coverage: Z has the {round(coverage * n)} of {n} rows ever held out")
        return "\n".join([*lines, *describe_departures(self.departures)])

    def _blocks(self) -> Sequence[Block]:
        return self.summary()._blocks()

    def _name(self, key: Any) -> str:
        if isinstance(key, int | np.integer) and not isinstance(key, bool):
            if not -len(self) <= key < len(self):
                raise _NoSuchPosition(f"No model at position {key}; there are {len(self)}, from 0.")
            return list(self._models)[key]
        if key not in self._models:
            raise KeyError(f"No model {key!r} among {listing(self)}.{did_you_mean(key, self)}")
        return str(key)


ModelsLike: TypeAlias = (
    Train
    | Mapping[str, Train | Mapping[str, Train]]
    | Iterable[Train | Mapping[str, Train] | tuple[str, Train]]
)
"""Fitted models and lists of them, which a dict or (name, model) pairs may name."""


@completing("data")
def caret_list(
    x: str | Recipe | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    tr_control: TrainControl | None = None,
    method_list: MethodsLike | None = None,
    tune_list: MethodsLike | None = None,
    metric: str | None = None,
    continue_on_fail: bool = False,
    aggregate_resamples: bool = True,
    weights: VectorLike | None = None,
    na_action: NaAction = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    cache_dir: str | Path | None = None,
    **train_args: object,
) -> CaretList:
    """Fit several models under shared resamples, as caretEnsemble's `caretList`.

    Parameters
    ----------
    x, y, data, weights, na_action, n_jobs, progress, rng, cache_dir
        As for `train`.
    tr_control : TrainControl, optional
        By default `default_control(y)`. Class probabilities and held-out predictions are always
        kept.
    method_list : list, optional
        Method names or scikit-learn estimators, each with its default tuning.
    tune_list : dict or list, optional
        Specs from `caret_model_spec`. As in R, they are fitted before `method_list`.
    metric : str, optional
        By default "RMSE", or "ROC" for two classes and "Accuracy" for more; if the control's
        summary lacks that, its first score.
    continue_on_fail : bool
        Leave out a model that fails, with a warning and an entry in `failures`.
    aggregate_resamples : bool
        In R, False keeps each held-out prediction, for `predict` and `caret_stack` to use under
        their own `aggregate_resamples=False`. Here they are kept either way.
    **train_args
        Further arguments of `train`. A learner's own argument goes to the members that have it.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "rpart"])
    >>> models.predict().shape
    (150, 2)
    """
    specs = member_specs(tune_list, method_list)
    flag("aggregate_resamples", aggregate_resamples)
    stream, carry_on = as_stream(rng), flag("continue_on_fail", continue_on_fail)
    jobs = make_jobs(
        specs,
        x,
        y,
        stream,
        data=data,
        weights=weights,
        na_action=na_action,
        control=tr_control,
        shared={"metric": metric, **train_args},
        for_stacking=True,
        as_r=get_config()["as_r"],
    )
    fitted, failures = train_models(jobs, stream, n_jobs, progress, cache_dir, carry_on)
    if not fitted:
        raise FitError("Every model failed.\n" + "\n".join(failures.values()))
    for name, reason in failures.items():
        warn(f"Left out {name!r}. {reason}")
    return CaretList(fitted, failures)


def as_caret_list(models: ModelsLike) -> CaretList:
    """Make a list out of models that were trained separately, as R's `as.caretList` and `c`.

    Parameters
    ----------
    models : dict or list
        Fitted models and lists. A model without a name takes its method's.
    """
    if isinstance(models, CaretList):
        return models
    entries: list[tuple[str, Train]] = []
    failures: dict[str, str] = {}
    for name, item in named_entries(models):
        if isinstance(item, Train):
            entries.append((item.method if name is None else name, item))
        elif isinstance(item, Mapping):
            inner = as_caret_list(item)
            entries += [(f"{name}.{key}" if name else key, model) for key, model in inner.items()]
            failures |= inner.failures
        elif isinstance(item, Model) and item.unadjusted() is not item:
            raise ArgumentError(
                "A calibrated or thresholded model cannot be a member. List the models as they "
                "were, and adjust their stack; to compare them, pass a dict."
            )
        else:
            raise ArgumentError(
                f"Expected models from pe.train or pe.caret_list, but got a {type(item).__name__}. "
                "Fit names, specs and estimators with caret_list first."
            )
    names = unique_names(name for name, _ in entries)
    return CaretList(dict(zip(names, (model for _, model in entries), strict=True)), failures)


def member_specs(
    tune_list: MethodsLike | None, method_list: MethodsLike | None
) -> dict[str, ModelSpec]:
    """The members that a call asks for, by name: those of `tune_list` first."""
    methods: list[tuple[str | None, Any]] = []
    for name, method in named_entries(method_list):
        if name is None and isinstance(method, str) and (None, method) in methods:
            warn(f"method_list has {method!r} twice; as in R it is fitted once. Use tune_list.")
        else:
            methods.append((name, method))
    entries: list[Any] = [*named_entries(tune_list), *methods]
    specs = tune_check(entries)
    if not specs:
        raise ArgumentError('Name the models to fit, as in method_list=["rf", "glm"].')
    return specs
