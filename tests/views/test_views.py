"""The printed forms of results. After a deliberate change, run with UPDATE_SNAPSHOTS=1."""

import os
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from pyensemble.ensemble.score_table import Summary

SNAPSHOTS = Path(__file__).with_name("snapshots")
ODD = "<i>$a$&amp;"
TAGS = {"div", "p", "b", "br", "span", "style", "table", "thead", "tbody", "tr", "th", "td"}


def results(member, predictor, event):
    """One of every result, in which a model, a predictor and a class have the given names."""
    sonar, once = pe.datasets.load_sonar(), {"rng": 1, "n_jobs": 1}
    x = sonar[["V11", "V36"]].rename(columns={"V11": predictor})
    y = sonar["Class"].cat.rename_categories([event, "R"])
    learners = {member: "lda", "tree": "rpart"}
    models = pe.caret_list(x, y, tune_list=learners, **once)
    stack, scores = pe.caret_ensemble(models, **once), pe.resamples(models)
    z = models.predict(excluded_class_id="R")
    halves = pe.mapped("lda", pe.ColumnBins(predictor, 2))
    mapped = pe.train(x, y, method=halves, tr_control=pe.train_control("none"), **once)
    nested = pe.SuperLearnerClassifier(
        {member: "lda", "glm": "glm"}, cv=2, n_jobs=1, random_state=1
    )
    return {
        "train": models["tree"],
        "list": models,
        "stack": stack,
        "summary": stack.summary(rng=1),
        "control": pe.train_control("repeatedcv", 5, 3, sampling="down"),
        "partitions": pe.create_folds(y, 3, rng=1),
        "resamples": scores,
        "resamples_summary": scores.summary(),
        "differences": scores.diff(),
        "correlations": pe.model_cor(scores),
        "importance": pe.var_imp(models["tree"]),
        "permutation_importance": pe.var_imp(stack, rng=1),
        "pre_process": pe.pre_process(x.assign(flat=1.0), ["zv", "center", "scale"]),
        "dummy_vars": pe.dummy_vars("~ .", x.assign(kind=y)),
        "subsets": mapped.final_model,
        "five_by_two": pe.paired_5x2cv(
            *(pe.caret_model_spec(m, tr_control=mapped.control) for m in ("lda", "qda")),
            x,
            y,
            random_state=1,
        ),
        "nested_cv": pe.cv_super_learner(nested, x, y, cv=2),
        "confusion_matrix": pe.confusion_matrix(models[member].predict(x), y),
        "auc_intervals": pe.auc_ci(z, y),
        "delong": pe.delong_test(z[member], z["tree"], y),
    }


class Page(HTMLParser):
    """The tags of some HTML, and its runs of text."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.runs = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.runs.append(data)


def test_text_views_equal_their_snapshots():
    printed = {name: f"{result!r}\n" for name, result in results("lda", "V11", "M").items()}
    if os.environ.get("UPDATE_SNAPSHOTS"):
        for name, text in printed.items():
            (SNAPSHOTS / f"{name}.txt").write_text(text, "utf-8")
    assert printed == {path.stem: path.read_text("utf-8") for path in SNAPSHOTS.glob("*.txt")}


def test_html_views_are_compact_and_keep_names_as_text():
    for name, result in results(ODD, ODD + "x", ODD + "y").items():
        markup = result._repr_html_()
        page = Page(markup)
        assert page.tags <= TAGS, name
        assert len(markup) < 6000, name
        assert ("".join(page.runs).count(ODD) > 0) == (ODD in repr(result)), name
        # A notebook typesets a run of text that has two dollar signs.
        assert all(run.count("$") < 2 for run in page.runs), name


def shown(table, title="title"):
    return repr(Summary(title, "", pd.DataFrame(table)))


def test_a_terminal_is_shown_control_characters_instead_of_obeying_them():
    text = shown({"name": ["\x1b[2J"]}, "a\rb")
    assert r"a\rb" in text and r"\x1b[2J" in text
    assert not re.search("[\r\x1b]", text)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, 0.25, np.nan], ["1.00", "0.25", "NA"]),
        ([100.0, -np.inf], ["100", "-inf"]),
        ([1 / 3, 0.5], ["0.3333333", "0.5000000"]),
        ([1e-17, 0.5], ["1e-17", "0.5"]),
        ([1e300], ["1e+300"]),
    ],
)
def test_a_columns_decimals_line_up(values, expected):
    assert shown({"x": values}).split()[2:] == expected


def test_long_results_are_cut():
    assert len(repr(pe.create_resample(np.arange(500.0), 300, rng=1)).splitlines()) < 50
