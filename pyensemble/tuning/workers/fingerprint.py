"""A digest of everything that decides a fit, the same in every Python process."""

import dis
import functools
import hashlib
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_OWN_PACKAGES = ("pyensemble", "r_compat")
_CLASS_INTERNALS = ("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl")
_MEMOISED = type(functools.cache(len))


def fingerprint(value: Any) -> str:
    """Installed code counts by name and version; the user's own by what it says."""
    digest = hashlib.sha256()
    _Describer(SimpleNamespace(write=digest.update)).dump(value)
    return digest.hexdigest()


class _Describer(pickle.Pickler):
    """Writes a pickle that is only ever hashed, so stand-ins may replace what pickles badly."""

    def __init__(self, sink: Any) -> None:
        super().__init__(sink, protocol=5)
        self.fast = True  # Otherwise the bytes depend on which equal strings are one object.
        # Each definition is held on to, so that no other can come to have its id.
        self._described: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, set | frozenset):
            return sorted(map(fingerprint, value))
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            content = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8).data).digest()
            return str(value.dtype), value.shape, content
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, MappingProxyType):
            return dict(value)
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return (value.func,)
        if isinstance(value, _MEMOISED):  # pickle would give only its name.
            return (value.__wrapped__,)
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        if isinstance(value, ModuleType):
            return value.__name__, _version(value.__name__) or _source(value)
        if isinstance(value, FunctionType | type):
            return value.__module__, value.__qualname__, self._definition(value)
        return None

    def _definition(self, value: FunctionType | type) -> Any:
        if id(value) in self._described:
            return self._described[id(value)][0]
        home, name = _origin(value)
        version = _version(home)
        if version and "<" not in name:  # "<locals>" and "<lambda>" identify nothing.
            return version
        self._described[id(value)] = len(self._described), value
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _CLASS_INTERNALS}
            return value.__bases__, members
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        used = version or (vars(value), _used_by(value, enclosed))
        return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, used


def _origin(value: FunctionType | type) -> tuple[str | None, str]:
    """Where it was written and as what. `functools.wraps` gives a function another's names."""
    is_exported = getattr(sys.modules.get(value.__module__), value.__qualname__, None) is value
    if isinstance(value, type) or is_exported:
        return value.__module__, value.__qualname__
    return value.__globals__.get("__name__", "__main__"), value.__code__.co_qualname


def _used_by(function: FunctionType, enclosed: list[Any]) -> list[Any]:
    """The globals that it names, and what it names in the user's modules that it can reach."""
    codes = list(_with_inner(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += [module for code in codes for module in _imported(code, function.__globals__)]
    waiting, searched = [*used, *enclosed], set()
    while waiting:
        module = waiting.pop()
        if isinstance(module, ModuleType) and module not in searched:
            searched.add(module)
            members = {} if _version(module.__name__) else vars(module)
            found = [members[name] for name in names if name in members]
            used += found
            waiting += found
    return used


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _imported(code: CodeType, namespace: dict[str, Any]) -> Iterator[ModuleType]:
    """The modules of its own import statements, which may not have run yet."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):
                yield __import__(step.argval, namespace, None, members.argval, level.argval)


def _source(module: ModuleType) -> bytes:
    path = getattr(module, "__file__", None)
    return Path(path).read_bytes() if path else b""


@functools.cache
def _version(module_name: str | None) -> str | None:
    """The version of an installed module's package; None for the user's own code."""
    top = (module_name or "builtins").partition(".")[0]
    if top in _OWN_PACKAGES:
        return str(sys.modules["pyensemble"].__version__)
    package = sys.modules.get(top)
    path = Path(getattr(package, "__file__", None) or "")
    if _PACKAGE_FOLDERS & set(path.parts) and top != "__main__":
        return str(getattr(package, "__version__", None) or path.stat().st_mtime)
    is_standard = top in sys.stdlib_module_names or path.is_relative_to(
        sysconfig.get_path("stdlib")
    )
    return sys.version if is_standard and top != "__main__" else None
