"""R's values as Python objects. Positions stay 1-based, exactly as R wrote them."""

import functools
import json
from pathlib import Path

import numpy as np
import pandas as pd

REFERENCE = Path(__file__).parents[1] / "reference"


@functools.cache
def _text(name, live):
    if live:
        from tests.support.references import run_case

        return run_case(name)
    return (REFERENCE / f"{name}.json").read_text(encoding="utf-8")


def load_case(name, live=False):
    """Named lists become dicts, other lists lists, and vectors arrays (scalars unless in I())."""
    return json.loads(_text(name, live), object_hook=_decode)["value"]


def run_names(case):
    """The names in a case's top-level list, to parametrise a test with."""
    return list(load_case(case))


@functools.cache
def _data_sets():
    return load_case("data")


def case_data(name):
    """One of the data sets in tests/r_cases/_data.R. Its outcome is the last column, y."""
    return _data_sets()[name].copy()


def case_split(name):
    """(train, test), with every fourth row kept for testing as in the R cases."""
    frame = case_data(name)
    held = np.arange(1, len(frame) + 1) % 4 == 0
    return frame[~held], frame[held]


def predictors(frame):
    return frame.drop(columns="y")


def in_level_order(model, rows):
    """A learner's probabilities with their columns in R's order, not scikit-learn's sorted one."""
    return pd.DataFrame(model.predict_proba(rows), columns=model.classes_)[model.levels_].to_numpy()


def _decode(node):
    match node.get("__type__"):
        case None:
            return node
        case "frame":
            columns = pd.DataFrame(dict(enumerate(node["columns"])))
            return columns.set_axis(node["names"], axis=1)
        case "factor":
            codes = [-1 if code is None else code - 1 for code in node["codes"]]
            return pd.Categorical.from_codes(codes, node["levels"], ordered=node["ordered"])
        case "array":
            return node["data"].reshape(node["shape"], order="F")
        case "scalar":
            return node["data"].tolist()[0]
        case kind:
            return _vector(kind, node["values"])


def _vector(kind, values):
    if kind == "character" or (kind == "logical" and None in values):
        return np.array(values, dtype=object)
    if kind == "double" or None in values:
        return np.array([np.nan if value is None else float(value) for value in values])
    return np.array(values, dtype=bool if kind == "logical" else np.int64)
