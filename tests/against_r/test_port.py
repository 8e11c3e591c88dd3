"""The port command, and scripts in many styles, with R."""

import re
import shutil
from pathlib import Path

import pytest

import pyensemble as pe
from r_compat.__main__ import main
from r_compat.scripts.porting.command import port
from r_compat.scripts.porting.layout import header, snapshot_folder
from r_compat.scripts.porting.program import translate_script
from r_compat.scripts.porting.trace import read_trace
from tests.porting.traces import trace_many

SCRIPTS = Path(__file__).parents[1] / "scripts"
STYLES = sorted(path.stem for path in (SCRIPTS / "styles").glob("*.R"))
RESEEDED = ["manual_folds", "simulated_effect", "threshold_glm", "boston_homework", "discriminants"]


def reseeded(text):
    return re.sub(r"(set[._]seed\()(\d+)", lambda found: f"{found[1]}{int(found[2]) + 17}", text)


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    shutil.copytree(SCRIPTS / "data", folder / "data")
    (folder / "styles").mkdir()
    for name in STYLES:
        text = (SCRIPTS / "styles" / f"{name}.R").read_text()
        (folder / "styles" / f"{name}.R").write_text(text)
        if name in RESEEDED:
            (folder / "styles" / f"{name}_reseeded.R").write_text(reseeded(text))
    trace_many(sorted((folder / "styles").glob("*.R")), folder)
    return folder


@pytest.mark.identical
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", STYLES)
def test_a_port_gives_r_result(traces, name, monkeypatch):
    """Some are compared with a run under other seeds, which the port has not seen."""
    program = translate_script(read_trace(traces / name))
    assert not any(block.is_needed for block in program.blocks)
    output = traces / "styles" / f"{name}.py"
    snapshot_folder(output).mkdir()
    for file, text in program.files.items():
        (snapshot_folder(output) / file).write_text(text)
    lines = [line for block in program.blocks for line in block.lines]
    variables = {"__file__": str(output)}
    monkeypatch.chdir(output.parent)
    with pe.config_context(as_r=False):
        code = "\n".join([header(program, output, output), *lines])
        exec(reseeded(code) if name in RESEEDED else code, variables)
    other = read_trace(traces / (f"{name}_reseeded" if name in RESEEDED else name))
    theirs = other.data(len(other.statements))["result"]
    assert list(variables["result"]) == pytest.approx(list(theirs), rel=1e-6, abs=1e-9)


def test_markdown_becomes_a_notebook_that_is_repaired_and_agrees(tmp_path):
    script = tmp_path / "cars.Rmd"
    script.write_text(
        "Some *prose*.\n\n```{r}\n# Stopping distances\nset.seed(1)\n"
        "rows <- sample(nrow(cars), 30)\nfit <- lm(dist ~ speed, cars[rows, ])\n```\n\n"
        '```{r}\nloud <- toupper(paste("a", TRUE, 1e6))\nodd <- paste(1e5 + 0)\n'
        "hist(predict(fit, cars))\nresult <- predict(fit, cars[-rows, ])\n```\n"
    )
    made = port(script, tmp_path / "cars.ipynb")
    assert made.exit_code == 0, made
    assert (made.translated, made.snapshotted, made.left) == (3, 3, 1)
    assert "cars.Rmd:13: left" in str(made)


def test_an_offset_goes_to_statsmodels_and_is_checked_by_its_results(tmp_path):
    script = tmp_path / "offset.R"
    script.write_text(
        "fit <- glm(dist ~ 1, poisson, cars, offset = log(speed))\n"
        "result <- predict(fit, cars[1:5, ], type = 'response')\n"
    )
    made = port(script)
    assert (made.exit_code, made.left) == (0, 0), made
    assert "sm.GLM(" in made.output.read_text()
    assert any(one.check.model == "result" and not one.check.failed for one in made.check.findings)


def test_a_model_that_is_left_gives_exit_code_1(tmp_path, capsys):
    script = tmp_path / "smooth.R"
    script.write_text("fit <- loess(dist ~ speed, cars)\nresult <- predict(fit)\n")
    assert main(["port", str(script)]) == 1
    assert "smooth.R:1: left, and NEEDED: loess()" in capsys.readouterr().out
    assert "# result <- predict(fit)" in (tmp_path / "smooth.py").read_text()


def test_an_error_in_r_names_its_line_and_writes_nothing(tmp_path, capsys):
    script = tmp_path / "broken.R"
    script.write_text("x <- 1\ny <- x + missing_value\n")
    assert main(["port", str(script)]) == 2
    assert "broken.R:2" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [script]


@pytest.mark.parametrize("taken", ["a.py", "a_from_r"])
def test_nothing_is_overwritten_without_force(tmp_path, taken):
    (tmp_path / "a.R").write_text("x <- 1\n")
    (tmp_path / taken).write_text("mine")
    with pytest.raises(pe.ArgumentError, match="--force"):
        port(tmp_path / "a.R")
    assert (tmp_path / taken).read_text() == "mine"
