"""xgboost's own interface."""

from dataclasses import replace

from r_compat.scripts.porting.calls import Call, Topic
from r_compat.scripts.porting.values import (
    Value,
    argument_name,
    dictionary,
    joined,
    keywords,
    part_of,
)

BOOSTING = Topic("xgboost")
_OBJECTIVES = ("reg:squarederror", "binary:logistic", "multi:softprob")
_XGBOOST_IDLE = (
    *("objective", "booster", "num_class", "eval_metric", "evals", "watchlist"),
    *("verbose", "verbosity", "print_every_n"),
)


@BOOSTING.rule("xgb.DMatrix", "data label nthread")
def _labelled_rows(call: Call) -> Value:
    parts = {name: call[name] for name in ("data", "label") if name in call}
    return Value(dictionary(parts), "dict", parts=parts)


@BOOSTING.rule("xgb.train", "params data nrounds ...", models=True)
@BOOSTING.rule("xgboost", "x y ... data label params", models=True)
def _boost(call: Call) -> Value:
    x = call["x" if "x" in call else "data"]
    if x.kind == "dict":
        x, y = part_of(x, "data"), part_of(x, "label")
    else:
        y = call["y" if "y" in call else "label"]
    given = call.get("params")
    if given and not given.parts:
        raise call.refuse("computed `params`")
    known = given.parts if given else {}
    settings = {name: part_of(given, name) for name in known}
    settings |= {node.label: call.scope.value(node) for node in call.dots}
    settings |= {"nrounds": call["nrounds"]} if "nrounds" in call else {}
    written = {name: value.constant for name, value in {**settings, **known}.items()}
    objective = written.get("objective", _OBJECTIVES[0])
    if objective not in _OBJECTIVES or written.get("booster", "gbtree") != "gbtree":
        raise call.refuse("this objective or booster")
    if written.keys() & {"early_stopping_rounds", "weights"}:
        raise call.refuse("early stopping or weights")
    if objective != _OBJECTIVES[0] and y.type.mode != "factor":
        y = y.but(f"pe.factor({y})", "series", type=replace(y.type, mode="factor"))
    kept = {argument_name(k): value for k, value in settings.items() if k not in _XGBOOST_IDLE}
    arguments = [x, y.beside(x), f"method={call.name!r}", *keywords(kept)]
    return Value(f"pe.fit({joined(arguments)})", "object")
