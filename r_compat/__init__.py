"""The bridge to the real caretEnsemble. Importing it needs no R; using it does."""

import importlib
from typing import Any

_EXPORTS = {
    "session": "RError",
    "frames": "to_r from_r_frame folds_to_r folds_from_r",
    "caret_methods": "r_method",
    "validation.workflow": "validate",
    "validation.report": "Validation",
    "importing": "from_r",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
