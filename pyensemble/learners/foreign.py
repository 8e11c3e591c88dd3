"""The one adapter for other people's estimators: what they take, and how to hand it to them.

`train`, the mapped estimators and the 5x2cv test all ask here. LightGBM, XGBoost and CatBoost are
told by the modules of their classes, so none of them is ever imported.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from copy import deepcopy
from typing import Any, TypeVar

import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import get_scorer
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.contrasts import level_text
from pyensemble.learners.base import Learner

DrawSeed = Callable[[], int]
Rows = TypeVar("Rows")

_WEIGHTS = "sample_weight"
_COMMITTEES = ("VotingClassifier", "VotingRegressor", "StackingClassifier", "StackingRegressor")
# LightGBM refuses JSON's punctuation in a column's name, and XGBoost brackets and "<".
_REFUSED_IN_NAMES = re.compile(r'[\[\]{}<":,\n\r]')
# The types of category that each library can store.
_STORED_LEVELS = {"lightgbm": {str, int, float, bool}, "xgboost": {str, int}, "catboost": set()}


# Copying


def unfitted_copy(estimator: Any) -> Any:
    """A clone that keeps a `takes_factors` set on an instance, which is no parameter."""
    copy = clone(_clonable(estimator))
    for original, part in zip(_parts(estimator), _parts(copy), strict=True):
        if "takes_factors" in vars(original):
            part.takes_factors = original.takes_factors
    return copy


def seeded(estimator: Any, draw_seed: DrawSeed) -> Any:
    """An unfitted copy in which no `random_state` is left at None; draws only if one was."""
    copy = unfitted_copy(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if value is None and name.rpartition("__")[2] == "random_state"
    ]
    return copy.set_params(**{name: draw_seed() for name in unset})


def _clonable(estimator: Any) -> Any:
    """`clone` refuses a CatBoost model whose `cat_features` is a list, but not a tuple."""
    if not any(map(_lists_cat_features, _parts(estimator))):
        return estimator
    copy = deepcopy(estimator)
    for part in filter(_lists_cat_features, _parts(copy)):
        part.set_params(cat_features=tuple(part.get_params()["cat_features"]))
    return copy


def _lists_cat_features(part: Any) -> bool:
    return _library(part) == "catboost" and isinstance(part.get_params().get("cat_features"), list)


# What an estimator is made of


def last_step(estimator: Any) -> Any:
    """The learner at the end of a pipeline; any other estimator as it is."""
    return last_step(estimator.steps[-1][1]) if hasattr(estimator, "steps") else estimator


def _parts(estimator: Any) -> list[Any]:
    """The estimator and all that are nested in it."""
    nested = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    return [estimator, *(p for p in nested if hasattr(p, "fit") and not isinstance(p, type))]


def _is_a(estimator: Any, *names: str) -> bool:
    """`isinstance` by name, since importing all these classes would slow every start."""
    return any(kind.__name__ in names for kind in type(estimator).__mro__)


def _library(estimator: Any) -> str:
    """The boosting library that an estimator comes or derives from, or ""."""
    packages = (kind.__module__.partition(".")[0] for kind in type(estimator).__mro__)
    return next((package for package in packages if package in _STORED_LEVELS), "")


def _delegates(estimator: Any) -> list[Any]:
    """The estimators to which one of scikit-learn's wrappers passes its table and weights."""
    if _is_a(estimator, *_COMMITTEES):
        inner = [member for _, member in estimator.estimators]
    elif _is_a(estimator, "BaseSearchCV", "CalibratedClassifierCV"):
        inner = [estimator.estimator]
    elif _is_a(estimator, "TransformedTargetRegressor"):
        inner = [estimator.regressor]
    else:
        inner = []
    return [part for part in inner if hasattr(part, "fit")]


def _readers(estimator: Any) -> list[Any]:
    """The parts that get the table itself, before any step has changed it."""
    steps = [step for _, step in getattr(estimator, "steps", ()) if hasattr(step, "fit")]
    if getattr(estimator, "passthrough", False):  # A stack's final estimator gets it as an array.
        return [estimator]
    inner = steps[:1] or _delegates(estimator)
    return [reader for part in inner for reader in _readers(part)] or [estimator]


# Factors and missing values


def encodes_for_itself(estimator: Any) -> bool:
    """Whether an estimator picks or encodes columns, and so needs the table as it was given."""
    return any(_picks_columns(part) or _is_encoder(part) for part in _parts(estimator))


def takes_factors(estimator: Any) -> bool:
    """Whether factors should arrive as Categoricals rather than as numeric columns."""
    if "takes_factors" in vars(estimator):
        return bool(estimator.takes_factors)
    parts, readers = _parts(estimator), _readers(estimator)
    theirs = [part for part in parts if not isinstance(part, Learner)]
    if encodes_for_itself(estimator) or any(getattr(p, "takes_factors", False) for p in theirs):
        return True
    if all(map(_has_categories, readers)):
        return True
    # A user's own first step is trusted with them if a later one is known to ask for them.
    return any(map(_asks_for_categories, parts)) and not any(map(_needs_numbers, readers))


