"""R's `SuperLearner`, `CV.SuperLearner` and `recombineSL`."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from pyensemble.core.aliases import TableLike, VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.config import get_config
from pyensemble.core.departures import Departed, announced, depart, departure_names
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings, warn
from pyensemble.data.outcome import as_series
from pyensemble.rng import Seed, as_stream
from pyensemble.sl.assembly import Request, Scheduled, assembled, schedule
from pyensemble.sl.cv_control import (
    CVControl,
    FitControl,
    held_out_rows,
    read_cv_control,
    read_fit_control,
)
from pyensemble.sl.inputs import read_inputs
from pyensemble.sl.library import Library, LibraryLike, read_library
from pyensemble.sl.meta_methods import checked_method
from pyensemble.sl.nested_fit import CVSuperLearnerFit
from pyensemble.sl.rounds import Rounds, run_rounds
from pyensemble.sl.single_fit import SuperLearnerFit

MethodName: TypeAlias = Literal[
    "method.NNLS",
    "method.NNLS2",
    "method.CC_LS",
    "method.NNloglik",
    "method.CC_nloglik",
    "method.AUC",
]
Settings: TypeAlias = Mapping[str, object]
Fit = TypeVar("Fit", SuperLearnerFit, CVSuperLearnerFit)


def super_learner(
    y: VectorLike,
    x: TableLike,
    *,
    new_x: TableLike | None = None,
    family: str = "gaussian",
    sl_library: LibraryLike,
    method: MethodName = "method.NNLS",
    id: VectorLike | None = None,
    verbose: bool = False,
    control: Settings | None = None,
    cv_control: Settings | None = None,
    obs_weights: VectorLike | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
) -> SuperLearnerFit:
    """Weigh learners by cross-validation, as R's `SuperLearner` does from the same seed.

    Parameters
    ----------
    y : array-like
        Numbers; for the binomial family, 0 and 1 or False and True.
    x : DataFrame or array
        The predictors, without missing values.
    new_x : DataFrame, optional
        The rows that `sl_predict` and `library_predict` are for; by default `x`.
    family : str
        "gaussian" or "binomial". The regressions also take others, such as "poisson".
    sl_library : list
        Learners: names from `list_wrappers`, results of `learner` or `create_learner`, scikit-learn
        estimators or functions. An inner list, ["SL.glm", "screen.corP"], adds screeners.
    method : str
        "method.NNLS", "method.NNLS2", "method.CC_LS", "method.NNloglik", "method.CC_nloglik" or
        "method.AUC".
    id : array-like, optional
        Rows with the same id are held out together.
    verbose : bool
        True is `progress=True`.
    control : dict, optional
        `saveFitLibrary`, `saveCVFitLibrary` and `trimLogit`, in R's spelling or with underscores.
    cv_control : dict, optional
        `V` (10), `stratifyCV`, `shuffle` and `validRows`, whose positions count from 0.
    obs_weights : array-like, optional
    n_jobs : int, optional
        The number of workers, which changes no result; by default all cores.
    progress : bool, optional
        By default a bar appears in a terminal or notebook after two seconds.
    rng : RandomStream or int, optional
        By default the stream that `set_seed` seeds.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> y, x = sonar["Class"] == "M", sonar.iloc[:, :10]
    >>> pe.set_seed(1)
    >>> fit = pe.sl.super_learner(y, x, family="binomial", sl_library=["SL.mean", "SL.glm"])
    >>> fit.cv_risk.round(4).tolist()
    [0.2503, 0.2149]
    """
    as_r, stream = get_config()["as_r"], as_stream(rng)
    with _told_once() as found:
        inputs = read_inputs(y, x, new_x, family, id, obs_weights)
        library, method_name = read_library(sl_library), checked_method(method, inputs.design.y)
        folding = read_cv_control(cv_control, "cv_control", as_r)
        call = _call("super_learner", family, library, method=method, cv_control=cv_control)
        kept = read_fit_control(control, FitControl(), as_r)
        done = run_rounds(
            lambda rounds: schedule(rounds, kept, folding, np.arange(len(inputs.rows)), None),
            folding.v + 1,
            *(inputs, library, stream),
            n_jobs=n_jobs,
            progress=flag("verbose", verbose) or progress,
        )
        fit = assembled(Request(call, inputs, library, method_name, kept, as_r), done)
    return replace(fit, departures=departure_names(found))


def cv_super_learner(
    y: VectorLike,
    x: TableLike,
    *,
    v: int | None = None,
    family: str = "gaussian",
    sl_library: LibraryLike,
    method: MethodName = "method.NNLS",
    id: VectorLike | None = None,
    verbose: bool = False,
    control: Settings | None = None,
    cv_control: Settings | None = None,
    inner_cv_control: Settings | Sequence[Settings] | None = None,
    obs_weights: VectorLike | None = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
    rng: Seed = None,
) -> CVSuperLearnerFit:
    """Cross-validate a whole SuperLearner, as R's `CV.SuperLearner` does from the same seed.

    The other parameters are those of `super_learner`.

    Parameters
    ----------
    v : int, optional
        The number of outer folds; the same as `V` in `cv_control`.
    control : dict, optional
        Unless it has `saveFitLibrary`, the fitted models are not kept.
    cv_control : dict, optional
        The outer folds.
    inner_cv_control : dict, or list with a dict for each outer fold, optional
        The inner folds. As in R they are ten and unstratified, whatever the outer ones are.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> y, x = sonar["Class"] == "M", sonar.iloc[:, :10]
    >>> nested = pe.sl.cv_super_learner(y, x, v=3, sl_library=["SL.mean", "SL.lm"], rng=1)
    >>> nested.summary()["Ave"].index.tolist()
    ['Super Learner', 'Discrete SL', 'SL.mean_All', 'SL.lm_All']
    """
    as_r, stream = get_config()["as_r"], as_stream(rng)
    with _told_once() as found:
        inputs = read_inputs(y, x, None, family, id, obs_weights)
        library, method_name = read_library(sl_library), checked_method(method, inputs.design.y)
        outer = read_cv_control(cv_control, "cv_control", as_r, v)
        inner = _inner_controls(inner_cv_control, outer.v, as_r)
        given = {"v": v, "cv_control": cv_control, "inner_cv_control": inner_cv_control}
        call = _call("cv_super_learner", family, library, method=method, **given)
        kept = read_fit_control(control, FitControl(save_fit_library=False), as_r)
        rows = np.arange(len(inputs.rows))
        folds = held_out_rows(outer, inputs.design.y, inputs.ids, stream)

        def plan(rounds: Rounds) -> list[Scheduled]:
            pairs = zip(inner, folds, strict=True)
            return [schedule(rounds, kept, own, np.delete(rows, f), f) for own, f in pairs]

        done = run_rounds(
            plan,
            sum(own.v + 1 for own in inner),
            *(inputs, library, stream),
            n_jobs=n_jobs,
            progress=flag("verbose", verbose) or progress,
        )
        request = Request(call, inputs, library, method_name, kept, as_r)
        fits = [assembled(request, each) for each in done]
    observed = pd.Series(inputs.design.y, inputs.rows, name="y")
    return CVSuperLearnerFit(call, observed, folds, fits, departure_names(found))


def recombine(fit: Fit, y: VectorLike | None = None, method: MethodName = "method.NNloglik") -> Fit:
    """The same fit under another method, as R's `recombineSL` and `recombineCVSL`.

    No learner is fitted again, and nothing is drawn.

    Parameters
    ----------
    fit : SuperLearnerFit or CVSuperLearnerFit
    y : array-like, optional
        R needs the outcome again; here the fit has it.
    method : str
        As in `super_learner`.

    Examples
    --------
    >>> sonar = pe.datasets.load_sonar()
    >>> y, x = sonar["Class"] == "M", sonar.iloc[:, :10]
    >>> fit = pe.sl.super_learner(y, x, family="binomial", sl_library=["SL.mean", "SL.glm"], rng=1)
    >>> pe.sl.recombine(fit, y, "method.AUC").coef.tolist()
    [0.5, 0.5]
    """
    if not isinstance(fit, SuperLearnerFit | CVSuperLearnerFit):
        raise ArgumentError(
            f"recombine takes a result of pe.sl's super_learner or cv_super_learner, not a "
            f"{type(fit).__name__}."
        )
    if isinstance(y, str):
        raise ArgumentError(f"The second argument is the outcome. Pass method={y!r}.")
    if y is not None and not np.array_equal(as_series(y, "y"), fit.y):
        raise DataError(
            "y differs from the outcome that the learners were fitted to. Leave it out."
        )
    name, as_r = checked_method(method, fit.y.to_numpy()), get_config()["as_r"]
    call = f"recombine({fit.call}, method={name!r})"
    with _told_once() as found:
        if isinstance(fit, SuperLearnerFit):
            changed = _recombined(fit, name, as_r)
        else:
            changed = replace(fit, all_sl=[_recombined(one, name, as_r) for one in fit.all_sl])
    return replace(changed, call=call, departures=_after_recombining(fit.departures, found))


def _recombined(fit: SuperLearnerFit, method: str, as_r: bool) -> SuperLearnerFit:
    weights = fit.obs_weights
    if weights is not None and method != "method.AUC":
        if as_r:
            warn("As in R, recombining forgets obs_weights.")
        else:
            depart("recombined_weights")
    return fit.reweighed(method, None if as_r else weights, as_r)


def _after_recombining(before: tuple[str, ...], found: list[Departed]) -> tuple[str, ...]:
    """Departures in the old weights are gone; those in the learners' fits remain."""
    lasting = [name for name in before if name not in ("zero_weights", "recombined_weights")]
    return (*lasting, *departure_names(found))


@contextmanager
def _told_once() -> Iterator[list[Departed]]:
    """Each warning is given once, however many folds repeat it."""
    with announced() as found:
        with collected_warnings() as messages:
            yield found
        for message in dict.fromkeys(messages):
            warn(message)


def _inner_controls(given: Any, n_folds: int, as_r: bool) -> list[CVControl]:
    is_list = isinstance(given, list | tuple) and not isinstance(given, CVControl)
    listed = (given or [None]) if is_list else [given]
    if len(listed) not in (1, n_folds):
        raise ArgumentError(
            f"inner_cv_control has {len(listed)} controls. Give one, or one for each of the "
            f"{n_folds} outer folds."
        )
    controls = [read_cv_control(each, "inner_cv_control", as_r) for each in listed]
    return controls if len(controls) == n_folds else controls * n_folds


def _call(function: str, family: str, library: Library, **given: object) -> str:
    """The call as it is printed, without the data."""
    learners = list(dict.fromkeys(entry.learner.name for entry in library.entries))
    shown = [f"{name}={reprlib.repr(value)}" for name, value in given.items() if value is not None]
    return f"{function}(y, x, family={family!r}, sl_library={learners}, {', '.join(shown)})"
