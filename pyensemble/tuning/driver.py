"""The one driver: `train`, `caret_list` and the meta-learner all come through `train_models`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import Estimator, GridLike, NaAction, TableLike, VectorLike
from pyensemble.core.config import get_config
from pyensemble.core.departures import (
    Departed,
    announced,
    depart,
    departure_names,
    pass_on,
    recorded,
)
from pyensemble.core.errors import PyensembleError, collected_warnings, warn
from pyensemble.data.preprocessing import StepName
from pyensemble.data.recipes.recipe import Recipe
from pyensemble.methods.spec import MethodLike
from pyensemble.model.train import Train
from pyensemble.resampling.control import TrainControl, train_control
from pyensemble.resampling.folds import Folds
from pyensemble.rng import RandomStream, Seed, as_stream
from pyensemble.tuning.as_r import shown_by
from pyensemble.tuning.job import Job, check_job, make_jobs
from pyensemble.tuning.options import deferring, overridden
from pyensemble.tuning.plan import Plan, make_plan
from pyensemble.tuning.tune import tune
from pyensemble.tuning.workers.cache import Cache, cache_folder
from pyensemble.tuning.workers.compilers import Compilers
from pyensemble.tuning.workers.pool import Pool
from pyensemble.tuning.workers.progress import Progress

_OPENING = 30


@completing("data", "method")
def train(
    x: str | Recipe | TableLike,
    y: VectorLike | TableLike | None = None,
    *,
    data: TableLike | None = None,
    method: MethodLike = "rf",
    pre_process: StepName | Estimator | Sequence[str | Estimator] | None = None,
    weights: VectorLike | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    tr_control: TrainControl | None = None,
    tune_grid: GridLike | None = None,
    tune_length: int | None = None,
    na_action: NaAction = "pass",
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
    cache_dir: str | Path | None = None,
    **method_args: object,
) -> Train:
    """Tune a model by resampling and fit the best candidate to all rows, as caret's `train`.

    Parameters
    ----------
    x : str, Recipe, DataFrame or array
        An R formula, which expands factors to dummies; a recipe, which is prepared inside each
        resample; or the predictors, whose factors reach whole the methods that take them.
    y : array-like, optional
        Numbers for regression; a Categorical, text or True/False for classification.
    data : DataFrame, optional
        The data of the formula or recipe.
    method : str, Method, ModelSpec or scikit-learn estimator
        See `available_methods`. The arguments below win over those of a spec.
    pre_process : str, scikit-learn transformer, or list of them, optional
        caret's steps, such as "center" and "scale", and any transformers or selectors. All are
        fitted inside each resample.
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
        The method's own arguments, such as `ntree`. Any other is an error, unless `set_config`
        has set `as_r`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> model = pe.train("Species ~ .", data=pe.datasets.load_iris(), method="rpart")
    >>> model.best_tune
    {'cp': 0.0}
    """
    spec = overridden(
        method,
        method_args,
        pre_process=pre_process,
        metric=metric,
        maximize=maximize,
        tune_grid=tune_grid,
        tune_length=tune_length,
    )
    spec = deferring(spec, tr_control=tr_control, weights=weights)
    name, stream, control = spec.method.name, as_stream(rng), tr_control or train_control()
    jobs = make_jobs(
        {name: spec},
        x,
        y,
        stream,
        data=data,
        weights=weights,
        na_action=na_action,
        control=control,
        as_r=get_config()["as_r"],
    )
    fitted, _ = train_models(jobs, stream, n_jobs, progress, cache_dir)
    return fitted[name]


def train_models(
    jobs: Sequence[Job],
    stream: RandomStream,
    n_jobs: int | None = None,
    progress: bool | None = None,
    cache_dir: str | Path | None = None,
    continue_on_fail: bool = False,
) -> tuple[dict[str, Train], dict[str, str]]:
    """The fitted models by name, and under `continue_on_fail` why each of the others failed.

    All are checked first, then fitted in order: each one's seeds follow from the one before.
    """
    fitted: dict[str, Train] = {}
    failures: dict[str, str] = {}
    guarded = partial(_failing_softly, failures) if continue_on_fail else nullcontext
    pool = Pool(n_jobs)
    with collected_warnings() as messages:
        jobs = list(jobs)
        for position, job in enumerate(jobs):
            with guarded(job.name):
                jobs[position] = _checked(job)
    for message in dict.fromkeys(messages):  # Those about the data are the same for every model.
        warn(message)
    bar = Progress(True if progress is None and jobs[0].control.verbose_iter else progress)
    planner, folder = _Planner(stream), cache_folder(cache_dir)
    needs = [(job.procedure.method.name, job.design.task) for job in jobs]
    workers = pool.local_workers if all(job.control.allow_parallel for job in jobs) else 1
    with pool, Compilers(needs, workers) as compilers, announced():
        for number, job in enumerate(jobs, 1):
            name = job.name
            label = name if len(jobs) == 1 else f"{name} ({number}/{len(jobs)})"
            if name not in failures:
                with _warnings_named(name), bar.model(label), guarded(name):
                    compilers.claim(job.procedure.method.name)
                    with announced() as found:
                        pass_on(job.departed)
                        model = tune(job, planner.plan(job), stream, pool, Cache(folder, job), bar)
                    fitted[name] = replace(model, departures=departure_names(found))
            if name in failures:
                planner.pass_over(job)
    return fitted, failures


def _checked(job: Job) -> Job:
    """The job, with the departures from R that its check brings to light."""
    with recorded() as found, collected_warnings() as messages:
        check_job(job)
    for message in messages:
        if row := shown_by(message, job.procedure.concerns):
            found.append(Departed(row.name, message))
        else:
            warn(message)
    return replace(job, departed=(*job.departed, *found))


class _Planner:
    """Plans models in turn, handing the first one's resamples to all that share its control."""

    def __init__(self, stream: RandomStream) -> None:
        self._stream = stream
        self._shared: Folds | None = None
        self._plans: dict[str, Plan] = {}

    def plan(self, job: Job) -> Plan:
        control = job.control
        shares = "tr_control" not in job.options and (control.share_folds or bool(control.index))
        if shares and self._shared and control.index is None and control.resampling.is_random:
            depart("shared_folds", quiet=control.chose_shared_folds)
        plan = make_plan(job, self._stream, self._shared if shares else None)
        if shares:
            self._shared = plan.folds
        self._plans[job.name] = plan
        return plan

    def pass_over(self, job: Job) -> None:
        """Leave the stream as R's failed `train` does: at the seed of its last attempt."""
        is_class = job.design.classes is not None
        if not any((task != "regression") == is_class for task in job.procedure.method.tasks):
            self._stream.integer()  # R refuses this right after its first draw.
            return
        with suppress(Exception), collected_warnings(), recorded():
            plan = self._plans.get(job.name) or self.plan(job)
            self._stream.reseed(int(plan.seeds[-1, -1]))


@contextmanager
def _failing_softly(failures: dict[str, str], name: str) -> Iterator[None]:
    try:
        yield
    except PyensembleError as error:
        failures[name] = str(error)
    except Exception as error:  # From the user's own grid, check or summary function.
        failures[name] = f"Model {name!r} failed with {type(error).__name__}: {error}"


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
