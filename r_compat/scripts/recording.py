"""What one run of a script did, in the same form for R and Python, and its JSON file."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from pyensemble.core.errors import StorageError
from r_compat.scripts.sources import Source
from r_compat.scripts.values import Value, value_from_json, value_to_json
from r_compat.validation.checks import EXACT

FORMAT = "pyensemble script recording 1"
MODEL_KINDS = ("train", "list", "stack", "fit", "super learner", "penalty", "selection")

Arguments = dict[str, list[Any] | None]


@dataclass(frozen=True)
class Leeway:
    """How far the methods behind a result may be from R, by their parity grades.

    `statistical` names those that agree only within R's own spread between seeds.
    """

    tolerance: float = EXACT
    statistical: tuple[str, ...] = ()
    same_draws: bool = True
    note: str = ""

    def __or__(self, other: "Leeway") -> "Leeway":
        return Leeway(
            max(self.tolerance, other.tolerance),
            tuple(dict.fromkeys([*self.statistical, *other.statistical])),
            self.same_draws and other.same_draws,
            self.note or other.note,
        )


@dataclass(frozen=True, eq=False)
class RecordedModel:
    """One fitted model. `stages` is in the order of events; only a list's members have a name."""

    name: str
    stages: dict[str, Value]
    classes: list[str] | None = None
    settings: Arguments = field(default_factory=dict)
    leeway: Leeway = field(default_factory=Leeway)


@dataclass(frozen=True, eq=False)
class Call:
    """One modelling call.

    Attributes
    ----------
    before, after : R's `.Random.seed` in base64, or None while the stream has no state.
    inputs : its "data", "outcome" and "weights", where known.
    arguments : None stands for one that is too long to show.
    late_in : the function of which it is an argument, if that had drawn before evaluating it.
    """

    kind: str
    function: str
    line: int
    before: str | None
    after: str | None
    inputs: dict[str, Value]
    arguments: Arguments
    models: list[RecordedModel]
    value: Value
    late_in: str | None = None
    leeway: Leeway = field(default_factory=Leeway)
    departures: tuple[str, ...] = ()


def total_leeway(calls: Iterable[Call]) -> Leeway:
    """That of a value which may have been computed from any of these calls."""
    return reduce(or_, (call.leeway for call in calls), Leeway())


@dataclass(frozen=True, eq=False)
class Variable:
    """A top-level variable's last value, which it got on `line`, after `step` calls.

    `typed` has the line on which each column got its type and levels. A `volatile` value
    may come from the clock or a temporary path. An `unordered` one comes from a model's rows for
    each resample, which R lists in no particular order.
    """

    value: Value
    first_line: int
    line: int
    typed: dict[str, int]
    step: int
    volatile: bool = False
    unordered: bool = False


class Draw(NamedTuple):
    """The stream moved on this line, after `step` calls and outside any of them."""

    line: int
    step: int


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """One run of a script: its modelling calls in the order in which they returned."""

    source: Source
    calls: list[Call]
    variables: dict[str, Variable]
    draws: list[Draw]
    warnings: list[str]
    versions: dict[str, str]
    seconds: float

    def save(self, path: str | Path) -> Path:
        """Write the recording as JSON. It holds the script and its data."""
        written = {"format": FORMAT, **_plain(self)}
        Path(path).write_text(json.dumps(written, separators=(",", ":")), encoding="utf-8")
        return Path(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote. Nothing in the file is run."""
        try:
            written = json.loads(Path(path).read_text(encoding="utf-8"))
            if written["format"] != FORMAT:
                raise ValueError(f"its format is {written['format']!r}")
            source = written["source"]
            return cls.of(Source(source["name"], source["text"], tuple(source["cells"])), written)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StorageError(
                f"{Path(path).name} is not a recording that this version reads ({error!r}). "
                "Make one with `python -m r_compat check SCRIPT.R SCRIPT.py --save-recording FILE`."
            ) from error

    @classmethod
    def of(cls, source: Source, written: Mapping[str, Any]) -> Self:
        variables = {
            name: Variable(
                **one | {"value": value_from_json(one["value"]), "typed": dict(one["typed"])}
            )
            for name, one in dict(written["variables"]).items()
        }
        return cls(
            source,
            [_call(call) for call in written["calls"]],
            variables,
            [Draw(**draw) for draw in written["draws"]],
            written["warnings"],
            written["versions"],
            written["seconds"],
        )

    def __repr__(self) -> str:
        return f"<Recording of {self.source.name}: {len(self.calls)} calls>"


def _plain(thing: Any) -> Any:
    if is_dataclass(thing):
        return {part.name: _plain_field(thing, part.name) for part in fields(thing)}
    if isinstance(thing, Draw):
        return thing._asdict()
    if isinstance(thing, dict):
        return {name: _plain(part) for name, part in thing.items()}
    return [_plain(part) for part in thing] if isinstance(thing, list | tuple) else thing


def _plain_field(record: Any, name: str) -> Any:
    content = getattr(record, name)
    if name in ("inputs", "stages"):
        return {key: value_to_json(value) for key, value in content.items()}
    return value_to_json(content) if name == "value" else _plain(content)


def _values(written: Any) -> dict[str, Value]:
    # R writes a list without entries as [], whether or not it would have had names.
    values = {name: value_from_json(value) for name, value in dict(written).items()}
    return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame | dict)}


def _call(written: Mapping[str, Any]) -> Call:
    models = [
        RecordedModel(
            model["name"],
            _values(model["stages"]),
            model["classes"],
            dict(model["settings"]),
            Leeway(**model.get("leeway", {})),
        )
        for model in written["models"] or ()
    ]
    return Call(
        kind=written["kind"],
        function=written["function"],
        line=written["line"],
        before=written["before"],
        after=written["after"],
        inputs=_values(written["inputs"]),
        arguments=dict(written["arguments"] or {}),
        models=models,
        value=value_from_json(written["value"]),
        late_in=written["late_in"],
        leeway=Leeway(**written.get("leeway", {})),
        departures=tuple(written.get("departures", ())),
    )
