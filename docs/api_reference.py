"""The API reference as Markdown, from signatures and numpydoc docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import pyensemble as pe
import r_compat

SECTIONS = {
    "rng": "Random numbers",
    "data": "Data, formulas and preprocessing",
    "resampling": "Partitions and controls",
    "methods": "Methods and specs",
    "tuning": "Fitting one model",
    "model": "Fitted models",
    "ensemble": "Lists and stacks",
    "subsets": "Mapped ensembles",
    "selection": "Feature selection",
    "metrics": "Metrics",
    "analysis": "Analysis",
    "plots": "Plots",
    "storage": "Saving",
    "core": "Settings and errors",
}
# Other modules call these, but users should not.
INTERNAL = {"predict_matrix", "predict_rows", "member_importance", "paired", "describe"}
HEADING = re.compile(r"^(\w+(?: \w+)?)\n-+\n", re.MULTILINE)


def main_reference() -> str:
    names = [name for name in pe.__all__ if not inspect.ismodule(getattr(pe, name))]
    by_folder: dict[str, list[str]] = {folder: [] for folder in SECTIONS}
    for name in names:
        by_folder[getattr(pe, name).__module__.split(".")[1]].append(name)
    loaders = [name for name in dir(pe.datasets) if name.startswith("load_")]
    sections = [_section(SECTIONS[folder], "pe", pe, found) for folder, found in by_folder.items()]
    sections.append(_section("SuperLearner", "pe.sl", pe.sl, pe.sl.__all__))
    sections.append(_section("Data sets", "pe.datasets", pe.datasets, loaders))
    sections.append(_section("The R bridge", "r_compat", r_compat, r_compat.__all__))
    return "\n\n".join(sections)


def learner_reference() -> str:
    return _section("Estimators", "pe.learners", pe.learners, pe.learners.__all__, members=False)


def _section(
    title: str, prefix: str, module: ModuleType, names: list[str], members: bool = True
) -> str:
    parts = [f"## {title}"]
    for name in sorted(names, key=str.casefold):
        value = getattr(module, name)
        parts += [f"### `{prefix}.{name}`", *_entry(name, value)]
        if members and inspect.isclass(value):
            parts += _members(value)
    return "\n\n".join(parts)


def _members(kind: type) -> Iterator[str]:
    hidden = {*INTERNAL, *getattr(kind, "__dataclass_fields__", ())}
    for name, member in inspect.getmembers(kind):
        if name.startswith("_") or name in hidden:
            continue
        function = member.fget if isinstance(member, property) else member
        ours = getattr(function, "__module__", None) or ""
        is_documented = inspect.isfunction(function) and function.__doc__
        if is_documented and ours.startswith(("pyensemble", "r_compat")):
            yield f"#### `{kind.__name__}.{name}`"
            yield from _entry(name, member)


def _entry(name: str, value: Any) -> Iterator[str]:
    is_built_for_users = not inspect.isclass(value) or "Parameters\n" in (value.__doc__ or "")
    if callable(value) and (is_built_for_users or hasattr(value, "get_params")):
        yield f"```\n{_signature(name, value)}\n```"
    summary, *rest = HEADING.split(inspect.getdoc(value) or "")
    yield summary.strip()
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        if heading == "Examples":
            yield f"```pycon\n{body.strip()}\n```"
        else:
            listed = heading in ("Parameters", "Attributes", "Returns", "Raises")
            yield f"**{heading}**\n\n{_items(body) if listed else body.strip()}"


def _signature(name: str, value: Any) -> str:
    parts: list[str] = []
    for parameter in inspect.signature(value).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(p[0] == "*" for p in parts):
            parts.append("*")
        text = str(parameter.replace(annotation=parameter.empty))
        parts += [re.sub(r"<function (\w+) at \w+>", r"\1", text)] * (text != "self")
    return textwrap.fill(f"{name}({', '.join(parts)})", 96, subsequent_indent="    ")


def _items(body: str) -> str:
    lines = []
    for item in re.split(r"\n(?=\S)", body.strip()):
        head, _, text = item.partition("\n")
        name, _, kind = head.partition(" : ")
        described = f"`{name}`" + f": {kind}" * bool(kind)
        lines.append(f"- {described}" + f" — {' '.join(text.split())}" * bool(text.strip()))
    return "\n".join(lines)
