"""The prepared recipe of a `train` object: each step from what R estimated for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Column
from pyensemble.data.features import Features
from pyensemble.data.preprocessing.geometry import Components, Range, Standardize
from pyensemble.data.preprocessing.imputation import MedianImpute
from pyensemble.data.preprocessing.power import YeoJohnson
from pyensemble.data.recipes.gower import GowerImpute
from pyensemble.data.recipes.learning import RECIPE_STEPS, Learned, Reaching
from pyensemble.data.recipes.operations import Clip, Dummies, Recode
from pyensemble.data.recipes.prepared import FittedStep, PreparedRecipe
from pyensemble.data.recipes.selectors import NUMERIC, Kind, Variable
from pyensemble.data.recipes.training import FittedRecipe
from pyensemble.data.schema import Schema
from pyensemble.rng import RandomStream
from r_compat.importing.formulas import Polynomials
from r_compat.importing.inputs import Input, plain_frame
from r_compat.importing.parts import dimnames, table_columns
from r_compat.importing.recipe_steps import roles, step_name, steps_for_new_rows
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import RValue

_USUAL_CONTRASTS = {"unordered": "contr.treatment", "ordered": "contr.poly"}


def recipe_blockers(recipe: RValue) -> Iterator[str]:
    steps = steps_for_new_rows(recipe)
    names = [step_name(step) for step in steps]
    if unknown := [f"step_{name}" for name in dict.fromkeys(names) if name not in _STEPS]:
        yield f"its recipe has {', '.join(unknown)}, which pyensemble lacks"
    if not all(step["trained"].scalar() for step in recipe["steps"]):
        yield "its recipe is not prepared"


def recipe_step_names(recipe: RValue) -> tuple[str, ...]:
    return tuple(map(step_name, recipe["steps"]))


def import_recipe(recipe: RValue, polynomials: Polynomials) -> tuple[Features, FittedRecipe]:
    """The columns that the recipe reads, and the stage that turns them into the learner's."""
    columns, variables = _predictors(recipe)
    schema, steps = Schema(columns), []
    for step in steps_for_new_rows(recipe):
        name = step_name(step)
        rows = Reaching(
            np.empty((0, len(columns))), columns, variables, np.empty(0, np.int64), RandomStream(0)
        )
        field, convert = _STEPS[name]
        rows = replace(rows, chose=_chosen(rows, name, _names_in(step[field], field)))
        try:
            learned = convert(step, rows) if len(rows.chose) else Learned([], columns)
        except DataError as error:
            refuse(f"in its recipe's step_{name}, {str(error).rstrip('.')}")
        operations = tuple(_with_polynomials(one, polynomials) for one in learned.operations)
        acts_on = rows.names(rows.chose if learned.acts_on is None else learned.acts_on)
        steps.append(FittedStep(name, tuple(acts_on), operations, tuple(c.name for c in columns)))
        columns, known = tuple(learned.columns), {v.name: v for v in variables}
        variables = tuple(known.get(c.name) or Variable(c.name, "double") for c in columns)
    n_rows = int(recipe["tr_info"]["nrows"].scalar(0))
    prepared = PreparedRecipe(schema, (), tuple(steps), columns, variables, (), n_rows)
    stage = FittedRecipe(prepared)
    # Parts that do not fit each other should show now, and not at the first prediction.
    stage.transform(np.full((1, len(schema.columns)), np.nan), RandomStream(0))
    return Features(schema, len(schema.columns)), stage


def _predictors(recipe: RValue) -> tuple[tuple[Column, ...], tuple[Variable, ...]]:
    steps = steps_for_new_rows(recipe)
    removed = {n for s in steps if step_name(s) == "rm" for n in s["removals"].texts()}
    columns, variables = [], []
    for (name, role), types in zip(roles(recipe), recipe["var_info"]["type"], strict=True):
        found, kind = _input(types.texts(), recipe["orig_lvls"][name])
        # A date that the recipe only removes need not be read.
        if role == "predictor" and not (kind == "other" and name in removed):
            columns.append(found.column(name))
            variables.append(Variable(name, kind))
    return tuple(columns), tuple(variables)


