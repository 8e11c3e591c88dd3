"""Parts that many of R's objects share: tables, names and outcomes."""

from collections.abc import Hashable, Sequence

import numpy as np

from pyensemble.core.arrays import FloatArray
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.files import MAX_BYTES
from r_compat.rds.values import RValue


def dimnames(matrix: RValue, axis: int) -> list[str]:
    return matrix.attr("dimnames")[axis].texts()


def table_columns(table: RValue) -> dict[str, RValue]:
    """The columns of a data frame or a matrix, by name."""
    if table.kind == "list" or not table:
        return dict(table.items())
    n_rows = table.shape[0]
    return {
        name: RValue(table.kind, table.data[j * n_rows : (j + 1) * n_rows])
        for j, name in enumerate(dimnames(table, 1))
    }


def table_numbers(table: RValue) -> FloatArray | None:
    """A data frame or a matrix as floats, with factors' codes from 0; None if it has text."""
    if table.kind != "list":
        return table.numbers() if table and table.kind != "character" else None
    if not len(table) or any(column.kind == "character" for column in table):
        return None
    return np.column_stack([column.numbers() - column.inherits("factor") for column in table])


def dense(matrix: RValue) -> FloatArray:
    """A matrix's values, be it one of base R or a dgCMatrix."""
    if matrix.kind != "S4":
        return matrix.numbers()
    shape, starts = matrix["Dim"].integers(), matrix["p"].integers()
    if 8 * shape.prod(dtype=float) > MAX_BYTES:
        refuse(f"its sparse coefficients would take more than {MAX_BYTES:,} bytes")
    values = np.zeros(tuple(shape))
    require_sound(starts[-1] == len(matrix["x"]) and (np.diff(starts) >= 0).all(), "sparse matrix")
    columns = np.repeat(np.arange(values.shape[1]), np.diff(starts))
    values[matrix["i"].integers(), columns] = matrix["x"].numbers()
    return values


def class_positions(labels: Sequence[Hashable], classes: Sequence[Hashable]) -> FloatArray:
    position = {label: k for k, label in enumerate(classes)}
    return np.array([position.get(label, np.nan) for label in labels], np.float64)


def outcome_numbers(y: RValue, classes: Sequence[Hashable] | None) -> FloatArray | None:
    """Numbers as they are, and classes as positions from 0."""
    if not y:
        return None
    return class_positions(y.texts(), classes) if classes else y.numbers().ravel()


def squeezed_name(name: Hashable) -> str:
    """A column's name without the backticks and spaces, which R's functions add and drop."""
    return "".join(str(name).replace("`", "").replace("\\", "").split())
