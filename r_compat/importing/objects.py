"""`from_r`: models, lists and stacks."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import IntArray
from pyensemble.core.errors import ArgumentError, DataError, StorageError, listing, warn
from pyensemble.data.names import unique_names
from pyensemble.data.outcome import Outcome
from pyensemble.data.schema import Schema, as_frame
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.ensemble.z_matrix import lay_out
from pyensemble.model.train import Train
from r_compat.frames import from_r_frame
from r_compat.importing.checking import Checker, thinned
from r_compat.importing.reading import ask, part
from r_compat.importing.trains import Imported, import_train
from r_compat.session import RError, RObject, call, r, require_packages

_META = "the meta-learner"


def from_r(
    source: str | os.PathLike[str] | RObject, *, newdata: TableLike | None = None
) -> Train | CaretList | CaretStack:
    """Turn a model that was fitted in R into one that predicts, restacks and saves without R.

    R's fitted parameters are copied; nothing is refitted. The methods covered are rf, gbm, rpart,
    glm, lm, glmnet, knn, lda, svmRadial, nnet and caretEnsemble's greedy combiner. Any other, and
    any option whose predictions cannot be reproduced, is refused by name.

    R opens the file, and an .rds file can run code, so import only files that you trust.

    Parameters
    ----------
    source : path or rpy2 object
        A `train`, `caretList`, `caretStack` or `caretEnsemble`, live or saved by `saveRDS`.
    newdata : DataFrame, optional
        Rows on which the import must agree with R's predictions to within 1e-8. By default, the
        training rows; `caretList` discards those unless `trim = FALSE`, and then a warning says
        that nothing was checked.

    Returns
    -------
    Train, CaretList or CaretStack

    Examples
    --------
    >>> from r_compat import from_r
    >>> from r_compat.session import r
    >>> fitted = r().r('caret::train(mpg ~ wt, mtcars, method = "lm")')
    >>> from_r(fitted).predict(pd.DataFrame({"wt": [3.0]})).round(2).tolist()
    [21.25]
    """
    require_packages("caret")
    r_object = _opened(source)
    if isinstance(newdata, r().rinterface.Sexp):
        newdata = from_r_frame(newdata)
    checker = Checker(None if newdata is None else as_frame(newdata, "newdata"))
    facts = ask("describe_object", r_object)
    result: Train | CaretList | CaretStack
    if facts["kind"] == "train":
        result = import_train(r_object, None).model
        checker.check(repr(result.method), result, r_object, checker.rows_for([result], []))
    elif facts["kind"] == "list":
        result = _import_list(r_object, checker)
    elif facts["kind"] == "stack":
        result = _import_stack(r_object, facts["excluded"], checker)
    else:
        raise _unknown_class("from_r's source", facts["kind"], "train, caretList or caretStack")
    checker.warn_of_unchecked()
    return result


def _opened(source: Any) -> Any:
    if isinstance(source, r().rinterface.Sexp):
        return source
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(
            f"from_r takes the path of an .rds file or an R object, not a {type(source).__name__}."
        )
    path = Path(source).expanduser().resolve()
    if not path.is_file():
        raise StorageError(f"There is no file {str(source)!r}.")
    try:
        return call("readRDS", str(path))
    except RError as error:
        raise StorageError(
            f"R cannot read {str(source)!r}. Write the model with saveRDS(model, path), not with "
            f"save(). {error}"
        ) from None


def _unknown_class(what: str, found: str, expected: str) -> ArgumentError:
    return ArgumentError(f"{what} is of R's class {found!r}, but must be a {expected}.")


def _import_list(r_list: Any, checker: Checker) -> CaretList:
    facts = ask("describe_object", r_list)
    if facts["kind"] != "list":
        raise _unknown_class("The stack's list of models", facts["kind"], "caretList")
    r_models = [part(r_list, position) for position in range(facts["length"])]
    given = facts["names"] or [""] * len(r_models)
    for name, r_model in zip(given, r_models, strict=True):
        if (kind := ask("describe_object", r_model)["kind"]) != "train":
            raise _unknown_class(f"The member {name!r}", kind, "train")
    names = unique_names(n or ask("method_of", m) for n, m in zip(given, r_models, strict=True))
    members = [import_train(m, repr(name)) for name, m in zip(names, r_models, strict=True)]
    models = _with_pooled_outcomes(members)
    for name, model, r_model in zip(names, models, r_models, strict=True):
        checker.check(repr(name), model, r_model, checker.rows_for([model], models))
    return CaretList(dict(zip(names, models, strict=True)))


def _with_pooled_outcomes(members: list[Imported]) -> list[Train]:
    """Fill the gaps in each member's outcome from another that agrees wherever both are known."""
    models = []
    for member in members:
        for other in members:
            filled = _with_outcome(member, other.model.dataset.outcome)
            member = member._replace(model=filled or member.model)
        models.append(member.model)
    return models


