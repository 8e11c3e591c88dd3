"""One of caret's `train` objects, of any age, as a `Train`."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyensemble.core.errors import listing
from pyensemble.data.design import task_of
from pyensemble.data.features import Features
from pyensemble.data.recipes.training import FittedRecipe
from pyensemble.data.schema import Schema
from pyensemble.methods.record import Context, Method, Wanted
from pyensemble.methods.registry import BUILT_IN, ENSEMBLE_METHOD, built_in_method
from pyensemble.model.fit import Adapter, Fit
from pyensemble.model.train import Train
from pyensemble.rng import as_stream
from r_compat.importing import formulas, history, inputs, preprocessing, recipes
from r_compat.importing.evidence import stored_checks
from r_compat.importing.formulas import Polynomials
from r_compat.importing.methods.record import Importer, Kept, Setting
from r_compat.importing.methods.table import importers, reasons_not_imported
from r_compat.importing.recipe_steps import changes_outcome
from r_compat.importing.refusals import Blockers, refuse, require_sound
from r_compat.importing.score_tables import read_tuning
from r_compat.importing.training_rows import pieced_dataset, saw_other_rows
from r_compat.rds.values import RValue

_RETRAIN = "Train it again with pyensemble, where r_compat.r_method() offers any of caret's methods"


class Imported(NamedTuple):
    """A model, whether R's object told how many training rows there were, and what it kept."""

    model: Train
    is_counted: bool
    kept: Kept = Kept()


def method_of(model: RValue) -> str:
    if model["finalModel"].inherits("greedyMSE"):
        return ENSEMBLE_METHOD
    return str(model["method"].scalar(""))


def import_train(model: RValue, polynomials: Polynomials) -> Imported:
    name, fit = method_of(model), model["finalModel"]
    importer = _importer(model, name, polynomials)
    method, classes = built_in_method(name), _classes(model)
    if model["recipe"]:
        features, stage = recipes.import_recipe(model["recipe"], polynomials)
    else:
        features, stage = _features(model, importer, polynomials), None
    adapter = _adapter(model, features, stage, method, importer, len(classes or ()))
    tuning, control = read_tuning(model, method, importer, classes), model["control"]
    setting = Setting(adapter.learner_columns(features.columns), classes, tuning.grid[tuning.best])
    learner, kept = importer.learner(fit, setting), importer.kept(fit, setting)
    dataset, is_counted = pieced_dataset(model, features, classes, tuning.held_out, kept)
    folds = history.import_folds(control, tuning, len(dataset))
    seeds, final_seed = history.import_seeds(control, folds)
    made = Train(
        model_info=method,
        arguments={},
        control=history.import_control(control, folds, tuning.metrics, task_of(classes)),
        metric=model["metric"].scalar(),
        maximize=model["maximize"].scalar(),
        dataset=dataset,
        features=features,
        folds=folds,
        grid=tuning.grid,
        seeds=seeds,
        final_seed=final_seed,
        scores=history.import_scores(tuning, folds),
        best=tuning.best,
        held_out=history.import_held_out(tuning.held_out, folds, bool(classes)),
        fit=Fit(adapter, learner),
        steps=recipes.recipe_step_names(model["recipe"])
        or preprocessing.step_names(model["preProcess"]),
        bounds=None if classes else _bounds(model),
    )
    require_working(made, setting)
    has_y = not changes_outcome(model["recipe"])
    checks = stored_checks(made, fit, importer, kept, saw_other_rows(model), has_y)
    return Imported(replace(made, import_checks=tuple(checks)), is_counted, kept)


def _importer(model: RValue, name: str, polynomials: Polynomials) -> Importer:
    """The method's record, unless anything bars the model; then all that does is named."""
    importer, blockers = importers().get(name), Blockers()
    if importer is None:
        reason = reasons_not_imported().get(name) if name in BUILT_IN else None
        blockers.reasons.append(f"{reason or 'from_r does not cover that method'}. {_RETRAIN}")
    elif not model["finalModel"]:
        refuse("it has no finalModel")
    else:
        with blockers.gathering():
            blockers.reasons += importer.blockers(model["finalModel"])
    if importer and not importer.takes_sparse and model["ptype"].kind == "S4":
        blockers.reasons.append(
            "it was fitted to a sparse matrix, whose zeros it took for missing values. Fit it to "
            "as.matrix(x)"
        )
    with blockers.gathering():
        blockers.reasons += recipes.recipe_blockers(model["recipe"])
    if "offset" in (*model["dots"].names, *model["finalModel"]["param"].names):
        blockers.reasons.append("it has an offset")
    with blockers.gathering():
        blockers.reasons += preprocessing.preprocessing_blockers(model["preProcess"])
    if blockers.reasons and model["terms"]:
        with blockers.gathering():
            through_formula(model, polynomials)
    blockers.refuse_if_any()
    assert importer is not None
    return importer


