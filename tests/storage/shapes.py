"""The fields of our saved classes, as declared in the source and as found in fitted models."""

import ast
import inspect
from functools import cache
from pathlib import Path

from pyensemble.storage import catalogue
from pyensemble.storage.own_types import declared_fields


@cache
def _classes_in(file):
    tree = ast.parse(Path(file).read_text(encoding="utf-8"))
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


@cache
def _assigned(kind):
    """The attributes that a class's own methods assign to."""
    return {
        node.attr
        for node in ast.walk(_classes_in(inspect.getfile(kind))[kind.__name__])
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", None) == "self"
    }


def source_fields():
    """By tag, every field that an instance can have, in whichever branch it is set."""
    found = {}
    for tag, address in catalogue.CLASSES.items():
        kind = catalogue.find(address)
        bases = [base for base in kind.__mro__ if base.__module__.startswith("pyensemble.")]
        found[tag] = sorted(set(declared_fields(kind)).union(*map(_assigned, bases)))
    return found


def fitted_fields(nodes):
    """{(tag, field, what it holds)} throughout a model's nodes."""

    def kind_of(part):
        if not isinstance(part, list):
            return type(part).__name__
        tag, parts = nodes[part[0]]
        if tag == "array":
            descriptor = nodes[parts[0][0]][1][0]
            return f"{len(parts) - 2}-d array of {descriptor[1]}"
        return tag

    return {
        (tag, name, kind_of(part))
        for tag, parts in nodes
        if isinstance(parts, dict)
        for name, part in parts.items()
    }