def holds_levels(estimator: Any, n_levels: int) -> bool:
    """Whether a factor of so many levels is within the limit of histogram boosting."""
    binned = [part for part in _readers(estimator) if hasattr(part, "categorical_features")]
    return all(n_levels <= getattr(part, "max_bins", n_levels) for part in binned)


def takes_new_levels(estimator: Any) -> bool:
    """Whether it has an encoder with a rule of its own for levels that training lacked."""
    return any(
        getattr(part, "handle_unknown", "error") != "error" or _is_a(part, "TargetEncoder")
        for part in _parts(estimator)
    )


def cross_fits(estimator: Any) -> bool:
    """Whether its `fit_transform` gives the training rows other values than `transform` would."""
    return any(_is_a(part, "TargetEncoder") for part in _parts(estimator))


def takes_missing(estimator: Any) -> bool:
    imputes = any(hasattr(part, "missing_values") for part in _parts(estimator))
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    real = [step for step in steps if hasattr(step, "__sklearn_tags__")]
    return imputes or all(
        hasattr(s, "transformers") or get_tags(s).input_tags.allow_nan for s in real
    )


def needs_numbered_classes(estimator: Any) -> bool:
    """Whether the classes must be 0, 1, 2 and so on, with none left out."""
    last = last_step(estimator)
    return _library(last) == "xgboost" or any(map(needs_numbered_classes, _delegates(last)))


def _picks_columns(part: Any) -> bool:
    return hasattr(part, "transformers") or hasattr(part, "subset_table")


def _is_encoder(part: Any) -> bool:
    is_transformer = hasattr(part, "transform") and isinstance(part, BaseEstimator)
    return is_transformer and get_tags(part).input_tags.categorical


def _asks_for_categories(part: Any) -> bool:
    reads_dtypes = getattr(part, "categorical_features", None) is not None
    switched_on = reads_dtypes or getattr(part, "enable_categorical", False)
    return bool(getattr(part, "takes_factors", switched_on))


def _has_categories(part: Any) -> bool:
    if _library(part) in ("lightgbm", "catboost"):
        return getattr(part, "takes_factors", True)
    return _asks_for_categories(part)


def _needs_numbers(part: Any) -> bool:
    is_known = _library(part) or type(part).__module__.startswith("sklearn.")
    return bool(is_known) and not (_has_categories(part) or _is_a(part, "FunctionTransformer"))


# Tables


def acceptable(estimator: Any, table: Rows) -> Rows | pd.DataFrame:
    """`table`, with any column names and levels that the estimator would refuse respelled."""
    if not isinstance(table, pd.DataFrame):
        return table
    frame: pd.DataFrame = table
    for library in sorted({_library(reader) for reader in _readers(estimator)} - {""}):
        frame = _with_storable_levels(frame, library)
    names: list[Hashable] = list(frame.columns)
    if _refuses_names(estimator, names):
        return frame.set_axis(list(_plain_names(names)), axis=1)
    return frame


def _refuses_names(estimator: Any, names: list[Hashable]) -> bool:
    if not any(_REFUSED_IN_NAMES.search(str(name)) for name in names):
        return False
    if list(getattr(estimator, "feature_names_in_", ())) == names:  # It was fitted to them.
        return False
    parts = _parts(estimator)
    is_strict = any(_library(part) in ("lightgbm", "xgboost") for part in parts)
    return is_strict and not any(map(_picks_columns, parts))


def _plain_names(names: list[Hashable]) -> Iterator[str]:
    # LightGBM reads a space as an underscore, and refuses names that then coincide.
    taken = {str(name).replace(" ", "_") for name in names}
    for name in map(str, names):
        if _REFUSED_IN_NAMES.search(name):
            name = _REFUSED_IN_NAMES.sub("_", name).replace(" ", "_")
            while name in taken:
                name += "_"
            taken.add(name)
        yield name