def _input(types: Sequence[str], levels: RValue) -> tuple[Input, Kind]:
    if "nominal" in types:
        values = levels["values"].texts() if levels["values"].kind == "character" else []
        found = Input("ordered" if levels["ordered"].scalar() else "factor", values)
        return found, "factor" if levels["factor"].scalar(True) else "text"
    if "logical" in types:
        return Input("logical"), "logical"
    if "numeric" in types:
        return Input(), "integer" if "integer" in types else "double"
    return Input(types[0]), "other"


def _names_in(stored: RValue, field: str) -> list[str]:
    """A step names its columns by texts, by the names of its estimates, or in a list of lists."""
    if field == "ranges":
        return dimnames(stored, 1)
    if field not in ("columns", "removals"):
        return stored.names
    return [one["y"].scalar() for one in stored] if stored.kind == "list" else stored.texts()


def _chosen(rows: Reaching, step: str, names: Sequence[str]) -> IntArray:
    """Removing a column that is no predictor changes nothing here."""
    position, kind = {c.name: j for j, c in enumerate(rows.columns)}, RECIPE_STEPS[step]
    if (absent := [name for name in names if name not in position]) and not kind.removes:
        refuse(f"its recipe's step_{step} uses {listing(absent)}, which is not a predictor there")
    chosen = np.array([position[name] for name in names if name in position], np.int64)
    if kind.takes and not kind.removes:
        are_numbers = [rows.columns[j].levels is None for j in chosen]
        require_sound(np.equal(are_numbers, kind.takes == NUMERIC), f"recipe's step_{step}")
    return chosen


def _with_polynomials(operation: Any, polynomials: Polynomials) -> Any:
    if not isinstance(operation, Dummies):
        return operation
    factors = (
        replace(f, contrasts=polynomials(len(f.levels or ()))) if f.ordered else f
        for f in operation.factors
    )
    return replace(operation, factors=tuple(factors))


def _spread(rows: Reaching, values: Any, elsewhere: float) -> FloatArray:
    """The chosen columns' values in a vector over all the columns."""
    whole = np.full(len(rows.columns), elsewhere)
    whole[rows.chose] = values
    return whole


def _standardize(step: RValue, rows: Reaching) -> Learned:
    centres = _spread(rows, step["means"].numbers() if step["means"] else 0, 0.0)
    scales = _spread(rows, step["sds"].numbers() if step["sds"] else 1, 1.0)
    return Learned([Standardize(centres, scales)], rows.columns)


def _range(step: RValue, rows: Reaching) -> Learned:
    lows, highs = step["ranges"].numbers()
    bounds = float(step["min"].scalar()), float(step["max"].scalar())
    clipping = [Clip(rows.chose, bounds)] if step["clipping"].scalar(True) else []
    return Learned([Range(rows.chose, lows, highs, bounds), *clipping], rows.columns)


def _log(step: RValue, rows: Reaching) -> Learned:
    base, offset = float(step["base"].scalar()), float(step["offset"].scalar(0))
    return RECIPE_STEPS["log"].learn(rows, base, offset, step["signed"].scalar(False))


def _yeo_johnson(step: RValue, rows: Reaching) -> Learned:
    return Learned([YeoJohnson(rows.chose, step["lambdas"].numbers())], rows.columns)


def _pca(step: RValue, rows: Reaching) -> Learned:
    count, found = int(step["num_comp"].scalar()), step["res"]
    if not count:
        return Learned([], rows.columns, rows.chose[:0])
    keeps = step["keep_original_cols"].scalar(False)
    if keeps and "double" in (found["center"].kind, found["scale"].kind):
        refuse("its recipe's step_pca both standardises its columns and keeps them")
    require_sound(dimnames(found["rotation"], 0) == rows.names(rows.chose), "recipe's step_pca")
    rotation = np.ascontiguousarray(found["rotation"].numbers()[:, :count])
    centres, scales = (
        _spread(rows, found[name].numbers() if found[name].kind == "double" else usual, usual)
        for name, usual in (("center", 0.0), ("scale", 1.0))
    )
    kept, digits = rows.others(rows.chose[:0] if keeps else rows.chose), len(str(count))
    made = [f"{step['prefix'].scalar()}{k + 1:0{digits}}" for k in range(rotation.shape[1])]
    columns = [*(rows.columns[j] for j in kept), *map(Column, made)]
    return Learned([Standardize(centres, scales), Components(rows.chose, rotation, kept)], columns)


