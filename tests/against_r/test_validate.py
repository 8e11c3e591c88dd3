import io
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.data import dataset
from pyensemble.data.outcome import Outcome
from pyensemble.methods.registry import get_method
from pyensemble.tuning import plan
from r_compat import __main__ as command
from r_compat import r_method, validate
from r_compat.session import call, r

pytestmark = [
    pytest.mark.identical,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]

spec = pe.caret_model_spec
IRIS = pe.datasets.load_iris()
SONAR = pe.datasets.load_sonar().iloc[:, [10, 11, 20, 35, 44, 60]]
TWO_CLASSES = {"x": "Class ~ .", "data": SONAR[::2], "newdata": SONAR[1::2]}
REGRESSION = {"x": "log(Sepal.Length) ~ .", "data": IRIS[::2], "newdata": IRIS[1::2]}
THREE_FOLDS = pe.train_control("cv", 3)

CODE = '"); stop("ran") # `'
MARKUP = "<script>alert(1)</script> $x$"


def run(**arguments):
    return validate(**{"seed": 11, "n_jobs": 1} | arguments)


def rows(report, status):
    return report.table[report.table["status"] == status]


def assert_passed(report, departures=()):
    assert report.passed and report.first_divergence is None, report
    assert sorted(rows(report, "departure")["stage"]) == sorted(departures)


def perturbed(name, **arguments):
    """One of our methods, secretly fitted with other arguments than R is told."""
    method = get_method(name)

    def fit(design, candidate, context):
        return method.fit(design, candidate, context._replace(arguments=arguments))

    return replace(method, fit=fit)


@pytest.fixture(scope="module")
def awkward():
    """Two classes, with names and labels that R cannot take or that look like code."""
    data = SONAR.set_axis(["a b", CODE, "é", 5, MARKUP, "the class"], axis=1)
    data["the class"] = data["the class"].cat.rename_categories([MARKUP, CODE])
    data = data.assign(group=np.resize([CODE, "é\\", "z"], len(data)), id=np.nan)
    text = CODE.replace('"', '\\"')
    return run(
        x=f'`the class` ~ . - id + I(group == "{text}"):`a b`',
        data=data[::2],
        newdata=data[1::2],
        tune_list={MARKUP: spec("rf", ntree=15, tune_grid={"mtry": [1, 2]}), CODE: "glm"},
    )


def test_two_classes_pass_at_every_stage(awkward):
    assert_passed(awkward, ["design matrix", "outcome"])
    assert list(rows(awkward, "match")["stage"].unique()) == [
        *("design matrix", "outcome", "folds", "grid", "seeds", "resampled scores", "best tune"),
        *("Z", "random stream", "correlations", "meta-learner", "predictions", "AUC"),
    ]
    assert (awkward.seconds > 0).all()
    assert repr(awkward).startswith("PASSED")
    assert "Not compared: your own R script" in awkward.verdict


