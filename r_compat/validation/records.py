"""Each stage of one fitted model, in the same form for both sides."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.methods.user_grid import own_spelling
from pyensemble.model.train import Train


@dataclass(frozen=True, eq=False)
class Record:
    """`results` is sorted by `in_grid_order`, and `z` has a row for each of `z_rows`."""

    design: FloatArray
    outcome: FloatArray
    classes: list[str]
    folds: list[tuple[IntArray, IntArray]]
    seeds: FloatArray
    results: pd.DataFrame
    resampled: pd.DataFrame
    best_tune: pd.DataFrame
    z_rows: IntArray
    z: FloatArray


def our_record(model: Train, rows: pd.DataFrame, labels: Mapping[Hashable, str]) -> Record:
    """The stages of a model that was fitted to these rows."""
    features, held_out = model.features, model.held_out.get(model.best)
    z_rows, z = held_out.by_row() if held_out else (np.empty(0, np.int64), np.empty((0, 0)))
    scored_apart = model.folds.folds and not model.folds.pooled
    return Record(
        design=features.matrix(features.schema.encode(rows)),
        outcome=model.dataset.outcome.values.astype(float),
        classes=[labels.get(level, str(level)) for level in model.levels or ()],
        folds=[(fold.train, fold.held_out) for fold in model.folds.folds],
        seeds=np.append(model.seeds, model.final_seed or []).astype(float),
        results=in_grid_order(model.results, list(model.best_tune)),
        resampled=model.resampled_scores() if scored_apart else pd.DataFrame(),
        best_tune=pd.DataFrame([model.best_tune]),
        z_rows=z_rows,
        z=z,
    )


def in_our_spelling(table: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    """One of R's tables, with our names for the tuning parameters and text for their factors."""
    table = table.rename(columns=lambda name: own_spelling(name, parameters) or name)
    return table.astype(dict.fromkeys(table.select_dtypes("category"), str))


def in_grid_order(results: pd.DataFrame, parameters: Sequence[str]) -> pd.DataFrame:
    """Sorted by the parameters. The index keeps each row's first position."""
    known = [name for name in parameters if name in results]
    return results.reset_index(drop=True).sort_values(known, kind="stable")
