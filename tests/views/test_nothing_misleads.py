"""Printouts and tables say what was done, and hide nothing that matters."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import LeaveOneOut, PredefinedSplit

import pyensemble as pe

QUIET = {"rng": 1, "n_jobs": 1}


@pytest.fixture(scope="module")
def data():
    sonar = pe.datasets.load_sonar()
    return sonar[["V11", "V36"]], sonar["Class"]


def test_sampling_is_printed_with_its_effect(data):
    control = pe.train_control("cv", 3, sampling="down")
    models = pe.caret_list(*data, method_list=["lda"], tr_control=control, **QUIET)
    for result in (models["lda"], models, pe.caret_stack(models, method="glm", **QUIET)):
        assert "Sampling: down; probabilities are shifted" in repr(result)
    plain = pe.caret_list(*data, method_list=["glm"], **QUIET)
    assert "shifted" not in repr(plain)
    assert "Sampling: down (lda);" in repr(models + plain)
    stack = pe.caret_stack(plain, method="glm", tr_control=control, **QUIET)
    assert "Meta-learner's sampling: down; probabilities are shifted" in repr(stack)


def test_a_summary_of_resamples_hides_no_column(data, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    members = {"a long name for a discriminant": "lda", "glm": "glm"}
    scores = pe.resamples(pe.caret_list(*data, tune_list=members, **QUIET))
    with pd.option_context("display.max_columns", 0, "mode.sim_interactive", True):
        for table in (scores.summary(), scores.diff()):
            assert all(name in repr(table) for name in table)


def test_meta_learners_of_like_named_members_can_be_compared(data):
    x, y = data
    control = pe.default_control(y, rng=1)
    lists = [pe.caret_list(x[[name]], y, method_list=["lda"], **QUIET) for name in x]
    a, b = (pe.caret_stack(each, method="glm", tr_control=control, **QUIET) for each in lists)
    scores = pe.resamples({"a": a.ens_model, "b": b.ens_model})
    assert_allclose(scores.paired("ROC").mean(), [a.error["ROC"][0], b.error["ROC"][0]])
    other = pe.caret_stack(
        lists[0], x[::-1].reset_index(drop=True) + 1, list(y[::-1]), method="glm", **QUIET
    )
    with pytest.raises(pe.DataError, match="different outcomes"):
        pe.resamples([a.ens_model, other.ens_model])


def test_dollars_stay_text_in_every_table(data):
    x, y = data[0], data[1].cat.rename_categories(["$0-$5", "$5-$9"])
    models = pe.caret_list(x, y, tune_list={"$a$": "lda", "b": "glm"}, **QUIET)
    stack, scores = pe.caret_ensemble(models, **QUIET), pe.resamples(models)
    tables = [pe.extract_metric(models), pe.extract_metric(stack), models.summary().results]
    tables += [models.predict(), models[0].pred, models[0].predict(x, "prob"), scores["ROC"]]
    tables += [stack.scores(), stack.weights, stack.predict(x), stack.meta_features()]
    tables += [scores.values, scores.summary(), scores.diff(), pe.prediction_cor(models)]
    for table in tables:
        markup = table._repr_html_()
        assert "<span>$</span>" in markup and not re.search(r"\$(?!</span>)", markup)
    assert type(models["b"].results) is pd.DataFrame


@pytest.mark.parametrize(
    ("settings", "metric"),
    [
        ({"cv": 3}, "ROC"),
        ({"cv": PredefinedSplit(np.arange(26) % 3)}, "ROC"),
        ({"cv": 3, "metric": "logLoss"}, "logLoss"),
        ({"cv": pe.train_control("cv", 3)}, "Accuracy"),
        ({"cv": LeaveOneOut()}, "Accuracy"),
    ],
)
@pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")
def test_a_super_learner_tunes_two_classes_as_a_list_does(data, settings, metric):
    model = pe.SuperLearnerClassifier(["lda"], n_jobs=1, random_state=1, **settings)
    assert model.fit(data[0][::8], data[1][::8]).members()["lda"].metric == metric


@pytest.mark.filterwarnings("ignore:.*zero weight")
def test_nested_risk_is_a_mean_over_rows(data):
    x, y, fold = data[0][["V11"]], data[0]["V36"], (np.arange(208) < 30).astype(int)
    model = pe.SuperLearnerRegressor(["null"], cv=2, n_jobs=1, random_state=1)
    table = pe.cv_super_learner(model, x, y, cv=PredefinedSplit(fold))
    predicted = np.where(fold == 1, y[fold == 0].mean(), y[fold == 1].mean())
    assert_allclose(table.loc["null", "risk"], np.mean((y - predicted) ** 2))
