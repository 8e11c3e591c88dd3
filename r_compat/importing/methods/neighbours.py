"""knn, which keeps its training rows and nothing else."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.learners.neighbours import KnnClassifier, KnnRegressor
from r_compat.importing.methods.record import Importer, Kept, Setting
from r_compat.importing.parts import outcome_numbers, table_numbers
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue, integers


def _knn(fit: RValue, setting: Setting) -> Any:
    _, y, x = _kept(fit, setting)
    if x is None or y is None:
        refuse("it has not kept its training rows as numbers")
    setting.require_width(x.shape[1])
    model = setting.learner(KnnRegressor, KnnClassifier)
    model.k_, model.x_ = min(int(fit["k"].scalar()), len(y)), x.T.copy()
    require_sound(len(x) == len(y) and model.k_ > 0 and np.isfinite(x).all(), "training rows")
    model.y_ = integers(y) if setting.classes else y
    if setting.classes:
        require_within(model.y_, len(setting.classes), "classes")
    return model


def _blockers(fit: RValue) -> Iterator[str]:
    for name in ("use.all", "l"):
        if fit["param"][name] or fit["theDots"][name]:
            yield f"it was given the argument {name!r}"


def _kept(fit: RValue, setting: Setting) -> Kept:
    y = fit["learn"]["y"]
    return Kept(len(y), outcome_numbers(y, setting.classes), table_numbers(fit["learn"]["X"]))


IMPORTERS = [Importer(("knn",), _knn, _blockers, _kept, counts=("k",), needs_numbers=True)]
