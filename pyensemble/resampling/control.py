"""The resampling control: caret's `trainControl` and caretEnsemble's defaults."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NoReturn, ParamSpec, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pyensemble.core.abbreviations import completing
from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import choice, flag, fraction, whole_number
from pyensemble.core.arrays import IntArray
from pyensemble.core.config import get_config
from pyensemble.core.departures import depart
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import (
    ArgumentError,
    UnknownArgumentError,
    bare_name,
    did_you_mean,
    warn,
)
from pyensemble.data.outcome import as_series, read_outcome
from pyensemble.metrics.selection import RULES, RuleName
from pyensemble.metrics.summaries import default_summary, two_class_summary
from pyensemble.resampling.bounds import Bounds, read_bounds
from pyensemble.resampling.partitions import MOST_RESAMPLES, Partitions, create_folds
from pyensemble.resampling.samplings import Sampler, SamplingLike, read_sampling
from pyensemble.resampling.schemes import (
    SCHEMES,
    UNPOOLED_LOOCV,
    Scheme,
    SchemeName,
    Splitter,
    scheme_of,
)
from pyensemble.rng import LARGEST_INTEGER, Seed

_FOLDS_IN_R_WITHOUT_CV = 25

_Parameters = ParamSpec("_Parameters")

RowSets: TypeAlias = Iterable[ArrayLike] | Mapping[Any, ArrayLike]
"""For each resample, named or not, some row positions."""


@dataclass(frozen=True, eq=False, repr=False)
class TrainControl(Displayed):
    """How models are resampled, scored and selected. `train_control` makes one."""

    method: str | Splitter = "boot"
    number: int = 25
    repeats: int = 1
    p: float = 0.75
    search: str = "grid"
    index: Partitions | None = None
    index_out: Partitions | None = None
    groups: VectorLike | None = None
    initial_window: int | None = None
    horizon: int = 1
    fixed_window: bool = True
    skip: int = 0
    gap: int = 0
    seeds: tuple[IntArray, ...] | None = None
    sampling: str | Sampler | None = None
    save_predictions: str = "none"
    class_probs: bool = False
    summary_function: Callable[..., Any] = default_summary
    selection_function: str | Callable[..., int] = "best"
    share_folds: bool = True
    pre_proc_options: Mapping[str, Any] = field(default_factory=dict)
    return_data: bool = True
    return_resamp: str = "final"
    verbose_iter: bool = False
    allow_parallel: bool = True
    prediction_bounds: Bounds | None = None
    chose_shared_folds: bool = False

    @property
    def scheme(self) -> str:
        """`method`, or "splitter" where that is a scikit-learn splitter."""
        return self.method if isinstance(self.method, str) else "splitter"

    @property
    def resampling(self) -> Scheme:
        """The scheme's record: how it draws, and what kind of resamples those are."""
        return scheme_of(self.method)

    @property
    def scheme_settings(self) -> dict[str, Any]:
        """The fields that the scheme reads, by name."""
        return {name: getattr(self, name) for name in self.resampling.settings}

    def _blocks(self) -> Sequence[Block]:
        defaults = vars(TrainControl())
        lines = [
            f"{name}: {_setting(value)}"
            for name, value in vars(self).items()
            if name in ("method", "number") or _setting(value) != _setting(defaults[name])
        ]
        return ["Resampling control", "\n".join(lines)]


def _setting(value: Any) -> str:
    if isinstance(value, Partitions):
        return f"{len(value)} given resamples"
    if isinstance(value, tuple) and not any(map(np.ndim, value)):
        return str(value)
    if isinstance(value, tuple | list | np.ndarray | pd.Series):
        return "given"
    return getattr(value, "__name__", "your own") if callable(value) else str(value)


