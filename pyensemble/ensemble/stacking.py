"""Fitting a meta-learner to the members' predictions: `caretStack` and `caretEnsemble`."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import NaAction, TableLike, VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.arrays import IntArray
from pyensemble.core.config import get_config
from pyensemble.core.departures import announced, depart, departure_names
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.outcome import per_row
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.lists import CaretList, ModelsLike, as_caret_list
from pyensemble.ensemble.meta_control import meta_control, time_gap
from pyensemble.ensemble.stack import CaretStack, with_columns
from pyensemble.ensemble.z_matrix import held_out_z, lay_out
from pyensemble.methods.registry import ENSEMBLE_METHOD
from pyensemble.methods.spec import MethodLike, ModelSpec, caret_model_spec
from pyensemble.model.new_rows import labelled_frame
from pyensemble.model.train import Train
from pyensemble.resampling.control import TrainControl
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.tuning.driver import train_models
from pyensemble.tuning.job import make_jobs
from pyensemble.tuning.options import (
    carried_columns,
    check_control,
    check_spec,
    deferring,
    overridden,
    read_as_r,
)


class _MetaRows(NamedTuple):
    """What the meta-learner is fitted to."""

    z: pd.DataFrame
    y: pd.Series
    weights: Any
    control: TrainControl | None


@completing("all_models", "new_x", "new_y", "method", "metric", "tr_control", "excluded_class_id")
def caret_stack(
    all_models: ModelsLike,
    new_x: TableLike | None = None,
    new_y: VectorLike | None = None,
    *,
    method: MethodLike = "rf",
    metric: str | None = None,
    tr_control: TrainControl | None = None,
    excluded_class_id: Hashable = 1,
    original_features: str | Iterable[Hashable] | None = None,
    aggregate_resamples: bool = True,
    weights: VectorLike | Literal[False] | None = None,
    na_action: NaAction = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    cache_dir: str | Path | None = None,
    **train_args: object,
) -> CaretStack:
    """Fit a meta-learner to the members' held-out predictions, as caretEnsemble's `caretStack`.

    Parameters
    ----------
    all_models : CaretList
        Or anything that `as_caret_list` takes. The outcome is the first member's.
    new_x, new_y : optional
        Stack on the members' predictions of these other rows instead.
    method : str, ModelSpec or scikit-learn estimator
        Any method of `train`, or a combiner: "mean", "majority_vote", "soft_vote", "greedy",
        "nnls", "nnloglik", "convex", "auc" or "discrete".
    metric : str, optional
        As for `caret_list`.
    tr_control : TrainControl, optional
        By default 5-fold cross-validation. The members' groups and time order carry over, except
        under `as_r`.
    excluded_class_id : int or label
        The class left out of Z, counted from 1; 0 keeps all. Combiners keep all, but for
        "greedy" under `as_r`.
    original_features : list, optional
        Columns of the data that the meta-learner sees beside Z.
    aggregate_resamples : bool
        If False, each held-out prediction is a row of its own; a row's repeats share a fold.
    weights : array-like or False, optional
        Case weights. By default the members' own, or none under `as_r`; False for none.
    na_action, n_jobs, progress, rng, cache_dir, **train_args
        As for `train`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "rpart"])
    >>> pe.caret_stack(models, method="lm").predict(iris).shape
    (150,)
    """
    models, stream = as_caret_list(all_models), as_stream(rng)
    spec, as_r = overridden(method, train_args, metric=metric), get_config()["as_r"]
    name = spec.method.name
    spec = read_as_r({name: spec}, {})[name] if as_r else spec
    spec = deferring(spec, tr_control=tr_control, weights=weights)
    with announced() as found:
        excluded = _excluded_class(spec, models, excluded_class_id, as_r)
        spec, extra = _with_inputs(spec, models, lay_out(models, excluded).names, original_features)
        control = check_control(tr_control)
        if new_x is None and new_y is None:
            aggregate = flag("aggregate_resamples", aggregate_resamples)
            weights = _inherited_weights(models, spec, as_r) if weights is None else weights
            rows = _training_rows(
                models, excluded, extra, weights, control, aggregate, stream, as_r
            )
        else:
            rows = _new_rows(models, excluded, extra, new_x, new_y, stream)
            rows = rows._replace(weights=weights, control=control)
        jobs = make_jobs(
            {name: spec},
            rows.z,
            rows.y,
            stream,
            weights=rows.weights,
            na_action=na_action,
            control=rows.control,
            for_stacking=True,
            as_r=as_r,
        )
        fitted, _ = train_models(jobs, stream, n_jobs, progress, cache_dir)
    meta = replace(fitted[name], departures=departure_names(found))
    if new_x is None:
        _warn_if_time_is_ignored(models, meta, as_r)
    return CaretStack(models, meta, excluded, tuple(extra), on_new_data=new_x is not None)


def caret_ensemble(
    all_models: ModelsLike, *, excluded_class_id: Hashable = 0, **stack_args: object
) -> CaretStack:
    """A greedily weighted average of the members, as caretEnsemble's `caretEnsemble`.

    `stack_args` go to `caret_stack`. The combiner needs every class, so `excluded_class_id`
    is taken as 0, except under `as_r`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> iris = pe.datasets.load_iris()
    >>> models = pe.caret_list("Sepal.Length ~ .", data=iris, method_list=["lm", "rpart"])
    >>> float(pe.caret_ensemble(models).weights.sum().round(9))
    1.0
    """
    if "method" in stack_args:
        raise ArgumentError("caret_ensemble has no choice of method. Use caret_stack for that.")
    arguments: dict[str, Any] = {"tune_length": 1, **stack_args}
    return caret_stack(
        all_models, method=ENSEMBLE_METHOD, excluded_class_id=excluded_class_id, **arguments
    )


def _excluded_class(spec: ModelSpec, models: CaretList, asked: Hashable, as_r: bool) -> Hashable:
    if not spec.method.combines_members:
        return asked
    has_classes = any(model.levels is not None for model in models.values())
    if spec.method.name != ENSEMBLE_METHOD or asked == 0 or not has_classes:
        return 0
    need = "The greedy combiner needs every class"
    if as_r:
        warn(
            f"{need}, but as in R one is left out, so it predicts badly. Pass excluded_class_id=0."
        )
        return asked
    depart("greedy_classes", f"{need}, so excluded_class_id is taken as 0.")
    return 0


def _with_inputs(
    spec: ModelSpec, models: CaretList, z_names: Sequence[str], original_features: Any
) -> tuple[ModelSpec, list[Hashable]]:
    """The spec with its predictors settled, and the data's columns that must stand beside Z."""
    given = [original_features] if isinstance(original_features, str) else original_features
    features = [] if given is None else list(dict.fromkeys(given))
    if clashing := [name for name in features if name in z_names]:
        raise ArgumentError(f"{listing(clashing)} names both a feature and a model. Rename one.")
    carried = carried_columns(check_spec(spec))
    extra = [*features, *(name for name in carried if name not in (*z_names, *features))]
    hidden: dict[str, Any] = {}
    if spec.method.combines_members:
        if unusable := [name for name in features if name not in carried]:
            raise ArgumentError(
                f"{spec.method.name!r} only weighs the members, and cannot use {listing(unusable)}."
                ' Stack with a method such as "glm" or "rf" to use original_features.'
            )
        hidden["members"], features = tuple(models), []
    if len(extra) > len(features) and not {"columns", "formula"} & spec.arguments.keys():
        hidden["columns"] = [*z_names, *features]
    return caret_model_spec(spec, **hidden), extra


