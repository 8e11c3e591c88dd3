"""Other people's classes and functions. A file holds their names, and the user must trust those.

An estimator's attributes are saved like any other value, since they may hold pandas objects, which
skops cannot write, or our own classes, which need their stable tags. What is not plain attributes
(trees, sparse matrices, loss functions) goes through skops.
"""

import copyreg
import importlib
import inspect
import io
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import sklearn
from sklearn.base import BaseEstimator

from pyensemble.core.errors import ArgumentError, StorageError

_LEFT_TO_SKOPS = ("builtins", "numpy", "scipy", "pandas")
# Every selector holds one of these, which only compute statistics of arrays.
_COLUMN_SCORES = frozenset(
    f"sklearn.feature_selection.{name}"
    for name in (
        *("f_classif", "f_regression", "chi2", "r_regression"),
        *("mutual_info_classif", "mutual_info_regression"),
    )
)


class Untrusted(NamedTuple):
    """Takes the place of a value that cannot be built without trusting these names."""

    names: frozenset[str]


class Trust:
    """The classes and functions that the user allows a file to name."""

    def __init__(self, trusted: Any) -> None:
        if isinstance(trusted, str) or callable(trusted):
            trusted = [trusted]
        entries = list(trusted) if isinstance(trusted, Iterable) else [trusted]
        if not all(isinstance(entry, str) or hasattr(entry, "__qualname__") for entry in entries):
            raise ArgumentError(
                f"trusted must list classes, functions or their full names, not {trusted!r}. Load "
                "without it to see which ones the file needs."
            )
        self._given = {".".join(_address(e)): e for e in entries if not isinstance(e, str)}
        self._names = {*self._given, *(entry for entry in entries if isinstance(entry, str))}
        self._names |= {f"{e.__module__}.{e.__qualname__}" for e in self._given.values()}

    def find(self, module: str, name: str) -> Any:
        """The class or function. Nothing is imported for a name that is not trusted."""
        full_name = f"{module}.{name}"
        if full_name in self._given:
            return self._given[full_name]
        if known := _scikit_learn_class(module, name):
            return known
        if full_name not in self._names and full_name not in _COLUMN_SCORES:
            return Untrusted(frozenset([full_name]))
        try:
            return reduce(getattr, name.split("."), importlib.import_module(module))
        except (ImportError, AttributeError) as error:
            raise StorageError(
                f"It needs {full_name}, which cannot be imported ({error}). Install or define it."
            ) from error

    def unpack(self, packed: bytes) -> Any:
        """What `pack` was given."""
        import skops.io

        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                raise ValueError("a part for skops is compressed twice")
        needed = skops.io.get_untrusted_types(data=packed)
        if lacking := frozenset(needed) - self._names:
            return Untrusted(lacking)
        return skops.io.loads(packed, trusted=needed)


def is_named(value: Any) -> bool:
    """Whether it is a class or a function, and so is saved as its name."""
    if isinstance(value, type) or inspect.isfunction(value):
        return True
    owner = getattr(value, "__self__", None)
    is_unbound = inspect.isroutine(value) and (owner is None or inspect.ismodule(owner))
    return is_unbound and hasattr(value, "__module__")


def importable_address(value: Any) -> tuple[str, str]:
    """The module and name under which a later session can find a class or function."""
    module, name = _address(value)
    with suppress(KeyError, AttributeError):
        if reduce(getattr, name.split("."), sys.modules[module]) is value:
            return module, name
    if "<" not in name:
        raise StorageError(
            f"{module}.{name} has been redefined or removed since the model was made. Train again."
        )
    what = "A lambda" if name.endswith("<lambda>") else f"{name}, defined inside a function,"
    raise StorageError(
        f"{what} cannot be found again by name, and a file holds no code. Define it at the top "
        "level of a module, train with that, and load with trusted=[it]. For a mapping, a "
        "column's name or pe.ColumnBins needs no code."
    )


def has_plain_state(value: Any) -> bool:
    """Whether an empty instance and its attributes are all there is to it."""
    kind = type(value)
    package = kind.__module__.partition(".")[0]
    if package in _LEFT_TO_SKOPS:
        return False
    try:
        make, arguments, *rest = value.__reduce_ex__(2)
    except Exception:  # Classes refuse in many ways, which skops will report.
        return False
    if make is not vars(copyreg)["__newobj__"] or len(arguments) > 1 or any(rest[1:]):
        return False
    if package != "sklearn" or _scikit_learn_class(*_address(kind)):
        return True
    # skops knows which of scikit-learn's helpers are safe, but not the estimators within them.
    return any(isinstance(part, BaseEstimator) for part in getattr(value, "__dict__", {}).values())


def state_of(instance: Any) -> Any:
    """What `restore` needs. Metadata requests point back at their owner, and serve only to fit."""
    state = instance.__getstate__()
    if isinstance(instance, BaseEstimator) and isinstance(state, dict):
        return {name: value for name, value in state.items() if name != "_metadata_request"}
    return state


def restore(kind: Any, state: Any) -> Any:
    """An instance of a trusted class, from what its `__getstate__` returned."""
    instance = kind.__new__(kind)
    if state is not None and hasattr(instance, "__setstate__"):
        instance.__setstate__(state)
    else:
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        for name, value in {**(attributes or {}), **slots}.items():
            object.__setattr__(instance, name, value)
    if isinstance(instance, BaseEstimator):
        _add_new_parameters(instance)
    return instance


def pack(value: Any, check: bool) -> bytes:
    """A value in skops' format. With `check`, it is refused unless skops can also read it."""
    import skops.io

    try:
        packed: bytes = skops.io.dumps(value)
        if b'"__module__": "pyensemble.' in packed:
            raise ValueError("it holds a pyensemble object, which only a plain attribute can")
        if check:
            skops.io.loads(packed, trusted=skops.io.get_untrusted_types(data=packed))
    except Exception as error:
        raise StorageError(
            f"A {'.'.join(_address(type(value)))} is not plain data, and skops cannot store it "
            f"({error}). Leave it out, or use joblib.dump, whose files run code when loaded."
        ) from error
    return packed


def _address(value: Any) -> tuple[str, str]:
    module, name = value.__module__, value.__qualname__
    # scikit-learn moves its classes between private modules.
    public = ".".join(module.split(".")[:2])
    if module.startswith("sklearn.") and getattr(sys.modules.get(public), name, None) is value:
        return public, name
    return module, name


def _scikit_learn_class(module: str, name: str) -> type | None:
    """One of the public estimators or splitters, which need no trust."""
    package, _, part = module.partition(".")
    if package != "sklearn" or part not in sklearn.__all__ or name.startswith("_"):
        return None
    try:
        found = getattr(importlib.import_module(module), name, None)
    except ImportError:
        return None
    if not (isinstance(found, type) and found.__module__.startswith("sklearn.")):
        return None
    return found if issubclass(found, BaseEstimator) or hasattr(found, "get_n_splits") else None


def _add_new_parameters(estimator: BaseEstimator) -> None:
    """Parameters that another version of its library lacked take their defaults."""
    for name, parameter in inspect.signature(type(estimator)).parameters.items():
        if parameter.default is not parameter.empty and not hasattr(estimator, name):
            setattr(estimator, name, parameter.default)
