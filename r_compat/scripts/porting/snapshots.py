"""Data and random draws that a port takes over from R's run."""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from r_compat.scripts.porting.trace import Data, State, Statement
from r_compat.scripts.porting.values import Value, dictionary, joined

_WORDS = 624
_MOST_BLOCKS = 2_000


@dataclass
class Snapshots:
    """The text of each file for the folder beside the port."""

    files: dict[str, str] = field(default_factory=dict)

    def _add(self, name: str, suffix: str, text: str) -> str:
        taken = {file.lower() for file in self.files}  # Some file systems ignore case.
        names = (f"{name}{f'-{n}' if n > 1 else ''}{suffix}" for n in range(1, len(taken) + 2))
        file = next(file for file in names if file.lower() not in taken)
        self.files[file] = text
        return f"SNAPSHOTS / {file!r}"

    def loading(self, name: str, data: Data) -> Value:
        if isinstance(data, dict):
            parts = {key: self.loading(name, part) for key, part in data.items()}
            return Value(dictionary(parts), "dict", parts=parts, element=next(iter(parts.values())))
        if isinstance(data, list):
            members = [self.loading(name, part) for part in data]
            return Value(f"[{joined(members)}]", "list", element=members[0])
        table = data.to_frame("value") if isinstance(data, pd.Series) else data
        path = self._add(name, ".json", _table_schema(table))
        code = f"pd.read_json({path}, orient='table', precise_float=True)"
        if isinstance(data, pd.DataFrame):
            return Value(code, "frame")
        whole = data.dtype.kind == "i"
        if len(data) == 1:
            return Value(f"{code}['value'].item()", "scalar", whole=whole)
        return Value(f"{code}['value']", "series", whole=whole)

    def stream(self, statement: Statement) -> list[str]:
        """Lines that leave the random stream where R's statement left it."""
        after = statement.state_after
        assert after is not None
        count = _draws_between(statement.state_before, after)
        if count is not None:
            return [f"pe.runif({count})  # R drew this many random numbers here."]
        path = self._add("stream", ".txt", "\n".join(map(str, after)))
        return [f"pe.rng.as_stream().state[:] = np.loadtxt({path})  # R's random state here."]


def _table_schema(table: pd.DataFrame) -> str:
    """pandas' typed JSON, which `to_json` would round to 15 digits."""
    has_labels = not isinstance(table.index, pd.RangeIndex)
    schema = pd.io.json.build_table_schema(table, index=has_labels)
    columns = table.reset_index() if has_labels else table
    rows = columns.astype(object).where(columns.notna(), None).to_dict("records")
    lines = ",\n".join(json.dumps(row, default=str) for row in rows)
    return f'{{"schema": {json.dumps(schema)}, "data": [\n{lines}\n]}}\n'


def _draws_between(before: State | None, after: State) -> int | None:
    """None if the stream was seeded anew. Unlike a state, a count can hold for another seed."""
    if before is None or len(before) != _WORDS + 1:
        return None
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": before[1:], "pos": _WORDS}}
    for blocks in range(_MOST_BLOCKS):
        if np.array_equal(twister.state["state"]["key"], after[1:]):
            count = blocks * _WORDS + int(after[0]) - int(before[0])
            return count if count >= 0 else None
        twister.random_raw(_WORDS)
    return None
