import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.metrics.selection import select_candidate
from tests.support.r_values import load_case
from tests.support.train_runs import snake

STORED = load_case("metrics")
RUNS = [(data, name) for data, names in STORED["summaries"].items() for name in names]


def assert_same_scores(ours, theirs):
    assert list(ours.index) == list(theirs)
    assert_allclose(ours, np.array(list(theirs.values()), dtype=float), atol=1e-14)


@pytest.mark.parametrize(("data", "name"), RUNS)
def test_summary_equals_carets(r_case, data, name):
    r = r_case("metrics")
    assert_same_scores(getattr(pe, snake(name))(r["frames"][data]), r["summaries"][data][name])


@pytest.mark.parametrize("name", STORED["regression"])
def test_regression_scores_equal_carets(r_case, name):
    r = r_case("metrics")["regression"][name]
    assert_same_scores(pe.post_resample(r["data"]["pred"], r["data"]["obs"]), r["scores"])


@pytest.mark.parametrize("rule", ["best", "oneSE", "tolerance"])
def test_selection_equals_carets(r_case, rule):
    runs = r_case("metrics")["selection"]
    ours = [select_candidate(rule, r["table"], "score", r["maximize"], 5) + 1 for r in runs]
    assert ours == [r[rule] for r in runs]


def test_a_missing_score_is_never_selected():
    table = pd.DataFrame({"RMSE": [np.nan, 2.0, 1.0], "RMSESD": [9.0, 9.0, 9.0]})
    assert [select_candidate(rule, table, "RMSE", False, 4) for rule in ("best", "oneSE")] == [2, 1]
    with pytest.raises(pe.FitError, match="missing for every candidate"):
        select_candidate("best", table[:1], "RMSE", False, 4)


def test_lev_chooses_the_event():
    frame = STORED["frames"]["two"]
    first, second = pe.two_class_summary(frame), pe.two_class_summary(frame, ["no", "yes"])
    assert second["Sens"] == first["Spec"] != first["Sens"]


def test_summaries_refuse_what_they_cannot_score():
    with pytest.raises(pe.ArgumentError, match="more than two classes"):
        pe.two_class_summary(STORED["frames"]["three"])
    with pytest.raises(pe.DataError, match="probabilit"):
        pe.two_class_summary(STORED["frames"]["two"][["obs", "pred"]])


def test_wtd_sd_equals_caret_ensembles(r_case):
    r = r_case("metrics")
    data = r["regression"]["plain"]["data"]
    assert pe.wtd_sd(data["obs"], data["pred"].abs()) == pytest.approx(r["wtd_sd"], rel=1e-14)


def test_wtd_sd_drops_incomplete_pairs_only_when_asked():
    x, w = [1, 2, 4, None, 9], [1, 1, 1, 5, None]
    assert np.isnan(pe.wtd_sd(x, w))
    assert pe.wtd_sd(x, w, na_rm=True) == pytest.approx(np.std([1, 2, 4], ddof=1))
    with pytest.raises(pe.DataError, match="not negative"):
        pe.wtd_sd([1, 2], [1, -1])
