"""Right ports pass and planted slips are found, against recordings that R made.

To record again: python -m r_compat check churn.R churn.py --save-recording churn.json
"""

import contextlib
import functools
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import pyensemble as pe
import r_compat
from r_compat.__main__ import main
from r_compat.scripts.call_checks import prediction_contrast
from r_compat.scripts.checking import compare_recordings
from r_compat.scripts.python_run import run_recorded
from r_compat.scripts.recording import Leeway
from r_compat.scripts.sources import Source, read_source
from r_compat.scripts.values import as_value

SCRIPTS = Path(__file__).parent / "scripts"
PORT = (SCRIPTS / "churn.py").read_text()


@functools.cache
def recording(name):
    return r_compat.Recording.load(SCRIPTS / f"{name}.json")


def checked(text, name="churn"):
    """`check`, but in this process, which saves importing everything again."""
    with contextlib.chdir(SCRIPTS), pe.config_context(as_r=False):
        port = run_recorded(Source(f"{name}.py", text), Path(f"{name}.py"), {})
    return compare_recordings(port, recording(name))


def with_slip(right, wrong, until=None):
    """The port with one change; `until` cuts it short, where the rest would only take time."""
    assert PORT.count(right) == 1
    text = PORT.replace(right, wrong)
    return text[: text.index(until)] if until else text


pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.identical]


def test_a_right_port_passes_with_everything_compared():
    report = checked(PORT)
    assert report.verdict == "PASSED. churn.py agrees with churn.R in 12 calls and 8 variables."
    assert report.exit_code == 0
    members = report.table[report.table["R"] == "churn.R:21"]
    assert {"folds", "resampled scores", "Z"} <= set(members["stage"])
    assert (report.table["R"] == "churn.R:14").any()  # The call inside the function.


@pytest.mark.slow
def test_every_kind_of_call_is_paired_and_compared():
    report = checked((SCRIPTS / "many_calls.py").read_text(), "many_calls")
    assert report.passed, report.verdict
    compared = set(report.table.loc[report.table["status"] == "match", "model"])
    assert compared >= {
        *("glm", "rpart", "randomForest", "gbm", "lda", "nnet", "naiveBayes", "cv.glmnet"),
        *("SuperLearner", "CV.SuperLearner", "bake", "rfe", "sbf", "next_draw"),
    }
    assert "Not compared" not in report.verdict


