"""What trace.R wrote down about a run: statements, types, data and random states."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Data = pd.DataFrame | pd.Series | list[Any] | dict[str, Any]
State = NDArray[np.uint32]
# The variant of an lm or a glm that has an offset or no predictors.
STATSMODELS = "statsmodels"
ASSIGNMENTS = ("<-", "=")
_VECTOR_MODES = ("logical", "integer", "double", "character", "factor", "date", "mixed")


@dataclass(frozen=True)
class RType:
    """What R saw of a value. In a loop, `length` is the largest and the mode may be "mixed"."""

    classes: Sequence[str] = ()
    mode: str = ""
    length: int = 0
    dim: Sequence[int] = ()
    named: bool = False
    names: Sequence[str] = ()
    modes: Sequence[str] = ()
    groups: Sequence[str] = ()
    member: "RType | None" = None
    texts: Sequence[str] = ()
    fractions: Sequence[bool] = ()
    fractional: bool = False
    has_na: bool = False
    repeats: bool = False
    negative: bool = False
    row_labels: bool = False
    n_levels: int = 0
    numerals: bool = False
    variant: str = ""
    predicts: bool = False
    drew: bool = False
    visits: int = 0

    def column(self, name: str) -> "RType":
        if name not in self.names or not self.modes:
            return RType()
        position = list(self.names).index(name)
        return RType(mode=self.modes[position], fractional=self.fractions[position])

    def is_a(self, *classes: str) -> bool:
        return any(name in self.classes for name in classes)

    @property
    def is_atomic(self) -> bool:
        return self.mode in _VECTOR_MODES

    @property
    def is_text(self) -> bool:
        return self.mode in ("character", "factor")

    @property
    def is_data(self) -> bool:
        return self.is_atomic or self.is_a("data.frame")


@dataclass(frozen=True)
class Node:
    """A call, a name or a constant. `label` is its name as an argument; `name` its own text."""

    kind: str
    name: str = ""
    label: str = ""
    text: str = ""
    arguments: Sequence["Node"] = ()
    lines: Sequence[int] = ()
    type: RType = field(default_factory=RType)

    def calls(self, *names: str) -> bool:
        return self.kind == "call" and self.name in names

    @property
    def is_dots(self) -> bool:
        return self.kind == "name" and self.name == "..."

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.arguments[:1] if self.calls("$", "@") else self.arguments:
            yield from argument.walk()

    def typed(self, types: Mapping[str, RType]) -> "Node":
        """With these types for the names that R was not watched reading."""
        if self.kind == "name" and not self.type.mode and self.name in types:
            return replace(self, type=types[self.name])
        return replace(self, arguments=[argument.typed(types) for argument in self.arguments])

    @property
    def root(self) -> "Node":
        """The variable that an assignment to this changes."""
        return self.arguments[0].root if self.kind == "call" and self.arguments else self

    @property
    def bare(self) -> "Node":
        """Without parentheses."""
        return self.arguments[0].bare if self.calls("(") else self


@dataclass(frozen=True)
class Statement:
    number: int
    node: Node
    source: str
    lines: Sequence[int]
    visible: bool
    made: dict[str, RType]
    saved: Sequence[str]
    state_before: State | None
    state_after: State | None

    @property
    def drew(self) -> bool:
        return not np.array_equal(np.asarray(self.state_before), np.asarray(self.state_after))


@dataclass(frozen=True)
class Trace:
    folder: Path
    statements: list[Statement]
    comments: dict[int, str]
    packaged: Sequence[str]

    def data(self, number: int) -> dict[str, Data]:
        """The data that a statement made; for 0, the packages' data sets that the script names."""
        saved = json.loads((self.folder / f"data-{number}.json").read_text("utf-8"))
        return {name: _data(entry) for name, entry in saved.items()}


def read_trace(folder: Path) -> Trace:
    run = json.loads((folder / "trace.json").read_text("utf-8"))
    types = {int(key): _type(entry) for key, entry in dict(run["types"]).items()}
    # .Random.seed starts with the generator's kind, and then has the position and 624 words.
    states = [text and np.frombuffer(base64.b64decode(text), "<u4")[1:] for text in run["states"]]
    statements = [
        Statement(
            number,
            _node(entry["node"], types),
            entry["source"],
            entry["lines"],
            entry["visible"],
            {name: _type(made) for name, made in (entry["made"] or {}).items()},
            entry["saved"] or (),
            states[number - 1],
            states[number],
        )
        for number, entry in enumerate(run["statements"], 1)
    ]
    return Trace(folder, statements, dict(run["comments"]), run["packaged"] or ())


def _type(entry: dict[str, Any]) -> RType:
    given = {key: value for key, value in entry.items() if value is not None}
    if "member" in given:
        given["member"] = _type(given["member"])
    return RType(**given)


def _node(entry: dict[str, Any], types: dict[int, RType]) -> Node:
    is_constant = entry["kind"] in _VECTOR_MODES
    unseen = RType(mode=entry["kind"], length=1) if is_constant else RType()
    return Node(
        entry["kind"],
        entry.get("name", ""),
        entry.get("label", ""),
        entry.get("text", ""),
        [_node(argument, types) for argument in entry.get("arguments", ())],
        entry.get("lines") or (),
        types.get(entry["id"], unseen),
    )


def _data(entry: dict[str, Any]) -> Data:
    if entry["kind"] == "list":
        parts = [_data(part) for part in entry["parts"]]
        return dict(zip(entry["names"], parts, strict=True)) if entry["names"] else parts
    table = pd.DataFrame(dict(enumerate(map(_column, entry["parts"]))))
    if entry["rows"]:
        table.index = pd.Index(entry["rows"])
    elif entry.get("numbers"):  # Rows' labels count from 0 here.
        table.index = pd.Index(entry["numbers"]) - 1
    return table[0] if entry["kind"] == "vector" else table.set_axis(entry["names"], axis=1)


def _column(entry: dict[str, Any]) -> pd.Series:
    mode = entry["mode"]
    if mode == "character":
        return pd.Series(entry["values"], dtype=object).infer_objects()
    values = pd.Series(np.frombuffer(base64.b64decode(entry["values"]), "<f8"))
    if mode == "factor":
        codes = values.fillna(0).astype(int) - 1
        levels = pd.Index(entry["levels"] or [])
        return pd.Series(pd.Categorical.from_codes(codes, levels, entry["ordered"]))
    if mode == "date":
        return pd.to_datetime(values, unit="s")
    if mode == "logical":
        return values.astype("boolean" if values.hasnans else "bool")
    return values.astype("int64") if mode == "integer" and not values.hasnans else values
