"""The check that needs no R: the import against the numbers that R's object itself stores."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.model.import_report import ImportCheck
from pyensemble.model.train import Train
from r_compat.importing.methods.record import Evidence, Importer, Kept
from r_compat.rds.files import DAMAGE
from r_compat.rds.values import RValue
from r_compat.validation.checks import gaps

TOLERANCE = 1e-8
# xgboost computes in single precision. gam searches for its smoothness when it predicts.
_INEXACT, _INEXACT_TOLERANCE = ("xgb", "SL.xgboost", "SL.gam"), 1e-6


def judged(evidence: Evidence, against: str = "the file") -> ImportCheck:
    theirs = np.asarray(evidence.theirs, float)
    size = max(evidence.size, np.abs(theirs[np.isfinite(theirs)]).max(initial=1))
    gap, allowed = float(gaps(evidence.ours, theirs).max()), float(TOLERANCE * size)
    status = "differs" if gap > allowed else "match" if evidence.is_direct else "consistent"
    return against, status, gap, allowed, f"{evidence.what} ({theirs.size:,} compared)"


def loosened(evidence: Evidence, learners: Iterable[str]) -> Evidence:
    """With a wider limit if any of these methods or wrappers is less exact than the rest."""
    if not any(name.startswith(_INEXACT) for name in learners):
        return evidence
    theirs = np.asarray(evidence.theirs, float)
    largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
    return evidence._replace(size=largest * _INEXACT_TOLERANCE / TOLERANCE)


def not_compared(against: str, reason: str) -> ImportCheck:
    return against, "not compared", np.nan, np.nan, reason


def stored_checks(
    model: Train,
    fit: RValue,
    importer: Importer,
    kept: Kept,
    is_sampled: bool = False,
    has_y: bool = True,
) -> list[ImportCheck]:
    """Whether the learner saw other rows than the model's, and whether it saw their outcome."""
    found: list[Evidence] = []
    # Stored numbers that are laid out in an unknown way are no evidence, for or against.
    with suppress(*DAMAGE):
        for evidence in _evidence(model, fit, importer, kept, is_sampled, has_y):
            if np.size(evidence.theirs) and np.shape(evidence.ours) == np.shape(evidence.theirs):
                found.append(evidence)
    return [judged(evidence) for evidence in found]


def _evidence(
    model: Train, fit: RValue, importer: Importer, kept: Kept, is_sampled: bool, has_y: bool
) -> Iterator[Evidence]:
    design, learner = None if is_sampled else model.training_design(), model.final_model
    if design is not None and np.isnan(design.x).any() and not model.model_info.takes_missing:
        design = None  # An na.action filled the gaps, with values that were not kept.
    if design is not None and kept.n_rows in (None, len(design.x)):
        is_whole = not np.isnan(design.y).any() and (not model.levels or (design.y >= 0).all())
        y: Any = design.y if is_whole and has_y else None
        yield from importer.evidence(fit, learner, design.x, y)
        if kept.x is not None:
            yield Evidence("the learner's own copy of its rows", design.x, kept.x, False)
    elif kept.x is not None and _is_safe(kept.x, learner.columns_):
        for evidence in importer.evidence(fit, learner, kept.x, kept.y):
            yield evidence._replace(what=f"{evidence.what}, after any formula and preprocessing")


def _is_safe(x: FloatArray, columns: Any) -> bool:
    """Whether a kernel may read these rows, which no schema has encoded."""
    if x.ndim != 2 or x.shape[1] != len(columns):
        return False
    factors = [(x[:, j], len(column.levels)) for j, column in enumerate(columns) if column.levels]
    return not any(((codes < 0) | (codes >= count)).any() for codes, count in factors)
