"""Replays a record from `brief_run` in tests/r_cases/_brief.R."""

import pandas as pd
import pytest

import pyensemble as pe
from tests.support.r_values import run_names
from tests.support.train_runs import (
    assert_same_grid,
    assert_same_values,
    in_our_names,
    replay_train,
)


def brief_run_names(case):
    """A case's runs. The quick suite keeps those on the data with ties and factors."""
    return [
        pytest.param(name, marks=() if "mixed" in name else pytest.mark.slow)
        for name in run_names(case)
    ]


def assert_brief_run_matches_r(record):
    model, test = replay_train(record["call"])
    assert pe.runif(1)[0] == record["next_draw"], "the next random number"
    tolerance = model.model_info.parity.tolerance
    assert_same_grid(model, record["results"])
    for name in model.results.columns.drop(list(model.best_tune)).intersection(
        list(record["results"])
    ):
        assert_same_values(model.results[name], record["results"][name], tolerance, name)
    best = in_our_names(record["best_tune"], model)
    for name, value in model.best_tune.items():
        assert_same_values([value], best[name], 1e-9, f"the best {name}")
    assert_same_values(model.predict(test)[:5], record["predicted"], tolerance, "predictions")
    if record["probabilities"] is not None:
        ours = model.predict(test, type="prob")[:5]
        assert_same_values(ours, record["probabilities"], tolerance, "probabilities")
    assert pe.runif(1)[0] == record["draw_after_predicting"], "draws while predicting"
    return model


def assert_same_importance(model, record):
    """R lists contrasts (glmboost only those in use), and repeats a quoted name with a zero."""
    names = pd.Index(record["importance"]["names"]).str.strip("`\\")
    theirs = pd.Series(record["importance"]["values"], names).groupby(level=0).max()
    ours = pe.var_imp(model, scale=False).iloc[:, 0]
    largest = [theirs.get(n, theirs[theirs.index.str.startswith(n)].max()) for n in ours.index]
    assert_same_values(ours, pd.Series(largest).fillna(0), 1e-7, "importance")
