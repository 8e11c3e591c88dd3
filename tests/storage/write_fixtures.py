"""Save a model of each kind in the current format, for every later release to load.

    python -m tests.storage.write_fixtures

adds what is missing, and leaves alone what is there. `--overwrite` writes everything anew, which
is only right for a format that no release has used. The models imported from R are written only
under `--with-r`, which needs R.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import pyensemble as pe
from pyensemble.storage.migrations import FORMAT
from tests.storage.imported import IMPORTED
from tests.storage.shapes import source_fields
from tests.storage.specimens import RECIPES, outputs, specimen

CURRENT = Path(__file__).parent / f"format{FORMAT}"
_MOST_ROWS = 6


def recorded_outputs(model):
    """`outputs` as JSON: each table's length, and a few evenly spaced rows of each column."""
    return {name: _recorded(table) for name, table in outputs(model).items()}


def read_entries(file):
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def write_fixtures(folder, recipes, overwrite=False):
    """Returns the names of the models that it wrote."""
    missing = [name for name in recipes if overwrite or not (folder / f"{name}.pyens").exists()]
    if not missing:
        raise SystemExit(f"{folder} is complete. Only --overwrite replaces saved models.")
    # Everything is fitted first, so that a failure leaves the old fixtures in place.
    models = {name: recipes[name]() for name in missing}
    recorded = {name: recorded_outputs(model) for name, model in models.items()}
    recorded = read_entries(folder / "outputs.json") | recorded
    fields = source_fields() | ({} if overwrite else read_entries(folder / "fields.json"))
    folder.mkdir(exist_ok=True)
    for name, model in models.items():
        pe.save(model, folder / f"{name}.pyens")
    for name in set(recorded) - {*recipes, *IMPORTED} if overwrite else ():
        (folder / f"{name}.pyens").unlink()
        del recorded[name]
    _write_entries(folder / "outputs.json", recorded)
    _write_entries(folder / "fields.json", fields)
    return missing


def _recorded(table):
    rows = table.iloc[:: max(1, -(-len(table) // _MOST_ROWS))]
    columns = {str(name): [_cell(value) for value in cells] for name, cells in rows.items()}
    return {"length": len(table), "columns": columns}


def _cell(value):
    if pd.isna(value):
        return None
    return float(f"{value:.13g}") if isinstance(value, float | np.floating) else str(value)


def _write_entries(file, entries):
    lines = [f'"{name}":{json.dumps(entries[name], separators=(",", ":"))}' for name in entries]
    file.write_text("{\n" + ",\n".join(sorted(lines)) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--overwrite", action="store_true")
    parser.add_argument("--with-r", action="store_true")
    options = parser.parse_args()
    wanted = {name: partial(specimen, name) for name in RECIPES}
    written = write_fixtures(
        CURRENT, wanted | IMPORTED if options.with_r else wanted, options.overwrite
    )
    print(f"Wrote {len(written)} models to {CURRENT}.")
