"""recipes and rsample."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.tables.arguments import renamed
from r_compat.scripts.porting.tables.selecting import chosen_columns
from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import Untranslatable, Value, joined, keywords, tidy

RECIPES = Topic("recipes and rsample")


_SELECTORS = (
    "all_predictors all_outcomes all_numeric all_nominal all_numeric_predictors "
    "all_nominal_predictors everything starts_with ends_with contains matches all_of any_of"
)
_STEPS = (
    "center scale normalize range log YeoJohnson pca rm zv nzv corr lincomb impute_mean "
    "impute_median impute_mode impute_knn dummy other novel unknown"
)


@RECIPES.rule(" ".join(f"step_{name}" for name in _STEPS.split()), "recipe ...", evaluates="first")
def _step(call: Call) -> Value:
    columns = [code for node in call.dots if not node.label for code in _selectors(call, node)]
    options = keywords({node.label: call.scope.value(node) for node in call.dots if node.label})
    return Value(f"{call['recipe']}.{call.name}({joined([*columns, *options])})", "object")


def _selectors(call: Call, node: Node) -> list[str]:
    if node.kind in ("name", "character"):
        return [repr(node.name)]
    if node.calls("c"):
        return [code for inner in node.arguments for code in _selectors(call, inner)]
    if node.calls(":"):
        return [repr(name) for name in chosen_columns(call.scope, node, _table_of(call))]
    if node.calls("-"):
        inner = _selectors(call, node.arguments[0])
        return [f"-{code}" if code.startswith("pe.") else f"-pe.all_of({code})" for code in inner]
    if node.calls(*_SELECTORS.split()):
        return [
            tidy(f"pe.{node.name}({joined(call.scope.value(inner) for inner in node.arguments)})")
        ]
    raise Untranslatable(f"the selection `{node.text}`")


def _table_of(call: Call) -> RType:
    """What the recipe was made from."""
    node = call.scope.source_of(call.node)
    while node.kind == "call" and not node.calls("recipe"):
        node = call.scope.source_of(node.arguments[0])
    return next(inner.type for inner in node.arguments if inner.type.is_a("data.frame"))


@RECIPES.rule("recipe", "x data formula")
def _recipe(call: Call) -> Value:
    given = sorted((call[name] for name in call.nodes), key=lambda value: value.kind == "frame")
    return Value(f"pe.recipe({joined(given)})", "object")


@RECIPES.rule("prep", "x training retain verbose log_changes")
def _prep(call: Call) -> Value:
    return Value(f"{call['x']}.prep({call.get('training', '')})", "object")


@RECIPES.rule("bake", "object new_data ...")
@RECIPES.rule("juice", "object ...")
def _bake(call: Call) -> Value:
    wanted = [node.text for node in call.dots]
    recipe = call.scope.stored(call["object"], "prepared") if wanted else call["object"]
    code = f"{recipe}.bake({call.get('new_data')})"
    if wanted == ["all_predictors()"]:
        code += f".drop(columns=list({recipe}.outcomes))"
    elif wanted == ["all_outcomes()"]:
        code += f"[list({recipe}.outcomes)]"
    elif wanted not in ([], ["everything()"]):
        raise call.refuse("this selection")
    return Value(code, "frame")


renamed(RECIPES, "initial_split", "data prop strata breaks pool", kind="object")
renamed(RECIPES, "training testing", "x", kind="frame")
