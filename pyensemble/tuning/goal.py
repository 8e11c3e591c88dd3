"""What a model is tuned for: the scores to compute, the one that decides, and its direction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyensemble.core.departures import depart
from pyensemble.core.errors import ArgumentError, did_you_mean, listing, warn
from pyensemble.data.design import Design
from pyensemble.methods.spec import ModelSpec
from pyensemble.metrics import summaries
from pyensemble.metrics.summaries import HeldOut
from pyensemble.resampling.control import TrainControl


@dataclass(frozen=True)
class Goal:
    """`extra` is a second summary, present when the control's own lacks the metric asked for."""

    metric: str
    maximize: bool
    class_probs: bool
    summary: Callable[..., Any]
    extra: Callable[..., Any] | None = None

    @property
    def is_built_in(self) -> bool:
        return summaries.is_built_in(self.summary)

    def scores(self, held_out: HeldOut, method_name: str) -> dict[str, float]:
        scores = summaries.score(self.summary, held_out, method_name)
        if self.extra:
            scores[self.metric] = summaries.score(self.extra, held_out, method_name)[self.metric]
        return scores


def choose_goal(
    spec: ModelSpec, control: TrainControl, design: Design, usual: str, as_r: bool = False
) -> Goal:
    """A checked spec's goal. Unless it names a metric, that is `usual` or the summary's first."""
    summary, is_class = control.summary_function, design.classes is not None
    class_probs = is_class and (control.class_probs or summaries.needs_probabilities(summary))
    out_of_bag = control.resampling.out_of_bag
    if out_of_bag and summary is not summaries.default_summary:
        warn('Under "oob" the model gives its own scores, so summary_function is ignored, as in R.')
        summary = summaries.default_summary
    names = summaries.metric_names(summary, design.task, class_probs) or tuple(
        summaries.score(summary, _trial_predictions(design, class_probs), spec.method.name)
    )
    metric = spec.arguments.get("metric") or (usual if usual in names else names[0])
    extra = None
    if metric not in names and as_r:
        metric = substitute(metric, names)
    elif metric not in names:
        extra = None if out_of_bag else summaries.summary_with(metric, design.task)
        if extra is None:
            raise unknown_metric(metric, names)
        if class_probs or metric != "ROC":  # Otherwise R stops, and has no numbers to differ from.
            told = f"The summary lacks {metric}, so it was added; R would tune by {names[0]}."
            depart("computed_metric", told)
    if extra and is_class and not class_probs:
        class_probs = summaries.needs_probabilities(extra) or metric not in (
            summaries.metric_names(extra, design.task, False) or ()
        )
    return Goal(metric, direction(metric, spec.arguments, as_r), class_probs, summary, extra)


def substitute(metric: str, names: Sequence[str]) -> str:
    """The score that R tunes by when there is no `metric` among them."""
    warn(
        f"The metric {metric!r} is not among the scores {listing(names, 20)}, so as in R "
        f"{names[0]} is used instead.{did_you_mean(metric, names)}"
    )
    return names[0]


def unknown_metric(metric: str, names: Sequence[str]) -> ArgumentError:
    return ArgumentError(
        f"metric={metric!r} is not computed for this outcome; the control's summary gives "
        f"{listing(names, 20)}.{did_you_mean(metric, names)}"
    )


def direction(metric: str, options: Mapping[str, Any], as_r: bool) -> bool:
    """Whether the metric is to be maximised."""
    maximize: bool | None = options.get("maximize", summaries.maximizes(metric))
    if maximize is not None:
        return maximize
    if not as_r:
        raise ArgumentError(
            f"It is not known whether a higher {metric!r} is better. Pass maximize=True if it is, "
            "or maximize=False if it is a loss."
        )
    warn(f"As in R, a higher {metric!r} is taken to be better. Pass maximize=False for a loss.")
    return True


def _trial_predictions(design: Design, class_probs: bool) -> HeldOut:
    """Made-up predictions, only to learn the names that a user's own summary returns."""
    predicted = design.y.copy()
    predicted[::3] = np.roll(design.y, len(design.y) // 2)[::3]
    probabilities = None
    if class_probs:
        probabilities = 0.5 * np.eye(design.n_classes)[predicted] + 0.5 / design.n_classes
    rows = np.arange(len(predicted))
    return HeldOut(design.y, predicted, probabilities, design.classes, design.weights, rows)
