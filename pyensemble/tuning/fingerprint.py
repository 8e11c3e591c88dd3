"""A digest of everything that decides a fit, the same in every Python process."""

import functools
import hashlib
import pickle
import sys
import sysconfig
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_OWN_PACKAGES = ("pyensemble", "r_compat")
_CLASS_INTERNALS = ("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl")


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
        self._described: set[int] = set()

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
        if isinstance(value, staticmethod | classmethod):
            return (value.__func__,)
        if isinstance(value, ModuleType):
            return value.__name__, _version(value.__name__) or _source(value)
        if isinstance(value, FunctionType | type):
            return value.__module__, value.__qualname__, self._definition(value)
        return None

    def _definition(self, value: FunctionType | type) -> Any:
        if id(value) in self._described:
            return None
        version = _version(value.__module__)
        if version and "<locals>" not in value.__qualname__:
            return version
        self._described.add(id(value))
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _CLASS_INTERNALS}
            return value.__bases__, members
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        names = () if version else sorted(_names(value.__code__) & value.__globals__.keys())
        used = [value.__globals__[name] for name in names]
        return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, used


def _names(code: CodeType) -> set[str]:
    inner = [_names(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)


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
