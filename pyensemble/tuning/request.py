"""One model's training arguments, checked before anything is drawn or fitted."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.errors import ArgumentError, UnknownArgumentError, did_you_mean, listing
from pyensemble.methods.grids import MOST_CANDIDATES
from pyensemble.methods.record import Candidate, Method
from pyensemble.methods.spec import ModelSpec
from pyensemble.methods.user_grid import own_spelling, read_grid
from pyensemble.resampling.control import TrainControl

# What a spec may set for its own model.
MODEL_ARGUMENTS = frozenset(
    {"pre_process", "metric", "maximize", "tr_control", "tune_grid", "tune_length"}
    | {"weights", "columns", "formula"}
)
# R's learners need these to keep quiet; ours print nothing anyway.
_QUIETENERS = ("verbose", "verbosity", "trace", "do_trace", "silent")
_CALL_ARGUMENTS = (
    *("data", "method", "na_action", "n_jobs", "progress", "rng", "cache_dir"),
    *("method_list", "tune_list", "continue_on_fail"),
    *("new_x", "new_y", "excluded_class_id", "original_features", "aggregate_resamples"),
)


@dataclass(frozen=True, eq=False)
class Request:
    """What the user asked of one model. None means "not given"."""

    name: str
    method: Method
    arguments: Mapping[str, Any]
    grid: list[Candidate] | None = None
    tune_length: int | None = None
    pre_process: Any = None
    metric: str | None = None
    maximize: bool | None = None
    tr_control: TrainControl | None = None
    weights: Any = None
    columns: Any = None
    formula: str | None = None

    @property
    def carried(self) -> Sequence[Hashable]:
        keeps = self.method.keeps_columns
        return keeps(self.grid) if keeps else ()


def read_requests(specs: Mapping[str, ModelSpec], shared: Mapping[str, Any]) -> list[Request]:
    """A request per spec. A shared learner argument goes to the methods that have it."""
    methods = [spec.method for spec in specs.values()]
    for name in shared:
        if not any(_accepts(method, name) for method in methods):
            raise _unknown_argument(name, methods)
    return [
        _read(
            name, spec.method, {k: v for k, v in shared.items() if _accepts(spec.method, k)}, spec
        )
        for name, spec in specs.items()
    ]


def check_control(control: Any) -> TrainControl | None:
    if control is not None and not isinstance(control, TrainControl):
        raise ArgumentError(
            f"tr_control must come from pe.train_control(...), not be a {type(control).__name__}."
        )
    return control


def _read(name: str, method: Method, shared: Mapping[str, Any], spec: ModelSpec) -> Request:
    given = {**shared, **spec.arguments}
    for argument in given:
        if not _accepts(method, argument):
            raise _unknown_argument(argument, [method])
    own = {key: given[key] for key in MODEL_ARGUMENTS if given.get(key) is not None}
    arguments = {
        spelled: value
        for key, value in given.items()
        if key not in MODEL_ARGUMENTS and (spelled := own_spelling(key, method.arguments))
    }
    grid = read_grid(own.pop("tune_grid"), method) if "tune_grid" in own else None
    if grid is not None:
        method = replace(method, parameters=tuple(grid[0]))
    if "tune_length" in own:
        own["tune_length"] = whole_number("tune_length", own["tune_length"], 1, MOST_CANDIDATES)
    if "maximize" in own:
        own["maximize"] = flag("maximize", own["maximize"])
    check_control(own.get("tr_control"))
    return Request(name, method, arguments, grid, **own)


def _accepts(method: Method, name: str) -> bool:
    return name in MODEL_ARGUMENTS or bool(own_spelling(name, [*method.arguments, *_QUIETENERS]))


def _unknown_argument(name: str, methods: Sequence[Method]) -> UnknownArgumentError:
    names = listing(dict.fromkeys(method.name for method in methods))
    own = sorted({argument for method in methods for argument in method.arguments})
    for method in methods:
        if parameter := own_spelling(name, method.parameters):
            return UnknownArgumentError(
                f"{name!r} is a tuning parameter of {method.name!r}. Set it through the grid: "
                f"tune_grid={{{parameter!r}: ...}}, with a value for each of "
                f"{listing(method.parameters)}."
            )
    if name in _CALL_ARGUMENTS:
        return UnknownArgumentError(
            f"{name!r} is not an argument here; it belongs to another call."
        )
    nearest = did_you_mean(name, [*own, *MODEL_ARGUMENTS, *_CALL_ARGUMENTS])
    return UnknownArgumentError(
        f"Unknown argument {name!r}.{nearest} The arguments of {names} are: "
        f"{listing(own, 30) or 'none'}."
    )
