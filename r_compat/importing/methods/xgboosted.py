"""xgbTree and xgbLinear, both of which grow xgboost's trees."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.xgb import XGBTreeClassifier, XGBTreeRegressor, import_xgboost
from r_compat.importing.methods.record import Evidence, Importer, Setting
from r_compat.importing.methods.xgboost_bytes import Document, booster_document
from r_compat.importing.methods.xgboost_models import OBJECTIVES, model_json, objective_of
from r_compat.importing.refusals import refuse
from r_compat.rds.values import RValue

_RENAMED = {"lambda_": "reg_lambda", "alpha": "reg_alpha"}
_ROUNDS_CHECKED = 20
# A leaf of less weight may owe its existence to rounding.
_LEAST_COVER = 1e-6


def read_booster(fit: RValue) -> Document:
    """xgboost 1 keeps a copy of the booster beside its pointer. Later ones save it as ALTREP."""
    raw = fit["raw"] or fit["state"]
    if raw.kind != "raw":
        refuse(
            "its booster was not saved with it. In the R session that fitted it, pass the booster "
            "through xgb.Booster.complete() before saving"
        )
    return booster_document(raw.data.tobytes())


def rounds_of(booster: Document) -> int:
    """For a booster with one output, counting trees that were grown side by side separately."""
    return len(booster["gradient_booster"]["model"]["trees"])


def _xgboost(fit: RValue, setting: Setting) -> Any:
    booster, n_classes = read_booster(fit), len(setting.classes or ())
    setting.require_width(int(booster["learner_model_param"]["num_feature"]))
    suited = {0: ("reg:", "count:"), 2: ("binary:", "reg:logistic")}.get(n_classes, "multi:")
    if not objective_of(booster).startswith(suited):
        refuse(f"its objective, {objective_of(booster)}, is not the one for its outcome")
    tune = {_RENAMED.get(name, name): value for name, value in setting.tune.items()}
    if "reg_lambda" in tune:  # caret does not pass xgbLinear's eta on.
        del tune["eta"]
    model = setting._replace(tune=tune).learner(XGBTreeRegressor, XGBTreeClassifier)
    n_levels = [0 if c.is_logical else len(c.levels or ()) for c in setting.columns]
    text = model_json(booster, n_levels, n_classes if n_classes > 2 else 1, model.nrounds)
    model.nrounds_, model.booster_bytes_ = model.nrounds, _in_own_format(text)
    return model


def _in_own_format(text: bytes) -> Any:
    xgboost = import_xgboost()
    try:
        return np.frombuffer(xgboost.Booster(model_file=bytearray(text)).save_raw("ubj"), np.uint8)
    except xgboost.core.XGBoostError:
        refuse("it is damaged, in its booster")


def _blockers(fit: RValue) -> Iterator[str]:
    booster = read_booster(fit)
    if (kind := booster["gradient_booster"]["name"]) != "gbtree":
        yield f'it has booster = "{kind}", where pyensemble has only "gbtree"'
    if objective_of(booster) not in OBJECTIVES or fit["call"]["obj"]:
        yield f"its objective is none of {', '.join(OBJECTIVES)}"
    if fit["best_iteration"] or "best_iteration" in booster.get("attributes", {}):
        yield "it was stopped early. Fit it again with its best number of rounds as nrounds"


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    """A booster keeps no predictions, but each leaf keeps the weight of the rows that made it."""
    booster = learner.get_booster()[: min(_ROUNDS_CHECKED, learner.nrounds_)]
    kinds = {"feature_types": booster.feature_types, "enable_categorical": True}
    ends = booster.predict(import_xgboost().DMatrix(x, nthread=1, **kinds), pred_leaf=True)
    trees = booster_document(bytes(booster.save_raw("ubj")))["gradient_booster"]["model"]["trees"]
    covers = [np.where(tree["left_children"] == -1, tree["sum_hessian"], 0) for tree in trees]
    counts = [
        np.bincount(leaves, minlength=len(cover))
        for leaves, cover in zip(ends.reshape(len(x), -1).T.astype(int), covers, strict=True)
    ]
    made = [cover > _LEAST_COVER for cover in covers]
    reached = [np.count_nonzero(count[used]) for count, used in zip(counts, made, strict=True)]
    yield Evidence(
        "numbers of leaves that training rows reach", reached, list(map(sum, made)), False
    )
    if (stored := _first_counts(covers[0], learner, len(x))) is not None:
        yield Evidence("numbers of rows in the first tree's leaves", counts[0], stored, False)


def _first_counts(cover: FloatArray, learner: Any, n_rows: int) -> FloatArray | None:
    """From the usual start all rows weigh the same, unless they were sampled or given weights."""
    share = 1 / len(getattr(learner, "classes_", [0]))
    each = 1 if share == 1 else share * (1 - share) * (1 if share == 0.5 else 2)
    counts = cover.astype(float) / each
    are_whole = np.allclose(counts, counts.round(), rtol=2e-7, atol=0)
    return counts.round() if are_whole and counts.round().sum() == n_rows else None


IMPORTERS = [
    Importer(
        ("xgbTree", "xgbLinear"),
        _xgboost,
        _blockers,
        evidence=_evidence,
        counts=("nrounds", "max_depth"),
        defaults={"gamma": 0.0, "colsample_bytree": 1.0, "min_child_weight": 1.0}
        | {"subsample": 1.0, "eta": 0.3},
        needs_numbers=True,
        takes_sparse=False,
    )
]