def _with_outcome(imported: Imported, full: Outcome) -> Train | None:
    """The model with what `full` adds to its outcome; None if that is of other rows."""
    model, n_rows = imported.model, len(full.values)
    own, count = model.dataset.outcome, len(model.dataset)
    if own.classes != full.classes or count > n_rows or (count < n_rows and imported.is_counted):
        return None
    if not np.array_equal(*(one.values[:count][_both_known(own, full)] for one in (own, full))):
        return None
    values = full.values.copy()
    values[:count][_known(own)] = own.values[_known(own)]
    weights = model.dataset.weights
    dataset = replace(
        model.dataset,
        index=pd.RangeIndex(n_rows),
        outcome=Outcome(values, own.classes),
        x=model.dataset.x if count == n_rows else None,
        weights=None if weights is None else np.append(weights, [np.nan] * (n_rows - count)),
    )
    return replace(model, dataset=dataset, folds=replace(model.folds, n_rows=n_rows))


def _known(outcome: Outcome) -> Any:
    return outcome.values >= 0 if outcome.classes else ~np.isnan(outcome.values)


def _both_known(shorter: Outcome, longer: Outcome) -> Any:
    return _known(shorter) & _known(longer)[: len(shorter.values)]


def _import_stack(r_stack: Any, excluded: float | None, checker: Checker) -> CaretStack:
    require_packages("caretEnsemble")
    models = _import_list(part(r_stack, "models"), checker)
    excluded = _excluded_class(excluded, models)
    r_meta = part(r_stack, "ens_model")
    imported = import_train(r_meta, _META)
    meta, names = imported.model, lay_out(models, excluded).names
    r_names = meta.features.schema.names
    if len(names) != len(r_names) or meta.features.terms:
        raise ArgumentError(
            f"Cannot import this stack: its meta-learner reads {listing(r_names)}, but its "
            f"members give {listing(names)}."
        )
    rows, held_out = checker.rows_for(list(models.values()), []), _held_out_z(models, excluded)
    z = held_out if held_out is not None else meta.dataset.frame()
    if z is None and rows is not None:
        z = models.predict(rows, excluded_class_id=excluded, rng=0)
    checker.check(_META, meta, r_meta, None if z is None else thinned(z).set_axis(r_names, axis=1))
    on_z = None if held_out is None else _on_rows(imported, models, held_out.index.to_numpy())
    stack = CaretStack(models, _renamed(on_z or meta, names), excluded, on_new_data=on_z is None)
    checker.check("the stack as a whole", stack, r_stack, rows)
    return stack


def _excluded_class(recorded: float | None, models: CaretList) -> int:
    classes = list(dict.fromkeys(model.levels for model in models.values() if model.levels))
    if len({frozenset(levels) for levels in classes}) < len(classes):
        raise ArgumentError(
            "Cannot import this stack: its members list the same classes in different orders. "
            "Import the list of models, and stack it again with caret_stack."
        )
    if recorded is None and classes:
        warn(
            "This stack is from before caretEnsemble 4.0. Like today's R, the import feeds its "
            "meta-learner the second class, though it may have been fitted to the first. Stack "
            "its .models again."
        )
    excluded = 1 if recorded is None else int(recorded)
    # R leaves out nothing where there is no such class.
    return 0 if classes and all(excluded > len(levels) for levels in classes) else excluded


def _held_out_z(models: CaretList, excluded: int) -> pd.DataFrame | None:
    try:
        return models.predict(excluded_class_id=excluded)
    except DataError:  # The members were not resampled, or not on the same rows.
        return None


def _on_rows(meta: Imported, models: CaretList, rows: IntArray) -> Train | None:
    """The meta-learner labelled by the members' rows, unless it was fitted to other data."""
    outcome = models[0].dataset.outcome
    model = _with_outcome(meta, Outcome(outcome.values[rows], outcome.classes))
    return model and replace(model, dataset=replace(model.dataset, index=pd.Index(rows)))


def _renamed(meta: Train, names: Any) -> Train:
    """The meta-learner reading Z under our column names, where R spells them otherwise."""
    pairs = zip(meta.features.schema.columns, names, strict=True)
    schema = Schema(tuple(replace(column, name=name) for column, name in pairs))
    features, dataset = replace(meta.features, schema=schema), replace(meta.dataset, schema=schema)
    return replace(meta, features=features, dataset=dataset)
