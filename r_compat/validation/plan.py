"""The user's workflow, checked to be one that R can run too."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyensemble as pe
from pyensemble.core.config import get_config
from pyensemble.core.departure_table import DEPARTURES, Circumstances
from pyensemble.core.errors import ArgumentError, UnknownArgumentError, collected_warnings
from pyensemble.data.dataset import RawTable, read_table
from pyensemble.ensemble.lists import member_specs
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, ENSEMBLE_METHOD
from pyensemble.methods.spec import ModelSpec, caret_model_spec
from pyensemble.rng import RandomStream
from pyensemble.tuning.as_r import concerning
from pyensemble.tuning.job import Job, make_jobs

ENSEMBLE = "ensemble"

_META = "The meta-learner"
_RUNNING = ("n_jobs", "progress", "cache_dir")
_OF_CARET_STACK = ("metric", "tr_control", "excluded_class_id", "weights")
_BEYOND_R = ("new_x", "new_y", "original_features", "aggregate_resamples", "columns", "formula")


class Adjustment(NamedTuple):
    """A place where we differ from R on purpose, and how the two were made comparable.

    `departure` is its name in the table of departures, if it is there.
    """

    stage: str
    model: str
    explanation: str
    departure: str = ""


@dataclass(eq=False)
class Workflow:
    """What to run on both sides.

    Attributes
    ----------
    jobs : each member's checked arguments and data.
    list_arguments : all that `caret_list` is called with, but the stream.
    as_r : whether the Python side follows R by itself, so that R's side needs few adjustments.
    stack, stack_arguments : the meta-learner, and what else `caret_stack` is called with.
    departures : grows as the workflow is translated.
    """

    table: RawTable
    seed: int
    sample_kind: str
    list_arguments: dict[str, Any]
    jobs: dict[str, Job]
    as_r: bool
    stack: ModelSpec | None = None
    stack_arguments: dict[str, Any] = field(default_factory=dict)
    departures: list[Adjustment] = field(default_factory=list)

    @property
    def first(self) -> Job:
        return next(iter(self.jobs.values()))

    def stream(self) -> RandomStream:
        return RandomStream(self.seed, sample_kind=self.sample_kind)

    def depart(self, stage: str, model: str, explanation: str, departure: str = "") -> None:
        """Note an adjustment. Of a departure in the table, say only what was done about it."""
        if departure:
            explanation = f"{DEPARTURES[departure].told} {explanation}"
        if (adjustment := Adjustment(stage, model, explanation, departure)) not in self.departures:
            self.departures.append(adjustment)


def read_workflow(arguments: Mapping[str, Any], stack: Any, stream: RandomStream) -> Workflow:
    """The workflow that `caret_list(**arguments)` and a meta-learner stand for."""
    if "rng" in arguments:
        raise UnknownArgumentError("validate takes seed=, not rng=.")
    given, as_r = dict(arguments), get_config()["as_r"]
    specs = _specs(given.pop("tune_list", None), given.pop("method_list", None))
    for name, spec in specs.items():
        _require_counterpart(f"Model {name!r}", spec.method, "Leave it out to validate the others.")
    with collected_warnings():  # The run itself will give these.
        table = read_table(given["x"], given["y"], given["data"])
        jobs = {job.name: job for job in _jobs(specs, given, stream.copy(), as_r)}
    if staged := [name for name, job in jobs.items() if job.procedure.stages]:
        raise ArgumentError(
            f"Model {staged[0]!r} has a recipe or a transformer, which validate cannot hand to R. "
            "Leave it out to validate the others."
        )
    workflow = Workflow(table, stream.seed, stream.sample_kind, given, jobs, as_r)
    given["tune_list"] = {name: _replaying_r(spec, name, workflow) for name, spec in specs.items()}
    if stack is not None:
        _add_stack(workflow, caret_model_spec(stack))
    return workflow


def _specs(tune_list: Any, method_list: Any) -> dict[str, ModelSpec]:
    specs = member_specs(tune_list, method_list)
    if ENSEMBLE in specs:
        raise ArgumentError(f"The report calls the stack {ENSEMBLE!r}. Rename that member.")
    return specs


def _jobs(
    specs: Mapping[str, ModelSpec], given: Mapping[str, Any], stream: RandomStream, as_r: bool
) -> list[Job]:
    bound = inspect.signature(pe.caret_list).bind(**given)
    bound.apply_defaults()
    own = bound.arguments
    return make_jobs(
        specs,
        own["x"],
        own["y"],
        stream,
        **{name: own[name] for name in ("data", "weights", "na_action")},
        control=own["tr_control"],
        shared={"metric": own["metric"], **own["train_args"]},
        for_stacking=True,
        as_r=as_r,
    )


def runs_in_r(method: Method) -> bool:
    return method.made_from is not None and method.made_from[0] == "r_method"


def _require_counterpart(what: str, method: Method, advice: str) -> None:
    native = method.name in BUILT_IN and method.made_from is None and method.parity.grade != "none"
    in_caret = not method.combines_members or (method.name == ENSEMBLE_METHOD and what == _META)
    if not (runs_in_r(method) or (native and in_caret)):
        raise ArgumentError(
            f"{what} ({method.label}) has no counterpart in caret, so R cannot check it. {advice}"
        )


def _replaying_r(spec: ModelSpec, name: str, workflow: Workflow) -> ModelSpec:
    """The spec with the arguments that the table says give R's numbers."""
    job = workflow.jobs.get(name)
    if job is None:  # The meta-learner: it has the members' outcome, and always probabilities.
        n_classes = workflow.first.design.n_classes
        meta = Circumstances(n_classes, bool(n_classes), False, None, (), (), spec.arguments)
        concerns = concerning(spec.method, meta)
    else:
        concerns = job.procedure.concerns
    for row in (DEPARTURES[concern] for concern in concerns):
        # Only probabilities are compared for new rows, and a forest's ties decide just labels.
        if row.r_arguments and not workflow.as_r and row.name != "forest_ties":
            settings = ", ".join(f"{key}={value}" for key, value in row.r_arguments.items())
            workflow.depart(
                "learner", name, f"The Python side replays R with {settings}.", row.name
            )
            spec = caret_model_spec(spec, **row.r_arguments)
    return spec


def _add_stack(workflow: Workflow, spec: ModelSpec) -> None:
    _require_counterpart(_META, spec.method, "Pass stack=None to validate the members alone.")
    for name in spec.arguments.keys() & _BEYOND_R:
        raise ArgumentError(f"validate cannot compare a meta-learner with {name}=. Leave it out.")
    own = dict(spec.arguments)
    settings = {name: own.pop(name) for name in _OF_CARET_STACK if name in own}
    settings |= {k: v for k, v in workflow.list_arguments.items() if k in _RUNNING}
    if spec.method.combines_members:
        own.setdefault("tune_length", 1)
        settings["excluded_class_id"] = 0  # The script calls caretEnsemble.
        weighted = any(job.design.weights is not None for job in workflow.jobs.values())
        if settings.get("weights", weighted) is not False and not workflow.as_r:
            settings["weights"] = False
            done = "The Python side replays R with weights=False."
            workflow.depart("meta-learner", ENSEMBLE, done, "combiner_weights")
    workflow.stack = _replaying_r(ModelSpec(spec.method, own), ENSEMBLE, workflow)
    workflow.stack_arguments = settings
