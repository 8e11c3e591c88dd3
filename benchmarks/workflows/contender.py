"""What the Python contenders share: reading a case, and reporting as caret.R does."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Workflow = Callable[[pd.DataFrame, pd.DataFrame, dict[str, Any], int], Any]


def read_case(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    return train, test, json.loads((folder / "settings.json").read_text())


def compete(workflow: Workflow) -> None:
    """Run the case in the folder that the command line names, with that number of workers."""
    case, workers = read_case(Path(sys.argv[1])), int(sys.argv[2])
    began = time.perf_counter()
    predicted = workflow(*case, workers)
    seconds = time.perf_counter() - began
    print(json.dumps({"seconds": seconds, "predicted": np.ravel(predicted, "F").tolist()}))