LOOP, LIST, LAST = "for method in", 'control = pe.train_control("cv", number', "pe.set_seed(1)"
SLIPS = {
    "level order": (
        (', levels=["yes", "no"]', "", LOOP),
        "churn.py:6 and churn.R:4: `churn` in `customers` has the levels no, yes here and yes, no",
        "pe.factor(x, levels=",
    ),
    "None read as missing": (
        ('pe.read_csv("churn.csv", strings_as_factors=True)', 'read("churn.csv")', LOOP),
        'churn.py:6 and churn.R:3: `addon` in `customers` is "None" in',
        "pe.read_csv",
    ),
    "negative positions": (
        ("np.setdiff1d(np.arange(len(customers)), in_train)", "-in_train", LOOP),
        "churn.py:12 and churn.R:9: `testing` has 68 rows here and 22 in R",
        "negative positions count from the end",
    ),
    "another seed": (
        ("set_seed(107)", "set_seed(170)", LOOP),
        "churn.py:9 and churn.R:7",
        "the last seed is 170 here and 107 in R, at churn.R:6",
    ),
    "NumPy's seed": (
        ("pe.set_seed(107)", "np.random.seed(107)", LOOP),
        "no seed is set here, where R sets one at churn.R:6",
        "pe.set_seed(107)",
    ),
    "an extra draw": (
        ("training = customers", "pe.runif(3); training = customers", LOOP),
        "churn.py:13 and churn.R:10",
        "Python has drawn 3 random numbers more than R before this call, at churn.py:11",
    ),
    "a late draw": (
        ("pe.runif(2)", "", None),
        "churn.py:34 and churn.R:28",
        "R evaluates createFolds late",
    ),
    "another share": (
        ("p=0.75", "p=0.7", LOOP),
        "churn.py:10 and churn.R:7",
        "`p` is 0.7 here and 0.75 in R",
    ),
    "held-out rows as index": (
        (", return_train=True", "", LOOP),
        "churn.py:13 and churn.R:10",
        "return_train must be as R's returnTrain",
    ),
    "an argument in a function": (
        ("tune_length=2", "tune_length=3", LIST),
        "churn.py:18 and churn.R:14: in knn",
        "`tuneLength` is 3 here and 2 in R",
    ),
    "another method": (
        ('"knn"]', '"rpart"]', LIST),
        "churn.py:18 and churn.R:14",
        "`method` is rpart here and knn in R",
    ),
    "a predictor left out": (
        (
            'pe.train("churn ~ .", data=training',
            'pe.train("churn ~ .", data=training.iloc[:, 1:]',
            LIST,
        ),
        "churn.py:18 and churn.R:14",
        "the data has the columns 'months' only in R",
    ),
    "a departure": (
        ("pe.set_config(as_r=True)", "", LAST),
        "churn.py:25 and churn.R:21: in glm",
        "all models share the first one's folds",
        "pe.set_config(as_r=True)",
    ),
    "members in another order": (
        ('["lda", "glm"]', '["glm", "lda"]', LAST),
        "churn.py:25 and churn.R:21",
        "`methodList` is glm, lda here and lda, glm in R",
    ),
    "a model left out": (
        ("line = pe.train", "# line = pe.train", None),
        "churn.R:28: R calls train here, and the Python script has no such call",
    ),
    "predictions for other rows": (
        ("stack.predict(testing)", "stack.predict(training)", LAST),
        "churn.py:29 and churn.R:24",
        "the data has 68 rows here and 22 in R",
    ),
    "the other class as positive": (
        (', positive="no"', "", None),
        "churn.py:37 and churn.R:30: in confusionMatrix",
        "Only R passes 'positive'",
    ),
    "a slip after the last model": (
        ("risk > 0.5", "risk > 0.9", LAST),
        "churn.py:30 and churn.R:25: `share` is",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_named_with_its_line_and_cause(slip):
    change, *expected = SLIPS[slip]
    report = checked(
        with_slip(*change).replace(
            "import numpy", "from pandas import read_csv as read; import numpy"
        )
    )
    assert report.exit_code == 1
    for words in expected:
        assert words in report.verdict


@pytest.mark.slow
def test_a_statistical_method_is_never_passed_in_silence():
    code = "import pyensemble as pe\npe.set_seed({})\n"
    code += "net = pe.fit('Species ~ .', pe.datasets.load_iris(), method='nnet', size=1, maxit=2)"
    one, other = (run_recorded(Source("a.py", code.format(n)), Path("a.py"), {}) for n in (1, 2))
    models = one.calls[-1].models
    models[0] = replace(models[0], leeway=Leeway(statistical=("nnet",)))
    report = compare_recordings(one, other)
    assert "not compared" in set(report.table["status"])
    assert "the last seed is 1 here and 2 in R" in report.verdict


def test_a_check_that_compared_nothing_does_not_pass():
    ran = run_recorded(Source("a.py", "a = 1"), Path("a.py"), {})
    other = run_recorded(Source("b.py", "b = 1"), Path("b.py"), {})
    report = compare_recordings(ran, other)
    assert (report.passed, report.exit_code) == (False, 2)
    assert report.verdict.startswith("NOTHING WAS COMPARED")


def test_recording_moves_no_stream_and_is_undone():
    code = "import pyensemble as pe\npe.set_seed(1)\n"
    code += "pe.fit('Species ~ .', pe.datasets.load_iris(), method='knn3')\nnext_draw = pe.runif(1)"
    train, recorded, plain = pe.train, {}, {}
    run_recorded(Source("a.py", code), Path("a.py"), recorded)
    exec(code, plain)
    assert recorded["next_draw"] == plain["next_draw"]
    assert pe.train is train


def test_text_from_scripts_and_data_stays_text(tmp_path):
    markup = "<script>alert(1)</script>"
    report = checked(f"share = {markup!r}")
    page = report.save(tmp_path / "report.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>" not in page


@pytest.mark.slow
def test_the_command_checks_a_notebook_against_a_recording_without_r(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("R_HOME", raising=False)
    (tmp_path / "churn.csv").write_bytes((SCRIPTS / "churn.csv").read_bytes())
    code = with_slip(', levels=["yes", "no"]', "", "pe.set_seed(107)")
    cells = [("markdown", "# Churn"), ("code", "%matplotlib inline\ndisplay(1)"), ("code", code)]
    notebook = {"cells": [{"cell_type": kind, "source": text} for kind, text in cells]}
    (tmp_path / "port.ipynb").write_text(json.dumps(notebook))
    files = [str(SCRIPTS / "churn.json"), str(tmp_path / "port.ipynb")]
    assert main(["check", *files, "--html", str(tmp_path / "report.html")]) == 1
    assert "port.ipynb:cell 3:6 and churn.R:4" in capsys.readouterr().out
    assert "has the levels" in (tmp_path / "report.html").read_text()
    assert main(["check", str(SCRIPTS / "churn.R"), files[1]]) == 2
    assert "Rscript was not found" in capsys.readouterr().err


@pytest.mark.slow
def test_an_error_in_the_port_is_shown_with_its_line(tmp_path, capsys):
    (tmp_path / "port.py").write_text("def f():\n    return 1 / 0\n\nf()\n")
    assert main(["check", str(SCRIPTS / "churn.json"), str(tmp_path / "port.py")]) == 2
    assert (
        "port.py:2: ZeroDivisionError: division by zero\n    return 1 / 0"
        in capsys.readouterr().err
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (("churn.py", "churn.R"), "The R script comes first"),
        (("churn.R", "absent.py"), "absent.py"),
        (("../../../tests/reference/rng.json", "churn.py"), "is not a recording"),
    ],
)
def test_wrong_files_are_refused(files, message, capsys):
    assert main(["check", *(str(SCRIPTS / name) for name in files)]) == 2
    assert message in capsys.readouterr().err


def test_the_help_says_that_the_scripts_are_run(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "scripts are really run" in " ".join(capsys.readouterr().out.split())


def test_r_markdown_keeps_its_line_numbers_and_skips_what_is_not_run():
    source = read_source(SCRIPTS / "many_calls.Rmd", "R")
    assert source.code_at(8) == "library(caret)"
    assert "not run" not in source.text
    assert "Direct fits" not in source.text


def test_labels_are_found_beside_rs_probabilities():
    call = next(call for call in recording("churn").calls if call.kind == "predict")
    in_r = replace(call, value=pd.DataFrame({"pred": ["a", "b"], "a": [0.9, 0.2], "b": [0.1, 0.8]}))
    right, wrong = (replace(call, value=as_value(labels)) for labels in (["a", "b"], ["a", "a"]))
    assert prediction_contrast(right, in_r).agrees
    assert not prediction_contrast(wrong, in_r).agrees