def _remove(step: RValue, rows: Reaching) -> Learned:
    return RECIPE_STEPS["rm"].learn(rows)


def _fill(step: RValue, rows: Reaching) -> Learned:
    if step["modes"]:
        pairs = zip(rows.chose, step["modes"].texts(), strict=True)
        fills = [(rows.columns[j].levels or ()).index(mode) for j, mode in pairs]
    else:
        fills = [value.scalar(np.nan) for value in step["means"] or step["medians"]]
    return Learned([MedianImpute(_spread(rows, fills, np.nan))], rows.columns)


def _impute_knn(step: RValue, rows: Reaching) -> Learned:
    names = list(dict.fromkeys(name for one in step["columns"] for name in one["x"].texts()))
    readers, table = _chosen(rows, "impute_knn", names), table_columns(step["ref_data"])
    used = np.union1d(rows.chose, readers)
    columns, k = tuple(rows.columns[j] for j in used), int(step["neighbors"].scalar())
    require_sound(k > 0, "recipe's step_impute_knn")
    operation = GowerImpute(
        positions=np.searchsorted(used, rows.chose),
        readers=np.searchsorted(used, readers),
        rounded=np.array([table[str(name)].kind == "integer" for name in rows.names(rows.chose)]),
        used=used,
        columns=columns,
        donors=Schema(columns).encode(plain_frame(table), "its table of donors"),
        k=k,
    )
    return Learned([operation], rows.columns)


def _dummy(step: RValue, rows: Reaching) -> Learned:
    for kind, usual in _USUAL_CONTRASTS.items():
        if (used := step["contrasts"][kind].scalar(usual)) != usual:
            refuse(f"its recipe's step_dummy has the contrasts {used}, not R's default")
    _require_levels(rows, [terms.attr("values") for terms in step["levels"]])
    keeps = step["keep_original_cols"].scalar(step["preserve"].scalar(False))
    return RECIPE_STEPS["dummy"].learn(rows, step["one_hot"].scalar(False), keeps)


def _require_levels(rows: Reaching, recorded: Sequence[RValue]) -> None:
    for j, levels in zip(rows.chose, recorded, strict=True):
        if tuple(levels.texts()) != rows.columns[j].levels:
            refuse(f"its recipe has several records of the levels of {rows.columns[j].name!r}")


def _other(step: RValue, rows: Reaching) -> Learned:
    operations, columns = [], list(rows.columns)
    for j, pooling in zip(rows.chose, step["objects"], strict=True):
        if pooling["collapse"].scalar():
            kept = pooling["keep"].texts()
            code = {level: k for k, level in enumerate(kept)}
            codes = np.array(
                [code.get(level, len(kept)) for level in columns[j].levels or ()], float
            )
            operations.append(Recode(int(j), codes, unseen=float(len(kept))))
            columns[j] = Column(columns[j].name, (*kept, pooling["other"].scalar()))
    return Learned(operations, columns, np.array([one.position for one in operations], np.int64))


def _add_level(step: RValue, rows: Reaching) -> Learned:
    _require_levels(rows, list(step["objects"]))
    name = step_name(step)
    return RECIPE_STEPS[name].learn(rows, step["new_level"].scalar(), name == "unknown")


# For each step, the field that names its columns, and its conversion.
_STEPS: Mapping[str, tuple[str, Callable[[RValue, Reaching], Learned]]] = {
    "center": ("means", _standardize),
    "scale": ("sds", _standardize),
    "normalize": ("means", _standardize),
    "range": ("ranges", _range),
    "log": ("columns", _log),
    "YeoJohnson": ("lambdas", _yeo_johnson),
    "pca": ("columns", _pca),
    **dict.fromkeys(("rm", "zv", "nzv", "corr", "lincomb"), ("removals", _remove)),
    "impute_mean": ("means", _fill),
    "impute_median": ("medians", _fill),
    "impute_mode": ("modes", _fill),
    "impute_knn": ("columns", _impute_knn),
    "dummy": ("levels", _dummy),
    "other": ("objects", _other),
    "novel": ("objects", _add_level),
    "unknown": ("objects", _add_level),
}
