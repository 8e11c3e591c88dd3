"""Methods by name."""

import importlib
from dataclasses import replace
from typing import Any

import pandas as pd

from pyensemble.core.errors import ArgumentError, did_you_mean
from pyensemble.methods.record import Method

# Each module lists its records in METHODS, and is imported only when one of them is used.
_MODULES = {
    "forests": ("rf", "parRF", "ranger"),
    "boosted": ("gbm",),
    "xgboosted": ("xgbTree",),
    "trees": ("rpart", "rpart2", "treebag"),
    "linear": ("glm", "lm", "null"),
    "penalised": ("glmnet",),
    "projections": ("lda", "qda", "pls"),
    "neighbours": ("knn",),
    "bayes": ("nb", "naive_bayes"),
    "kernels": ("svmRadial", "svmLinear", "svmPoly"),
    "networks": ("nnet", "avNNet", "pcaNNet", "multinom"),
    "combiners": (
        *("greedy", "mean", "majority_vote", "soft_vote"),
        *("nnls", "nnloglik", "convex", "auc", "discrete"),
    ),
}
BUILT_IN = {name: module for module, names in _MODULES.items() for name in names}

ENSEMBLE_METHOD = "greedy"

_R_SPELLINGS = {"greedyMSE": ENSEMBLE_METHOD}

_registered: dict[str, Method] = {}


def get_method(name: str) -> Method:
    """The record of a built-in or registered method."""
    name = _R_SPELLINGS.get(name, name)
    if name in _registered:
        return _registered[name]
    if name not in BUILT_IN:
        raise ArgumentError(
            f"There is no method {name!r}.{did_you_mean(name, method_names())} "
            "pe.available_methods() lists them all. For another of caret's methods, pass "
            f"r_compat.r_method({name!r}), which fits it in R, or pass a scikit-learn estimator."
        )
    module = importlib.import_module(f"pyensemble.methods.{BUILT_IN[name]}")
    records: list[Method] = module.METHODS
    return next(method for method in records if method.name == name)


def method_names() -> list[str]:
    return [*BUILT_IN, *_registered]


def register_method(method: Any, *, name: str | None = None, tune_grid: Any = None) -> Method:
    """Make your own method available by name. It travels to worker processes with each fit.

    Parameters
    ----------
    method : Method or scikit-learn estimator
    name : str, optional
        By default the record's own name, or the estimator's class name. Registering a name again
        replaces the earlier method; built-in names cannot be replaced.
    tune_grid : DataFrame or dict, optional
        For an estimator, its default grid.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> pe.register_method(Ridge(), name="my_ridge", tune_grid={"alpha": [0.1, 1.0, 10.0]})
    <Method 'my_ridge': scikit-learn Ridge>

    A `Method` gives full control over the grid, submodels and random draws:

    >>> def fit_median(design, candidate, context):
    ...     return float(np.median(design.y))
    >>> def predict_median(model, x, candidates, wanted, context):
    ...     return [pe.Prediction(np.full(len(x), model))]
    >>> median = pe.Method("my_median", "Median", fit_median, predict_median, ("regression",))
    >>> pe.register_method(median)
    <Method 'my_median': Median>
    """
    from pyensemble.methods.estimators import estimator_method
    from pyensemble.methods.user_grid import grid_rows

    if name is not None and not (isinstance(name, str) and name):
        raise ArgumentError(f'name must be text such as "my_ridge", not {name!r}.')
    if not isinstance(method, Method) and not hasattr(method, "fit"):
        raise ArgumentError(f"Register a Method or a scikit-learn estimator, not {method!r}.")
    if not isinstance(method, Method):
        method = estimator_method(method, name, [{}] if tune_grid is None else grid_rows(tune_grid))
    elif tune_grid is not None:
        raise ArgumentError("tune_grid is for estimators; a Method has its own grid function.")
    record: Method = replace(method, name=name or method.name)
    if record.name in BUILT_IN or record.name in _R_SPELLINGS:
        raise ArgumentError(f"{record.name!r} is a built-in method. Pass another name=.")
    _registered[record.name] = record
    return record


def available_methods() -> pd.DataFrame:
    """Every method by name, with its tasks, tuning parameters and measured parity with R.

    Examples
    --------
    >>> pe.available_methods().loc["rf", ["parameters", "parity"]].tolist()
    ['mtry', 'identical']
    """
    rows = [_facts(get_method(name)) for name in method_names()]
    return pd.DataFrame(rows, index=pd.Index(method_names(), name="method"))


def _facts(method: Method) -> dict[str, Any]:
    parity = method.parity
    return {
        "label": method.label,
        "tasks": ", ".join(method.tasks),
        "parameters": ", ".join(method.parameters),
        "parity": parity.grade,
        "tolerance": parity.tolerance if parity.grade in ("identical", "numerical") else None,
        "same_draws": parity.same_draws,
        "weights": method.takes_weights,
        "missing_values": method.takes_missing,
        "factors": method.takes_factors,
    }
