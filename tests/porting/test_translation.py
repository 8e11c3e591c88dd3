"""Translation from stored traces, without R.

To trace the scripts again after a change to them or to trace.R, run
`python -m tests.porting.traces`.
"""

import ast
import json
from pathlib import Path

import pandas as pd
import pytest

import pyensemble as pe
from r_compat.scripts.porting import rehearsal
from r_compat.scripts.porting.layout import header, snapshot_folder, written
from r_compat.scripts.porting.program import FROZEN, translate_script
from r_compat.scripts.porting.rehearsal import rehearse, same_data
from tests.porting.traces import HERE, stored_trace


@pytest.fixture(autouse=True)
def own_config():
    with pe.config_context(as_r=False):
        yield


def run(trace, program, folder):
    """The statements that disagree with R, and the port's variables."""
    output = folder / "port.py"
    snapshot_folder(output).mkdir()
    for name, text in program.files.items():
        (snapshot_folder(output) / name).write_text(text)
    variables = {"__file__": str(output)}
    faults = rehearse(trace, program, header(program, folder / "port.R", output), variables)
    return {trace.statements[n - 1].source: why for n, why in faults.items()}, variables


def block_of(program, start):
    return next(block for block in program.blocks if block.statement.source.startswith(start))


@pytest.fixture
def leftovers(tmp_path):
    trace = stored_trace("leftovers", tmp_path)
    return trace, translate_script(trace)


def test_everyday_r_gives_r_values_after_every_statement(tmp_path):
    trace = stored_trace("idioms", tmp_path)
    program = translate_script(trace)
    faults, variables = run(trace, program, tmp_path)
    assert faults == {}
    assert same_data(variables["result"], trace.data(len(trace.statements))["result"])
    assert [block.reason for block in program.blocks if block.fate != "translated"] == []


@pytest.mark.slow
@pytest.mark.identical
@pytest.mark.filterwarnings("ignore")
def test_everyday_modelling_gives_r_values_and_draws_after_every_statement(tmp_path):
    trace = stored_trace("modelling", tmp_path)
    program = translate_script(trace)
    for block in program.blocks:
        block.from_model = False  # So that what comes from models is compared too.
    faults, _ = run(trace, program, tmp_path)
    assert faults == {}
    assert [block.reason for block in program.blocks if block.fate != "translated"] == 2 * [
        "embed()"
    ]


@pytest.mark.slow
@pytest.mark.identical
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["wrangling", "workflows", "comparisons"])
def test_idioms_of_public_scripts_give_r_values_and_draws(name, tmp_path, monkeypatch):
    monkeypatch.chdir(HERE)
    monkeypatch.setattr(rehearsal, "_TOLERANCE", 1e-6)  # The parity of glm.
    trace = stored_trace(name, tmp_path)
    program = translate_script(trace)
    left = [block.statement.source for block in program.blocks if block.fate != "translated"]
    assert left == []
    for block in program.blocks:
        block.from_model = False
    faults, variables = run(trace, program, tmp_path)
    assert faults == {}
    last = len(trace.statements)
    assert same_data(variables["a"], trace.data(last)["a"])


def test_a_snapshot_of_random_rows_says_that_it_will_not_follow_the_seed(tmp_path):
    program = translate_script(stored_trace("modelling", tmp_path))
    assert f"# {FROZEN}" in block_of(program, "kept").lines
    assert f"# {FROZEN}" not in block_of(program, "fixed").lines


@pytest.mark.parametrize(
    ("start", "slip"),
    [
        ("a <- d[-rows, -c", "a = d.iloc[-rows, 2:]"),
        ("f <- relevel", "f = f"),
        ("rows <- sample", "rows = pe.sample(len(d), 5); pe.runif(1)"),
        ("a <- d[2:4", "a = d.iloc[1:4, 9]"),
    ],
)
def test_a_wrong_translation_is_found_and_then_snapshotted(tmp_path, start, slip):
    trace = stored_trace("idioms", tmp_path)
    program = translate_script(trace)
    block = block_of(program, start)
    block.lines[:] = [slip]
    faults, _ = run(trace, program, tmp_path)
    assert list(faults) == [block.statement.source]
    repaired = translate_script(trace, {block.statement.number: "this use"})
    assert block_of(repaired, start).fate == "snapshotted"


def test_text_stays_text_and_names_stay_apart(leftovers, tmp_path):
    faults, variables = run(*leftovers, tmp_path)
    assert faults == {}
    assert variables["said"] == "'); raise SystemExit('{1 + 1}\n\\ 1 {a_b} 2"
    assert list(variables["odd"]) == ["x'] = 1; y['", "class"]


def test_a_snapshot_keeps_types_digits_and_labels(leftovers, tmp_path):
    _, variables = run(*leftovers, tmp_path)
    pd.testing.assert_frame_equal(variables["copied"], variables["odd"], check_exact=True)


def test_draws_go_on_as_in_r_after_what_was_not_translated(leftovers, tmp_path):
    trace, program = leftovers
    _, variables = run(trace, program, tmp_path)
    for name in ("next.draw", "last.draw"):
        theirs = trace.data(block_of(program, name).statement.number)[name]
        assert variables[name.replace(".", "_")] == theirs.item()


def test_nothing_from_a_model_is_snapshotted(leftovers):
    _, program = leftovers
    needed = [block.statement.source.split()[0] for block in program.blocks if block.is_needed]
    assert needed == ["smooth", "guess", "learnt", "result"]
    assert not {f"{name}.json" for name in needed} & set(program.files)
    assert block_of(program, "plot(").fate == "left"


@pytest.mark.slow
def test_a_notebook_has_the_code_of_the_script(leftovers):
    _, program = leftovers
    script = written(program, Path("a.R"), Path("a.py"))
    cells = json.loads(written(program, Path("a.R"), Path("a.ipynb")))["cells"]
    body = "\n".join("".join(cell["source"]) for cell in cells[1:])
    assert ast.unparse(ast.parse(script)).endswith(ast.unparse(ast.parse(body)))
    assert "# stays text" in script
    assert "# stays text" in body
