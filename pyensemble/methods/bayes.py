"""caret's nb and naive_bayes."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Design
from pyensemble.learners.bayes import (
    NaiveBayesClassifier,
    NbClassifier,
    checked_bandwidth,
    checked_prior,
)
from pyensemble.methods.grids import crossed
from pyensemble.methods.record import CLASS_TASKS, Candidate, Context, DirectCall, Method, Parity

_NOTE = (
    "Provided that every class has two values of each predictor. With fewer, R fails or ignores "
    "the predictor for that class alone; here a warning says what is done instead. Missing "
    "predictors, on which R's nb fails, are passed over. Far from a class's values its kernel "
    "density is rounding noise, and an exact zero counts as 0.001, so such a row's probabilities "
    "can differ."
)


def _grid(smoothing: str, design: Design, length: int, context: Context) -> list[Candidate]:
    return crossed(**{smoothing: 0.0}, usekernel=[True, False], adjust=1.0)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    checked_prior(arguments.get("prior"), np.bincount(design.y, minlength=design.n_classes))
    checked_bandwidth(arguments.get("bw", "nrd0"))


def _fit_naive_bayes(design: Design, candidate: Candidate, context: Context) -> Any:
    return NaiveBayesClassifier(**candidate, **context.arguments).fit_design(design, context.rng)


def _fit_nb(design: Design, candidate: Candidate, context: Context) -> Any:
    model = NbClassifier(**candidate, **context.arguments).fit_design(design, context.rng)
    # klaR refuses these, so caret settles on the kernel; fitting them could change the best tune.
    learned = model.likelihoods_
    flat = (learned.sds[model.prior_ > 0] == 0).any(axis=0) & (learned.n_levels == 0)
    if flat.any() and not model.usekernel:
        raise DataError(
            f"Within some class, {listing(design.columns[j].name for j in np.flatnonzero(flat))} "
            "never varies, so it has no normal distribution. Use usekernel=True or "
            "method='naive_bayes', or drop such columns."
        )
    return model


def _method(name: str, label: str, fit: Callable[..., Any], smoothing: str, in_r: str) -> Method:
    return Method(
        name=name,
        label=label,
        fit=fit,
        tasks=CLASS_TASKS,
        parameters=(smoothing, "usekernel", "adjust"),
        grid=partial(_grid, smoothing),
        random_grid=partial(_grid, smoothing),
        simplest_first=("usekernel",),
        arguments=frozenset({"prior", "bw"}),
        check=_check,
        direct=DirectCall(
            names=(in_r,),
            defaults={smoothing: 0.0, "usekernel": False, "adjust": 1.0},
            whole_factors=True,
            na_action="pass",
            types={"class": "raw", "posterior": "prob"},
        ),
        takes_factors=True,
        takes_missing=True,
        takes_empty_classes=True,
        runs_in="threads",
        parity=Parity("identical", note=_NOTE),
    )


METHODS = [
    _method("nb", "Naive Bayes, as in klaR", _fit_nb, "f_l", "NaiveBayes"),
    _method(
        "naive_bayes", "Naive Bayes, as in naivebayes", _fit_naive_bayes, "laplace", "naiveBayes"
    ),
]
