"""Draws a workflow. Methods, schemes, steps and samplings come from the package's own tables."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pyensemble.core.departure_table import DEPARTURES
from pyensemble.data.preprocessing.steps import STEPS
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, ENSEMBLE_METHOD, get_method
from pyensemble.metrics.selection import RULES
from pyensemble.resampling.samplings import SAMPLINGS
from pyensemble.resampling.schemes import SCHEMES
from tests.random_workflows.tables import NEW_ROWS, draw_table, pick

# caret 7.0-1 cannot fit these on xgboost 3, so tests/r_cases/ compares them in another way.
_BEYOND_CARET = {"xgbTree", "xgbLinear"}
# Arguments are in R's spelling, which we accept too. Each goes to the methods that declare it.
_KEEP_IT_SMALL = {"ntree": 9, "num.trees": 15, "nbagg": 3, "repeats": 2}
_OPTIONS = {
    "nodesize": (2, 7),
    "maxnodes": (4, 9),
    "replace": (False,),
    "bag.fraction": (0.8, 1),
    "control": ({"minsplit": 6}, {"maxdepth": 2}),
    "standardize": (False,),
    "scale": (True,),
    "skip": (True,),
    "rang": (0.2,),
}
_SUMMARIES = {
    "regression": {"default_summary": ("RMSE", "MAE", "Rsquared")},
    "binary": {
        "default_summary": ("Accuracy", "Kappa"),
        "two_class_summary": ("ROC", "Sens"),
        "mn_log_loss": ("logLoss",),
    },
    "multiclass": {"default_summary": ("Accuracy", "Kappa"), "mn_log_loss": ("logLoss",)},
}


class Model(NamedTuple):
    method: Method
    arguments: dict


@dataclass(frozen=True, eq=False)
class Workflow:
    """One `train`, or a list of several models and perhaps its stack.

    `shared` holds the arguments of the whole call, and `formula` is None for x and y.
    """

    seed: int
    task: str
    rows: pd.DataFrame
    weights: list | None
    formula: str | None
    control: dict
    shared: dict
    models: list[Model]
    stack: Model | None
    as_r: bool

    @property
    def is_list(self):
        return len(self.models) > 1

    def __str__(self):
        names = " + ".join(model.method.name for model in self.models)
        stack = f", stacked by {self.stack.method.name}" if self.stack else ""
        gaps = self.rows.isna().any()
        columns = ", ".join(f"{name} with gaps" if gaps[name] else name for name in self.rows)
        settings = [*self.control.values(), self.shared, *(m.arguments for m in self.models)]
        weighted = ", weighted" if self.weights else ""
        weighted += ", as R" if self.as_r else ""
        return (
            f"{names}{stack}; {self.task} by {self.formula or 'x and y'}{weighted}; "
            f"{len(self.rows) - NEW_ROWS} rows of {columns}; {', '.join(map(str, settings))}"
        )


def comparable_methods():
    """The methods that caret has too, by name."""
    methods = (get_method(name) for name in BUILT_IN if name not in _BEYOND_CARET)
    measured = (m for m in methods if m.parity.grade not in ("none", "described"))
    return {m.name: m for m in measured if not m.combines_members}


def draw_workflow(seed, number, method=None):
    """Workflow `number` of a seed. It does not depend on those before it."""
    rng = np.random.default_rng([seed, number])
    known = comparable_methods()
    first = known[method or pick(rng, known)]
    task = pick(rng, first.tasks)
    # A gap that a grade allows would be passed on, and hide the faults of what comes after it.
    exact = [m for m in known.values() if task in m.tasks and _is_exact(m)]
    methods, stack, as_r = [first], None, bool(rng.random() < 0.6)
    if first in exact and rng.random() < 0.3:
        methods.append(pick(rng, [m for m in exact if m is not first]))
        stack = _stack(rng, task, exact)
    # Most workflows keep to what their methods take, since a refusal compares no numbers.
    careless, by_formula = rng.random() < 0.05, rng.random() < 0.5

    def may(ability):
        return careless or all(getattr(m, ability) for m in methods)

    factors = rng.random() < 0.5 and (by_formula or may("takes_factors"))
    missing = rng.random() < 0.25
    rows = draw_table(rng, task, factors, missing)
    n = len(rows) - NEW_ROWS
    control, shared = _control(rng, task, n, methods, as_r)
    steps = _steps(rng)
    if missing and by_formula:
        shared["na_action"] = "pass" if "index" in control else pick(rng, ("omit", "pass"))
    left_missing = missing and shared.get("na_action") != "omit"
    if left_missing and not (may("takes_missing") and rng.random() < 0.7):
        steps = [*steps, pick(rng, (name for name, step in STEPS.items() if step.fills_missing))]
    # R cannot weight the rows of a balanced sample.
    weighted = (
        rng.random() < 0.3
        and (may("takes_weights") or (as_r and all(map(_may_get_weights_as_r, methods))))
        and (careless or "sampling" not in control)
    )
    return Workflow(
        seed=int(rng.integers(1, 100_000)),
        task=task,
        rows=rows,
        weights=rng.choice([0.5, 1, 1, 2, 3], n).tolist() if weighted else None,
        formula=_formula(rng, rows) if by_formula else None,
        control=control,
        shared=shared,
        models=[_model(rng, m, task, control, _compatible(steps)) for m in methods],
        stack=stack,
        as_r=as_r,
    )


def _may_get_weights_as_r(method):
    return method.takes_weights or method.name in DEPARTURES["ignored_weights"].methods


def _is_exact(method):
    parity = method.parity
    return parity.grade != "statistical" and parity.tolerance <= 1e-6 and parity.same_draws


def _stack(rng, task, methods):
    usual = [get_method(ENSEMBLE_METHOD), *(m for m in methods if m.name == "glm")]
    method = pick(rng, usual if rng.random() < 0.6 else methods)
    if method.combines_members:
        return Model(method, {})
    return Model(method, {"tune_length": 2, **_small(method, task)})


def _samplings(task):
    """Those whose package is in R's environment."""
    installed = (Path(__file__).parents[2] / "r_compat" / "environment.yml").read_text("utf-8")
    names = [name for name, row in SAMPLINGS.items() if f"r-{row.r_package}=".lower() in installed]
    return [name for name in names if name != "rose" or task == "binary"]


