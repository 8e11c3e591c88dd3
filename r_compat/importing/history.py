"""How an R model was tuned: its control, resamples, scores and held-out predictions."""

import re
from typing import Any

import numpy as np

from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import PyensembleError
from pyensemble.data.design import Task
from pyensemble.metrics import summaries
from pyensemble.model.held_out import HeldOutPredictions
from pyensemble.model.results import Scores
from pyensemble.resampling.bounds import read_bounds
from pyensemble.resampling.control import TrainControl
from pyensemble.resampling.folds import Fold, Folds, as_index
from pyensemble.resampling.partitions import Partitions
from r_compat.importing.refusals import require_within
from r_compat.importing.score_tables import HeldOutTable, ResampleTable, Tuning
from r_compat.rds.values import RValue, integers

_SUMMARIES = (
    summaries.default_summary,
    summaries.two_class_summary,
    summaries.mn_log_loss,
    summaries.pr_summary,
    summaries.multi_class_summary,
)
# The bootstrap's bias corrections also predict the training rows, under this name.
_APPARENT = "AllData"
_NO_ROWS = np.empty(0, np.int64)


def import_folds(control: RValue, tuning: Tuning, n_rows: int) -> Folds:
    """The control's own resamples or, once trimming has deleted them, what can be recovered."""
    scheme = control["method"].scalar()
    if scheme in ("none", "oob"):
        return Folds((), n_rows)
    if len(control["index"]):
        trained = [rows.integers().ravel() - 1 for rows in control["index"]]
        held_out = [rows.integers().ravel() - 1 for rows in control["indexOut"]] or [
            np.setdiff1d(np.arange(n_rows), rows) for rows in trained
        ]
        names = control["index"].names or Partitions.numbered("Resample", trained).names
        require_within(np.concatenate([*trained, *held_out]), n_rows, "resamples")
        folds = list(map(Fold, names, trained, held_out))
    else:
        traces = _traces(tuning.held_out, tuning.resample)
        folds = (
            _partition(traces, n_rows)
            or _time_slices(traces, control, n_rows)
            or [Fold(name, _NO_ROWS, _NO_ROWS) for name in traces]
        )
    return Folds(tuple(folds), n_rows, pooled=scheme == "LOOCV")


def _traces(held: HeldOutTable | None, resample: ResampleTable | None) -> dict[str, IntArray]:
    """Some of the rows that each resample held out.

    `caretList` averages a row's predictions, and names only one of the resamples that made them.
    """
    traces = dict.fromkeys(resample.fold_names if resample else (), _NO_ROWS)
    if held and not held.fold_names:
        traces |= Partitions.numbered("Fold", np.unique(held.rows)[:, None]).items()
    elif held:
        for number, name in enumerate(held.fold_names):
            traces[name] = np.unique(held.rows[held.fold == number])
    return {name: traces[name] for name in sorted(traces, key=_drawing_order) if name != _APPARENT}


def _drawing_order(name: str) -> tuple[list[int], str]:
    """Fold2.Rep1 comes before Fold1.Rep2."""
    return [int(digits) for digits in reversed(re.findall("[0-9]+", name))], name


def _partition(traces: dict[str, IntArray], n_rows: int) -> list[Fold]:
    """Plain cross-validation holds out each row once, so nothing of it is lost."""
    sizes = [len(rows) for rows in traces.values()]
    is_plain = all(re.fullmatch(r"Fold[0-9]+(\.Rep1)?", name) for name in traces)
    # Folds passed as `index` the wrong way round have these names too, but leave uneven traces.
    if not (is_plain and sum(sizes) == n_rows and sizes and max(sizes) <= 3 * min(sizes)):
        return []
    everything = np.arange(n_rows)
    return [Fold(name, np.setdiff1d(everything, rows), rows) for name, rows in traces.items()]


def _time_slices(traces: dict[str, IntArray], control: RValue, n_rows: int) -> list[Fold]:
    """caret names a slice after its last training row."""
    window = _count(control["initialWindow"]) if control["fixedWindow"].scalar() else None
    folds = []
    for name, rows in traces.items():
        named = re.fullmatch("Training([0-9]+)", name)
        end = int(named[1]) if named else n_rows
        if end >= n_rows or (rows < end).any():
            return []
        horizon = np.arange(end, min(end + (_count(control["horizon"]) or 1), n_rows))
        folds.append(Fold(name, np.arange(end)[-(window or end) :], np.union1d(rows, horizon)))
    return folds


