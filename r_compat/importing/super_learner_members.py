"""The fits in a SuperLearner's library.

R predicts each by the class of its fit, whatever its wrapper was called. So the class decides here
too, and wrappers that only change settings, as `create.Learner`'s do, work.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray
from pyensemble.core.errors import DataError
from pyensemble.data.design import Column, Design
from pyensemble.learners.elastic_net.validation import Curve
from pyensemble.learners.neighbours import KnnClassifier
from pyensemble.rng import as_stream
from pyensemble.sl.encodings import Coding, Encoding, refuse_factors
from pyensemble.sl.linear_wrappers import ChosenPenalty, LinearProbability, WeightedMean
from pyensemble.sl.rounds import FittedLearner
from pyensemble.sl.tree_wrappers import BestIteration
from r_compat.importing import formulas
from r_compat.importing.methods import ranger
from r_compat.importing.methods.additive import import_gam
from r_compat.importing.methods.libsvm import import_libsvm
from r_compat.importing.methods.record import Setting
from r_compat.importing.methods.table import importers
from r_compat.importing.methods.xgboost_models import objective_of
from r_compat.importing.methods.xgboosted import read_booster, rounds_of
from r_compat.importing.parts import dimnames
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue

_CLASSES = ("0", "1")


class _Member(NamedTuple):
    """How to read one class of fit, whose learner is that of `method`, if caret has it.

    `read(fit, method, design)` is given the member's columns, and its rows if any were kept.
    """

    method: str
    coding: Coding
    read: Callable[[RValue, str, Design], Any]


def method_of_member(fit: RValue) -> str:
    """The method whose importer reads this fit's learner; "" if there is none."""
    member = _MEMBERS.get(next(iter(fit.classes), ""))
    return member.method if member else ""


def import_member(fit: RValue, training: Design, passed: BoolArray) -> tuple[str, FittedLearner]:
    """The name of our wrapper that predicts as this fit does, and the fit."""
    kind = next(iter(fit.classes), fit.kind)
    if kind not in _MEMBERS:
        refuse(f"from_r does not cover fits of the class {kind}")
    member, learner = _MEMBERS[kind], fit["object"]
    encoding = Encoding.learn(training, passed, _coding(kind, learner), False)
    design = encoding.design(training)
    if member.coding == "numbers":
        try:
            refuse_factors(design)
        except DataError:
            refuse("it was given factors, which it reads as numbers")
    if member.method and (reasons := list(importers()[member.method].blockers(_path_or(learner)))):
        refuse(*reasons)
    return kind, FittedLearner(member.read(fit, member.method, design), encoding)


def _coding(kind: str, learner: RValue) -> Coding:
    if kind == "SL.glm" and (learner["terms"].attr("order").numbers() > 1).any():
        return "products"
    # Before xgboost 3, which takes factors, the wrapper made a model matrix.
    is_matrix = kind == "SL.xgboost" and not learner.inherits("xgboost")
    return "no intercept" if is_matrix else _MEMBERS[kind].coding


def _path_or(learner: RValue) -> RValue:
    return learner["glmnet.fit"] or learner


def _plain(fit: RValue, method: str, design: Design) -> Any:
    return importers()[method].learner(fit["object"], Setting(design.columns, None, {}))


def _mean(fit: RValue, method: str, design: Design) -> Any:
    return WeightedMean(float(fit["object"].scalar()))


def _linear(fit: RValue, method: str, design: Design) -> Any:
    names = [name for name in fit["object"]["coefficients"].names if name != "(Intercept)"]
    formulas.require_same_names(design.columns, names, "its formula")
    model = _plain(fit, method, design)
    is_clipped = method == "lm" and fit["family"]["family"].scalar() == "binomial"
    return LinearProbability(model) if is_clipped else model


def _earth(fit: RValue, method: str, design: Design) -> Any:
    formulas.require_same_names(design.columns, dimnames(fit["object"]["dirs"], 1), "its table")
    return _plain(fit, method, design)


def _trees(fit: RValue, method: str, design: Design) -> Any:
    importer, learner = importers()[method], fit["object"]
    assert importer.bare is not None
    # An old ranger does not say which columns are factors, but the training rows do.
    is_told = method == "ranger" and len(design.y)
    called = ranger.settings_of(learner) if is_told else importer.bare.called(learner)
    formulas.require_same_names(design.columns, called.names, "its table")
    if called.classes not in (None, _CLASSES) or learner["treetype"].scalar() == "Classification":
        refuse("it does not give the probability of the outcome 1")
    return importer.learner(learner, Setting(design.columns, called.classes, called.tune))


def _glmnet(fit: RValue, method: str, design: Design) -> Any:
    importer, chosen = importers()[method], fit["object"]
    assert importer.bare is not None
    called = importer.bare.called(chosen["glmnet.fit"])
    formulas.require_same_names(design.columns, called.names, "its model matrix")
    require_sound(called.classes in (None, _CLASSES), "classes")
    model = importer.learner(
        chosen["glmnet.fit"], Setting(design.columns, called.classes, called.tune)
    )
    measure = next(iter(chosen["name"].names), "deviance")
    curve = Curve(
        model.path_, model.family, measure, chosen["cvm"].numbers(), chosen["cvsd"].numbers()
    )
    penalty = chosen["lambda.min" if fit["useMin"].scalar() else "lambda.1se"]
    return ChosenPenalty(curve, float(penalty.scalar()))


