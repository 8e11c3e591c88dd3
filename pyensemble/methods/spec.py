"""A method together with its own training arguments: caretEnsemble's `caretModelSpec`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pyensemble.core.aliases import Estimator
from pyensemble.core.errors import ArgumentError
from pyensemble.data.names import unique_names
from pyensemble.methods.record import Method
from pyensemble.methods.registry import get_method

# The arguments of `train` that a spec may set for its own model. Any others are the learner's.
TRAIN_OPTIONS = frozenset(
    {"pre_process", "metric", "maximize", "tr_control", "tune_grid", "tune_length"}
    | {"weights", "columns", "formula", "recipe"}
)


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A method, and the arguments of `train` that apply to it alone."""

    method: Method
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        settings = "".join(f", {name}={_brief(value)}" for name, value in self.arguments.items())
        return f"caret_model_spec({self.method.name!r}{settings})"


MethodLike: TypeAlias = str | Method | ModelSpec | Estimator
"""A method's name or record, a spec, or a scikit-learn estimator."""

MethodsLike: TypeAlias = (
    MethodLike | Mapping[str, MethodLike] | Iterable[MethodLike | tuple[str, MethodLike]]
)
"""One method or several, which a dict or (name, method) pairs may name."""


def caret_model_spec(method: MethodLike = "rf", **train_args: object) -> ModelSpec:
    """Describe one member of a list, as caretEnsemble's `caretModelSpec`.

    Parameters
    ----------
    method : str, Method, ModelSpec or scikit-learn estimator
    **train_args
        Arguments of `train` for this member alone: `tune_grid`, `tune_length`, `pre_process`,
        `metric`, `maximize`, `tr_control`, `weights` and the method's own. `columns=[...]` or
        `formula="~ a + b"` gives the member its own predictors, and `recipe=` its own recipe.

    Examples
    --------
    >>> pe.caret_model_spec("rf", tune_grid={"mtry": 2}, ntree=100)
    caret_model_spec('rf', tune_grid={'mtry': 2}, ntree=100)
    """
    if isinstance(method, ModelSpec):
        return ModelSpec(method.method, {**method.arguments, **train_args})
    return ModelSpec(as_method(method), train_args)


def as_method(method: object) -> Method:
    """The record for a name, a record or a scikit-learn estimator."""
    if isinstance(method, Method):
        return method
    if isinstance(method, str):
        return get_method(method)
    if hasattr(method, "fit"):
        from pyensemble.methods.estimators import estimator_method

        return estimator_method(method)
    raise ArgumentError(
        'A method must be a name such as "rf", a caret_model_spec or a scikit-learn estimator, '
        f"not {_brief(method)}."
    )


def tune_check(tune_list: MethodsLike | None) -> dict[str, ModelSpec]:
    """Check a list of models and give each a name of its own, as caretEnsemble's `tuneCheck`.

    Parameters
    ----------
    tune_list : dict or list
        Specs, method names or estimators; in a list, also (name, model) pairs. An unnamed model
        takes its method's name, with ".1", ".2" added to repeats.

    Examples
    --------
    >>> list(pe.tune_check(["rf", "rf", ("tree", "rpart")]))
    ['rf', 'rf.1', 'tree']
    """
    specs = [(name, caret_model_spec(model)) for name, model in named_entries(tune_list)]
    names = unique_names(spec.method.name if name is None else name for name, spec in specs)
    return {name: spec for name, (_, spec) in zip(names, specs, strict=True)}


def named_entries(models: Any) -> list[tuple[str | None, Any]]:
    """(name or None, model) for a mapping, a list that may hold such pairs, or a single model."""
    if models is None:
        return []
    if isinstance(models, Mapping):
        return [(str(name), model) for name, model in models.items()]
    if isinstance(models, set | frozenset):
        raise ArgumentError("A set has no order, and the order decides the seeds. Pass a list.")
    if isinstance(models, str) or hasattr(models, "fit") or not isinstance(models, Iterable):
        models = [models]
    return [
        entry if isinstance(entry, tuple) and len(entry) == 2 else (None, entry) for entry in models
    ]


def _brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"<{type(value).__name__}>"
