"""caret's kknn."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyensemble.core.arguments import flag
from pyensemble.core.errors import warn
from pyensemble.data.design import Design
from pyensemble.learners.kknn import KERNELS, KknnClassifier, KknnRegressor
from pyensemble.methods.grids import crossed, zipped
from pyensemble.methods.neighbours import random_neighbour_counts
from pyensemble.methods.record import Candidate, Context, DirectCall, Method, Parity

_DEFAULTS = {"kmax": 11, "distance": 2.0, "kernel": "optimal"}


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(kmax=range(5, 5 + 2 * length, 2), distance=2, kernel="optimal")


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    rng = context.rng
    return zipped(
        kmax=random_neighbour_counts(design, length, rng),
        distance=rng.runif(length, 0, 3),
        kernel=np.array(list(KERNELS))[rng.positions(len(KERNELS), length, replace=True)],
    )


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    flag("scale", arguments.get("scale", True))


def _fit(design: Design, candidate: Candidate, context: Context) -> Any:
    if context.final and "k" not in context.arguments and not context.arguments.get("scale", True):
        warn(
            "scale=False holds throughout, so the numbers differ from R's: having chosen k, "
            "R scales the columns anyway to predict. Leave it out on both sides to agree."
        )
    kind = KknnClassifier if design.classes else KknnRegressor
    return kind(**candidate, **context.arguments).fit_design(design, context.rng)


def _fit_fixed(design: Design, candidate: Candidate, context: Context) -> Any:
    """R's `kknn` takes the number of neighbours as given; `train.kknn` chooses it."""
    return _fit(design, candidate, context._replace(arguments={"k": 7, **context.arguments}))


METHODS = [
    Method(
        name="kknn",
        label="Weighted k-nearest neighbours",
        fit=_fit,
        parameters=("kmax", "distance", "kernel"),
        grid=_grid,
        random_grid=_random_grid,
        simplest_first=("-kmax",),
        arguments=frozenset({"scale"}),
        check=_check,
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity(
            "described",
            note="kknn has no build for the R that the tests use. Six whole runs without ties, "
            "recorded under R 4.4, agree to 1e-12. Equal distances may be ordered otherwise, and "
            "kknn codes factors that do not come through a formula in its own way. Under "
            "`scale=False`, R still scales when it predicts.",
        ),
        direct=(
            DirectCall(("kknn",), _DEFAULTS, frozenset({"k"}), fit=_fit_fixed),
            DirectCall(("train.kknn",), _DEFAULTS),
        ),
    )
]
