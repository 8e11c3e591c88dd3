"""One of caret's `train` objects as a `Train`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, listing
from pyensemble.data.dataset import Dataset
from pyensemble.data.design import task_of
from pyensemble.data.features import Features
from pyensemble.data.outcome import Outcome
from pyensemble.methods.record import Method
from pyensemble.methods.registry import built_in_method
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.train import Train
from r_compat.importing import history, learners, trees
from r_compat.importing.inputs import import_features, require_same_names
from r_compat.importing.learners import Setting
from r_compat.importing.preprocessing import import_preprocessing, step_names
from r_compat.importing.reading import Facts, UnsupportedError, ask, integers, refuse

IMPORTERS: dict[str, Callable[[Facts, Setting], Any]] = {
    "rf": trees.import_rf,
    "gbm": trees.import_gbm,
    "rpart": trees.import_rpart,
    "glm": learners.import_glm,
    "lm": learners.import_lm,
    "glmnet": learners.import_glmnet,
    "knn": learners.import_knn,
    "lda": learners.import_lda,
    "svmRadial": learners.import_svm,
    "nnet": learners.import_nnet,
    "greedy": learners.import_greedy,
}
# Given a data frame, these turn all of it into a matrix, which one factor makes a matrix of text.
_NEED_NUMBERS = ("glmnet", "knn", "lda", "svmRadial", "greedy")
_REFUSED_ARGUMENTS = ("offset", "use.all", "l")


class Imported(NamedTuple):
    """A model, and whether R's object told how many training rows there were."""

    model: Train
    is_counted: bool


def import_train(r_model: Any, name: str | None) -> Imported:
    """`name` is that of a member or a meta-learner, for messages."""
    method = ask("method_of", r_model)
    try:
        if method not in IMPORTERS:
            refuse(
                f"from_r covers only {listing(IMPORTERS, 20)}. Train it again with pyensemble, "
                "where r_compat.r_method() offers any of caret's methods"
            )
        return _assembled(r_model, built_in_method(method))
    except UnsupportedError as reason:
        subject = f"{name}, a model" if name else "this model"
        raise ArgumentError(f"Cannot import {subject} of method {method!r}: {reason}.") from None


def _assembled(r_model: Any, method: Method) -> Imported:
    facts = ask("describe_train", r_model)
    _refuse_options(facts)
    tuning, control = facts["tuning"], facts["control"]
    classes = facts["classes"] and tuple(facts["classes"])
    features = import_features(facts)
    adapter = _adapter(facts, features, method)
    grid, best = history.import_grid(tuning, method), int(tuning["best"])
    fitted = ask("describe_learner", r_model)
    setting = Setting(adapter.learner_columns(features.columns), classes, grid[best])
    learner = IMPORTERS[method.name](fitted, setting)
    dataset, is_counted = _dataset(facts, fitted, features)
    folds = history.import_folds(control, tuning, len(dataset))
    seeds, final_seed = history.import_seeds(control, folds)
    model = Train(
        model_info=method,
        arguments={},
        control=history.import_control(control, folds, tuning["metrics"], task_of(classes or None)),
        metric=tuning["metric"],
        maximize=tuning["maximize"],
        dataset=dataset,
        features=features,
        folds=folds,
        grid=grid,
        seeds=seeds,
        final_seed=final_seed,
        scores=history.import_scores(tuning, folds),
        best=best,
        held_out=history.import_held_out(tuning["held_out"], folds, bool(classes)),
        fit=Fit(adapter, learner),
        steps=step_names(facts["preprocessing"]),
    )
    return Imported(model, is_counted)


def _refuse_options(facts: Facts) -> None:
    if facts["control"]["has_bounds"]:
        refuse("its control has predictionBounds")
    if given := [name for name in _REFUSED_ARGUMENTS if name in (facts["arguments"] or ())]:
        refuse(f"it was given the argument {listing(given)}")


def _adapter(facts: Facts, features: Features, method: Method) -> Adapter:
    columns, preprocessing = features.columns, None
    if facts["preprocessing"]:
        names = facts["formula"]["names"] if facts["formula"] else [str(c.name) for c in columns]
        preprocessing = import_preprocessing(facts["preprocessing"], columns, names)
        columns = preprocessing.columns
    if facts["learner_names"]:
        require_same_names(columns, facts["learner_names"], "preparing its predictors")
    factors = [column.name for column in columns if column.levels and not column.is_logical]
    if factors and method.name in _NEED_NUMBERS:
        refuse(
            f"it was given the factors {listing(factors)} as x, which R's {method.name} misreads "
            "as numbers. Fit it with a formula"
        )
    n_classes = len(facts["classes"] or ())
    return Adapter(preprocessing, columns, not method.takes_factors, 0, n_classes)


def _dataset(facts: Facts, fitted: Facts, features: Features) -> tuple[Dataset, bool]:
    """The training rows, pieced together from wherever R left traces of them."""
    held, kept, classes = facts["tuning"]["held_out"], facts["rows"], facts["classes"]
    n_rows, is_counted = _row_count(facts, fitted)
    y, weights, x = np.full(n_rows, np.nan), None, None
    if not facts["control"]["sampling"] and _has_length(fitted["y"], n_rows):
        y[:] = fitted["y"]
    if kept and len(kept["x"]) == n_rows:
        x = _encoded(kept["x"], features)
        if _has_length(kept["y"], n_rows):
            y[:] = kept["y"]
    if held:
        rows = integers(held["rows"])
        y[rows] = held["observed"]
        if held["weights"] is not None:
            weights = np.full(n_rows, np.nan)
            weights[rows] = held["weights"]
    outcome = Outcome(integers(y), tuple(classes)) if classes else Outcome(y, None)
    name = facts["formula"]["left"].strip("`") if facts["formula"] else None
    index = pd.RangeIndex(n_rows)
    return Dataset(index, outcome, features.schema, x, weights, None, name), is_counted


def _row_count(facts: Facts, fitted: Facts) -> tuple[int, bool]:
    control, held = facts["control"], facts["tuning"]["held_out"]
    named = [*control["index"], *control["index_out"], *([held["rows"] + 1] if held else [])]
    least = int(max((rows.max() for rows in named if len(rows)), default=0))
    if control["sampling"]:  # The learner saw other rows than the resamples count.
        count = len(facts["rows"]["x"]) if facts["rows"] else None
    else:
        count = fitted.get("n") or (None if fitted["y"] is None else len(fitted["y"]))
    return max(least, int(count or 0)), count is not None


def _has_length(values: FloatArray | None, length: int) -> bool:
    return values is not None and len(values) == length


def _encoded(frame: pd.DataFrame, features: Features) -> FloatArray | None:
    try:
        return features.schema.encode(frame, "The training data")
    except DataError:  # Some of R's trees take infinite values, which we cannot keep.
        return None