def _control(rng, task, n, methods, as_r):
    """The arguments of `train_control`, and those of the call that depend on them."""
    is_list = len(methods) > 1
    schemes = [name for name, scheme in SCHEMES.items() if scheme.holds_out or not is_list]
    schemes.remove("oob")
    scheme = pick(rng, [*schemes, "cv", "cv", "boot"])
    if methods[0].out_of_bag and not is_list and rng.random() < 0.3:
        # R fails if it is also asked for held-out predictions.
        return {"method": "oob", "summary_function": "default_summary"}, {}
    if scheme == "LOOCV" and n > 45 and rng.random() < 0.97:  # It takes R seconds.
        scheme = "cv"
    settings = SCHEMES[scheme].settings
    values = {
        "number": 2 if "repeats" in settings else pick(rng, (2, 2, 3)),
        "repeats": 2,
        "p": pick(rng, (0.6, 0.75, 0.9)),
        "initial_window": n * 3 // 5,
        "horizon": n // 6,
        "skip": n // 8,
        "fixed_window": bool(rng.random() < 0.5),
    }
    control = {"method": scheme} | {name: values[name] for name in settings if name in values}
    summary, metrics = pick(rng, _SUMMARIES[task].items())
    control["summary_function"] = summary
    if task != "regression":
        control["class_probs"] = bool(is_list or summary != "default_summary" or rng.random() < 0.5)
        if rng.random() < 0.25:
            control["sampling"] = pick(rng, _samplings(task))
    if rng.random() < 0.25:
        control["search"] = "random"
    if rng.random() < 0.25 and scheme != "LOOCV":
        control["selection_function"] = pick(rng, RULES)
    if task == "regression" and rng.random() < 0.25:
        control["prediction_bounds"] = pick(rng, ((True, True), (True, False), (-0.5, 0.5)))
    if is_list and "boot" in scheme:
        # Members that hold out different rows cannot be stacked in R, so they are given theirs.
        control["index"] = "create_resample"
    elif is_list and (scheme == "LGOCV" or (scheme == "cv" and not as_r)):
        control["index"] = "create_multi_folds"
    if as_r and rng.random() < 0.15:
        metrics = ("Error",)  # No summary has it.
    control["save_predictions"] = "final" if is_list else "all"
    return control, {"metric": pick(rng, metrics)}


def _steps(rng):
    return [pick(rng, STEPS) for _ in range(pick(rng, (0, 0, 0, 1, 1, 2, 3)))]


def _compatible(steps):
    """Without repeats, and without any step that clashes with a later one."""
    kept = []
    for step in reversed(steps):
        if not any(step in (k, *STEPS[k].excludes) or k in STEPS[step].excludes for k in kept):
            kept.append(step)
    return kept


def _formula(rng, rows):
    names = list(rows.columns[:-1])
    first, last = names[0], names[-1]
    formulas = [
        "y ~ .",
        "y ~ .",
        "y ~ .",
        f"y ~ . + I({first}^2)",
        f"y ~ . + log(abs({first}) + 1)",
    ]
    if len(names) > 1:
        formulas += [f"y ~ {first} * {last}", f"y ~ . - {first}"]
    return pick(rng, formulas)


def _model(rng, method, task, control, steps):
    length = 1 if control["method"] in ("none", "LOOCV") else pick(rng, (1, 2, 2, 3))
    if len(method.parameters) > 1:
        length = min(length, 2)
    arguments = {"tune_length": length, **_small(method, task)}
    if control["method"] == "oob" and _declares(method, "keep_x"):
        arguments["keep_x"] = True
    for name, values in _OPTIONS.items():
        if _declares(method, name) and rng.random() < 0.15:
            arguments[name] = pick(rng, values)
    return Model(method, arguments | ({"pre_process": steps} if steps else {}))


def _small(method, task):
    arguments = {name: value for name, value in _KEEP_IT_SMALL.items() if _declares(method, name)}
    if _declares(method, "linout"):
        arguments |= {"maxit": 12, "linout": task == "regression"}
    return arguments


def _declares(method, name):
    return name.replace(".", "_") in method.arguments