def _noting_choice(
    function: Callable[_Parameters, TrainControl],
) -> Callable[_Parameters, TrainControl]:
    """Tell `share_folds=True` from the default, which the function itself cannot."""

    @functools.wraps(function)
    def call(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> TrainControl:
        control = function(*args, **kwargs)
        return replace(control, chose_shared_folds=bool(kwargs.get("share_folds")))

    return call


@completing()
@_noting_choice
def train_control(
    method: SchemeName | Splitter = "boot",
    number: int | None = None,
    repeats: int | None = None,
    *,
    p: float = 0.75,
    search: Literal["grid", "random"] = "grid",
    index: RowSets | None = None,
    index_out: RowSets | None = None,
    groups: VectorLike | None = None,
    initial_window: int | None = None,
    horizon: int = 1,
    fixed_window: bool = True,
    skip: int = 0,
    gap: int = 0,
    seeds: Iterable[ArrayLike] | None = None,
    sampling: SamplingLike | None = None,
    save_predictions: bool | Literal["none", "final", "all"] = False,
    class_probs: bool = False,
    summary_function: Callable[..., Any] = default_summary,
    selection_function: RuleName | Callable[..., int] = "best",
    share_folds: bool = True,
    pre_proc_options: Mapping[str, Any] | None = None,
    return_data: bool = True,
    return_resamp: Literal["final", "all", "none"] = "final",
    verbose_iter: bool = False,
    allow_parallel: bool = True,
    prediction_bounds: bool | Iterable[bool | float | None] | None = None,
    **unknown: NoReturn,
) -> TrainControl:
    """Describe how models are resampled, scored and selected, as caret's `trainControl`.

    Parameters
    ----------
    method : str or splitter
        "boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "none", or any scikit-learn
        splitter. "boot632" and "optimism_boot" correct the bootstrap's scores by those of a fit to
        all rows. "oob" fits each forest or `treebag` once, and uses its out-of-bag scores.
    number, repeats : int, optional
        Folds (default 10) or resamples (default 25); repeats of "repeatedcv" (default 1).
    p : float
        The training share under "LGOCV".
    search : {"grid", "random"}
    index, index_out : list or dict of arrays, optional
        Each resample's training rows and held-out rows (by default all others), as 0-based
        positions. They take the place of `method`'s own resamples.
    groups : array-like, optional
        One label per row. A group is held out whole, by the meta-learner too.
    initial_window, horizon, fixed_window, skip, gap
        For "timeslice"; see `create_time_slices`.
    seeds : list, optional
        As in R: for each resample a seed per fit, then one seed for the final model.
    sampling : {"down", "up", "smote", "rose"} or sampler, optional
        Balance the classes of every training set, before any preprocessing. A sampler is anything
        with `fit_resample(X, y)`, such as imbalanced-learn's.
    save_predictions : bool or {"none", "final", "all"}
        Which held-out predictions `Train.pred` shows.
    class_probs : bool
        Compute held-out class probabilities. `caret_list` always does.
    summary_function : callable
        A built-in summary, or your own `f(data, lev, model)` that returns named scores.
    selection_function : {"best", "oneSE", "tolerance"} or callable
    share_folds : bool
        If False, each model of a list draws its own resamples, as in caretEnsemble 4.0. So
        they do under `as_r`, unless you pass True, which also silences the `DepartureWarning`.
    pre_proc_options : dict, optional
        Options of the `pre_process` steps, such as `{"pca_comp": 5}`.
    return_data : bool
        If False, fitted models do not keep the training predictors.
    return_resamp : {"final", "all", "none"}
        Whose scores `Train.resample` shows.
    verbose_iter, allow_parallel : bool
        The same as `progress=True` and, if False, `n_jobs=1`.
    prediction_bounds : pair, optional
        The lowest and highest value that a regression's `predict` may give. Each is a number; None
        or False for no limit; or True for the outcome's own extreme, widened by 5% of its range.
        Held-out predictions are not limited.

    Examples
    --------
    >>> pe.train_control("repeatedcv", number=5, repeats=3).repeats
    3
    """
    as_r = get_config()["as_r"]
    _check_unknown(unknown, as_r)
    method, number = _read_spelling(method, number, index is not None, as_r)
    scheme = scheme_of(method)
    if repeats is not None and "repeats" not in scheme.settings:
        warn(f'repeats has no effect under method={method!r}; it is for "repeatedcv".')
    if not callable(summary_function):
        raise ArgumentError(
            "summary_function must be a function such as pe.two_class_summary, not "
            f"{summary_function!r}."
        )
    if not callable(selection_function):
        choice("selection_function", selection_function, RULES)
    number = scheme.default_number if number is None else number
    least_number = scheme.least_number if index is None else 1
    control = TrainControl(
        method=method,
        number=whole_number("number", number, least_number, MOST_RESAMPLES),
        repeats=whole_number("repeats", 1 if repeats is None else repeats, 1, MOST_RESAMPLES),
        p=fraction("p", p),
        search=choice("search", search, ("grid", "random")),
        index=_partitions("index", index),
        index_out=_partitions("index_out", index_out),
        groups=getattr(index, "groups", None) if groups is None else groups,
        initial_window=initial_window,
        horizon=whole_number("horizon", horizon),
        fixed_window=flag("fixed_window", fixed_window),
        skip=whole_number("skip", skip, 0),
        gap=whole_number("gap", gap, 0),
        seeds=_seeds(seeds),
        sampling=read_sampling(sampling),
        save_predictions=_saved_predictions(save_predictions),
        class_probs=flag("class_probs", class_probs),
        summary_function=summary_function,
        selection_function=selection_function,
        share_folds=flag("share_folds", share_folds),
        pre_proc_options=dict(pre_proc_options or {}),
        return_data=flag("return_data", return_data),
        return_resamp=choice("return_resamp", return_resamp, ("final", "all", "none")),
        verbose_iter=flag("verbose_iter", verbose_iter),
        allow_parallel=flag("allow_parallel", allow_parallel),
        prediction_bounds=read_bounds(prediction_bounds),
    )
    _refuse_contradictions(control)
    return control


def default_control(
    y: VectorLike,
    method: SchemeName | Splitter = "cv",
    number: int = 5,
    *,
    rng: Seed = None,
    **control_args: Any,
) -> TrainControl:
    """caretEnsemble's `defaultControl`: folds drawn now, and scores that suit the outcome.

    Two classes get `two_class_summary`. `control_args` go to `train_control`.
    """
    classes = read_outcome(y).classes
    settings: dict[str, Any] = {"save_predictions": "final", "class_probs": classes is not None}
    if classes is not None and as_series(y, "y").nunique() == 2:
        settings["summary_function"] = two_class_summary
    spelled = _checked_method(method)
    has_own_rows = any(control_args.get(name) is not None for name in ("index", "groups"))
    if scheme_of(spelled).ignores_order and not has_own_rows:
        settings["index"] = create_folds(y, number, return_train=True, rng=rng)
        if spelled != "cv":
            warn(
                f"As in R, default_control draws {number} plain folds even for method={method!r}. "
                f"Use train_control for real {method} resamples."
            )
    return train_control(method, number, **settings | control_args)


def default_metric(is_class: bool, is_binary: bool) -> Literal["ROC", "Accuracy", "RMSE"]:
    """The metric that lists and stacks tune by: "ROC", "Accuracy" or "RMSE"."""
    if not is_class:
        return "RMSE"
    return "ROC" if is_binary else "Accuracy"


def _check_unknown(unknown: Mapping[str, Any], as_r: bool) -> None:
    for name in unknown:
        known = list(inspect.signature(train_control).parameters)[:-1]
        problem = f"train_control has no argument {name!r}.{did_you_mean(name, known)}"
        # R fits its final model to the rows of indexFinal, so that one cannot be ignored.
        if not as_r or bare_name(name) == "indexfinal":
            raise UnknownArgumentError(problem)
        warn(f"{problem} It is ignored.")


def _read_spelling(given: Any, number: Any, has_index: bool, as_r: bool) -> tuple[Any, Any]:
    """The scheme and `number`. R draws by a name in any case, but not all else that it implies."""
    method = _checked_method(given)
    if method == "LOOCV" and given != method:
        as_in_r, effect = (UNPOOLED_LOOCV, number), "scores each left-out row alone"
    elif method in ("cv", "repeatedcv") and "cv" not in given and not (number or has_index):
        as_in_r, effect = (method, _FOLDS_IN_R_WITHOUT_CV), "draws 25 folds instead of 10"
    else:
        return method, number
    told = f"Under method={given!r}, R {effect}. The usual spelling is {method!r}."
    if as_r:
        warn(told)
        return as_in_r
    depart("scheme_case", told)
    return method, number


def _checked_method(method: Any) -> Any:
    if isinstance(method, str):
        spelled = {scheme.lower(): scheme for scheme in SCHEMES}
        return choice("method", spelled.get(method.lower(), method), SCHEMES)
    if isinstance(method, type) or not hasattr(method, "split"):
        raise ArgumentError(
            f"method must be one of {', '.join(SCHEMES)}, or a scikit-learn splitter such as "
            f"KFold(5), not {method!r}."
        )
    return method


def _saved_predictions(given: bool | str) -> str:
    if isinstance(given, bool | np.bool_):
        return "all" if given else "none"
    return choice("save_predictions", given, ("none", "final", "all"))


def _partitions(name: str, given: Any) -> Partitions | None:
    if given is None:
        return None
    if isinstance(given, np.ndarray | pd.DataFrame) or not np.iterable(given):
        raise ArgumentError(
            f"{name} must be a list with an array of row positions for each resample, not a "
            f"{type(given).__name__}. For a single resample pass [rows]; pass a splitter as method."
        )
    if hasattr(given, "items"):
        parts = Partitions({str(key): _positions(name, rows) for key, rows in given.items()})
    else:
        parts = Partitions.numbered("Resample", (_positions(name, rows) for rows in given))
    whole_number(f"The number of resamples in {name}", len(parts), 1, MOST_RESAMPLES)
    return parts


def _positions(name: str, rows: Any) -> IntArray:
    if isinstance(rows, tuple) and rows and np.ndim(rows[0]):
        raise ArgumentError(
            f"{name} holds (train, test) pairs. Pass the training rows as index and the test rows "
            "as index_out, or the splitter itself as method."
        )
    values = np.asarray(rows)
    if values.ndim != 1 or values.dtype.kind not in "iuf" or not values.size:
        hint = " Turn a mask into positions with np.flatnonzero." if values.dtype == bool else ""
        raise ArgumentError(
            f"Each entry of {name} must be a non-empty array of row positions, not "
            f"{np.array2string(values, threshold=6)}.{hint}"
        )
    if not (np.isfinite(values).all() and (values >= 0).all() and (values % 1 == 0).all()):
        raise ArgumentError(
            f"{name} must hold whole positions from 0 up. R's negative positions leave rows out; "
            "here, list the rows to use, for example with np.setdiff1d."
        )
    return values.astype(np.int64)


def _seeds(given: Any) -> tuple[IntArray, ...] | None:
    if given is None:
        return None
    if not np.iterable(given) or isinstance(given, str):
        raise ArgumentError(
            "seeds must be a list with the seeds of each resample, then one for the final model. "
            "To make a run repeatable, call pe.set_seed before it instead."
        )
    return tuple(
        np.array([whole_number("Each seed", s, -LARGEST_INTEGER, LARGEST_INTEGER) for s in row])
        for row in map(np.ravel, given)
    )


def _refuse_contradictions(control: TrainControl) -> None:
    index, index_out = control.index, control.index_out
    if index_out is not None and len(index_out) != len(index or ()):
        raise ArgumentError(
            f"index_out has {len(index_out)} resamples but index has {len(index or ())}. Give "
            "both, with one entry for each resample."
        )
    has_window = "initial_window" in control.resampling.settings
    if has_window and index is None:
        if control.initial_window is None:
            raise ArgumentError('method="timeslice" needs initial_window, in rows.')
        if control.groups is not None:
            raise ArgumentError(
                'method="timeslice" counts rows and cannot keep groups whole. Pass your own '
                "slices as index and index_out, together with groups."
            )
    elif not has_window and (control.initial_window or control.gap):
        raise ArgumentError('initial_window and gap are for method="timeslice"; set that too.')
