"""`validate`: run a workflow on both sides, and report on the comparison."""

import importlib.metadata
import platform
from typing import Literal

import pandas as pd

import pyensemble as pe
from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import whole_number
from pyensemble.core.departure_table import DEPARTURES
from pyensemble.methods.record import Method
from pyensemble.methods.spec import ModelSpec
from pyensemble.rng import LARGEST_INTEGER, RandomStream
from r_compat.caret_methods import caret_method
from r_compat.session import require_packages
from r_compat.validation.checks import Check
from r_compat.validation.our_run import OurRun, run_here
from r_compat.validation.plan import Workflow, read_workflow
from r_compat.validation.r_run import RRun, r_versions
from r_compat.validation.report import Validation
from r_compat.validation.script import check_translatable, write_script
from r_compat.validation.stages import Comparison
from r_compat.validation.tables import read_new_rows, read_tables

_PYTHON_PACKAGES = ("numpy", "pandas", "scipy", "scikit-learn", "numba", "rpy2")


def validate(
    x: str | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    newdata: TableLike | None = None,
    new_y: VectorLike | None = None,
    seed: int,
    stack: str | Method | ModelSpec | None = "glm",
    sample_kind: Literal["Rejection", "Rounding"] = "Rejection",
    **caret_list_args: object,
) -> Validation:
    """Run a workflow here and in the real caretEnsemble, and compare them stage by stage.

    Both sides set the seed, fit the list, fit the meta-learner and predict. Your own random
    streams, in Python and in R, are left as they were. Under `as_r` (see
    `pyensemble.set_config`) R runs the workflow as it stands, without adjustments to our defaults.

    Parameters
    ----------
    x, y, data
        As for `caret_list`.
    newdata : DataFrame, optional
        The rows to predict; by default the training rows.
    new_y : array-like, optional
        Their outcomes, for AUC or RMSE. By default newdata's own column, if it has one.
    seed : int
    stack : str, ModelSpec or None
        The meta-learner: a method, "greedy" for `caret_ensemble`, or a `caret_model_spec` that may
        also hold `metric`, `tr_control`, `weights` and `excluded_class_id`. None stacks nothing.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" is how R sampled before version 3.6.
    **caret_list_args
        `method_list`, `tune_list`, `tr_control` and any other argument of `caret_list`. What R
        cannot run, such as a scikit-learn member or a Python summary function, is refused.

    Examples
    --------
    >>> import r_compat
    >>> iris = pe.datasets.load_iris()
    >>> report = r_compat.validate(
    ...     "Sepal.Length ~ .", data=iris, method_list=["lm", "rpart"], seed=1
    ... )
    >>> report.passed
    True
    """
    seed = whole_number("seed", seed, -LARGEST_INTEGER, LARGEST_INTEGER)
    arguments = {"x": x, "y": y, "data": data, **caret_list_args}
    workflow = read_workflow(arguments, stack, RandomStream(seed, sample_kind=sample_kind))
    check_translatable(workflow)
    require_packages("caret", "caretEnsemble")
    tables = read_tables(workflow)
    ours = run_here(workflow, tables, *read_new_rows(workflow, tables, newdata, new_y))
    script = write_script(workflow, tables, ours)
    theirs = RRun(script)
    comparison = Comparison(workflow, tables, ours, theirs)
    return Validation(
        checks=_with_departures(comparison.checks, workflow, ours),
        scores=comparison.scores,
        pairs=_pairs(comparison, ours, theirs),
        seconds=pd.Series({"Python": ours.seconds, "R": theirs.seconds}, name="seconds"),
        versions=_versions(ours),
        seed=seed,
        sample_kind=sample_kind,
        models=ours.models,
        stack=ours.stack,
        r_warnings=[text.removeprefix("R warns: ") for text in theirs.warnings],
        source=script,
    )


def _with_departures(checks: list[Check], workflow: Workflow, ours: OurRun) -> list[Check]:
    """The checks, the adjustments, and the departures that are left to show as faults."""
    if any(check.failed for check in checks):
        adjusted = {adjustment.departure for adjustment in workflow.departures}
        for model, train in ours.trains.items():
            for name in (name for name in train.departures if name not in adjusted):
                undone = " Validate under as_r=True to follow R." if DEPARTURES[name].as_r else ""
                workflow.depart("learner", model, f"This can explain a fault.{undone}", name)
    departures = workflow.departures
    return [
        *checks,
        *(Check(d.stage, d.model, "departure", detail=d.explanation) for d in departures),
    ]


def _pairs(comparison: Comparison, ours: OurRun, theirs: RRun) -> pd.DataFrame:
    sides = [("held out", name, m.ours.z, m.theirs.z) for name, m in comparison.models.items()]
    sides += [
        ("predicted", name, values, theirs.predictions[name])
        for name, values in ours.predictions.items()
        if name in theirs.predictions
    ]
    parts = [
        pd.DataFrame({"rows": rows, "model": name, "R": in_r.ravel(), "Python": here.ravel()})
        for rows, name, here, in_r in sides
        if here.shape == in_r.shape
    ]
    columns = ["rows", "model", "R", "Python"]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)


def _versions(ours: OurRun) -> dict[str, str]:
    methods = [m.method for m in ours.trains.values() if not m.model_info.combines_members]
    libraries = [library for method in methods for library in caret_method(method).libraries]
    return {
        "pyensemble": pe.__version__,
        "Python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in _PYTHON_PACKAGES},
        **r_versions(dict.fromkeys(["caret", "caretEnsemble", *libraries])),
        "platform": f"{platform.system()} {platform.machine()}",
    }
