"""Method records hold functions, so a file holds only what it takes to find or make them again."""

from dataclasses import replace
from functools import partial
from types import MethodType
from typing import Any

from pyensemble.core.errors import StorageError
from pyensemble.methods.record import Method
from pyensemble.methods.registry import BUILT_IN, built_in_method, registered_method
from pyensemble.storage import catalogue
from pyensemble.storage.own_types import Fields

# What registering, or a user's grid, changes in a record. In a node they are named in brackets, to
# keep them apart from a factory's arguments.
_KEPT = ("name", "label", "parameters")


def method_node(method: Method) -> tuple[str, Fields]:
    """The tag and fields that stand for a record."""
    kept = {f"[{name}]": getattr(method, name) for name in _KEPT}
    if method.made_from and method.made_from[0] in catalogue.FACTORIES:
        factory, arguments = method.made_from
        named = {str(name): value for name, value in arguments.items()}
        return f"method.{factory}", named | kept
    own = registered_method(method.name)
    if own and _works_like(method, own):
        return "method.registered", kept
    if method.name in BUILT_IN and _works_like(method, built_in_method(method.name)):
        return "method", kept
    if _home(method.fit).startswith("r_compat"):
        raise StorageError(
            f"The method {method.name!r} is fitted in R, and its model exists only there. Leave "
            "that member out, or use one of pe.available_methods() in its place."
        )
    raise StorageError(
        f"The method {method.name!r} is your own, and a file holds no code. Pass it to "
        "pe.register_method under a name of its own, train with that name, and register it again "
        "before loading."
    )


def build_method(tag: str, fields: Fields) -> Method:
    """The record that `method_node` described."""
    kept = {name: fields.pop(f"[{name}]") for name in _KEPT}
    if tag in ("method", "method.registered"):
        record = _named(kept["name"], built_in=tag == "method")
    else:
        record = catalogue.find(catalogue.FACTORIES[tag.removeprefix("method.")])(**fields)
    unchanged = all(getattr(record, name) == value for name, value in kept.items())
    return record if unchanged else replace(record, **kept)


def is_method_tag(tag: str) -> bool:
    kind, _, source = tag.partition(".")
    return kind == "method" and source in ("", "registered", *catalogue.FACTORIES)


def _named(name: str, built_in: bool) -> Method:
    if built_in and name not in BUILT_IN:
        raise StorageError(f"This release has no method {name!r}. Upgrade pyensemble.")
    method = built_in_method(name) if built_in else registered_method(name)
    if method is None:
        raise StorageError(
            f"It needs your own method {name!r}. Call pe.register_method for it first, as before "
            "training."
        )
    return method


def _works_like(method: Method, known: Method) -> bool:
    """Whether it is the known record, or a copy of it such as pickle makes."""
    return _same(method.fit, known.fit) and _same(method.predict, known.predict)


def _same(one: Any, other: Any) -> bool:
    if one is other or type(one) is not type(other):
        return one is other
    if isinstance(one, partial):
        return _same((one.func, one.args, one.keywords), (other.func, other.args, other.keywords))
    if isinstance(one, MethodType):
        return _same((one.__func__, one.__self__), (other.__func__, other.__self__))
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, dict):
        return _same(list(one.items()), list(other.items()))
    if hasattr(one, "__dict__") and not hasattr(one, "__qualname__"):
        return _same(vars(one), vars(other))
    return (one == other) is True


def _home(function: Any) -> str:
    if isinstance(function, partial):
        return _home(function.func)
    return getattr(function, "__module__", None) or ""
