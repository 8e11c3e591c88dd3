"""How a model that came from R was checked, as it keeps that for a reviewer."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pandas as pd

ImportCheck: TypeAlias = tuple[str, str, float, float, str]
"""What the model was compared with, the status, the largest gap, the gap allowed, and details."""


def import_table(checks: Mapping[str, Sequence[ImportCheck]]) -> pd.DataFrame | None:
    """A row for each check of each named model; None if no model was imported."""
    rows = [(name, *check) for name, own in checks.items() for check in own]
    columns = ["model", "against", "status", "gap", "allowed", "detail"]
    return pd.DataFrame(rows, columns=columns) if rows else None
