"""The one driver: `train`, `caret_list` and the meta-learner all come through `train_models`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyensemble.core.compiled import single_threaded
from pyensemble.core.errors import PyensembleError, collected_warnings, warn
from pyensemble.methods.spec import ModelSpec, caret_model_spec
from pyensemble.model.train import Train
from pyensemble.resampling.control import TrainControl, train_control
from pyensemble.resampling.folds import Folds
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.tuning.job import Job, check_job
from pyensemble.tuning.plan import Plan, make_plan
from pyensemble.tuning.setup import Setup, make_jobs
from pyensemble.tuning.tune import Resources, tune
from pyensemble.tuning.workers.cache import cache_folder
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress

_OPENING = 30


def train(
    x: Any,
    y: Any = None,
    *,
    data: Any = None,
    method: Any = "rf",
    pre_process: Any = None,
    weights: Any = None,
    metric: str | None = None,
    maximize: bool | None = None,
    tr_control: TrainControl | None = None,
    tune_grid: Any = None,
    tune_length: int | None = None,
    na_action: str = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    cache_dir: str | Path | None = None,
    **method_args: Any,
) -> Train:
    """Tune a model by resampling and fit the best candidate to all rows, as caret's `train`.

    Parameters
    ----------
    x : str, DataFrame or array
        An R formula, which expands factors to dummies; or the predictors, whose factors reach
        whole the methods that take them.
    y : array-like, optional
        Numbers for regression; a Categorical, text or True/False for classification.
    data : DataFrame, optional
        The formula's data.
    method : str, Method, ModelSpec or scikit-learn estimator
        See `available_methods`.
    pre_process : str or list of str, optional
        caret's steps, such as "center" and "scale", fitted inside each resample.
    weights : array-like, optional
        Case weights. A method that cannot use them refuses them.
    metric : str, optional
        The score that selects the candidate: by default "RMSE" or "Accuracy", or else the first
        that the control's summary gives.
    maximize : bool, optional
        Needed only for a metric of your own.
    tr_control : TrainControl, optional
        By default, 25 bootstrap resamples.
    tune_grid : DataFrame or dict, optional
        A row per candidate, or for each parameter the values to combine.
    tune_length : int, optional
        The number of values per parameter in the default grid (3), or of random candidates.
    na_action : {"pass", "omit", "fail"}
        Leave missing predictors to the method or to `pre_process`, drop their rows, or refuse.
        "exclude" is the same as "omit".
    n_jobs : int, optional
        The number of workers; all cores by default. It never changes a result.
    progress : bool, optional
        By default a bar shows in terminals and notebooks once the work has taken two seconds.
    rng : RandomStream or int, optional
        Used in place of the stream that `set_seed` seeds.
    cache_dir : path, optional
        A folder that keeps every finished fit, so that the same call after the same seed resumes
        where it stopped. Its entries are pickles: use a folder that only you can write to.
    **method_args
        The method's own arguments, such as `ntree`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="rpart")
    >>> model.best_tune
    {'cp': 0.0}
    """
    spec = caret_model_spec(method)
    own = {
        "pre_process": pre_process,
        "maximize": maximize,
        "tune_grid": tune_grid,
        "tune_length": tune_length,
    }
    given = {name: value for name, value in own.items() if value is not None} | method_args
    setup = Setup(x, y, data, weights, na_action, tr_control or train_control(), {"metric": metric})
    call = Call(as_stream(rng), n_jobs, progress, cache_dir)
    specs = {spec.method.name: caret_model_spec(spec, **given)}
    return train_models(specs, setup, call)[spec.method.name]


@dataclass
class Call:
    """How one public call runs. With `continue_on_fail`, failures gather in `failures`."""

    stream: RandomStream
    n_jobs: int | None = None
    progress: bool | None = None
    cache_dir: str | Path | None = None
    continue_on_fail: bool = False
    failures: dict[str, str] = field(default_factory=dict)


def train_models(specs: Mapping[str, ModelSpec], setup: Setup, call: Call) -> dict[str, Train]:
    """Check every model, then fit them in order: each one's seeds follow from the one before."""
    pool = Pool(call.n_jobs)
    jobs = make_jobs(specs, setup, call.stream)
    for job in jobs:
        with _failing_softly(job, call):
            check_job(job)
    shown = call.progress
    progress = Progress(True if shown is None and jobs[0].control.verbose_iter else shown)
    planner = _Planner(call.stream)
    fitted: dict[str, Train] = {}
    resources = Resources(pool, progress, cache_folder(call.cache_dir))
    with pool, single_threaded():
        for number, job in enumerate(jobs, 1):
            name = job.request.name
            label = name if len(jobs) == 1 else f"{name} ({number}/{len(jobs)})"
            if name not in call.failures:
                with _warnings_named(name), progress.model(label), _failing_softly(job, call):
                    fitted[name] = tune(job, planner.plan(job), call.stream, resources)
            if name in call.failures:
                planner.pass_over(job)
    return fitted


class _Planner:
    """Plans models in turn, handing the first one's resamples to all that share its control."""

    def __init__(self, stream: RandomStream) -> None:
        self._stream = stream
        self._shared: Folds | None = None
        self._plans: dict[str, Plan] = {}

    def plan(self, job: Job) -> Plan:
        control = job.control
        shares = job.request.tr_control is None and (control.share_folds or bool(control.index))
        plan = make_plan(job, self._stream, self._shared if shares else None)
        if shares:
            self._shared = plan.folds
        self._plans[job.request.name] = plan
        return plan

    def pass_over(self, job: Job) -> None:
        """Leave the stream as R's failed `train` does: at the seed of its last attempt."""
        is_class = job.design.classes is not None
        if not any((task != "regression") == is_class for task in job.procedure.method.tasks):
            self._stream.integer()  # R refuses this right after its first draw.
            return
        with suppress(Exception), collected_warnings():
            plan = self._plans.get(job.request.name) or self.plan(job)
            self._stream.reseed(int(plan.seeds[-1, -1]))


@contextmanager
def _failing_softly(job: Job, call: Call) -> Iterator[None]:
    try:
        yield
    except PyensembleError as error:
        if not call.continue_on_fail:
            raise
        call.failures[job.request.name] = str(error)


@contextmanager
def _warnings_named(name: str) -> Iterator[None]:
    """Give each of a model's warnings once, under its name, however many fits raised it."""
    messages: list[str] = []
    try:
        with collected_warnings() as messages:
            yield
    finally:
        # Rewordings of one warning, such as other columns in other folds, share their opening.
        kinds = {message[:_OPENING]: message for message in messages}
        for message in kinds.values():
            warn(f"Model {name!r}: {message}")