def _training_rows(
    models: CaretList,
    excluded: Any,
    extra: Sequence[Hashable],
    weights: Any,
    control: TrainControl | None,
    aggregate: bool,
    stream: RandomStream,
    as_r: bool,
) -> _MetaRows:
    layout, data = lay_out(models, excluded), models[0].dataset
    origins, values = held_out_z(models, layout, aggregate)
    z = labelled_frame(values, data.index[origins], layout.names)
    if extra:
        z = with_columns(z, _training_columns(models, extra, z.columns).iloc[origins], extra)
    weights = _weights(models, weights, origins)
    control = meta_control(control, models, origins, stream, as_r)
    return _MetaRows(z, data.observed().iloc[origins], weights, control)


def _training_columns(
    models: CaretList, names: Sequence[Hashable], z_names: pd.Index
) -> pd.DataFrame:
    columns: dict[Hashable, Any] = {}
    for data in dict.fromkeys(model.dataset for model in models.values()):
        frame = data.frame()
        columns |= {
            name: frame[name].array for name in names if frame is not None and name in frame
        }
    if absent := [name for name in names if name not in columns]:
        raise DataError(
            f"No member kept a column {listing(absent)}, and Z has {listing(z_names)}. Use a "
            "column that some member is fitted to (with return_data=True), or stack on new_x and "
            "new_y."
        )
    return pd.DataFrame(columns)


def _inherited_weights(models: CaretList, spec: ModelSpec, as_r: bool) -> Any:
    """The members' case weights, or False if the meta-learner gets none of theirs."""
    own = (model.dataset.weights for model in models.values())
    weights = next((weights for weights in own if weights is not None), None)
    if weights is None or spec.arguments.get("weights") is not None:
        return False
    if as_r:
        warn("As in R, the meta-learner ignores the members' case weights. Pass it weights= too.")
        return False
    depart("inherited_weights")
    return weights


def _weights(models: CaretList, given: Any, origins: IntArray) -> Any:
    data = models[0].dataset
    if given is False:
        return None
    if np.size(given) == len(origins) != len(data):
        return given
    return per_row(given, data.index, "weights").to_numpy()[origins]


def _new_rows(
    models: CaretList,
    excluded: Any,
    extra: Sequence[Hashable],
    new_x: Any,
    new_y: Any,
    stream: RandomStream,
) -> _MetaRows:
    if new_x is None or new_y is None:
        raise ArgumentError("Pass both new_x and new_y, or neither; name other arguments.")
    frame = as_frame(new_x, "new_x")
    y = per_row(new_y, frame.index, "new_y", isinstance(new_x, pd.DataFrame))
    z = models.predict(frame, excluded_class_id=excluded, rng=stream)
    _warn_if_leaking(models, frame)
    return _MetaRows(with_columns(z, frame, extra), _in_members_order(y, models), None, None)


def _in_members_order(y: pd.Series, models: CaretList) -> pd.Series:
    """Z's class columns are in the members' order, so the same classes must be here too."""
    labels = set(y.dropna())
    for model in models.values():
        if model.levels is not None and labels <= set(model.levels):
            return y.astype(object).astype(pd.CategoricalDtype(list(model.levels)))
    return y


def _warn_if_leaking(models: CaretList, frame: pd.DataFrame) -> None:
    if any(data.resembles(frame) for data in {model.dataset for model in models.values()}):
        warn(
            "new_x holds rows that the members were trained on. That leaks: the stack will "
            "favour whichever member overfits most. Leave new_x out to stack on Z."
        )


def _warn_if_time_is_ignored(models: CaretList, meta: Train, as_r: bool) -> None:
    in_time = time_gap(models) is not None
    if in_time and meta.folds.folds and meta.folds.time_gap is None:
        advice = "That is as in R; give" if as_r else "Leave tr_control out, or give"
        warn(
            "The members' resamples keep time order, but the meta-learner's do not, so its scores "
            f"use the future. {advice} it time slices."
        )