def _ksvm(fit: RValue, method: str, design: Design) -> Any:
    importer, machine = importers()[method], fit["object"]
    formulas.require_same_names(design.columns, list(importer.inputs(machine)), "its model matrix")
    is_binomial = fit["family"]["family"].scalar() == "binomial"
    require_sound(not is_binomial or tuple(machine["lev"].texts()) == _CLASSES, "classes")
    return importer.learner(machine, Setting(design.columns, _CLASSES if is_binomial else None, {}))


def _gbm(fit: RValue, method: str, design: Design) -> Any:
    model, n_trees = _trees(fit, method, design), int(fit["n.trees"].scalar())
    require_within(n_trees, model.n_trees_ + 1, "number of trees", 1)
    return BestIteration(model, n_trees)


def _bagged(fit: RValue, method: str, design: Design) -> Any:
    importer, bag = importers()[method], fit["object"]
    names = bag["mtrees"][0]["btree"]["terms"].attr("term.labels").texts()
    formulas.require_same_names(design.columns, names, "its table")
    classes = tuple(bag["y"].attr("levels").texts()) or None
    require_sound(classes in (None, _CLASSES), "classes")
    return importer.learner(bag, Setting(design.columns, classes, {}))


def _xgboost(fit: RValue, method: str, design: Design) -> Any:
    learner, booster = fit["object"], read_booster(fit["object"])
    names = learner["feature_names"].texts() or booster["feature_names"]
    formulas.require_same_names(design.columns, names, "its table")
    for column, kind in zip(design.columns, booster.get("feature_types", ()), strict=False):
        if kind == "c" and not column.levels:
            refuse(f"no learner has kept the levels of its factor {column.name!r}")
    classes = _CLASSES if objective_of(booster) == "binary:logistic" else None
    # To xgboost, ordered factors are categories too.
    columns = tuple(Column(column.name, column.levels) for column in design.columns)
    tune = {"nrounds": rounds_of(booster), "positive": "second"}
    return importers()[method].learner(learner, Setting(columns, classes, tune))


def _discriminant(fit: RValue, method: str, design: Design) -> Any:
    learner = fit["object"]
    formulas.require_same_names(design.columns, dimnames(learner["means"], 1), "its table")
    require_sound(tuple(learner["lev"].texts()) == _CLASSES, "classes")
    return importers()[method].learner(learner, Setting(design.columns, _CLASSES, {}))


def _knn(fit: RValue, method: str, design: Design) -> Any:
    if not len(design.y):
        refuse(
            "it keeps no training rows, and no other learner has kept them all. Fit it again with "
            "SL.glm in the library"
        )
    k = int(fit["k"].scalar())
    require_sound(k > 0 and np.isin(design.y, (0, 1)).all(), "training rows")
    classified = replace(design, y=design.y.astype(np.int64), classes=(0, 1))
    return KnnClassifier(k=k).fit_design(classified, as_stream(0))


def _gam(fit: RValue, method: str, design: Design) -> Any:
    return import_gam(fit["object"], design.columns)


def _svm(fit: RValue, method: str, design: Design) -> Any:
    formulas.require_same_names(design.columns, dimnames(fit["object"]["SV"], 1), "its table")
    return import_libsvm(fit["object"])


_MEMBERS: Mapping[str, _Member] = {
    "SL.mean": _Member("", "whole", _mean),
    "SL.glm": _Member("glm", "contrasts", _linear),
    "SL.lm": _Member("lm", "contrasts", _linear),
    "SL.bayesglm": _Member("bayesglm", "contrasts", _linear),
    "SL.step": _Member("glmStepAIC", "whole", _plain),
    "SL.stepAIC": _Member("glmStepAIC", "whole", _plain),
    "SL.earth": _Member("earth", "contrasts", _earth),
    "SL.glmnet": _Member("glmnet", "no intercept", _glmnet),
    "SL.rpart": _Member("rpart", "whole", _trees),
    "SL.randomForest": _Member("rf", "whole", _trees),
    "SL.ranger": _Member("ranger", "whole", _trees),
    "SL.nnet": _Member("nnet", "numbers", _plain),
    "SL.ksvm": _Member("svmRadial", "contrasts", _ksvm),
    "SL.gbm": _Member("gbm", "whole", _gbm),
    "SL.ipredbagg": _Member("treebag", "whole", _bagged),
    "SL.xgboost": _Member("xgbTree", "whole", _xgboost),
    "SL.lda": _Member("lda", "numbers", _discriminant),
    "SL.qda": _Member("qda", "numbers", _discriminant),
    "SL.knn": _Member("", "numbers", _knn),
    "SL.gam": _Member("", "whole", _gam),
    "SL.svm": _Member("", "numbers", _svm),
}
