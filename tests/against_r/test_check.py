"""Recording real R scripts."""

import subprocess
from pathlib import Path

import pytest

import r_compat
from r_compat.scripts.checking import compare_recordings
from r_compat.scripts.python_run import run_recorded
from r_compat.scripts.running import record_r
from r_compat.scripts.sources import Source

SCRIPTS = Path(__file__).parents[1] / "checking" / "scripts"

TOUCHY = """
rm(list = ls())
c <- function(...) stop("The recorder must not use the script's functions.")
counter <- 0
next_rows <- function() {
  counter <<- counter + 1
  iris[sample(150, 100), ]
}
set.seed(1)
fits <- lapply(1:2, function(i) {
  lm(Sepal.Length ~ Petal.Length, data = next_rows())
})
try(lm(nothing ~ there, iris), silent = TRUE)
tree <- rpart::rpart(Species ~ ., iris)
invisible(predict(tree, iris, type = "class", unused = stop("never evaluated")))
invisible(sapply(fits, predict, newdata = iris))
small <- step(lm(Sepal.Length ~ ., cbind(iris, noise = runif(150))), trace = 0)
writeLines(paste(counter, length(commandArgs(TRUE)), runif(1), format(fits[[1]]$call)), "seen.txt")
quit()
"""

TIMED = """
start <- Sys.time()
took <- as.numeric(Sys.time() - start)
timing <- function(work) system.time(work)[["elapsed"]]
lap <- timing(1)
term <- '`a b`'
n <- 2.5
"""


def test_the_stored_recording_is_what_r_does():
    fresh, stored = record_r(SCRIPTS / "churn.R"), r_compat.Recording.load(SCRIPTS / "churn.json")
    assert fresh.source == stored.source
    assert [call.line for call in fresh.calls] == [call.line for call in stored.calls]
    assert compare_recordings(fresh, stored).passed


def test_a_script_runs_as_it_does_without_the_recorder(tmp_path):
    script = tmp_path / "touchy.R"
    script.write_text(TOUCHY)
    subprocess.run(["Rscript", script.name], cwd=tmp_path, check=True)
    plain = (tmp_path / "seen.txt").read_text()
    (tmp_path / "seen.txt").unlink()
    calls = [(call.function, call.line) for call in record_r(script).calls]
    assert (tmp_path / "seen.txt").read_text() == plain
    assert calls == [
        *[("set.seed", 9), ("lm", 11), ("lm", 11), ("rpart", 14)],
        *[("predict", 15), ("predict", 16), ("predict", 16), ("step", 17)],
    ]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            'f <- function() {\n  1\n  log("a")\n}\nf()\n',
            r'bad.R:3: .*non-numeric.*\n    log\("a"\)',
        ),
        ("a <- 1\nb <- 2 3\n", "bad.R:2: unexpected numeric constant"),
        ("quit(status = 3)\n", "status 3"),
    ],
)
def test_an_error_in_r_is_shown_with_its_line(tmp_path, code, message):
    (tmp_path / "bad.R").write_text(code)
    with pytest.raises(r_compat.ScriptError, match=message):
        record_r(tmp_path / "bad.R")


@pytest.mark.identical
def test_a_gbm_with_folds_is_compared_at_its_best_iteration(tmp_path):
    (tmp_path / "boosted.R").write_text(
        "set.seed(1)\n"
        "gbm::gbm(Sepal.Length ~ ., 'gaussian', iris, shrinkage = 1, cv.folds = 2, n.cores = 1)"
    )
    code = """import pyensemble as pe
pe.set_seed(1)
options = dict(distribution="gaussian", shrinkage=1, cv_folds=2, n_cores=1)
fit = pe.fit("Sepal.Length ~ .", data=pe.datasets.load_iris(), method="gbm", **options)
"""
    port = run_recorded(Source("a.py", code), Path("a.py"), {})
    table = compare_recordings(port, record_r(tmp_path / "boosted.R")).table
    assert table.loc[table["stage"] == "fitted values", "status"].tolist() == ["match"]


def test_only_what_comes_from_the_clock_may_differ(tmp_path):
    (tmp_path / "timed.R").write_text(TIMED)
    code = "took, lap, term, n = 99.5, 99.5, 'a b', 3.5"
    port = run_recorded(Source("a.py", code), Path("a.py"), {})
    statuses = compare_recordings(port, record_r(tmp_path / "timed.R")).table
    found = dict(zip(statuses["model"], statuses["status"], strict=True))
    assert found == {"took": "not compared", "lap": "not compared", "term": "match", "n": "fault"}