def test_the_saved_script_gives_our_numbers_in_a_fresh_r(awkward, tmp_path):
    script = awkward.save_script(tmp_path)
    code = (
        f"invisible(capture.output(source('{script.name}'))); "
        "write.csv(predictions, row.names = FALSE)"
    )
    printed = subprocess.run(
        ["Rscript", "-e", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    in_r = pd.read_csv(io.StringIO(printed.stdout))
    ours = awkward.pairs.query("rows == 'predicted' and model == 'ensemble'")["Python"]
    assert_allclose(in_r.iloc[:, -2:].to_numpy().ravel(), ours, atol=1e-9)


def test_the_html_file_stands_alone_and_keeps_text_as_text(awkward, tmp_path):
    tags, text, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = text.append
    parser.feed(awkward.save(tmp_path / "report.html").read_text(encoding="utf-8"))
    assert not {"script", "link"} & {tag for tag, _ in tags}
    assert [found["src"][:15] for _, found in tags if "src" in found] == ["data:image/png;"]
    for expected in (MARKUP, "Seed 11", "randomForest", "4.0.1", awkward.script):
        assert expected in "".join(text)


def test_multiclass_passes_with_shared_folds_and_kernlabs_coupling_as_departures():
    x, y = IRIS.iloc[:, 1:4], pd.qcut(IRIS["Sepal.Length"], 4, labels=list("dcba"))
    report = run(
        x=x[::2],
        y=y[::2],
        newdata=x[1::2],
        new_y=y[1::2],
        method_list=["svmLinear", "lda"],
        tr_control=pe.train_control("boot", 3),
        pre_process=["center", "scale"],
        stack="greedy",
        sample_kind="Rounding",
    )
    assert_passed(report, ["folds", "learner"])


def test_regression_passes_with_weights_groups_and_an_r_member_and_leaves_the_streams():
    pe.set_seed(2)
    call("set.seed", 2)
    report = run(
        **REGRESSION,
        tune_list=[spec("rpart", minsplit=6), r_method("earth", nk=5)],
        weights=np.arange(75) % 3 + 1,
        tr_control=pe.train_control("cv", 3, groups=np.arange(75) % 7),
    )
    assert_passed(report, ["folds", "folds", "learner", "meta-learner", "meta-learner"])
    assert list(report.scores.index) == ["rpart", "earth", "ensemble"]
    assert pe.runif(1)[0] == r().r("runif(1)")[0] == pe.RandomStream(2).runif(1)[0]


def test_time_slices_pass_with_incomplete_rows():
    holes = IRIS.mask(np.eye(150, 5, k=1, dtype=bool))
    report = run(
        x="Sepal.Length ~ . - Species",
        data=holes[::2],
        newdata=holes[1::2],
        method_list=["lm"],
        na_action="omit",
        tr_control=pe.train_control("timeslice", initial_window=40, horizon=10, skip=9),
    )
    assert_passed(report, ["design matrix", "meta-learner", "predictions"])


def test_a_statistical_method_is_held_to_rs_own_spread():
    grid = {"mtry": 2, "splitrule": "variance", "min_node_size": 5}
    settings = {**REGRESSION, "tr_control": pe.train_control("cv", 2)}
    loose = pe.Parity("statistical")
    other_trees = replace(perturbed("ranger", num_trees=99), parity=loose)
    report = run(**settings, tune_list=[spec(other_trees, tune_grid=grid, num_trees=100)])
    assert_passed(report)
    assert {"Z", "predictions"} <= set(rows(report, "within spread")["stage"])
    stumps = replace(perturbed("ranger", num_trees=100, max_depth=1), parity=loose)
    report = run(**settings, tune_list=[spec(stumps, tune_grid=grid, num_trees=100)], stack=None)
    assert report.first_divergence == "resampled scores"


def test_a_separated_glm_is_held_to_rs_own_rounding():
    sonar = pe.datasets.load_sonar()
    report = run(x="Class ~ .", data=sonar[::2], method_list=["glm"], stack=None, seed=1)
    assert_passed(report)
    assert report.table["gap"].max() < 1e-5


def test_rangers_shortest_grid_is_rs():
    shortest = spec("ranger", tune_length=1, num_trees=5)
    ours = pe.train("Class ~ .", data=SONAR, method=shortest, tr_control=THREE_FOLDS, n_jobs=1)
    theirs = pe.train(
        "Class ~ .",
        data=SONAR,
        method=spec(r_method("ranger"), **shortest.arguments),
        tr_control=THREE_FOLDS,
    )
    assert ours.grid == theirs.grid


def test_a_perturbed_fold_fails_at_the_folds(monkeypatch):
    draw_folds = plan.draw_folds

    def with_a_row_missing(*args):
        drawn = draw_folds(*args)
        *rest, last = drawn.folds
        return replace(drawn, folds=(*rest, last._replace(train=last.train[1:])))

    monkeypatch.setattr(plan, "draw_folds", with_a_row_missing)
    report = run(**TWO_CLASSES, method_list=["lda", "glm"], tr_control=THREE_FOLDS, stack=None)
    assert (report.passed, report.first_divergence) == (False, "folds")
    assert "Fold3 trains on other rows" in repr(report).splitlines()[0]


def test_a_perturbed_seed_fails_at_the_seeds(monkeypatch):
    seeds = plan._seeds
    monkeypatch.setattr(plan, "_seeds", lambda *args: (lambda s, f: (s + 1, f))(*seeds(*args)))
    assert run(**TWO_CLASSES, method_list=["lda"], stack=None).first_divergence == "seeds"


def test_a_flipped_class_order_fails_at_the_outcome(monkeypatch):
    read = dataset.training_outcome

    def flipped(*args):
        values, classes = read(*args)
        return Outcome(1 - values, classes[::-1])

    monkeypatch.setattr(dataset, "training_outcome", flipped)
    assert run(**TWO_CLASSES, method_list=["lda"], stack=None).first_divergence == "outcome"


def test_a_perturbed_member_fails_at_its_scores_and_the_command_exits_with_1(monkeypatch, capsys):
    report = run(**TWO_CLASSES, method_list=["lda", perturbed("glm", link="probit")], stack=None)
    first = rows(report, "fault").iloc[0]
    assert (first["stage"], first["model"]) == ("resampled scores", "glm")
    monkeypatch.setattr(command, "validate_sonar", lambda *options: report)
    assert command.main([]) == 1
    assert "FAILED" in capsys.readouterr().out


def test_a_perturbed_meta_learner_fails_there_even_behind_an_inexact_member():
    report = run(**TWO_CLASSES, method_list=["svmLinear"], stack=perturbed("glm", maxit=2))
    assert report.first_divergence == "meta-learner"


def test_a_model_that_only_one_side_can_fit_is_a_fault():
    # R's lda refuses a constant column; ours drops it.
    x, y = IRIS.iloc[:, :4].assign(constant=1.0), IRIS["Species"]
    report = run(x=x, y=y, method_list=["lda", "knn"], continue_on_fail=True, stack=None)
    assert report.first_divergence == "models"
    assert "constant within groups" in " ".join(report.r_warnings)


def test_under_the_switch_r_runs_the_workflow_as_it_stands():
    control = pe.train_control("cv", 3, prediction_bounds=(5, None))
    with pe.config_context(as_r=True):
        report = run(
            x="Sepal.Length ~ .",
            data=IRIS[::2],
            method_list=["lm", "rpart", "knn"],
            tr_control=control,
            metric="rmse",
            minsplit=2,
            weights=np.arange(75) % 3 + 1,
            stack="lm",
        )
    assert_passed(report)
    assert not report.models[0].folds.same_as(report.models[1].folds)
