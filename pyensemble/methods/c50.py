"""caret's C5.0, C5.0Tree and C5.0Rules, and R's own `C5.0`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pyensemble.core.arguments import choice, flag, whole_number
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.errors import warn
from pyensemble.data.design import Design
from pyensemble.learners.c50.estimators import C50Classifier, check_predictors
from pyensemble.learners.c50.settings import MOST_TRIALS, checked_settings, control_options
from pyensemble.methods.grids import crossed, grouped_by, zipped
from pyensemble.methods.record import (
    CLASS_TASKS,
    Candidate,
    Context,
    DirectCall,
    FitGroup,
    Method,
    Parity,
    Prediction,
    Wanted,
)

_MODELS = ("tree", "rules")
_N_SEEDS = 4096


def _grid(design: Design, length: int, context: Context) -> list[Candidate]:
    trials = [1, *range(10, 10 * min(length, 11), 10)]
    return crossed(trials=trials, model=_MODELS, winnow=(True, False))


def _random_grid(design: Design, length: int, context: Context) -> list[Candidate]:
    draw = partial(context.rng.positions, size=length, replace=True)
    drawn = zipped(
        trials=draw(MOST_TRIALS) + 1, model=[_MODELS[at] for at in draw(2)], winnow=draw(2) == 0
    )
    return sorted(drawn, key=lambda candidate: candidate["model"])


def _at_most_trials(grid: Sequence[Candidate]) -> list[FitGroup]:
    for candidate in grid:
        whole_number("trials", candidate["trials"], 1, MOST_TRIALS)
        choice("model", candidate["model"], _MODELS)
        flag("winnow", candidate["winnow"])
    # The order of the fits deals out the seeds that `sampling` uses.
    models = [candidate["model"] for candidate in grid]
    groups = grouped_by(grid, ("model", "winnow"), "trials")
    return sorted(groups, key=lambda group: models.index(group.fitted["model"]))


def _simplicity(candidate: Candidate) -> tuple[int, bool, bool]:
    return candidate["trials"], candidate["model"] == "tree", not candidate["winnow"]


def _learner(arguments: Mapping[str, Any], **chosen: Any) -> C50Classifier:
    options = control_options(arguments.get("control"))
    options = {name: value for name, value in options.items() if name not in ("seed", "label")}
    return C50Classifier(**{"trials": arguments.get("trials", 1)} | options | chosen)


def _check(design: Design, arguments: Mapping[str, Any]) -> None:
    checked_settings(vars(_learner(arguments)))
    check_predictors(design)
    if design.weights is not None and not design.weights.all():
        warn(
            "As in R, C5.0 counts a row of weight zero as a row of average weight. To leave such "
            "rows out, drop them from the data."
        )


def _fit(design: Design, context: Context, **chosen: Any) -> C50Classifier:
    # R's default control draws a seed that the fit never uses. A given one has drawn it already.
    if context.arguments.get("control") is None:
        context.rng.positions(_N_SEEDS, 1)
    return _fitted(_learner(context.arguments, **chosen), design, context)


def _fitted(learner: C50Classifier, design: Design, context: Context) -> C50Classifier:
    if learner.winnow and design.weights is not None:
        warn(
            "C5.0 winnows with the case weights over their own mean. R divides them by the mean "
            "of whichever fit came before, so its numbers differ; set winnow=False on both sides "
            "to agree."
        )
    return learner.fit_design(design, context.rng)


def _chosen(candidate: Candidate) -> dict[str, Any]:
    rules = choice("model", candidate["model"], _MODELS) == "rules"
    return {"trials": candidate["trials"], "rules": rules, "winnow": candidate["winnow"]}


def _fit_tuned(design: Design, candidate: Candidate, context: Context) -> C50Classifier:
    return _fit(design, context, **_chosen(candidate))


def _fit_single(
    rules: bool, design: Design, candidate: Candidate, context: Context
) -> C50Classifier:
    return _fit(design, context, rules=rules)


def _direct_defaults(design: Design, arguments: Mapping[str, Any]) -> Candidate:
    return {
        "trials": 1,
        "model": "rules" if flag("rules", arguments.get("rules", False)) else "tree",
        "winnow": control_options(arguments.get("control")).get("winnow", False),
    }


def _fit_directly(design: Design, candidate: Candidate, context: Context) -> C50Classifier:
    if "seed" not in control_options(context.arguments.get("control")):
        context.rng.positions(_N_SEEDS, 1)
    return _fitted(_learner(context.arguments, **_chosen(candidate)), design, context)


def _predict(
    model: C50Classifier,
    x: FloatArray,
    candidates: Sequence[Candidate],
    wanted: Wanted,
    context: Context,
) -> list[Prediction]:
    trials = [int(candidate.get("trials", model.trials)) for candidate in candidates]
    return [Prediction(*stage) for stage in model.staged(x, trials)]


def _stage(model: C50Classifier, x: FloatArray, trials: int | None) -> tuple[IntArray, FloatArray]:
    n_kept = len(model.members_)
    trials = n_kept if trials is None else whole_number("trials", trials)
    if trials > n_kept:
        warn(f"trials={trials}, but this model has only {n_kept}; all of those are used.")
    return model.staged(x, [trials])[0]


def _labels(
    model: C50Classifier, x: FloatArray, context: Context, trials: int | None = None
) -> IntArray:
    return _stage(model, x, trials)[0]


def _probabilities(
    model: C50Classifier, x: FloatArray, context: Context, trials: int | None = None
) -> FloatArray:
    return _stage(model, x, trials)[1]


def _importance(model: C50Classifier, candidate: Candidate, design: Design) -> FloatArray:
    return model.feature_importances_[:, None]


_c50_method = partial(
    Method,
    predict=_predict,
    tasks=CLASS_TASKS,
    arguments=frozenset({"control", "trials"}),
    check=_check,
    importance=_importance,
    takes_factors=True,
    takes_missing=True,
    takes_weights=True,
    takes_empty_classes=True,
    runs_in="threads",
    parity=Parity(
        "numerical",
        1e-9,
        note="With boosting, or weights and missing values, rounding can settle a tie between "
        "equally good splits or prunings differently. Later trials then differ, and probabilities "
        "by up to 0.5. Of 5,000 small fits of ten trials, most with factors, 2 differed. Where "
        "boosting stops early, an importance can be off by a few points.",
    ),
)

METHODS: list[Method] = [
    _c50_method(
        name="C5.0",
        label="C5.0",
        fit=_fit_tuned,
        parameters=("trials", "model", "winnow"),
        grid=_grid,
        random_grid=_random_grid,
        fit_groups=_at_most_trials,
        sorts_text=True,
        simplest_first=_simplicity,
        arguments=frozenset({"control"}),
        direct=DirectCall(
            defaults=_direct_defaults,
            arguments=frozenset({"rules"}),
            fit=_fit_directly,
            whole_factors=True,
            na_action="pass",
            types={"class": "raw", "raw": _labels, "prob": _probabilities},
        ),
    ),
    _c50_method(name="C5.0Tree", label="Single C5.0 Tree", fit=partial(_fit_single, False)),
    _c50_method(name="C5.0Rules", label="Single C5.0 Ruleset", fit=partial(_fit_single, True)),
]