def _factor_positions(frame: pd.DataFrame) -> list[int]:
    return [j for j, dtype in enumerate(frame.dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def _with_storable_levels(frame: pd.DataFrame, library: str) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for j in _factor_positions(frame):
        factor = frame.iloc[:, j]
        levels = factor.cat.categories.tolist()
        if not set(map(type, levels)) <= _STORED_LEVELS[library]:
            factor = factor.cat.rename_categories([level_text(level) for level in levels])
        if library == "catboost" and factor.hasnans:  # It takes a gap only as one more level.
            factor = factor.astype(object).fillna("<NA>").astype("category")
        frame.isetitem(j, factor.array)
    return frame


def _name_factors_to_catboost(estimator: Any, frame: pd.DataFrame) -> None:
    """CatBoost does not go by dtypes."""
    factors = tuple(_factor_positions(frame))
    for reader in _readers(estimator):
        if factors and _library(reader) == "catboost" and "cat_features" not in reader.get_params():
            reader.set_params(cat_features=factors)


# Fitting, with weights


def fit_estimator(estimator: Any, table: Any, y: Any, weights: FloatArray | None = None) -> None:
    """Fit a copy that is ours to change. Its new rows must go through `acceptable` too."""
    table = acceptable(estimator, table)
    if isinstance(table, pd.DataFrame):
        _name_factors_to_catboost(estimator, table)
    target = () if y is None else (y,)
    if weights is None:
        estimator.fit(table, *target)
        return
    check_takes_weights(estimator)
    # A keyword does it, whatever scikit-learn's configuration, unless the user has laid out routes
    # or no single keyword reaches every learner, as in a vote among pipelines.
    has_routes = any(_request(part, "fit") is not None for part in _parts(estimator))
    keyword = None if has_routes else _weight_keyword(estimator)
    with config_context(enable_metadata_routing=keyword is None):
        keywords = [keyword] if keyword else _route_weights(estimator)
        estimator.fit(table, *target, **dict.fromkeys(keywords, weights))
    if keyword is None:
        _forget_routes(estimator)


def takes_weights(estimator: Any) -> bool:
    """Whether case weights can reach every learner in the estimator."""
    return all(has_fit_parameter(learner, _WEIGHTS) for learner in _learners(estimator))


def check_takes_weights(estimator: Any) -> None:
    for learner in _learners(estimator):
        if not has_fit_parameter(learner, _WEIGHTS):
            raise ArgumentError(
                f"{type(learner).__name__} takes no sample weights. Leave the weights out, or use "
                "an estimator that takes them."
            )


def _learners(estimator: Any) -> list[Any]:
    """The parts that the weights are meant for; a pipeline's transformers are not among them."""
    last = last_step(estimator)
    inner = _weighted_delegates(last)
    return [learner for part in inner for learner in _learners(part)] or [last]


def _weighted_delegates(estimator: Any) -> list[Any]:
    if has_fit_parameter(estimator, _WEIGHTS) and _is_a(estimator, "CalibratedClassifierCV"):
        return []  # It weighs the calibration, and warns if its classifier cannot follow.
    if _is_a(estimator, "TransformedTargetRegressor") and estimator.regressor is None:
        from sklearn.linear_model import LinearRegression

        return [LinearRegression()]
    if _is_a(estimator, "RFE"):
        return [estimator.estimator]
    final = getattr(estimator, "final_estimator", None)
    return _delegates(estimator) if final is None else [*_delegates(estimator), final]


def _weight_keyword(estimator: Any) -> str | None:
    """The argument of `fit` that takes weights while metadata routing is off."""
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        inner = _weight_keyword(last)
        return inner and f"{name}__{inner}"
    if _is_a(estimator, "RFECV"):
        return None
    keywords = {_weight_keyword(part) for part in _weighted_delegates(estimator)}
    if keywords <= {_WEIGHTS}:
        return _WEIGHTS
    passes_any_keyword = _is_a(estimator, "BaseSearchCV", "TransformedTargetRegressor")
    return keywords.pop() if passes_any_keyword else None


def _request(part: Any, method: str) -> bool | str | None:
    """What `set_fit_request` or its like said of weights: yes, no, another name, or nothing."""
    requests = getattr(getattr(part, "_metadata_request", None), method, None)
    return None if requests is None else requests.requests.get(_WEIGHTS)


def _route_weights(estimator: Any) -> set[str]:
    """Make the requests that the user left open, and return the names that weights go under."""
    learners, parts = _learners(estimator), _parts(estimator)
    for part in parts:
        if isinstance(getattr(part, "scoring", None), str) and _is_a(part, "BaseSearchCV", "RFECV"):
            part.scoring = get_scorer(part.scoring).set_score_request(sample_weight=True)
        is_learner = any(part is learner for learner in learners)
        for method, wanted in (("fit", is_learner), ("score", True)):
            if _can_request(part, method) and _request(part, method) is None:
                getattr(part, f"set_{method}_request")(sample_weight=wanted)
    if any(learner is estimator for learner in learners):
        return {_WEIGHTS}
    asked = [_request(part, "fit") for part in parts]
    if not any(asked):
        raise ArgumentError(
            f"No part of this {type(estimator).__name__} asks for the weights. Leave them out, or "
            "call set_fit_request(sample_weight=True) on its learner."
        )
    return {name if isinstance(name, str) else _WEIGHTS for name in asked if name}


def _can_request(part: Any, method: str) -> bool:
    if not hasattr(part, f"set_{method}_request"):
        return False
    return _WEIGHTS in getattr(part._get_metadata_request(), method).requests


def _forget_routes(fitted: Any) -> None:
    """Each request points back at its estimator, and a model with such a loop cannot be saved."""
    pending, seen = [fitted], set()
    while pending:
        value = pending.pop()
        if id(value) in seen or _is_a(value, "FrozenEstimator"):  # Not a copy, so not ours.
            continue
        seen.add(id(value))
        if isinstance(value, list | tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
        elif isinstance(value, BaseEstimator) or hasattr(value, "_metadata_request"):
            vars(value).pop("_metadata_request", None)
            pending += vars(value).values()