def _fold_numbers(table: HeldOutTable | ResampleTable, folds: Folds) -> IntArray:
    """Each entry's position among the folds; -1 if it belongs to none."""
    if isinstance(table, HeldOutTable) and not table.fold_names:
        numbers = np.full(folds.n_rows, -1)
        for number, fold in enumerate(folds.folds):
            numbers[fold.held_out] = number
        return np.asarray(numbers[table.rows])
    position = {fold.name: number for number, fold in enumerate(folds.folds)}
    known = np.array([position.get(name, -1) for name in table.fold_names])
    return np.asarray(known[table.fold])


def import_held_out(
    held: HeldOutTable | None, folds: Folds, is_class: bool
) -> dict[int, HeldOutPredictions]:
    if not held or not folds.folds:
        return {}
    rows, fold, candidate = (
        held.rows,
        _fold_numbers(held, folds),
        held.candidate,
    )
    values = integers(held.values) if is_class else held.values
    chances = held.probabilities
    order = np.lexsort((rows, fold))
    order = order[(fold[order] >= 0) & (candidate[order] >= 0)]
    gathered = {}
    for number in np.unique(candidate[order]).tolist():
        own = order[candidate[order] == number]
        gathered[number] = HeldOutPredictions(
            rows[own], fold[own], values[own], None if chances is None else chances[own]
        )
    return gathered


def import_scores(tuning: Tuning, folds: Folds) -> Scores:
    """R keeps every candidate's means, but by default only the best one's scores by resample."""
    results, resample = tuning.results, tuning.resample
    if not results:
        return Scores((), np.empty((len(tuning.grid), 0, 0)))
    metrics = tuple(name for name in tuning.metrics if name in results)
    shape = (len(tuning.grid), 1 if folds.pooled else len(folds), len(metrics))
    values = np.full(shape, np.nan)
    if folds.pooled:
        values[:, 0] = np.column_stack([results[name] for name in metrics])
    elif resample and folds.folds:
        candidate, fold = resample.candidate, _fold_numbers(resample, folds)
        known = (fold >= 0) & (candidate >= 0)
        for j, name in enumerate(metrics):
            if name in resample.scores:
                values[candidate[known], fold[known], j] = resample.scores[name][known]
    return Scores(metrics, values, results)


def import_seeds(control: RValue, folds: Folds) -> tuple[IntArray, int | None]:
    """The fits' seeds, a row per resample, and the final model's."""
    given = control["seeds"] if control["seeds"].kind == "list" else ()
    *each, final = [seeds.numbers() for seeds in given] or [np.empty(0)]
    is_table = len(each) == len(folds) and len({len(row) for row in each}) == 1
    seeds = integers(np.array(each)) if is_table else np.empty((len(folds), 0), np.int64)
    return seeds, int(final[0]) if len(final) else None


def import_control(control: RValue, folds: Folds, metrics: list[str], task: Task) -> TrainControl:
    """A control that gives further models the same resamples, if those are known."""
    saved, class_probs = control["savePredictions"].scalar(), control["classProbs"].scalar(False)
    sampling = control["sampling"]["name"].scalar() or control["sampling"].scalar()
    index, index_out = as_index([fold for fold in folds.folds if fold.train.size])
    return TrainControl(
        method=control["method"].scalar("boot"),
        number=_count(control["number"]) or 1,
        repeats=_count(control["repeats"]) or 1,
        p=control["p"].scalar(0.75),
        search=control["search"].scalar("grid"),
        index=index or None,
        index_out=index_out or None,
        initial_window=_count(control["initialWindow"]),
        horizon=_count(control["horizon"]) or 1,
        fixed_window=bool(control["fixedWindow"].scalar(True)),
        skip=_count(control["skip"]) or 0,
        sampling=sampling if sampling in ("down", "up") else None,
        save_predictions=saved if isinstance(saved, str) else "all" if saved else "none",
        class_probs=bool(class_probs),
        summary_function=_summary_giving(metrics, task, class_probs),
        selection_function=_selection_rule(control["selectionFunction"]),
        return_data=bool(control["returnData"].scalar()),
        return_resamp=control["returnResamp"].scalar("final"),
        prediction_bounds=read_bounds(
            [end.scalar() for end in control["predictionBounds"]] or None
        ),
    )


def _selection_rule(rule: RValue) -> Any:
    """Where the control holds one of caret's rules itself, its third argument tells which."""
    if rule.kind != "closure":
        return rule.scalar("best")
    return {"num": "oneSE", "tol": "tolerance"}.get(rule["arguments"][2].scalar(), "best")


def _count(stored: RValue) -> int | None:
    value = stored.scalar()
    return int(value) if isinstance(value, int | float) and value >= 0 else None


def _summary_giving(metrics: list[str], task: Task, class_probs: bool) -> Any:
    for summary in _SUMMARIES:
        try:
            if set(summaries.metric_names(summary, task, class_probs) or ()) == set(metrics):
                return summary
        except PyensembleError:  # It is for another kind of outcome.
            continue
    return summaries.default_summary
