"""From a call's arguments to a checked job for each model, reading the data once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import warn
from pyensemble.data.dataset import Dataset, Table, read_dataset, read_table
from pyensemble.data.features import select
from pyensemble.data.outcome import per_row, read_weights
from pyensemble.methods.spec import ModelSpec
from pyensemble.resampling.control import TrainControl, default_control, default_metric
from pyensemble.resampling.folds import largest_position, moved_onto
from pyensemble.resampling.partitions import group_codes
from pyensemble.rng import RandomStream
from pyensemble.tuning.job import Job, make_job
from pyensemble.tuning.request import Request, check_control, read_requests


@dataclass(frozen=True, eq=False)
class Setup:
    """What all of a call's models share.

    Attributes
    ----------
    control : None asks for caretEnsemble's default, whose folds come from the main stream.
    arguments : further arguments of `train`, for every model.
    for_stacking : whether caretEnsemble's rules apply: held-out probabilities are kept whatever
        the control says, and two classes are tuned by ROC where the summary has it.
    """

    x: Any
    y: Any
    data: Any
    weights: Any
    na_action: str
    control: TrainControl | None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    for_stacking: bool = False


def make_jobs(specs: Mapping[str, ModelSpec], setup: Setup, stream: RandomStream) -> list[Job]:
    requests = read_requests(specs, setup.arguments)
    control = check_control(setup.control)
    table = read_table(setup.x, setup.y, setup.data)
    selections = [select(table, r.columns, r.formula, r.carried) for r in requests]
    used = [name for chosen in selections for name in (*chosen.predictors, *chosen.carried)]
    weights = None if setup.weights is False else setup.weights
    groups = control.groups if control else None
    dataset, kept = read_dataset(table, used, weights, groups, setup.na_action)
    if control is None:
        control = default_control(dataset.observed(), rng=stream)
    else:
        control = _after_omission(control, kept, len(table.frame))
    classes = dataset.outcome.classes or ()
    usual = default_metric(bool(classes), setup.for_stacking and len(classes) == 2)
    jobs = []
    for request, selection in zip(requests, selections, strict=True):
        own = request.tr_control and _after_omission(request.tr_control, kept, len(table.frame))
        ruling = own or control
        if setup.for_stacking:
            saved = "all" if ruling.save_predictions == "all" else "final"
            ruling = replace(ruling, class_probs=bool(classes), save_predictions=saved)
        rows = _own_rows(request, dataset, table, kept)
        jobs.append(make_job(request, selection, rows, ruling, usual, stream.sample_kind))
    return jobs


def _own_rows(request: Request, dataset: Dataset, table: Table, kept: IntArray) -> Dataset:
    """The data set, with the weights and groups that a model has to itself."""

    def column(values: Any, what: str) -> Any:
        return per_row(values, table.frame.index, what, table.has_index).iloc[kept]

    if request.weights is False:
        dataset = replace(dataset, weights=None)
    elif request.weights is not None:
        dataset = replace(dataset, weights=read_weights(column(request.weights, "weights")))
    if request.tr_control and request.tr_control.groups is not None:
        dataset = replace(dataset, groups=group_codes(column(request.tr_control.groups, "groups")))
    return dataset


def _after_omission(control: TrainControl, kept: IntArray, n_given: int) -> TrainControl:
    if len(kept) == n_given or control.index is None:
        return control
    if largest_position(control) >= len(kept):
        return moved_onto(control, kept, n_given)
    warn(
        f"index stays within the {len(kept)} complete rows, so as in R its positions are taken to "
        "count those rows only. Drop the incomplete rows yourself to leave no doubt."
    )
    return control
