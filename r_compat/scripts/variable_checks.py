"""Compares the variables that have the same name in both scripts, as each script left them."""

from collections.abc import Iterator
from itertools import takewhile

import pandas as pd

from pyensemble.core.errors import listing
from r_compat.scripts import traps
from r_compat.scripts.differences import contrast
from r_compat.scripts.findings import Finding, judged
from r_compat.scripts.recording import Recording, Variable, total_leeway
from r_compat.scripts.values import Value, kind_of_column
from r_compat.validation.checks import Check


def variable_findings(port: Recording, original: Recording) -> Iterator[Finding]:
    absent = []
    for r_name, theirs in original.variables.items():
        spellings = (r_name.replace(".", "_") + ending for ending in ("", "_"))
        name = next((name for name in spellings if name in port.variables), None)
        if theirs.value is None:  # A model or a control, which the calls cover.
            continue
        if name is None or port.variables[name].value is None:
            absent.append(r_name)
        else:
            yield from _compared(name, port.variables[name], theirs, port)
    if absent:
        detail = f"R's {listing(absent)}, for which Python has no plain variable of that name"
        yield Finding(Check("variable", "", "not compared", detail=detail), len(port.calls), 0, 0)


def _compared(name: str, ours: Variable, theirs: Variable, port: Recording) -> Iterator[Finding]:
    leeway = total_leeway(port.calls[: ours.step])
    what = f"`{name}`"
    found = contrast(ours.value, theirs.value, what, leeway.tolerance)
    if not found.agrees and (positions := _from_zero(theirs.value)) is not None:
        shifted = contrast(ours.value, positions, what, 0)
        if shifted.agrees:
            found, what = shifted, f"{what}, as positions from 0"
    check = judged("variable", name, what, found, leeway.tolerance, leeway)
    if check.failed and theirs.volatile:
        detail = f"`{name}`, which differs, but may come from the clock or a temporary path"
        check = Check("variable", name, "not compared", detail=detail)
    if check.failed and theirs.unordered:
        sides = (_sorted(side.value) for side in (ours, theirs))
        if contrast(next(sides), next(sides), what, leeway.tolerance).agrees:
            detail = f"the order of `{name}`, whose values are R's: R lists resamples in its own"
            check = Check("variable", name, "not compared", detail=detail)
    line, r_line, step, fix = ours.line, theirs.line, ours.step, ""
    if check.failed and (difference := found.of_substance):
        fix = traps.explain(difference, port, line).fix
        if difference.aspect == "levels":
            line = ours.typed.get(difference.columns[0], line)
            r_line = theirs.typed.get(difference.columns[1], r_line)
        elif difference.aspect == "lost label":
            line, r_line = ours.first_line, theirs.first_line
        if line < ours.line:
            step = min(step, len(list(takewhile(lambda call: call.line <= line, port.calls))))
    # Half a step puts it between the call that made it and the next.
    yield Finding(check, step - 0.5, line, r_line, fix)
    for one in found.of_form if found.agrees else ():
        if one.aspect == "names":
            left_out = Check("variable", name, "not compared", detail=one.text)
            yield Finding(left_out, step - 0.5, line, r_line)


def _from_zero(value: Value) -> Value:
    """R's value less 1, if it could be row or column numbers."""
    if isinstance(value, dict):
        parts = {name: _from_zero(part) for name, part in value.items()}
        return None if any(part is None for part in parts.values()) else parts
    if value is None or any(kind_of_column(column) != "number" for _, column in value.items()):
        return None
    are_positions = ((value >= 1) & (value % 1 == 0)).all(axis=None)
    return pd.DataFrame(value - 1) if are_positions else None


def _sorted(value: Value) -> Value:
    if isinstance(value, dict):
        return {name: _sorted(part) for name, part in value.items()}
    return value if value is None else value.apply(lambda column: column.sort_values().array)
