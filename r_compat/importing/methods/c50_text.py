"""C5.0's model text as our trees and rule sets.

The text has a line for each node, rule or condition, of fields such as `att="age"`. Nodes come
before their branches. Every test has a first branch for "not applicable", which R never uses.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pyensemble.core.arrays import BoolArray
from pyensemble.data.design import Column
from pyensemble.learners.c50.rules import RuleSet
from pyensemble.learners.c50.structures import NONE
from pyensemble.learners.c50.tree import DecisionTree
from r_compat.importing.refusals import refuse, require_sound

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_FIELD = re.compile(rf"(?<!\w)(\w++)=({_QUOTED}(?:,{_QUOTED})*+)")
_LEAF, _BY_LEVEL, _BY_CUT, _BY_SUBSET = "0123"
_NOT_APPLICABLE = "N/A"


class Line:
    """One line's fields. A field holds a list of texts, and `elts` comes once for each branch."""

    def __init__(self, text: str) -> None:
        self._fields = [
            (name, [quoted[1:-1] for quoted in re.findall(_QUOTED, values)])
            for name, values in _FIELD.findall(text)
        ]

    def every(self, name: str) -> list[list[str]]:
        return [values for field, values in self._fields if field == name]

    def __getitem__(self, name: str) -> str:
        found = self.every(name)
        require_sound(found, "model text")
        return found[0][0]


class Names:
    """Finds what C5.0 wrote among our names. It adds backslashes, and shortens runs of spaces."""

    def __init__(self, names: Sequence[Hashable]) -> None:
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._positions.setdefault(self._key(str(name)), []).append(position)

    def __getitem__(self, written: str) -> int:
        found = self._positions.get(self._key(written), [])
        if len(found) != 1:
            refuse(f"its model text has the name {written!r}, which is not exactly one of its own")
        return found[0]

    @staticmethod
    def _key(name: str) -> str:
        return " ".join(name.replace("\\", "").split())


class _Node(NamedTuple):
    column: int
    cut: float
    levels: BoolArray
    label: int
    counts: list[float]


class ModelText:
    """Reads one trial after another. `declared` is the text in which R described the columns."""

    def __init__(
        self, text: str, declared: str, columns: Sequence[Column], classes: Sequence[Hashable]
    ) -> None:
        self._lines: Iterator[Line] = map(Line, text.split("\n")[1:])
        self._declared, self._columns, self._n_classes = declared, columns, len(classes)
        self._names, self._classes = Names([column.name for column in columns]), Names(classes)
        self._levels = [Names(column.levels or ()) for column in columns]
        self._width = max(len(column.levels or (0,)) for column in columns)
        self.n_trials = int(self._next()["entries"])

    def tree(self) -> DecisionTree:
        nodes: list[_Node] = []
        end: list[int] = []
        # The branches still to read, last first; a number closes the node at that position.
        waiting: list[BoolArray | int | None] = [np.zeros(self._width, bool)]
        while waiting:
            entry = waiting.pop()
            if isinstance(entry, int):
                end[entry] = len(nodes)
                continue
            line = self._next()
            if entry is None:
                if line["type"] != _LEAF or line.every("freq"):
                    refuse(f"it takes the value {_NOT_APPLICABLE!r} to mean not applicable")
                continue
            column, cut = (NONE, np.nan) if line["type"] == _LEAF else self._test(line)
            waiting += [len(nodes), *reversed(self._branches(line, column))]
            nodes.append(
                _Node(column, cut, entry, self._classes[line["class"]], self._counts(line))
            )
            end.append(0)
        return _assembled_tree(nodes, end)

    def rule_set(self) -> RuleSet:
        heading, rules, tests, starts = self._next(), [], [], [0]
        for _ in range(int(heading["rules"])):
            rules.append(self._next())
            tests += [self._condition(self._next()) for _ in range(int(rules[-1]["conds"]))]
            starts.append(len(tests))
        cover, correct = (np.array([r[key] for r in rules], np.float32) for key in ("cover", "ok"))
        require_sound(np.isfinite(cover + correct) & (np.minimum(cover, correct) >= 0), "rules")
        return RuleSet(
            start=np.array(starts, np.int64),
            column=np.array([test[0] for test in tests], np.int64),
            cut=np.array([test[1] for test in tests], np.float32),
            is_above=np.array([test[2] for test in tests], bool),
            levels=np.array([test[3] for test in tests], bool).reshape(len(tests), self._width),
            label=np.array([self._classes[rule["class"]] for rule in rules], np.int64),
            cover=cover,
            correct=correct,
            default=self._classes[heading["default"]],
            n_classes=self._n_classes,
        )

    def _next(self) -> Line:
        return next(self._lines, Line(""))

    def _test(self, line: Line) -> tuple[int, float]:
        column, kind = self._names[line["att"]], line["type"]
        cut = float(line["cut"]) if kind == _BY_CUT else np.nan
        if self._columns[column].levels is None:
            require_sound(not np.isnan(cut), "tests of numbers")
        else:
            require_sound(kind in (_BY_LEVEL, _BY_SUBSET), "tests of levels")
        return column, cut

    def _branches(self, line: Line, column: int) -> list[BoolArray | None]:
        """The levels that lead to each branch; None for the one that is not applicable."""
        kind = line["type"]
        if kind == _LEAF:
            return []
        subsets = line.every("elts")
        if kind == _BY_CUT:
            subsets = [[_NOT_APPLICABLE], [], []]
        elif kind == _BY_LEVEL:
            subsets = [[level] for level in (_NOT_APPLICABLE, *self._declared_levels(column))]
        require_sound(len(subsets) == int(line["forks"]), "branches")
        return [None if s == [_NOT_APPLICABLE] else self._marked(column, s) for s in subsets]

    def _declared_levels(self, column: int) -> list[str]:
        """C5.0's order of a column's levels, which for text is that of their first rows."""
        described = self._declared.split("\n\n", 1)[1].split("\n")[1 + column]
        return described.split(": ", 1)[1].removeprefix("[ordered]").rstrip(" ")[:-1].split(",")

    def _marked(self, column: int, levels: Sequence[str]) -> BoolArray:
        marked = np.zeros(self._width, bool)
        marked[[self._levels[column][level] for level in levels if level != _NOT_APPLICABLE]] = True
        return marked

    def _counts(self, line: Line) -> list[float]:
        if not line.every("freq"):
            return [0.0] * self._n_classes
        counts = [float(count) for count in line["freq"].split(",")]
        require_sound(len(counts) == self._n_classes, "class counts")
        return counts

    def _condition(self, line: Line) -> tuple[int, float, bool, BoolArray]:
        column, cut = self._test(line)
        if line["type"] == _BY_CUT:
            return column, cut, line["result"] == ">", self._marked(column, [])
        levels = [line["val"]] if line["type"] == _BY_LEVEL else line.every("elts")[0]
        return column, cut, False, self._marked(column, levels)


def _assembled_tree(nodes: list[_Node], end: list[int]) -> DecisionTree:
    column, cut, levels, label, counts = map(np.array, zip(*nodes, strict=True))
    counts = counts.astype(np.float32)
    weights = counts.cumsum(axis=1)[:, -1].copy()
    require_sound(np.isfinite(weights).all() and (counts >= 0).all(), "class counts")
    # Predictions divide by the weights of the root and of the splits.
    require_sound(weights[0] > 0 and (weights[column != NONE] > 0).all(), "class counts")
    return DecisionTree(
        column, cut.astype(np.float32), np.array(end), levels, label, counts, weights
    )
