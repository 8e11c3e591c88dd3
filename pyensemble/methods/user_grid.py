"""A user's `tune_grid`, in any of its forms, as checked candidates."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.errors import ArgumentError, bare_name, did_you_mean, listing
from pyensemble.methods.grids import crossed, refuse_huge_grid
from pyensemble.methods.record import Candidate, Method


def read_grid(tune_grid: Any, method: Method) -> list[Candidate]:
    """Distinct candidates, under the method's own names and in the order of its parameters."""
    rows = grid_rows(tune_grid)
    known = [*method.parameters, *sorted(method.optional_parameters - set(method.parameters))]
    names = {given: own_spelling(given, known) for given in rows[0]}
    if not known:
        # caret gives a method with nothing to tune a placeholder column.
        names = {given: name for given, name in names.items() if given != "parameter"}
    for given, name in names.items():
        if name is None:
            raise ArgumentError(_unknown_column(given, method, known))
    absent = [name for name in method.parameters if name not in names.values()]
    if absent or len(set(names.values())) < len(names):
        raise ArgumentError(
            f"tune_grid for {method.name!r} needs one column for each of "
            f"{listing(method.parameters)}, but has {listing(names)}."
        )
    source = {name: given for given, name in names.items()}
    order = [*method.parameters, *(name for name in source if name not in method.parameters)]
    return distinct([{str(name): row[source[name]] for name in order} for row in rows])


def grid_rows(tune_grid: Any) -> list[Candidate]:
    """A frame's rows, a list of dicts, or every combination of a dict's values."""
    rows: list[Any]
    if isinstance(tune_grid, pd.DataFrame):
        refuse_huge_grid(len(tune_grid))
        rows = list(tune_grid.to_dict("records"))
    elif isinstance(tune_grid, Mapping):
        rows = crossed(**{str(name): values for name, values in tune_grid.items()})
    else:
        rows = list(tune_grid) if isinstance(tune_grid, list | tuple) else []
    if not rows or not all(isinstance(r, Mapping) and r.keys() == rows[0].keys() for r in rows):
        raise ArgumentError(
            "tune_grid must be a DataFrame with a row per candidate (see pe.expand_grid), or a "
            f"dict of the values to combine, and not empty; it is {tune_grid!r}."
        )
    refuse_huge_grid(len(rows))
    return rows


def own_spelling(given: object, known: Collection[str]) -> str | None:
    """Our name for R's spelling of it ("n.trees", ".mtry", "lambda", "MaxNWts"), if we have one."""
    if given in known:
        return str(given)
    return next((name for name in known if bare_name(name) == bare_name(given)), None)


def distinct(grid: Iterable[Candidate]) -> list[Candidate]:
    """The candidates without repeats, holding plain Python numbers."""
    kept: dict[tuple[Any, ...], Candidate] = {}
    for row in grid:
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in row.items()}
        key = tuple((type(v) is float, v if np.isscalar(v) else id(v)) for v in plain.values())
        kept.setdefault(key, plain)
    return list(kept.values())


def _unknown_column(given: object, method: Method, known: list[str]) -> str:
    argument = own_spelling(given, method.arguments)
    advice = f" Pass {argument}=... as an argument." if argument else did_you_mean(given, known)
    tunes = listing(known, 12) or "nothing"
    return f"tune_grid has a column {given!r}, but {method.name!r} tunes {tunes}.{advice}"
