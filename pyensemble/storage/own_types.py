"""The fields of the classes in `catalogue`: taking an instance apart, and building one."""

import dataclasses
import inspect
from functools import cache, cached_property
from typing import Any

from sklearn.base import BaseEstimator

Fields = dict[str, Any]

_ITEMS = "[items]"


def fields_of(value: Any) -> Fields:
    """An instance's state, without what it merely caches."""
    kind: type = type(value)
    if _is_record(kind):
        return {name: getattr(value, name) for name in declared_fields(kind)}
    fields = {
        name: field
        for name, field in value.__getstate__().items()
        if not isinstance(getattr(kind, name, None), cached_property)
    }
    return {**fields, _ITEMS: list(value)} if isinstance(value, list) else fields


def build(kind: Any, fields: Fields) -> Any:
    """An instance with this state. Its `__init__` is not run, so nothing is computed again."""
    declared = set(declared_fields(kind))
    unknown = set(fields) - declared if _is_record(kind) else set()
    if wrong := (declared - set(fields)) | unknown:
        raise ValueError(f"the fields of a {kind.__name__} differ in {sorted(wrong)}")
    if issubclass(kind, tuple):
        return kind(**fields)
    instance = kind.__new__(kind)
    if isinstance(instance, list):
        instance.extend(list.copy(fields.pop(_ITEMS)))
    vars(instance).update(fields)
    return instance


@cache
def declared_fields(kind: Any) -> tuple[str, ...]:
    """The fields that every instance has: a record's all, and an estimator's parameters."""
    if issubclass(kind, BaseEstimator):
        return tuple(inspect.signature(kind).parameters)
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return tuple(getattr(kind, "_fields", ()))


def default_fields(kind: Any) -> Fields:
    """The declared fields that have a default, with that default."""
    if dataclasses.is_dataclass(kind):
        return {
            field.name: field.default_factory()
            if callable(field.default_factory)
            else field.default
            for field in dataclasses.fields(kind)
            if callable(field.default_factory) or field.default is not dataclasses.MISSING
        }
    parameters = inspect.signature(kind).parameters if declared_fields(kind) else {}
    return {name: p.default for name, p in parameters.items() if p.default is not p.empty}


def _is_record(kind: type) -> bool:
    is_declared = dataclasses.is_dataclass(kind) or issubclass(kind, tuple)
    return is_declared and not issubclass(kind, BaseEstimator)
