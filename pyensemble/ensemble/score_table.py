"""Models' resampled scores side by side, as caretEnsemble's `extractMetric` gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, did_you_mean, listing
from pyensemble.model.results import results_table
from pyensemble.model.tables import with_plain_names
from pyensemble.model.train import Train


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Displayed):
    """What `summary()` returns for a list or a stack.

    Attributes
    ----------
    results : DataFrame
        Each model's mean score and its standard deviation over the resamples.
    importance : Series or None
        For a stack, the permutation importance of each column of Z.
    """

    title: str
    facts: str
    results: pd.DataFrame
    importance: pd.Series | None = None
    note: str = ""

    def _blocks(self) -> Sequence[Block]:
        blocks: list[Block] = [self.title, self.facts, self.results]
        if self.importance is not None:
            blocks += ["Importance to the meta-learner:", self.importance.round(4)]
        return [*blocks, self.note] if self.note else blocks


def score_table(models: Sequence[tuple[str, Train]], metric: str | None) -> pd.DataFrame:
    """A row per model. One that lacks `metric` shows its own, as in R, provided another has it."""
    known = list(dict.fromkeys(name for _, model in models for name in model.scores.metrics))
    if metric is not None and known and metric not in known:
        raise ArgumentError(
            f"No model was scored by {metric!r}; the scores are {listing(known, 20)}."
            f"{did_you_mean(metric, known)}"
        )
    rows = [{"model_name": name, **_score(model, metric)} for name, model in models]
    return with_plain_names(pd.DataFrame(rows))


def _score(model: Train, metric: str | None) -> Mapping[str, object]:
    metric = metric if metric in model.scores.metrics else model.metric
    if not model.scores.metrics:
        return {"metric": metric, "value": np.nan, "sd": np.nan}
    best = results_table(model.grid, model.scores, model.folds.pooled).iloc[model.best]
    value, sd = (float(best.get(name, np.nan)) for name in (metric, f"{metric}SD"))
    return {"metric": metric, "value": value, "sd": sd}
