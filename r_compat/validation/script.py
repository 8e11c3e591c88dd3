"""The workflow as an R script. What the report shows is exactly what R ran."""

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError, collected_warnings
from pyensemble.data.formula.syntax import parse
from pyensemble.ensemble.z_matrix import remaining_classes
from pyensemble.methods.spec import ModelSpec
from pyensemble.resampling.control import TrainControl
from pyensemble.resampling.folds import Folds, as_index
from pyensemble.resampling.partitions import Partitions
from pyensemble.tuning.job import Job
from pyensemble.tuning.options import check_spec, overridden, read_as_r
from r_compat.frames import folds_to_r, to_r
from r_compat.names import plain_names
from r_compat.validation import model_code
from r_compat.validation.code import Code, expression, invoke, literal
from r_compat.validation.our_run import OurRun
from r_compat.validation.plan import ENSEMBLE, Workflow
from r_compat.validation.tables import Tables, outcome_for_r

INPUTS_FILE = "inputs.rds"

_AUC = """auc <- function(probability, class) {
  hit <- inputs$new_y == class
  if (length(unique(na.omit(hit))) < 2) return(NA_real_)
  as.numeric(pROC::auc(hit, probability, direction = "<", quiet = TRUE))
}
scores <- mapply(auc, predictions, levels(y))"""
_RMSE = "scores <- vapply(predictions, RMSE, 0, obs = inputs$new_y, na.rm = TRUE)"


@dataclass(eq=False)
class Script:
    """R code in named sections, and the data that it reads.

    Attributes
    ----------
    inputs : frames, vectors and folds; the user's data is never part of the code.
    names : R's name for each member.
    """

    sections: dict[str, list[str]] = field(default_factory=dict)
    inputs: dict[str, Any] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n\n".join("\n".join(lines) for lines in self.sections.values() if lines) + "\n"

    def inputs_in_r(self) -> Any:
        return to_r(
            {
                name: folds_to_r(value) if isinstance(value, Partitions) else value
                for name, value in self.inputs.items()
            }
        )

    def input(self, name: str, value: Any) -> Code:
        """The code that reads a value, which is stored once however often it is asked for."""
        for key in itertools.chain([name], (f"{name}{n}" for n in itertools.count(2))):
            if _same(self.inputs.setdefault(key, value), value):
                break
        return Code(f"inputs${key}")


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Partitions):
        return len(a) == len(b) and all(map(np.array_equal, a, b))
    return a is b or np.array_equal(a, b)


def check_translatable(workflow: Workflow) -> None:
    """Refuse, before any fit, the controls that R could not run."""
    controls = [job.control for job in workflow.jobs.values()]
    if any(not each.resampling.holds_out or each.resampling.out_of_bag for each in controls):
        raise ArgumentError(
            'R\'s caretList needs held-out predictions, so it cannot run method="none" or '
            '"oob". Validate with a small control such as train_control("cv", 2), and a '
            "grid of one row."
        )
    controls += filter(None, [workflow.stack_arguments.get("tr_control")])
    for control in controls:
        model_code.scoring_arguments(
            control, Code(model_code.summary_name(control.summary_function))
        )


def write_script(workflow: Workflow, tables: Tables, run: OurRun) -> Script:
    return _Writer(workflow, tables, run).written()


