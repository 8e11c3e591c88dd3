"""Any metric that a user may name, and its standard error on a set of rows."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer, get_scorer_names

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import ArgumentError, did_you_mean, listing
from pyensemble.data.design import task_of
from pyensemble.metrics import scores
from pyensemble.metrics.delong import area_influences
from pyensemble.metrics.predictions import HeldOut
from pyensemble.metrics.summaries import maximizes, metrics_for, score, summary_with
from pyensemble.rng import RandomStream
from pyensemble.subsets.gains import Stored, scoring_name

Metric: TypeAlias = str | Callable[..., Any]
"""A name of caret's or scikit-learn's, a summary function, a scorer, or f(observed, predicted)."""

_OF_PROBABILITIES = ("ROC", "AUC", "prAUC", "logLoss", "Brier")


class Yardstick(NamedTuple):
    """One metric. `influences` gives each row's part in its error, where a formula is known."""

    name: str
    maximize: bool | None
    compute: Callable[[HeldOut], float]
    influences: Callable[[HeldOut], FloatArray] | None = None


def yardsticks(metric: Metric, example: HeldOut) -> list[Yardstick]:
    """What `metric` measures; a summary function may measure several things."""
    if isinstance(metric, str):
        return [_named(metric, example)]
    if not callable(metric):
        raise ArgumentError(f"metric must be a name or a function, not {metric!r:.80}.")
    if type(metric).__module__.startswith("sklearn.metrics"):
        return [_of_scorer(scoring_name(metric, ""), metric)]
    parameters = inspect.signature(metric).parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    if len(required) == 2 and required[1] != "lev":
        return [_of_pair(metric, required, example)]
    return [_of_summary(name, metric) for name in score(metric, example, "")]


def standard_errors(
    stick: Yardstick,
    predicted: Sequence[HeldOut],
    contrasts: FloatArray,
    groups: IntArray | None,
    times: int,
    stream: RandomStream,
) -> FloatArray:
    """The standard error of each row of `contrasts @ scores`, for predictions of the same rows.

    It comes from the rows' influences if the metric has a formula for them, and otherwise from
    `times` bootstrap samples. Either way a group counts as one observation.
    """
    units = np.arange(len(predicted[0].obs)) if groups is None else pd.factorize(groups)[0]
    count = units.max() + 1
    if count < 2:
        raise ArgumentError("A standard error needs at least two rows, or two groups.")
    if stick.influences is not None:
        sums = np.array([np.bincount(units, stick.influences(held)) for held in predicted])
        return np.asarray(np.sqrt(((contrasts @ sums) ** 2).sum(axis=1) * count / (count - 1)))
    samples = [
        [stick.compute(rows_of(held, rows)) for held in predicted]
        for rows in _bootstrap(predicted[0], units, groups is None, times, stream)
    ]
    # A model that lacks a score must not spoil the contrasts that leave it out.
    drawn = np.where(contrasts == 0, 0, np.array(samples)[:, None, :] * contrasts).sum(axis=2)
    return pd.DataFrame(drawn).std().to_numpy()


def rows_of(held: HeldOut, rows: Any) -> HeldOut:
    """The same predictions, for some of the rows."""
    parts: list[Any] = [part[rows] if isinstance(part, np.ndarray) else part for part in held]
    return HeldOut(*parts)


def _bootstrap(
    held: HeldOut, units: IntArray, by_row: bool, times: int, stream: RandomStream
) -> Iterator[IntArray]:
    generator, count = np.random.default_rng(stream.integer()), units.max() + 1
    for _ in range(times):
        drawn = np.bincount(generator.integers(count, size=count), minlength=count)
        rows = np.repeat(np.arange(len(units)), drawn[units])
        if held.classes is None or np.ptp(held.obs[rows]):  # One class has no AUC or kappa.
            yield rows


def _named(name: str, example: HeldOut) -> Yardstick:
    task = task_of(example.classes)
    summary = summary_with(name, task)
    if summary is None and name in get_scorer_names():
        return _of_scorer(name, get_scorer(name))
    if summary is None:
        known = metrics_for(task)
        raise ArgumentError(
            f"metric {name!r} is not known for this outcome.{did_you_mean(name, known)} Use one of "
            f"{listing(known, 30)}, a name of scikit-learn's, or a function."
        )
    if name in _OF_PROBABILITIES and example.probabilities is None:
        raise ArgumentError(
            f'{name} needs class probabilities, which not every model gives. Use "Accuracy".'
        )
    is_area = task == "binary" and name == "AUC"
    return _of_summary(name, summary)._replace(
        influences=_INFLUENCES.get("ROC" if is_area else name)
    )


def _of_summary(name: str, summary: Callable[..., Any]) -> Yardstick:
    return Yardstick(name, maximizes(name), lambda held: score(summary, held, "")[name])


def _of_scorer(name: str, scorer: Any) -> Yardstick:
    def compute(held: HeldOut) -> float:
        stored = Stored(_labels(held.pred, held.classes))
        if held.classes is not None:
            labels = _labels(np.arange(len(held.classes)), held.classes)
            order = np.argsort(labels)
            stored.classes = labels[order]
            stored.probabilities = (
                None if held.probabilities is None else held.probabilities[:, order]
            )
        return float(scorer(stored, np.arange(len(held.obs)), _labels(held.obs, held.classes)))

    return Yardstick(name, True, compute)


def _of_pair(function: Callable[..., Any], names: list[str], example: HeldOut) -> Yardstick:
    name = getattr(function, "__name__", "")
    if (example.classes and {"y_score", "y_prob", "y_proba"} & set(names)) or name == "log_loss":
        raise ArgumentError(
            f"{name} takes probabilities, but a function of two arguments is given labels. Name "
            'the metric, such as "ROC", "Brier" or "neg_log_loss", or use make_scorer.'
        )

    def compute(held: HeldOut) -> float:
        pair = [_labels(values, held.classes) for values in (held.obs, held.pred)]
        if names == ["pred", "obs"]:  # caret's order, as in pe.rmse; its event is the first level.
            pair = [pd.Categorical(p, held.classes) if held.classes else p for p in pair[::-1]]
        return float(function(*pair))

    return Yardstick(name if name.isidentifier() else "score", None, compute)


def _labels(values: Any, classes: tuple[Hashable, ...] | None) -> Any:
    return values if classes is None else pd.Index(list(classes)).to_numpy()[values]


def _of_mean(losses: FloatArray) -> FloatArray:
    return np.asarray((losses - losses.mean()) / len(losses))


def _of_root_mean(held: HeldOut) -> FloatArray:
    squares = (held.pred - held.obs) ** 2
    return np.asarray(_of_mean(squares) / (2 * np.sqrt(squares.mean()) or 1))


def _of_area(held: HeldOut) -> FloatArray:
    # DeLong's variance has its own correction for the sample's size, which is not to count twice.
    n = len(held.obs)
    return np.asarray(area_influences(_chances(held)[:, 0], held.obs == 0) * np.sqrt(1 - 1 / n))


def _chances(held: HeldOut) -> FloatArray:
    assert held.probabilities is not None
    return held.probabilities


_INFLUENCES: dict[str, Callable[[HeldOut], FloatArray]] = {
    "RMSE": _of_root_mean,
    "MAE": lambda held: _of_mean(np.abs(held.pred - held.obs)),
    "Accuracy": lambda held: _of_mean((held.pred == held.obs).astype(np.float64)),
    "Brier": lambda held: _of_mean(scores.brier_losses(_chances(held), held.obs)),
    "logLoss": lambda held: _of_mean(scores.log_losses(_chances(held), held.obs)),
    "ROC": _of_area,
}
