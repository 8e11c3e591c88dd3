"""The SuperLearner package."""

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.scope import Scope
from r_compat.scripts.porting.tables.arguments import renamed
from r_compat.scripts.porting.trace import Node
from r_compat.scripts.porting.values import (
    Value,
    dictionary,
    joined,
    keywords,
    literal,
    parameter_name,
    with_valid_rows,
)

SUPER_LEARNER = Topic("SuperLearner")


_SL = "Y X newX family SL.library method id verbose control cvControl obsWeights env"
renamed(SUPER_LEARNER, "SuperLearner", _SL, 2, "sl.super_learner", "object", models=True)
renamed(
    SUPER_LEARNER,
    "CV.SuperLearner",
    "Y X V family SL.library method id verbose control cvControl innerCvControl obsWeights "
    "saveAll parallel env",
    2,
    "sl.cv_super_learner",
    "object",
    models=True,
)
renamed(
    SUPER_LEARNER,
    "create.Learner",
    "base_learner params tune name_prefix detailed_names",
    1,
    "sl.create_learner",
    "object",
)
renamed(SUPER_LEARNER, "recombineSL", "object Y method", 2, "sl.recombine", "object", models=True)
renamed(SUPER_LEARNER, "listWrappers", "what", 1, "sl.list_wrappers", "list")


def own_wrapper(scope: Scope, name: str, function: Node) -> str | None:
    """`function(...) SL.glmnet(..., alpha = 0)` is a wrapper with other settings."""
    *parameters, body = function.arguments
    while body.calls("{", "return") and len(body.arguments) == 1:
        body = body.arguments[0]
    if body.kind != "call" or not body.name.startswith(("SL.", "screen.")):
        return None
    if any(node.kind == "call" for node in body.arguments if node.label in ("", *_SL.split())):
        return None  # It changes the data.
    defaults = {node.label: node for node in parameters if node.kind != "empty"}
    settings = {
        parameter_name(node.label): scope.value(
            defaults.get(node.name, node) if node.kind == "name" else node
        )
        for node in body.arguments
        if node.label not in ("", *_SL.split())
    }
    scope.wrappers.add(name)
    return f"pe.sl.learner({joined([repr(body.name), f'name={name!r}', *keywords(settings)])})"


@SUPER_LEARNER.rule("SuperLearner.CV.control rpart.control C5.0Control", "...")
def _settings(call: Call) -> Value:
    if not all(node.label for node in call.dots):
        raise call.refuse("an unnamed setting")
    settings = {node.label: call.scope.value(node).single for node in call.dots}
    return Value(dictionary(with_valid_rows(settings)), "dict")


SUPER_LEARNER.rule("method.NNLS method.NNLS2 method.NNloglik method.CC_LS method.AUC", "")(
    lambda call: literal(call.name)
)