class _Writer:
    def __init__(self, workflow: Workflow, tables: Tables, run: OurRun) -> None:
        self._workflow, self._tables, self._run = workflow, tables, run
        names = plain_names([*workflow.jobs, ENSEMBLE])
        self._script = Script(names=dict(zip([*workflow.jobs, ENSEMBLE], names, strict=True)))
        self._given: TrainControl | None = workflow.list_arguments.get("tr_control")
        self._setup: list[str] = []

    def written(self) -> Script:
        self._set_up()
        fitting = {"list": self._list(), "stack": self._stack() if self._run.stack else []}
        self._script.sections = {
            "setup": self._setup,
            **fitting,
            "predictions": self._predictions(),
            "summaries": self._summaries(),
        }
        return self._script

    def _set_up(self) -> None:
        tables, script = self._tables, self._script
        outcome = invoke("with", Code("training"), tables.outcome)
        self._setup += [
            "library(caret)",
            "library(caretEnsemble)",
            invoke("RNGkind", "Mersenne-Twister", "Inversion", self._workflow.sample_kind),
            f"inputs <- {invoke('readRDS', INPUTS_FILE)}",
            f"training <- {script.input('training', tables.training)}",
            f"y <- as.vector({outcome})" if not tables.labels else f"y <- {outcome}",
        ]

    def _seeding(self) -> str:
        return invoke("set.seed", self._workflow.seed)

    def _list(self) -> list[str]:
        """One caretList call for each run of members that share their data and control."""
        jobs = self._workflow.jobs.values()
        calls = [
            self._caret_list(list(members), *shared)
            for shared, members in itertools.groupby(jobs, self._data_and_control)
        ]
        default = ["control <- defaultControl(y)"] if self._given is None else []
        joined = calls[0] if len(calls) == 1 else invoke("c", *calls)
        return [self._seeding(), *default, f"models <- {joined}"]

    def _caret_list(self, jobs: list[Job], data: dict[str, Any], control: Code) -> Code:
        specs = {self._script.names[job.name]: self._spec(job) for job in jobs}
        lenient = self._workflow.list_arguments.get("continue_on_fail")
        options = {"trim": False} | ({"continue_on_fail": True} if lenient else {})
        (_, first), *rest = data.items()
        return invoke(
            "caretList", first, **dict(rest), trControl=control, tuneList=specs, **options
        )

    def _spec(self, job: Job) -> Code:
        spec = ModelSpec(job.procedure.method, {**job.options, **job.procedure.arguments})
        arguments = model_code.train_arguments(job.name, spec, self._tables.labels, self._workflow)
        if job.design.weights is not None:
            arguments["weights"] = self._script.input("weights", job.design.weights)
        return invoke("caretModelSpec", **arguments)

    def _data_and_control(self, job: Job) -> tuple[dict[str, Any], Code]:
        return self._data(job), self._member_control(job)

    def _data(self, job: Job) -> dict[str, Any]:
        tables, features = self._tables, job.features
        names = [tables.names[str(name)] for name in features.schema.names]
        if features.formula is not None:
            terms = str(expression(parse(features.formula)[1], tables.names))
        elif names == list(tables.training.columns[:-1]):
            return {"x": Code("training[-ncol(training)]"), "y": Code("y")}
        elif any(column.levels for column in features.columns) or np.isnan(job.design.x).any():
            return {"x": Code(f"training[{literal(names)}]"), "y": Code("y")}
        else:
            # Some of R's learners choke on new rows' extra columns unless a formula picks theirs.
            terms = " + ".join(names)
        formula = Code(f"{tables.outcome} ~ {terms}")
        gaps = {"na.action": Code("quote(na.pass)")} if np.isnan(job.design.x).any() else {}
        return {"form": formula, "data": Code("training"), **gaps}

    def _member_control(self, job: Job) -> Code:
        name, control, workflow = job.name, job.control, self._workflow
        summary = model_code.summary_code(
            control, name, job.options.get("metric"), job.design.task, workflow
        )
        shares = "tr_control" not in job.options
        if shares and self._given is None:
            return _amended(Code("control"), control, summary)
        model = self._run.models[name if name in self._run.models else 0]
        if control.index is not None:
            rows = self._given_rows(control, control.index, control.index_out)
        elif _beyond_r(control):
            rows = self._handed_over(control, model.folds, name, "R cannot draw these resamples")
        elif shares and control.share_folds and control.resampling.is_random:
            rows = self._shared_rows(control, model.folds)
        else:
            rows = model_code.scheme_arguments(control)
        return invoke("trainControl", **rows, **model_code.scoring_arguments(control, summary))

    def _shared_rows(self, control: TrainControl, folds: Folds) -> dict[str, Any]:
        workflow, scheme = self._workflow, model_code.scheme_arguments(control)
        if sum("tr_control" not in job.options for job in workflow.jobs.values()) == 1:
            return scheme
        if "tr_control" in workflow.first.options or workflow.first.name not in self._run.models:
            return self._handed_over(control, folds, "", "Our members share their resamples")
        done = "The script has R draw those and share them; as_r=True replays plain R."
        workflow.depart("folds", "", done, "shared_folds")
        rows = Code("data.frame(row = seq_along(y))")
        first = invoke("train", rows, Code("y"), "null", trControl=invoke("trainControl", **scheme))
        drawing = [self._seeding(), f"shared_folds <- {first}$control$index"]
        if drawing[-1] not in self._setup:
            self._setup += ["# The resamples that train() draws for the first model.", *drawing]
        return scheme | {"index": Code("shared_folds")}

    def _given_rows(
        self, control: TrainControl, index: Partitions, index_out: Partitions | None
    ) -> dict[str, Any]:
        # With an index, all that R takes from the method is whether to pool the scores.
        method = "cv" if control.scheme in ("timeslice", "splitter") else control.scheme
        rows = {"method": method, "index": self._script.input("index", index)}
        return rows | ({"indexOut": self._script.input("held_out", index_out)} if index_out else {})

    def _handed_over(
        self, control: TrainControl, folds: Folds, model: str, reason: str
    ) -> dict[str, Any]:
        stage = "meta-learner" if model == ENSEMBLE else "folds"
        self._workflow.depart(
            stage, model, f"{reason}, so R is given ours and does not check them."
        )
        return self._given_rows(control, *as_index(folds.folds))

    def _stack(self) -> list[str]:
        workflow, stack = self._workflow, self._run.stack
        assert stack is not None and workflow.stack is not None
        meta, settings = stack.ens_model, workflow.stack_arguments
        spec = overridden(workflow.stack, {}, metric=settings.get("metric"))
        with collected_warnings():  # The run has given these.
            spec = check_spec(read_as_r({"": spec}, {})[""] if workflow.as_r else spec)
        arguments = model_code.train_arguments(ENSEMBLE, spec, self._tables.labels, workflow)
        summary = model_code.summary_code(
            meta.control,
            ENSEMBLE,
            spec.arguments.get("metric"),
            workflow.first.design.task,
            workflow,
        )
        if control := self._meta_control(summary):
            arguments["trControl"] = control
        if meta.dataset.weights is not None:
            arguments["weights"] = self._script.input("stack_weights", meta.dataset.weights)
            if "weights" not in settings:
                done = "The script passes them on."
                workflow.depart("meta-learner", ENSEMBLE, done, "inherited_weights")
        if meta.levels and "excluded_class_id" in settings and not spec.method.combines_members:
            kept = remaining_classes(meta.levels, stack.excluded_class_id)
            excluded = next((k + 1 for k in range(len(meta.levels)) if k not in kept), 0)
            arguments["excluded_class_id"] = Code(f"{excluded}L")
        function = "caretEnsemble" if spec.method.combines_members else "caretStack"
        return [f"stack <- {invoke(function, Code('models'), **arguments)}"]

    def _meta_control(self, summary: Code) -> Code | None:
        meta, given = self._run.trains[ENSEMBLE], self._workflow.stack_arguments.get("tr_control")
        control = meta.control
        if not control.resampling.holds_out:
            rows = model_code.scheme_arguments(control)
        elif _beyond_r(control):
            reason = "Our meta-learner's resamples keep groups, time order or a splitter's rule"
            rows = self._handed_over(control, meta.folds, ENSEMBLE, reason)
        elif given is None:
            default = Code("defaultControl(y[models[[1]]$pred$rowIndex])")
            amended = _amended(default, control, summary)
            return None if amended == default else amended
        elif given.index is None:
            rows = model_code.scheme_arguments(control)
        elif _same(given.index, control.index):
            rows = self._given_rows(control, given.index, given.index_out)
        else:
            reason = "We move resamples of the training rows onto the rows of Z"
            if self._workflow.as_r:
                reason = "We leave out the positions beyond the rows of Z"
            rows = self._handed_over(control, meta.folds, ENSEMBLE, reason)
        return invoke("trainControl", **rows, **model_code.scoring_arguments(control, summary))

    def _predictions(self) -> list[str]:
        newdata = self._script.input("newdata", self._tables.predictors_for_r(self._run.new_rows))
        lines = [f"predictions <- predict(models, {newdata}, excluded_class_id = 0L)"]
        if self._run.stack:
            lines.append(f"predictions <- cbind(predictions, ensemble = predict(stack, {newdata}))")
        return lines

    def _summaries(self) -> list[str]:
        lines, run = [], self._run
        if metric := run.correlated_metric:
            correlations = invoke("modelCor", Code("resamples(models)"), metric=metric)
            # Under continue_on_fail, R may be left with a single model.
            lines.append(f"correlations <- if (length(models) > 1) {correlations}")
            lines.append("print(correlations)")
        if run.new_y is not None:
            self._script.input("new_y", outcome_for_r(run.new_y, self._tables.labels))
            lines += [_AUC if self._tables.labels else _RMSE, "print(scores)"]
        return [*lines, "print(predictions)"]


def _beyond_r(control: TrainControl) -> bool:
    unknown = control.groups is not None or control.scheme == "splitter" or control.gap > 0
    return unknown and control.resampling.holds_out


def _amended(default: Code, control: TrainControl, summary: Code) -> Code:
    """caretEnsemble's default control, with an extended summary if the model needs one."""
    if summary == model_code.summary_name(control.summary_function):
        return default
    return invoke("modifyList", default, {"summaryFunction": summary})
