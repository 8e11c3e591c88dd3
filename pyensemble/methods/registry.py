"""Methods by name."""

import importlib

from pyensemble.errors import ArgumentError, did_you_mean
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

_registered: dict[str, Method] = {}


def get_method(name: str) -> Method:
    """The record of a built-in or registered method."""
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