def _classes(model: RValue) -> tuple[Hashable, ...] | None:
    kind, fit = model["modelType"].scalar(), model["finalModel"]
    if kind == "Regression":
        return None
    if kind != "Classification":
        refuse("it is neither a regression nor a classifier")
    # Before 2016 the object has no levels of its own.
    outcome = model["trainingData"][".outcome"].attr("levels")
    for levels in (model["levels"], fit["obsLevels"], fit["lev"], outcome):
        if levels.kind == "character" and len(levels) > 1:
            classes = tuple(levels.texts())
            require_sound(None not in classes and len(set(classes)) == len(classes), "classes")
            return classes
    refuse("it has no record of its classes")


def _features(model: RValue, importer: Importer, polynomials: Polynomials) -> Features:
    if model["terms"]:
        return through_formula(model, polynomials)
    fit, own = model["finalModel"], importer.inputs(model["finalModel"])
    if found := _table_inputs(model):
        # Other learners number a factor's levels as the table did, or recode them themselves.
        found = inputs.with_own_levels(found, own) if _drops_levels(fit) else found
    else:
        names = preprocessing.names_before(model["preProcess"], fit["xNames"].texts() or list(own))
        by_name = {name.strip("`"): one for name, one in own.items()}
        found = {name: by_name.get(name, inputs.Input()) for name in names}
    if not found:
        refuse("it has no record of its columns")
    schema = Schema(tuple(one.column(name) for name, one in found.items()))
    ordered = [column.name for column in schema.columns if column.ordered]
    formulas.require_usual_contrasts(fit["contrasts"], ordered)
    return Features(schema, len(schema.columns))


def _drops_levels(fit: RValue) -> bool:
    return bool(fit["xlevels"] or fit.attr("xlevels") or fit["mtrees"])


def _table_inputs(model: RValue) -> dict[str, inputs.Input]:
    """caret has kept an empty copy of the predictors, `ptype`, since version 6.0-90."""
    rows = inputs.predictor_columns(model["trainingData"])
    return inputs.table_inputs(inputs.predictor_columns(model["ptype"]) or rows, rows)


def through_formula(model: RValue, polynomials: Polynomials) -> Features:
    terms, xlevels = model["terms"], model["xlevels"]
    recorded = inputs.term_inputs(terms, xlevels)
    found = inputs.with_own_levels(_table_inputs(model), recorded)
    if not model["ptype"]:  # A name that ptype lacks is a variable of R's session, not a column.
        found |= {name: one for name, one in recorded.items() if name not in found}
    formulas.require_usual_contrasts(model["contrasts"], formulas.ordered_variables(terms))
    features = formulas.coded_features(terms, found, xlevels, polynomials)
    formulas.require_same_names(features.columns, model["coefnames"].texts(), "its formula")
    return features


def _adapter(
    model: RValue,
    features: Features,
    recipe: FittedRecipe | None,
    method: Method,
    importer: Importer,
    n_classes: int,
) -> Adapter:
    columns, steps = (recipe or features).columns, None
    if model["preProcess"]:
        names = model["coefnames"].texts() or [str(column.name) for column in columns]
        steps = preprocessing.import_preprocessing(model["preProcess"], columns, names)
        columns = steps.columns
    if names := model["finalModel"]["xNames"].texts():
        formulas.require_same_names(columns, names, "preparing its predictors")
    factors = [column.name for column in columns if column.levels and not column.is_logical]
    if factors and importer.needs_numbers:
        refuse(
            f"it was given the factors {listing(factors)} as x, which R's {method.name} misreads "
            "as numbers. Fit it with a formula"
        )
    stages = (recipe,) if recipe else ()
    return Adapter(steps, columns, not method.takes_factors, 0, n_classes, stages=stages)


def _bounds(model: RValue) -> tuple[float, float] | None:
    given = model["control"]["predictionBounds"]
    ends = given.numbers()
    if given.kind == "logical":
        ends = np.where(ends == 1, model["yLimits"].numbers(), np.nan) if 1 in ends else ends[:0]
    if np.isnan(ends).all():
        return None
    lower, upper = np.where(np.isnan(ends), [-np.inf, np.inf], ends).tolist()
    return lower, upper


def require_working(model: Train, setting: Setting) -> None:
    """Parts that do not fit each other should show now, and not at the first prediction."""
    has_shares = bool(setting.classes) and getattr(model.final_model, "prob_model", True)
    wanted, context = (
        Wanted(not has_shares, has_shares),
        Context(as_stream(0), {}, has_shares, True),
    )
    row = np.zeros((1, len(setting.columns)))
    (made,) = model.model_info.predict(model.fit.model, row, [setting.tune], wanted, context)
    expected = (1, len(setting.classes or ())) if has_shares else (1,)
    require_sound(np.asarray(made[has_shares]).shape == expected, "number of outputs")
