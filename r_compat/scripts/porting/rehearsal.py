"""Runs a port statement by statement beside R's trace, to find translations that do not hold.

A table of rules cannot foresee all data. A statement that stops, prepares other data than R's or
misses R's draws is refused, and so is snapshotted or left in the next version of the port.
"""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.rng import as_stream
from r_compat.scripts.porting.program import Block, Program
from r_compat.scripts.porting.trace import Data, State, Trace
from r_compat.scripts.porting.values import Value
from r_compat.scripts.values import learners_name

_TOLERANCE = 1e-9
_OF_THE_MOMENT = ("Sys.time", "proc.time", "system.time", "tempdir", "tempfile")


def rehearse(
    trace: Trace, program: Program, header: str, namespace: dict[str, Any]
) -> dict[int, str]:
    """The statements to refuse, with the reasons. It stops at the first that later ones need."""
    faults: dict[int, str] = {}
    exec(header, namespace)
    for block in program.blocks:
        statement = block.statement
        was_in_step = _is_at(statement.state_before) or statement.state_before is None
        try:
            exec("\n".join(block.lines), namespace)
            fault = (
                _difference(trace, block, namespace) if was_in_step or not statement.drew else None
            )
        except Exception as error:
            fault = f"this use, where Python stops with {type(error).__name__}: {str(error)[:200]}"
        if fault and block.fate == "translated":
            faults[statement.number] = " ".join(fault.split()).rstrip(".")
            if statement.made:
                break
            if was_in_step and statement.state_after is not None:
                as_stream().state[:] = statement.state_after
        elif (
            block.from_model
            and block.fate == "translated"
            and was_in_step
            and statement.drew
            and not _is_at(statement.state_after)
        ):
            break  # The models differ, which is for check to explain.
    return faults


def _is_at(state: State | None) -> bool:
    return state is not None and np.array_equal(as_stream().state, state)


def _difference(trace: Trace, block: Block, namespace: dict[str, Any]) -> str | None:
    statement = block.statement
    if block.fate != "translated" or (block.from_model and statement.made):
        return None
    if any(node.calls(*_OF_THE_MOMENT) for node in statement.node.walk()):
        return None
    if statement.state_before is None and statement.drew:
        return None  # Unseeded draws cannot agree.
    if _was_seeded(trace, block) and statement.drew and not _is_at(statement.state_after):
        return "the random numbers that R draws here"
    for name, theirs in (trace.data(statement.number) if statement.saved else {}).items():
        ours = block.made.get(name)
        if not (ours and ours.code in namespace and _was_seeded(trace, block, or_never_drew=True)):
            continue
        if not same_data(_counted(namespace[ours.code], ours), theirs, ours.respelled):
            return f"this use, where pandas gives another `{name}` than R"
    return None


def _was_seeded(trace: Trace, block: Block, or_never_drew: bool = False) -> bool:
    for earlier in trace.statements[: block.statement.number]:
        if any(node.calls("set.seed") for node in earlier.node.walk()):
            return True
        if earlier.drew and earlier.saved:
            return False
    return or_never_drew


def _counted(data: Any, value: Value) -> Any:
    if value.element and isinstance(data, list | dict):
        members = data.values() if isinstance(data, dict) else data
        return data if value.parts else [_counted(part, value.element) for part in members]
    return np.asarray(data) + 1 if value.from_zero else data


def same_data(ours: Any, theirs: Data, values_only: bool = False) -> bool:
    """Values, columns' names and factors' levels. Rows' labels are not compared."""
    if isinstance(theirs, dict | list):
        return True if not isinstance(ours, dict | list) else _same_members(ours, theirs)
    if isinstance(theirs, pd.DataFrame):
        if theirs.empty or isinstance(ours, dict):
            return True
        table = pd.DataFrame(ours)
        is_named = not values_only and table.columns.inferred_type == "string"
        if is_named and list(table.columns) != list(theirs.columns):
            return False
        return table.shape == theirs.shape and all(
            same_data(table.iloc[:, n], theirs.iloc[:, n], values_only)
            for n in range(theirs.shape[1])
        )
    column = ours.iloc[:, 0] if isinstance(ours, pd.DataFrame) else pd.Series(ours)
    if len(column) != len(theirs) or not np.array_equal(column.isna(), theirs.isna()):
        return False
    if not values_only and len(column) > 1 and _levels(column) != _levels(theirs):
        return False
    column, theirs = column.dropna(), theirs.dropna()
    if theirs.dtype.kind in "biuf":
        numbers = pd.to_numeric(column, errors="coerce").astype(float)
        return np.allclose(numbers, theirs.astype(float), rtol=_TOLERANCE, atol=_TOLERANCE)
    return [str(learners_name(value)) for value in column] == list(map(str, theirs))


def _levels(column: pd.Series) -> list[str] | None:
    return list(map(str, column.cat.categories)) if column.dtype == "category" else None


def _same_members(ours: Any, theirs: Any) -> bool:
    mine, others = (list(x.values()) if isinstance(x, dict) else x for x in (ours, theirs))
    return len(mine) == len(others) and all(map(same_data, mine, others))


def rehearse_apart(trace: Trace, program: Program, header: str, output: Path) -> dict[int, str]:
    """In a process of its own, from the port's folder, as the port itself is run."""
    job, answer = trace.folder / "rehearsal.pickle", trace.folder / "rehearsal.json"
    job.write_bytes(pickle.dumps((trace, program, header, str(output.resolve()))))
    answer.write_text("{}")
    home = str(Path(__file__).resolve().parents[3])
    start = f"import sys; sys.path[0] = {home!r}; from {__name__} import main; main(*sys.argv[1:])"
    subprocess.run(
        [sys.executable, "-c", start, str(job), str(answer)],
        cwd=output.resolve().parent,
        env={**os.environ, "MPLBACKEND": "Agg"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return {int(number): reason for number, reason in json.loads(answer.read_text()).items()}


def main(job: str, answer: str) -> None:
    trace, program, header, file = pickle.loads(Path(job).read_bytes())
    Path(answer).write_text(json.dumps(rehearse(trace, program, header, {"__file__": file})))
