"""Decides for each statement whether it is translated, snapshotted or left."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from r_compat.scripts.porting.provenance import Provenance, defined_function, is_model
from r_compat.scripts.porting.scope import OwnFunction, Scope, as_comments
from r_compat.scripts.porting.snapshots import Snapshots
from r_compat.scripts.porting.statements import NOT_PORTED, define, define_wrapper, translate
from r_compat.scripts.porting.tables.scores import with_summary_arguments
from r_compat.scripts.porting.tables.super_learner import own_wrapper
from r_compat.scripts.porting.trace import Data, Node, Statement, Trace
from r_compat.scripts.porting.values import Untranslatable, Value, kind_of, tidy
from r_compat.scripts.porting.vocabulary import FUNCTIONS

Fate = Literal["translated", "snapshotted", "left"]
_BUNDLED = {"iris": ((150, 5), "load_iris"), "Sonar": ((208, 61), "load_sonar")}
# A rule may meet a form of call that it did not foresee. That is no reason to stop.
_NO_TRANSLATION = (Untranslatable, LookupError, ValueError, TypeError, StopIteration)
FROZEN = "It depends on random draws, and will not follow a new seed."
_CLUSTERS = ("makeCluster", "makePSOCKcluster", "detectCores")


@dataclass
class Block:
    """One of R's top-level statements, in Python.

    `made` has the Python form of each R variable that it sets. `is_needed` marks a statement that
    is left although it is a model, a prediction or a result of one.
    """

    statement: Statement
    comments: list[str]
    lines: list[str] = field(default_factory=list)
    fate: Fate = "translated"
    reason: str = ""
    made: dict[str, Value] = field(default_factory=dict)
    from_model: bool = False
    from_draws: bool = False
    is_needed: bool = False
    starts_paragraph: bool = False


@dataclass(frozen=True)
class Program:
    blocks: list[Block]
    last_comments: list[str]
    files: dict[str, str]
    r_methods: list[str]


def translate_script(trace: Trace, refused: Mapping[int, str] | None = None) -> Program:
    """`refused` gives, by their numbers, the statements that are not to be translated, and why."""
    return _Writer(trace, refused or {}).program()


class _Writer:
    def __init__(self, trace: Trace, refused: Mapping[int, str]) -> None:
        self.trace, self.refused = trace, refused
        self.scope, self.snapshots = Scope(trace, FUNCTIONS), Snapshots()
        self.provenance = Provenance(trace.statements)
        self.definitions: list[tuple[Block, OwnFunction]] = []

    def program(self) -> Program:
        blocks, end = [], 0
        for statement in self.trace.statements:
            block = Block(statement, self._comments(end + 1, statement.lines[0]))
            block.starts_paragraph = (
                statement.lines[0] > end + 1 and end + 1 not in self.trace.comments
            )
            block.from_model = statement.number in self.provenance.from_models
            block.from_draws = statement.number in self.provenance.from_draws
            self._write(block)
            blocks.append(block)
            end = statement.lines[1]
        for block, function in self.definitions:
            self._finish_definition(block, function)
        self._mark_needed(blocks)
        last = self._comments(end + 1, max(self.trace.comments, default=0) + 1)
        return Program(blocks, last, self.snapshots.files, sorted(self.scope.r_methods))

    def _comments(self, start: int, stop: int) -> list[str]:
        """With the blank lines after them."""
        lines: list[str] = []
        for line in range(start, stop):
            lines += self.scope.take_comments([line]) or ([""] if lines and lines[-1] else [])
        return lines

    def _write(self, block: Block) -> None:
        scope, statement = self.scope, block.statement
        before = dict(scope.variables), dict(scope.comments), set(scope.r_methods)
        scope.lines, scope.wanted, scope.depth, scope.mask = [], [], 0, None
        try:
            if statement.number in self.refused:
                raise Untranslatable(self.refused[statement.number])
            self._translate(block)
        except _NO_TRANSLATION as reason:
            block.reason = (
                str(reason) if isinstance(reason, Untranslatable) else "this form of the call"
            )
            scope.variables.maps[:], scope.comments, scope.r_methods = [before[0]], *before[1:]
            self._fall_back(block)
        for name in statement.made.keys() & scope.variables.keys():
            value = scope.variables[name].having(type=statement.made[name])
            block.made[name] = scope.variables[name] = value

    def _translate(self, block: Block) -> None:
        scope, statement, node = self.scope, block.statement, block.statement.node
        if function := defined_function(node):
            self._define(block, node.arguments[0].name, function)
        elif (
            node.calls("<-", "=")
            and node.arguments[1].calls("Negate")
            and node.arguments[0].name in FUNCTIONS
        ):
            pass  # The table has its own rule for %ni% and the like.
        elif node.calls("data"):
            for name, data in self.trace.data(statement.number).items() if statement.saved else ():
                block.lines += self._load(block, name, data)
        elif not any(inner.calls(*_CLUSTERS) for inner in node.walk()):
            translate(scope, node, statement.visible)
            for name in dict.fromkeys(scope.wanted):
                kept = scope.variables[name]
                block.lines += self._load(block, name, self.trace.data(0)[name])
                scope.variables[name] = kept
            block.lines += scope.lines
            if any(inner.calls("assign") for inner in self.provenance.reached(node)):
                for name, seen in statement.made.items():
                    scope.variables.setdefault(name, Value(scope.python_name(name), kind_of(seen)))
            if not scope.lines and statement.drew:
                block.lines += self._stream(statement)
        self._place_comments(block)

    def _place_comments(self, block: Block) -> None:
        first, last = block.statement.lines
        if defined_function(block.statement.node):
            return
        inner = self.scope.take_comments(range(first, last + 1))
        if first == last and len(inner) == 1 and block.lines:
            block.lines[-1] += f"  {inner[0]}"
        else:
            block.comments += inner

    def _load(self, block: Block, name: str, data: Data) -> list[str]:
        ours = self.scope.python_name(name)
        shape, loader = _BUNDLED.get(name, (None, ""))
        if block.reason == "" and getattr(data, "shape", ()) == shape:
            value = Value(f"pe.datasets.{loader}()", "frame")
        else:
            value = self.snapshots.loading(ours, data)
            block.fate, block.reason = "snapshotted", block.reason or f"R's data set {name}"
        self.scope.variables[name] = value.having(code=ours)
        return [f"{ours} = {value.code}"]

    def _define(self, block: Block, name: str, function: Node) -> None:
        ours = self.scope.python_name(name)
        if wrapper := own_wrapper(self.scope, name, function):
            block.lines.append(f"{ours} = {wrapper}")
        elif {"Y", "X", "newX"} <= {node.label for node in function.arguments}:
            block.lines += define_wrapper(self.scope, name, function)
        else:
            self.scope.functions[name] = OwnFunction(ours, with_summary_arguments(function))
            self.definitions.append((block, self.scope.functions[name]))

    def _finish_definition(self, block: Block, function: OwnFunction) -> None:
        try:
            if not any(
                node.type.mode
                for node in function.node.arguments[-1].walk()
                if node.kind in ("call", "name")
            ):
                raise Untranslatable(
                    "a function that R never called, so that its types are unknown"
                )
            define(self.scope, function, {})
            block.lines = function.lines
            block.comments += self.scope.take_comments(
                range(block.statement.lines[0], block.statement.lines[1] + 1)
            )
        except _NO_TRANSLATION as reason:
            block.reason = str(reason) if isinstance(reason, Untranslatable) else "this function"
            self._leave(block)

    def _fall_back(self, block: Block) -> None:
        statement = block.statement
        self.scope.take_comments(range(statement.lines[0], statement.lines[1]))
        block.comments += self.scope.take_comments([statement.lines[1]])
        for name in () if self._only_adds_a_column(block) else statement.made:
            self.scope.variables.pop(name, None)
            self.scope.packaged.discard(name)
        if statement.saved and not block.from_model and self._can_save(statement):
            block.lines = as_comments(f"SAVED FROM R: no translation for {block.reason}.")
            block.lines += as_comments(FROZEN) if block.from_draws else []
            block.lines += as_comments(statement.source)
            for name, data in self.trace.data(statement.number).items():
                block.lines += self._load(block, name, data)
        else:
            self._leave(block)
            if predictions := self._predictions_shown(statement):
                block.lines += predictions
                self.provenance.models.discard(statement.number)
                return
        block.lines += self._stream(statement)

    def _only_adds_a_column(self, block: Block) -> bool:
        """The table is then still of use to what does not read that column."""
        node = block.statement.node
        if not (block.from_model and node.calls("<-", "=") and node.arguments[0].calls("$")):
            return False
        owner, column = node.arguments[0].arguments
        table = self.scope.variables.get(owner.name) if owner.kind == "name" else None
        return bool(table and table.kind == "frame" and column.name not in table.type.names)

    def _can_save(self, statement: Statement) -> bool:
        """A snapshot has its columns by name."""
        tables = [seen for seen in statement.made.values() if seen.is_a("data.frame")]
        return all(len(set(seen.names)) == len(seen.names) for seen in tables)

    def _predictions_shown(self, statement: Statement) -> list[str]:
        """The predictions and lines fitted in a plot or a printout that is left, which stay."""
        if any(seen.is_data or is_model(seen) for seen in statement.made.values()):
            return []
        calls = [
            node
            for node in self.provenance.reached(statement.node)
            if self.provenance.is_modelling(node)
        ]
        if not all(node.calls("predict", "lm", "glm") for node in calls):
            return []
        try:
            return [tidy(self.scope.raw(node).code) for node in calls]
        except _NO_TRANSLATION:
            return []

    def _leave(self, block: Block) -> None:
        block.fate = "left"
        block.lines = as_comments(f"{NOT_PORTED}: no translation for {block.reason}.", "")
        block.lines += as_comments(block.statement.source)

    def _stream(self, statement: Statement) -> list[str]:
        """The draws matter only if something draws again before the next seed."""
        following = (later for later in self.trace.statements[statement.number :] if later.drew)
        next_draw = next(following, None)
        if not statement.drew or next_draw is None or next_draw.node.calls("set.seed"):
            return []
        return self.snapshots.stream(statement)

    def _mark_needed(self, blocks: list[Block]) -> None:
        """What comes from a model may be left only if it is just printed or plotted."""
        only_shown: set[str] = set()
        for block in reversed(blocks):
            statement = block.statement
            if block.fate != "left" or defined_function(statement.node):
                continue
            results = {
                name for name, seen in statement.made.items() if seen.is_data or is_model(seen)
            }
            block.is_needed = statement.number in self.provenance.models or (
                block.from_model and bool(results - only_shown)
            )
            if not block.is_needed:
                only_shown |= self.provenance.read(statement.node) - set(statement.made)
