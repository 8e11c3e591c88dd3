"""kknn, which keeps its training rows and the number of neighbours that it chose."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.errors import warn
from pyensemble.learners.kknn import KERNELS, KknnClassifier, KknnRegressor
from r_compat.importing.evidence import judged
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import outcome_numbers
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import NULL, RValue, integers

_ROWS_CHECKED = 500


def _kknn(fit: RValue, setting: Setting) -> Any:
    _, y, x = _kept(fit, setting)
    assert x is not None and y is not None
    setting.require_width(x.shape[1])
    require_sound(np.isfinite(x).all() and np.isfinite(y).all(), "training rows")
    model = setting.learner(KknnRegressor, KknnClassifier)
    require_sound(0 < model.distance < np.inf and model.kernel == _kernel(fit), "settings")
    model.k_, model.errors_ = int(fit["best.parameters"]["k"].scalar()), None
    require_within(model.k_, len(y), "number of neighbours", 1)
    # R's predict scales the columns even if train.kknn was told not to.
    model.scales_ = np.where((x != x[0]).any(axis=0), x.std(axis=0, ddof=1), 1.0)
    model.x_ = x / model.scales_
    model.y_ = np.eye(len(setting.classes))[integers(y)] if setting.classes else y[:, None]
    if (tied := _neighbours(model)[2]).any():
        cause = (
            f"{tied.sum()} of {len(tied)} training rows have neighbours that are equally far away "
            "but differ in outcome, which R's kknn orders in its own way"
        )
        if any(judged(found)[1] == "differs" for found in _evidence(fit, model, x, y)):
            refuse(f"{cause}. Train it again with pyensemble")
        warn(f"{cause}. For new rows with such neighbours, the import may predict otherwise.")
    return model


def _neighbours(learner: Any) -> tuple[FloatArray, IntArray, BoolArray]:
    """For the first training rows, their nearest others, and whether a tie decides the order."""
    count = min(learner.k_ + 2, len(learner.x_))
    distances, rows = learner._nearest(learner.x_[:_ROWS_CHECKED], count)
    are_level = np.isclose(distances[:, 1:], distances[:, :-1], rtol=1e-12, atol=0)
    are_unlike = np.diff(learner.y_[rows], axis=1).any(axis=2)
    return distances[:, 1:], rows[:, 1:], (are_level & are_unlike).any(axis=1)


def _kernel(fit: RValue) -> str:
    return str(fit["best.parameters"]["kernel"].scalar())


def _blockers(fit: RValue) -> Iterator[str]:
    if _kernel(fit) not in ("optimal", *KERNELS):
        yield f"it has the kernel {_kernel(fit)}"
    if fit["response"].scalar() == "ordinal":
        yield "its outcome is an ordered factor, of which kknn predicts the median"


def _kept(fit: RValue, setting: Setting) -> Kept:
    columns = dict(fit["data"].items())
    y = outcome_numbers(columns.pop(".outcome"), setting.classes)
    x = np.column_stack([column.numbers() for column in columns.values()])
    return Kept(len(x), y, x)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    stored = (one for one in fit["fitted.values"] if one.attr("k").scalar() == learner.k_)
    classes = tuple(getattr(learner, "classes_", ()))
    theirs = outcome_numbers(next(stored, NULL), classes)
    if theirs is None or not fit["param"]["scale"].scalar(True):
        return
    distances, rows, _ = _neighbours(learner)
    ours, theirs = learner._average(distances, rows, learner.k_), theirs[: len(rows)]
    if classes:  # Equal votes may go either way, so R's class need only be among the leaders.
        chosen = ours[np.arange(len(ours)), integers(theirs)]
        yield Evidence("votes for the leave-one-out classes", chosen, ours.max(axis=1))
    else:
        yield Evidence("leave-one-out predictions", ours[:, 0], theirs)


IMPORTERS = [
    Importer(("kknn",), _kknn, _blockers, _kept, _evidence, counts=("kmax",), needs_numbers=True)
]
