"""The process in which a Python script runs, a statement at a time, as r/run.R is for R."""

import ast
import builtins
import json
import platform
import sys
import time
import traceback
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import pyensemble as pe
from r_compat.scripts.python_calls import CallRecorder
from r_compat.scripts.recording import Recording, Variable
from r_compat.scripts.sources import Source
from r_compat.scripts.values import Value, as_value, kind_of_column


def main(job_file: str) -> None:
    """Run the job's code as `__main__`, and write its recording or its failure."""
    job = json.loads(Path(job_file).read_text(encoding="utf-8"))
    path, text = Path(job["path"]), Path(job["code"]).read_text(encoding="utf-8")
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.parent))
    if path.suffix == ".ipynb":
        vars(builtins)["display"] = print
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = str(path)
    try:
        recording = run_recorded(Source(job["name"], text), path, vars(module))
    except BaseException as error:
        Path(job["output"]).write_text(json.dumps({"failure": _failure(error, str(path))}))
    else:
        recording.save(job["output"])


def run_recorded(source: Source, path: Path, scope: dict[str, Any]) -> Recording:
    """Run the code of the file at `path` in this process, with `scope` as its globals."""
    recorder = CallRecorder(str(path))
    with recorder.watching():
        started = time.perf_counter()
        variables = _run(source.text, path, scope, recorder)
    versions = {"pyensemble": pe.__version__, "Python": platform.python_version()}
    seconds = time.perf_counter() - started
    return Recording(source, recorder.calls, variables, recorder.draws, [], versions, seconds)


def _run(
    text: str, path: Path, scope: dict[str, Any], recorder: CallRecorder
) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    tree = ast.parse(text, str(path))
    futures = [s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
    line, has_exited = 0, False
    for statement in tree.body:
        line = statement.lineno
        try:
            exec(compile(ast.Module([*futures, statement], []), path, "exec"), scope)
        except SystemExit as request:
            if request.code:
                raise
            has_exited = True
        recorder.note_draws(line)
        named = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        _note_variables(variables, named, scope, line, len(recorder.calls))
        if has_exited:
            break
    # A function may have changed a variable that no statement names.
    _note_variables(variables, [*scope, *variables], scope, line, len(recorder.calls))
    return variables


def _note_variables(
    variables: dict[str, Variable],
    names: Iterable[str],
    scope: Mapping[str, Any],
    line: int,
    step: int,
) -> None:
    for name in sorted(names):
        if name not in scope or name.startswith("__"):
            variables.pop(name, None)
            continue
        value, old = as_value(scope[name]), variables.get(name)
        if old is None:
            variables[name] = Variable(value, line, line, dict.fromkeys(_types(value), line), step)
        elif not _same(old.value, value):
            known = _types(old.value)
            typed = {
                column: old.typed[column] if known.get(column) == now else line
                for column, now in _types(value).items()
            }
            variables[name] = Variable(value, old.first_line, line, typed, step)


def _types(value: Value) -> dict[str, list[str]]:
    if not isinstance(value, pd.DataFrame):
        return {}
    return {
        str(name): [kind_of_column(column), *getattr(column.dtype, "categories", ())]
        for name, column in value.items()
    }


def _same(old: Value, new: Value) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(old[name], new[name]) for name in old)
    if isinstance(old, pd.DataFrame) and isinstance(new, pd.DataFrame):
        return _types(old) == _types(new) and old.equals(new)
    return old is new


def _failure(error: BaseException, filename: str) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    if isinstance(error, SyntaxError) and not lines:
        return {"line": error.lineno or 0, "message": f"SyntaxError: {error.msg}"}
    return {"line": lines[-1] if lines else 0, "message": f"{type(error).__name__}: {error}"}
