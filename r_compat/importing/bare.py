"""A model that R fitted without caret, such as `lm(y ~ x)`, as what `pyensemble.fit` returns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import listing, warn
from pyensemble.data.dataset import Dataset
from pyensemble.data.features import Features
from pyensemble.data.schema import Schema
from pyensemble.methods.registry import built_in_method
from pyensemble.model.direct_fit import DirectFit
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.results import Scores
from pyensemble.resampling.control import train_control
from pyensemble.resampling.folds import Folds
from r_compat.importing import formulas, inputs
from r_compat.importing.evidence import stored_checks
from r_compat.importing.formulas import Polynomials
from r_compat.importing.inputs import Input
from r_compat.importing.methods.record import Called, Importer, Kept, Setting
from r_compat.importing.methods.table import bare_importers
from r_compat.importing.parts import table_columns
from r_compat.importing.refusals import refuse, require_within
from r_compat.importing.training_rows import MOST_ROWS, as_outcome, encoded, outcome_name
from r_compat.importing.trains import require_working
from r_compat.rds.values import RValue

# A class built on one of those that we know predicts in its own way, except for these.
_VARIANTS = ("randomForest.formula", "aov", "mlm", "elnet", "lognet", "multnet", "fishnet")
_VARIANTS_REFUSED_BY_NAME = ("glmnetfit", "relaxed", "coxnet", "mrelnet")


def bare_importer(fit: RValue) -> Importer | None:
    own = (name for name in fit.classes if name not in (*_VARIANTS, *_VARIANTS_REFUSED_BY_NAME))
    name = next(own, None)
    return bare_importers().get(name) if name else None


def import_bare(fit: RValue, importer: Importer, polynomials: Polynomials) -> DirectFit:
    assert importer.bare is not None
    if reasons := list(importer.blockers(fit)):
        refuse(*reasons)
    method, called = built_in_method(importer.methods[0]), importer.bare.called(fit)
    is_whole = method.direct_call(importer.bare.function).whole_factors
    features = _features(fit, importer, called, is_whole, polynomials)
    adapter = Adapter(
        None, features.columns, not method.takes_factors, 0, len(called.classes or ())
    )
    setting = Setting(adapter.learner_columns(features.columns), called.classes, called.tune)
    learner, kept = importer.learner(fit, setting), importer.kept(fit, setting)
    dataset = _dataset(fit, features, called, kept)
    model = DirectFit(
        model_info=method,
        arguments={},
        control=train_control("none"),
        metric="Accuracy" if called.classes else "RMSE",
        maximize=bool(called.classes),
        dataset=dataset,
        features=features,
        folds=Folds((), len(dataset)),
        grid=[called.tune],
        seeds=np.empty((0, 1), np.int64),
        final_seed=None,
        scores=Scores((), np.empty((1, 0, 0))),
        best=0,
        held_out={},
        fit=Fit(adapter, learner),
        function=importer.bare.function,
        n_dropped=len(fit["na.action"]),
    )
    require_working(model, setting)
    return replace(model, import_checks=tuple(stored_checks(model, fit, importer, kept)))


def _terms(fit: RValue) -> RValue:
    return fit["terms"] or fit["Terms"]


def _features(
    fit: RValue, importer: Importer, called: Called, is_whole: bool, polynomials: Polynomials
) -> Features:
    terms, own = _terms(fit), importer.inputs(fit)
    if not terms:
        columns = tuple(own.get(name, Input()).column(name) for name in called.names)
        return Features(Schema(columns), len(columns))
    levels = {name: RValue("character", list(one.levels)) for name, one in own.items()}
    names = {"names": RValue("character", list(levels))}
    xlevels = fit["xlevels"] or RValue("list", list(levels.values()), names)
    found = inputs.term_inputs(terms, xlevels)
    # A glm keeps its whole table, which tells the types of the columns inside calls.
    table = _data(fit)
    in_table = inputs.table_inputs({name: table[name] for name in found if name in table}, table)
    found |= inputs.with_own_levels(in_table, found)
    if is_whole:
        found |= _without_levels(found, own)
        features = formulas.whole_features(terms, found, {k: v.texts() for k, v in xlevels.items()})
    else:
        formulas.require_usual_contrasts(fit["contrasts"], formulas.ordered_variables(terms))
        features = formulas.coded_features(terms, found, xlevels, polynomials)
    formulas.require_same_names(features.columns, called.names, "its formula")
    return features


def _without_levels(found: dict[str, Input], own: dict[str, Input]) -> dict[str, Input]:
    """randomForest's formula turns an ordered factor into its codes, and forgets the levels."""
    names = [n for n, one in found.items() if one.kind == "ordered" and own.get(n) == Input()]
    if names:
        warn(
            f"R kept no record of the levels of the ordered factor {listing(names)}. Give each "
            "level as its position, counted from 1: column.cat.codes + 1."
        )
    return dict.fromkeys(names, Input())


def _data(fit: RValue) -> dict[str, RValue]:
    return table_columns(fit["data"]) if fit["data"].inherits("data.frame") else {}


def _dataset(fit: RValue, features: Features, called: Called, kept: Kept) -> Dataset:
    n_rows = int(kept.n_rows or 0)
    require_within(n_rows, MOST_ROWS, "number of rows")
    y = kept.y if kept.y is not None and len(kept.y) == n_rows else np.full(n_rows, np.nan)
    given = fit["model"]["(weights)"]
    weights = given.numbers() if given and len(given) == n_rows else None
    outcome, x = as_outcome(y, called.classes), _rows(fit, features, n_rows)
    name = outcome_name(_terms(fit))
    return Dataset(pd.RangeIndex(n_rows), outcome, features.schema, x, weights, None, name)


def _rows(fit: RValue, features: Features, n_rows: int) -> FloatArray | None:
    """A model frame has the columns themselves only where the formula names them bare."""
    frames = [fit["model"]] if fit["model"].inherits("data.frame") else []
    # `subset` may have reordered the table's rows.
    tables = [*map(table_columns, frames), *([] if fit["call"]["subset"] else [_data(fit)])]
    for frame in map(inputs.plain_frame, tables):
        if len(frame) == n_rows > 0 and (x := encoded(frame, features)) is not None:
            return x
    return None
