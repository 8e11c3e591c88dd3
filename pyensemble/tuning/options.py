"""Checks each model's arguments, before anything is drawn or fitted."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.errors import ArgumentError, UnknownArgumentError, did_you_mean, listing
from pyensemble.methods.grids import MOST_CANDIDATES
from pyensemble.methods.record import Method
from pyensemble.methods.spec import TRAIN_OPTIONS, MethodLike, ModelSpec, caret_model_spec
from pyensemble.methods.user_grid import own_spelling, read_grid
from pyensemble.resampling.control import TrainControl
from pyensemble.tuning.stray_arguments import as_r_reads, warn_of_stray

# R's learners need these to keep quiet; ours print nothing anyway.
_QUIETENERS = ("verbose", "verbosity", "trace", "do_trace", "silent")
_CALL_ARGUMENTS = (
    *("data", "method", "na_action", "n_jobs", "progress", "rng", "cache_dir"),
    *("method_list", "tune_list", "continue_on_fail"),
    *("new_x", "new_y", "excluded_class_id", "original_features", "aggregate_resamples"),
)


def overridden(method: MethodLike, arguments: Mapping[str, Any], **options: object) -> ModelSpec:
    """The spec of a call that fits one model, where the call's arguments win over the spec's."""
    given = {name: value for name, value in options.items() if value is not None}
    return caret_model_spec(method, **given, **arguments)


def deferring(spec: ModelSpec, **shared: object) -> ModelSpec:
    """The spec without the options that the call gives with its data. `weights=False` stays."""
    replaced = {name for name, value in shared.items() if value is not None}
    kept = {k: v for k, v in spec.arguments.items() if k not in replaced or v is False}
    return ModelSpec(spec.method, kept)


def read_as_r(specs: Mapping[str, ModelSpec], shared: Mapping[str, Any]) -> dict[str, ModelSpec]:
    """The specs with the shared arguments, abbreviations completed and stray arguments left out."""
    read, unused = {}, list(shared)
    for name, spec in specs.items():
        kept = [key for key in (*shared, *spec.arguments) if _is_for_no_learner(key)]
        taken, left = as_r_reads(shared, spec.method, kept)
        own, strays = as_r_reads(spec.arguments, spec.method, kept)
        read[name] = ModelSpec(spec.method, taken | own)
        unused = [key for key in unused if key in left]
        for stray in strays:
            warn_of_stray(stray, [spec.method])
    for stray in unused:
        warn_of_stray(stray, [spec.method for spec in specs.values()])
    return read


def _is_for_no_learner(name: str) -> bool:
    return name in _CALL_ARGUMENTS or bool(own_spelling(name, _QUIETENERS))


def check_specs(specs: Mapping[str, ModelSpec], shared: Mapping[str, Any]) -> dict[str, ModelSpec]:
    """The checked specs. A shared argument goes to the methods that have it and do not set it."""
    methods = [spec.method for spec in specs.values()]
    for name in shared:
        if not any(_accepts(method, name) for method in methods):
            raise _unknown_argument(name, methods)
    checked = {}
    for name, spec in specs.items():
        taken = {key: value for key, value in shared.items() if _accepts(spec.method, key)}
        checked[name] = check_spec(ModelSpec(spec.method, {**taken, **spec.arguments}))
    return checked


def check_spec(spec: ModelSpec) -> ModelSpec:
    """The spec in our spelling, without options that are None, and with its grid as candidates."""
    method = spec.method
    for argument in spec.arguments:
        if not _accepts(method, argument):
            raise _unknown_argument(argument, [method])
    options = train_options(spec)
    arguments = {
        spelled: value
        for key, value in learner_arguments(spec).items()
        if (spelled := own_spelling(key, method.arguments))
    }
    if "tune_grid" in options:
        options["tune_grid"] = read_grid(options["tune_grid"], method)
        method = replace(method, parameters=tuple(options["tune_grid"][0]))
    if "tune_length" in options:
        length = options["tune_length"]
        options["tune_length"] = whole_number("tune_length", length, 1, MOST_CANDIDATES)
    if "maximize" in options:
        options["maximize"] = flag("maximize", options["maximize"])
    check_control(options.get("tr_control"))
    return ModelSpec(method, options | arguments)


def train_options(spec: ModelSpec) -> dict[str, Any]:
    """The arguments of `train` itself that the spec sets."""
    return {k: v for k, v in spec.arguments.items() if k in TRAIN_OPTIONS and v is not None}


def learner_arguments(spec: ModelSpec) -> dict[str, Any]:
    """The arguments that the spec has for its method, such as `ntree`."""
    return {k: v for k, v in spec.arguments.items() if k not in TRAIN_OPTIONS}


def carried_columns(checked: ModelSpec) -> Sequence[Hashable]:
    """The raw columns that the method needs beside its predictors."""
    keeps = checked.method.keeps_columns
    return keeps(checked.arguments.get("tune_grid")) if keeps else ()


def check_control(control: Any) -> TrainControl | None:
    if control is not None and not isinstance(control, TrainControl):
        raise ArgumentError(
            f"tr_control must come from pe.train_control(...), not be a {type(control).__name__}."
        )
    return control


def _accepts(method: Method, name: str) -> bool:
    return name in TRAIN_OPTIONS or bool(own_spelling(name, [*method.arguments, *_QUIETENERS]))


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
    nearest = did_you_mean(name, [*own, *TRAIN_OPTIONS, *_CALL_ARGUMENTS])
    return UnknownArgumentError(
        f"Unknown argument {name!r}.{nearest} The arguments of {names} are: "
        f"{listing(own, 30) or 'none'}."
    )
