"""Methods by name."""

import importlib
from dataclasses import replace
from typing import Any

import pandas as pd

from pyensemble.core.aliases import Estimator, GridLike
from pyensemble.core.errors import ArgumentError
from pyensemble.methods.record import Method

# Each module lists its records in METHODS, and is imported only when one of them is used. A new
# method needs only its name here: hints, docs and the contract tests follow from this table.
_MODULES = {
    "forests": ("rf", "parRF", "ranger"),
    "boosted": ("gbm",),
    "xgboosted": ("xgbTree", "xgbLinear"),
    "trees": ("rpart", "rpart2", "treebag"),
    "linear": ("glm", "lm", "null"),
    "penalised": ("glmnet",),
    "projections": ("lda", "qda", "pls"),
    "neighbours": ("knn",),
    "bayes": ("nb", "naive_bayes"),
    "kernels": ("svmRadial", "svmRadialSigma", "svmRadialCost", "svmLinear", "svmPoly"),
    "networks": ("nnet", "avNNet", "pcaNNet", "multinom"),
    "splines": ("earth", "gcvEarth"),
    "shrunken": ("lasso", "ridge", "enet", "pcr", "pda", "glmboost"),
    "regressions": ("rlm", "bayesglm", "lmStepAIC", "glmStepAIC"),
    "kknn": ("kknn",),
    "c50": ("C5.0", "C5.0Tree", "C5.0Rules"),
    "combiners": (
        *("greedy", "mean", "majority_vote", "soft_vote"),
        *("nnls", "nnloglik", "convex", "auc", "discrete"),
    ),
}
BUILT_IN = {name: module for module, names in _MODULES.items() for name in names}

ENSEMBLE_METHOD = "greedy"

_R_SPELLINGS = {"greedyMSE": ENSEMBLE_METHOD}

# The first release's names. This list never grows: users may have given any other name to a method
# of their own, and their programs must go on finding it when that name becomes built in.
_RESERVED = frozenset(
    {"rf", "parRF", "ranger", "gbm", "xgbTree", "rpart", "rpart2", "treebag", "glm", "lm", "null"}
    | {"glmnet", "lda", "qda", "pls", "knn", "nb", "naive_bayes", "svmRadial", "svmLinear"}
    | {"svmPoly", "nnet", "avNNet", "pcaNNet", "multinom", "greedy", "greedyMSE", "mean"}
    | {"majority_vote", "soft_vote", "nnls", "nnloglik", "convex", "auc", "discrete"}
)

_registered: dict[str, Method] = {}


def get_method(name: str) -> Method:
    """The record that the user registered under this name, or else the built-in one."""
    return registered_method(name) or built_in_method(name)


def registered_method(name: str) -> Method | None:
    """The user's own method of this name, if there is one."""
    return _registered.get(name)


def built_in_method(name: str) -> Method:
    """Our own method of this name, whatever the user has registered."""
    name = _R_SPELLINGS.get(name, name)
    if name not in BUILT_IN:
        from pyensemble.methods.hints import unknown_method_message

        raise ArgumentError(unknown_method_message(name, method_names()))
    module = importlib.import_module(f"pyensemble.methods.{BUILT_IN[name]}")
    records: list[Method] = module.METHODS
    return next(method for method in records if method.name == name)


def method_names() -> list[str]:
    return list(BUILT_IN | _registered)


def register_method(
    method: Method | Estimator, *, name: str | None = None, tune_grid: GridLike | None = None
) -> Method:
    """Make your own method available by name. It travels to worker processes with each fit.

    Parameters
    ----------
    method : Method or scikit-learn estimator
    name : str, optional
        By default the record's own name, or the estimator's class name. Registering a name again
        replaces the earlier method. The names built into version 0.1 are refused; under any other
        name your method takes precedence, so a new release cannot take the name from you.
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
    if record.name in _RESERVED:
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
