"""What becomes of a model's abbreviated and unknown arguments under `as_r`."""

from collections.abc import Collection, Mapping
from typing import Any

from pyensemble.core.abbreviations import completion
from pyensemble.core.errors import UnknownArgumentError, bare_name, did_you_mean, warn
from pyensemble.methods.record import Method
from pyensemble.methods.spec import TRAIN_OPTIONS
from pyensemble.methods.user_grid import own_spelling

# R completes only the arguments before train's `...`. It hands `tuneLen` to the learner, and most
# ignore it. These stop on it, so there are no numbers of R's to keep to, and we complete it.
_STOP_ON_STRAYS = ("knn", "glm", "rpart", "rpart2", "gbm")
_AFTER_THE_DOTS = ("metric", "maximize", "tr_control", "tune_grid", "tune_length", "weights")

_FOREST = ("xtest", "ytest", "localImp", "corr.bias")
_NETWORK = ("Wts", "mask", "censored")
# R acts on these, so ignoring one that we lack would give other numbers.
_HEEDED_BY_TRAIN = ("subset", "contrasts", "offset")
_HEEDED_BY_LEARNER = {
    "rf": _FOREST,
    "parRF": _FOREST,
    "ranger": (
        *("split.select.weights", "always.split.variables", "regularization.factor", "inbag"),
        *("regularization.usedepth", "holdout", "poisson.tau", "local.importance", "quantreg"),
    ),
    "gbm": ("var.monotone", "nTrain", "train.fraction", "group"),
    "glmnet": (
        *("dfmax", "pmax", "exclude", "relax", "standardize.response"),
        *("type.gaussian", "type.logistic", "type.multinomial"),
    ),
    "glm": ("control", "start", "etastart", "mustart"),
    "lda": ("CV", "nu"),
    "qda": ("CV", "nu"),
    "rpart": ("cost",),
    "rpart2": ("cost",),
    "treebag": ("comb",),
    "knn": ("l", "use.all"),
    "pls": ("center", "Y.add", "probMethod", "prior"),
    "naive_bayes": ("usepoisson", "kernel"),
    "nb": ("kernel",),
    "earth": ("wp", "linpreds", "allowed", "nfold", "ncross"),
    "C5.0": ("costs",),
    **dict.fromkeys(("svmRadial", "svmLinear", "svmPoly"), ("type", "nu", "cross")),
    **dict.fromkeys(("nnet", "avNNet", "pcaNNet"), _NETWORK),
    "multinom": (*_NETWORK, "summ", "rang"),
}


def as_r_reads(
    arguments: Mapping[str, Any], method: Method, kept: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """The arguments under their full names, and the names that mean nothing to the method.

    `kept` are further names to leave as they are.
    """
    read: dict[str, Any] = {}
    strays: list[str] = []
    for given, value in arguments.items():
        is_whole = given in TRAIN_OPTIONS or given in kept or given in method.arguments
        if name := given if is_whole else _meaning(given, method, arguments):
            read[name] = value
        else:
            strays.append(given)
    return read, strays


def warn_of_stray(name: str, methods: Collection[Method]) -> None:
    known = [*(argument for method in methods for argument in method.arguments), *TRAIN_OPTIONS]
    warn(
        f"Ignored the unknown argument {name!r}, as R's learners do."
        f"{did_you_mean(name, sorted(known))}"
    )


def _meaning(given: str, method: Method, named: Collection[str]) -> str | None:
    if own_spelling(given, method.parameters):
        return given  # R fails on it too, and the usual error says how to set it.
    offered = ["pre_process", *method.arguments]
    if name := completion(given, [name for name in offered if name not in named]):
        return name
    heeded = (*_HEEDED_BY_TRAIN, *_HEEDED_BY_LEARNER.get(method.name, ()))
    if bare_name(given) in map(bare_name, heeded):
        raise UnknownArgumentError(
            f"R's {method.name} acts on {given!r}, and ours cannot, so it is not ignored. Leave it "
            f"out, or fit the model in R with method=r_compat.r_method({method.name!r})."
        )
    if method.name in _STOP_ON_STRAYS:
        return completion(given, [name for name in _AFTER_THE_DOTS if name not in named])
    return None
