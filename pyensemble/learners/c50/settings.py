"""The options of R's `C5.0` and `C5.0Control`, checked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import flag, fraction, whole_number
from pyensemble.core.errors import ArgumentError, listing

MOST_TRIALS = 100

# C4.5 interpolates between these tail probabilities and their normal deviates.
_TAILS = (0.0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1.0)
_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0.0)

_CONTROL_NAMES = {
    "winnow": "winnow",
    "cf": "cf",
    "mincases": "min_cases",
    "noglobalpruning": "no_global_pruning",
    "earlystopping": "early_stopping",
    "seed": "seed",
    "label": "label",
}
_ONLY_AT = {"subset": True, "bands": 0, "fuzzythreshold": False, "sample": 0}


class Settings(NamedTuple):
    trials: int
    rules: bool
    winnow: bool
    cf: float
    min_cases: int
    no_global_pruning: bool
    early_stopping: bool

    @property
    def deviate(self) -> float:
        return float(np.interp(self.cf, _TAILS, _DEVIATES))


def checked_settings(given: Mapping[str, Any]) -> Settings:
    return Settings(
        whole_number("trials", given["trials"], 1, MOST_TRIALS),
        flag("rules", given["rules"]),
        flag("winnow", given["winnow"]),
        fraction("cf", given["cf"]),
        whole_number("min_cases", given["min_cases"]),
        flag("no_global_pruning", given["no_global_pruning"]),
        flag("early_stopping", given["early_stopping"]),
    )


def control_options(control: Any) -> dict[str, Any]:
    """The arguments of R's `C5.0Control`, in either spelling, under their names here."""
    if control is None:
        return {}
    if not isinstance(control, Mapping):
        raise ArgumentError(f"control must be a dict such as {{'min_cases': 5}}, not {control!r}.")
    options = {}
    for name, value in control.items():
        key = str(name).replace("_", "").lower()
        if key in _CONTROL_NAMES:
            options[_CONTROL_NAMES[key]] = value
        elif key not in _ONLY_AT:
            known = listing(list(_CONTROL_NAMES.values()))
            raise ArgumentError(f"C5.0's control has no {name!r}. It takes {known}.")
        elif value != _ONLY_AT[key]:
            raise ArgumentError(
                f"C5.0 is available only with {name}={_ONLY_AT[key]}. For {value!r}, fit it in R "
                "with r_compat.r_method('C5.0')."
            )
    return options
