"""A small fitted model of every kind, and what is compared before saving and after loading."""

import importlib
import inspect
import pkgutil
from functools import cache, partial, singledispatch

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from pyensemble.learners.base import Learner
from pyensemble.learners.cart.estimators import RpartClassifier
from pyensemble.learners.glm import LMRegressor
from pyensemble.methods.registry import BUILT_IN, get_method
from pyensemble.storage import catalogue
from tests.storage import kinds, own_code

NUMBERS = ["Sepal.Length", "Petal.Length"]
OUTCOMES = {"regression": "Sepal.Width", "binary": "wide", "multiclass": "Species"}
SERIAL = {"n_jobs": 1, "rng": 1}

_SMALL = {
    "rf": {"ntree": 5, "importance": True},
    "parRF": {"ntree": 5},
    "ranger": {"num_trees": 5},
    "treebag": {"nbagg": 2},
    "gbm": {
        "tune_grid": {"n_trees": 4, "interaction_depth": 2, "shrinkage": 0.1, "n_minobsinnode": 2}
    },
    "xgbTree": {
        "tune_grid": {"nrounds": 3, "max_depth": 2, "eta": 0.3, "gamma": 0}
        | {"colsample_bytree": 1, "min_child_weight": 1, "subsample": 1}
    },
    "glmnet": {"tune_grid": {"alpha": 0.5, "lambda_": 0.05}, "nlambda": 10},
    "nb": {"tune_grid": {"fL": 1, "usekernel": True, "adjust": 1}},
    "avNNet": {"repeats": 2, "maxit": 10},
}
_SMALL_PARAMETERS = {"ntree": 5, "num_trees": 5, "n_trees": 4, "nbagg": 2, "nrounds": 3}
_SMALL_PARAMETERS |= {"nlambda": 10, "n_minobsinnode": 2, "random_state": 1}


@cache
def _flowers():
    iris = pe.datasets.load_iris()
    return iris.assign(
        wide=pd.Categorical(np.where(iris["Sepal.Width"] > 3, "yes", "no"), ["yes", "no"]),
        bed=pd.Categorical(np.resize(["east", "north", "north", "east", "west"], 150)),
    ).set_axis([f"flower {n}" for n in range(150)])


def training_rows():
    return _flowers().iloc[::3].copy()


def new_rows():
    """The fixtures' stored predictions are for these rows, so they must stay as they are."""
    return _flowers().iloc[1::28].copy()


def control(task="regression", **settings):
    settings = {"class_probs": task != "regression", "save_predictions": "final", **settings}
    return pe.train_control(settings.pop("method", "cv"), 2, **settings)


def trained(method, task="regression", **arguments):
    rows = training_rows()
    x = rows[NUMBERS if method == "qda" else [*NUMBERS, "bed"]]
    arguments = {"tr_control": control(task), "tune_length": 1, **SERIAL, **arguments}
    return pe.train(x, rows[OUTCOMES[task]], method=method, **arguments)


def by_formula(formula, method="lm", rows=None, **arguments):
    rows = training_rows() if rows is None else rows
    return pe.train(formula, data=rows, method=method, tr_control=control(), **SERIAL, **arguments)


@cache
def members(task):
    rows = training_rows()
    return pe.caret_list(
        rows[NUMBERS],
        rows[OUTCOMES[task]],
        tr_control=control(task),
        method_list=["lm" if task == "regression" else "lda", "knn"],
        tune_length=1,
        **SERIAL,
    )


def stacked(method, task, **arguments):
    arguments = {"tr_control": control(task), "tune_length": 1, **SERIAL, **arguments}
    return pe.caret_stack(members(task), method=method, **arguments)


def fitted(estimator, task="regression"):
    rows = training_rows()
    return estimator.fit(rows[[*NUMBERS, "bed"]], rows[OUTCOMES[task]])


def _learner(kind):
    accepted = inspect.signature(kind).parameters
    learner = kind(**{name: v for name, v in _SMALL_PARAMETERS.items() if name in accepted})
    task = "binary" if is_classifier(learner) else "regression"
    if not _is_combiner(kind):
        return fitted(learner, task)
    rows = training_rows()
    return learner.fit(_as_shares(rows[NUMBERS]), rows[OUTCOMES[task]])


