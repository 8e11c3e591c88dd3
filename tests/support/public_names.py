"""The public names and their signatures, as a release has them.

`python -m tests.support.public_names`, run in a checkout of a release, prints its record for
tests/public/.
"""

import dataclasses
import importlib
import inspect
import json
import re
from pathlib import Path

PACKAGES = ("pyensemble", "pyensemble.learners", "pyensemble.datasets", "r_compat")
_OWN = ("pyensemble", "r_compat")
_DOCUMENTED_IMPORT = re.compile(r"from ((?:pyensemble|r_compat)\.[\w.]+) import ([\w, ]+)")


def find(address):
    module, _, path = address.partition(":")
    found = importlib.import_module(module)
    for name in path.split("."):
        is_field = dataclasses.is_dataclass(found) and name in found.__dataclass_fields__
        found = None if is_field else getattr(found, name)
    return found


def parameters(value):
    """[name, kind, default] for each parameter; None for what is not called."""
    if not callable(value) or (isinstance(value, type) and issubclass(value, BaseException)):
        return None
    return [
        [p.name, p.kind.name, None if p.default is p.empty else _text(p.default)]
        for p in inspect.signature(value).parameters.values()
    ]


def _text(default):
    return getattr(default, "__name__", None) or repr(default)


def _members(kind):
    for base in kind.__mro__:
        if base.__module__.startswith(_OWN):
            names = {*vars(base), *getattr(base, "__dataclass_fields__", ())}
            yield from (name for name in sorted(names) if not name.startswith(("_", "set_")))


def _addresses():
    for package in PACKAGES:
        module = importlib.import_module(package)
        names = getattr(module, "__all__", None) or [
            n for n in dir(module) if n.startswith("load_")
        ]
        yield from (f"{package}:{name}" for name in names)
    for page in [Path("README.md"), *Path("docs").glob("*.md"), *Path("vignettes").glob("*.ipynb")]:
        for module, names in _DOCUMENTED_IMPORT.findall(page.read_text(encoding="utf-8")):
            yield from (f"{module}:{name.strip()}" for name in names.split(","))


def record():
    found = {}
    for address in _addresses():
        value = find(address)
        if not any(value is find(known) for known in found if "." not in known.partition(":")[2]):
            members = _members(value) if isinstance(value, type) else ()
            found |= {f"{address}.{m}": parameters(find(f"{address}.{m}")) for m in members}
        found[address] = parameters(value)
    return found


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}:{json.dumps(value)}" for name, value in sorted(record().items()))
    print("{\n" + ",\n".join(lines) + "\n}")
