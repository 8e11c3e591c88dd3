"""The importable methods, gathered from this folder's files.

A file lists its records in `IMPORTERS`. In `NOT_IMPORTED` it may say, by name, why a built-in
method has none. A contract test holds every built-in method to one or the other.
"""

import functools
import importlib
import pkgutil
from types import ModuleType

from r_compat.importing import methods
from r_compat.importing.methods.record import Importer


@functools.cache
def importers() -> dict[str, Importer]:
    records = [record for family in _families() for record in getattr(family, "IMPORTERS", ())]
    return {name: record for record in records for name in record.methods}


def reasons_not_imported() -> dict[str, str]:
    stated = (getattr(family, "NOT_IMPORTED", {}) for family in _families())
    return {name: reason for reasons in stated for name, reason in reasons.items()}


def bare_importers() -> dict[str, Importer]:
    """By R's class."""
    return {record.bare.function: record for record in importers().values() if record.bare}


def _families() -> list[ModuleType]:
    found = pkgutil.iter_modules(methods.__path__, f"{methods.__name__}.")
    return [importlib.import_module(module.name) for module in found]