def _is_combiner(kind):
    return ".combiners." in kind.__module__


def _as_shares(x):
    return x.div(x.sum(axis=1), axis=0)


def _with_gaps(pre_process):
    rows = training_rows()
    rows.iloc[[3, 20], 0] = np.nan
    return by_formula("Sepal.Width ~ . - wide", "knn", rows, pre_process=pre_process)


def _weighted_groups():
    rows = training_rows()
    rows.index = pd.MultiIndex.from_arrays(
        [pd.date_range("2024-03-30", periods=len(rows), tz="Europe/Paris"), rows["bed"]]
    )
    groups = pd.Series(np.arange(len(rows)) // 5, rows.index)
    models = pe.caret_list(
        "Sepal.Width ~ Sepal.Length + bed",
        data=rows,
        weights=np.resize([1.0, 2.5], len(rows)),
        tr_control=control(groups=groups),
        method_list=["lm", "rpart"],
        tune_length=1,
        **SERIAL,
    )
    return pe.caret_ensemble(models, **SERIAL)


def _own_control():
    settings = control(
        method=own_code.Halves(),
        summary_function=own_code.worst_error,
        selection_function=own_code.last_candidate,
    )
    return trained("knn", tr_control=settings, tune_length=2, metric="Worst", maximize=False)


def _registered():
    pe.register_method(own_code.MEDIAN)
    return trained(own_code.MEDIAN.name)


def _summarised(function, metric):
    settings = control("binary", summary_function=function)
    return trained("lda", "binary", tr_control=settings, metric=metric)


def _super_learner(kind, learners, task):
    return fitted(kind(learners, cv=KFold(2, shuffle=True, random_state=1), **_SEEDED), task)


_SEEDED = {"n_jobs": 1, "random_state": 1}
_FORMULA = (
    "log(Sepal.Width) ~ poly(Sepal.Length, 2) + scale(Petal.Length) * bed + cut(Petal.Width, 2)"
    " + I(Petal.Width - mean(Petal.Width))"
)
_OTHERS = {
    "list": lambda: members("multiclass"),
    "stack": lambda: stacked("glm", "binary", original_features=["Sepal.Length"]),
    "weighted-groups": _weighted_groups,
    "formula": lambda: by_formula(_FORMULA),
    "box-cox": lambda: _with_gaps(["nzv", "BoxCox", "knnImpute", "pca", "spatialSign"]),
    "yeo-johnson": lambda: trained("lm", pre_process=["YeoJohnson", "range", "medianImpute"]),
    "pre-process": lambda: pe.pre_process(training_rows()[NUMBERS], ["center", "scale"]),
    "dummy-vars": lambda: pe.dummy_vars("~ bed * Sepal.Length", training_rows()),
    "given-folds": lambda: trained(
        "lm", tr_control=control(index=pe.group_k_fold(np.arange(50) % 4, 2, rng=1))
    ),
    "no-resampling": lambda: trained("lm", tr_control=pe.train_control("none")),
    "leave-one-out": lambda: trained("lm", tr_control=control(method="LOOCV")),
    "time-slices": lambda: trained(
        "lm", tr_control=control(method="timeslice", initial_window=44, horizon=3)
    ),
    "own-control": _own_control,
    "two-class-summary": lambda: _summarised(pe.two_class_summary, "ROC"),
    "multi-class-summary": lambda: _summarised(pe.multi_class_summary, "Kappa"),
    "log-loss-summary": lambda: _summarised(pe.mn_log_loss, "logLoss"),
    "pr-summary": lambda: _summarised(pe.pr_summary, "AUC"),
    "registered": _registered,
    "foreign-pipeline": lambda: trained(
        make_pipeline(StandardScaler(), Ridge()), tune_grid={"ridge__alpha": [0.1, 10]}
    ),
    "foreign-classifier": lambda: trained(GaussianNB(), "multiclass"),
    "foreign-own": lambda: trained(own_code.ShiftedMean()),
    "foreign-around-ours": lambda: make_pipeline(StandardScaler(), LMRegressor()).fit(
        training_rows()[NUMBERS], training_rows()["Sepal.Width"]
    ),
    "super-learner-regression": lambda: _super_learner(
        pe.SuperLearnerRegressor,
        ["lm", pe.caret_model_spec("knn", tune_grid={"k": 3}), ("ridge", Ridge())],
        "regression",
    ),
    "super-learner-classes": lambda: _super_learner(
        pe.SuperLearnerClassifier, ["lda", "null"], "multiclass"
    ),
    "mapped-tuned": lambda: trained(
        pe.mapped("lm", {"plain": None, "bins": pe.ColumnBins("Petal.Length", [3])})
    ),
    "mapped-function": lambda: trained(pe.mapped("lda", own_code.long_petals), "multiclass"),
    "mapped-stack": lambda: stacked(pe.mapped("greedy", pe.ColumnBins("knn", 2)), "regression"),
    "mapped-regressor": lambda: fitted(
        pe.MappedRegressor(Ridge(), ["bed", pe.ColumnBins("Petal.Length", 2)])
    ),
    "mapped-predicted-class": lambda: fitted(
        pe.MappedRegressor(
            LMRegressor(), pe.PredictedClass(RpartClassifier(), 2), random_state=pe.RandomStream(1)
        )
    ),
    "mapped-classifier": lambda: fitted(
        pe.MappedClassifier(RidgeClassifier(), "bed", **_SEEDED), "multiclass"
    ),
    "mapped-leaves": lambda: fitted(pe.MappedRegressor(LMRegressor(), pe.TreeLeaves(1), **_SEEDED)),
}


def _methods():
    for name in BUILT_IN:
        method = get_method(name)
        make = stacked if method.combines_members else trained
        for task in method.tasks:
            yield f"method-{name}-{task}", partial(make, name, task, **_SMALL.get(name, {}))


def _learners():
    for tag, address in catalogue.CLASSES.items():
        if issubclass(kind := catalogue.find(address), Learner):
            yield f"learner-{tag}", partial(_learner, kind)


def _kinds():
    for module in pkgutil.iter_modules(kinds.__path__):
        yield from importlib.import_module(f"{kinds.__name__}.{module.name}").RECIPES.items()


@cache
def specimen(name):
    with collected_warnings():
        return RECIPES[name]()


@singledispatch
def outputs(model):
    """Everything that users read from a model, as pandas objects by name."""
    rows = new_rows()
    if isinstance(model, pe.Train):
        found = {"raw": model.predict(rows, rng=1), "results": model.results, "pred": model.pred}
        if model.control.class_probs:
            found["prob"] = model.predict(rows, "prob", rng=1)
    elif isinstance(model, pe.CaretList):
        found = {"new": model.predict(rows, rng=1), "z": model.predict()}
    elif isinstance(model, pe.CaretStack):
        found = {"new": model.predict(rows, rng=1), "z": model.models.predict()}
        found |= {"results": model.error, "weights": model.weights}
    elif isinstance(model, pe.PreProcess | pe.DummyVars):
        found = {"new": model.predict(rows)}
    else:
        rows = rows[list(model.feature_names_in_)]
        if _is_combiner(type(model)):
            rows = _as_shares(rows)
        calls = [name for name in ("predict", "predict_proba") if hasattr(model, name)]
        found = {name: pd.DataFrame(getattr(model, name)(rows)) for name in calls}
        found["z"] = getattr(model, "z_", None)
    return {name: pd.DataFrame(value) for name, value in found.items() if value is not None}


def assert_same_outputs(found, expected):
    assert list(found) == list(expected)
    for name, table in expected.items():
        # Several times quicker than pandas' assertion, which is left to explain a difference.
        if not (found[name].equals(table) and found[name].index.identical(table.index)):
            pd.testing.assert_frame_equal(found[name], table, check_exact=True, obj=name)


# Last, because the modules in kinds/ use what is above.
RECIPES = {**dict(_methods()), **dict(_learners()), **_OTHERS, **dict(_kinds())}
