"""Translating expressions: names, constants, and calls by way of the tables."""

import keyword
import math
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from r_compat.scripts.porting.calls import Call, RFunction
from r_compat.scripts.porting.trace import ASSIGNMENTS, Node, Trace
from r_compat.scripts.porting.values import Untranslatable, Value, literal, tidy

# What the generated code itself needs.
_RESERVED = (
    *("pe", "pd", "np", "r_compat", "SNAPSHOTS", "Path", "scipy", "sm"),
    *("dataclasses", "math", "os", "re", "tempfile", "time"),
    *("bool", "dict", "enumerate", "float", "int", "len", "list", "max", "min", "object"),
    *(
        "iter",
        "next",
        "map",
        "format",
        "globals",
        "isinstance",
        "functools",
        "itertools",
        "operator",
        "passed_on",
    ),
    *("print", "range", "round", "str", "sum", "type", "zip"),
)
_MAKING_GAPS = ("bind_rows", "merge", "left_join", "na_if", "lag", "lead", "case_when")
_CONSTANTS = {
    "T": literal(True),
    **{
        f"method.{name}": literal(f"method.{name}")
        for name in ("NNLS", "NNLS2", "NNloglik", "CC_LS", "CC_nloglik", "AUC")
    },
    "F": literal(False),
    **{
        f"{name}Funcs": literal(f"{name}Funcs")
        for name in ("rf", "lm", "lr", "lda", "nb", "treebag", "caret")
    },
    **{
        f"{name}SBF": literal(f"{name}SBF")
        for name in ("rf", "lm", "lda", "nb", "treebag", "caret")
    },
    "pi": Value("math.pi", "scalar"),
    "letters": Value("list('abcdefghijklmnopqrstuvwxyz')", "list"),
    "LETTERS": Value("list('ABCDEFGHIJKLMNOPQRSTUVWXYZ')", "list"),
    **{
        name: Value(f"pe.{ours}", "object")
        for name, ours in {
            "twoClassSummary": "two_class_summary",
            "multiClassSummary": "multi_class_summary",
            "defaultSummary": "default_summary",
            "prSummary": "pr_summary",
            "mnLogLoss": "mn_log_loss",
        }.items()
    },
}


@dataclass
class OwnFunction:
    """A function of the script. Its `lines` are written at its first use, when kinds are known."""

    name: str
    node: Node
    lines: list[str] = field(default_factory=list)
    is_local: bool = False
    returns: Value | None = None
    parameters: dict[str, Value] = field(default_factory=dict)


class Scope:
    """The variables that the Python has so far, and the lines of the statement in hand."""

    def __init__(self, trace: Trace, table: Mapping[str, RFunction]) -> None:
        self.table, self.comments = table, dict(trace.comments)
        self.variables: ChainMap[str, Value] = ChainMap()
        self.functions: dict[str, OwnFunction] = {}
        self.lines: list[str] = []
        self.returned: list[Value] = []
        self.r_methods: set[str] = set()
        self.mask: Value | None = None
        self.sample_kind: Value | None = None
        self.saved_files: set[str] = set()
        self.packaged = set(trace.packaged)
        self.wanted: list[str] = []  # Those of `packaged` that must be loaded for this statement.
        self.wrappers: set[str] = set()
        self.depth = 0
        nodes = [node for statement in trace.statements for node in statement.node.walk()]
        self.assignments = [node.arguments for node in nodes if node.calls(*ASSIGNMENTS, "<<-")]
        self.modified = {target.root.name for target, _ in self.assignments if target.arguments}
        # Once it has had a gap, a column of R's integers holds floats here.
        self.makes_gaps = any(node.kind == "na" or node.calls(*_MAKING_GAPS) for node in nodes)
        self._has_row_ids = any(map(_gives_row_ids, nodes))
        self.asked_names = {n.arguments[0].name for n in nodes if n.calls("names") and n.arguments}
        self.texts = {node.name for node in nodes if node.kind == "character"}
        self._r_names = {node.name for node in nodes if node.kind == "name"}
        self._given: dict[str, Value] = {}
        self._names: dict[str, str] = {}

    def python_name(self, name: str) -> str:
        if name not in self._names:
            ours = re.sub(r"\W", "_", name.removeprefix("."), flags=re.ASCII)
            ours = ours if ours.isidentifier() else f"_{ours}"
            while self._is_taken(ours) or (ours != name and ours in self._r_names):
                ours += "_"
            self._names[name] = ours
        return self._names[name]

    def _is_taken(self, name: str) -> bool:
        return name in _RESERVED or keyword.iskeyword(name) or name in self._names.values()

    def spare_name(self, wish: str) -> str:
        """A name for a lambda or a comprehension, which hides no variable."""
        while wish in self._r_names or self._is_taken(wish):
            wish += "_"
        return wish

    def new_name(self, wish: str) -> str:
        name = self._names[f" {len(self._names)}"] = self.spare_name(wish)
        return name

    def emit(self, code: str) -> None:
        self.lines.append(tidy(code))

    def stored(self, value: Value, wish: str) -> Value:
        """The value in a variable if it draws or is long, so that its code can be used twice."""
        draws = value.type.drew and not tidy(value.code).isidentifier()
        if self.depth or not (draws or len(tidy(value.code)) > 60):
            return value
        name = self.new_name(wish)
        self.emit(f"{name} = {value}")
        return value.having(code=name)

    @contextmanager
    def inner(self, variables: Mapping[str, Value], mask: Value | None = None) -> Iterator[None]:
        """Inside an expression that has variables of its own, or sees the columns of `mask`."""
        outer = self.variables, self.mask, self.depth
        self.variables = self.variables.new_child(dict(variables))
        self.mask, self.depth = mask or self.mask, self.depth + 1
        try:
            yield
        finally:
            self.variables, self.mask, self.depth = outer

    def value(self, node: Node) -> Value:
        return self.raw(node).counted

    def raw(self, node: Node) -> Value:
        """As `value`, but positions may count from 0."""
        if node.kind == "call":
            made = self._call(node)
        elif node.kind == "character" and node.name in self.wrappers:
            made = Value(self.python_name(node.name), "scalar")
        else:
            made = self._variable(node) if node.kind == "name" else _constant(node)
        return made.having(type=node.type) if node.type.mode else made

    def _variable(self, node: Node) -> Value:
        from r_compat.scripts.porting.statements import define

        if node.name in self._given:
            return self._given[node.name]
        if node.name in self.variables:
            return self.variables[node.name]
        if node.name in self.functions:
            define(self, self.functions[node.name], {})
            return Value(self.functions[node.name].name, "object")
        if node.name in _CONSTANTS:
            return _CONSTANTS[node.name]
        if node.name in self.packaged:
            self.wanted.append(node.name)
            self.variables.maps[-1][node.name] = Value(self.python_name(node.name), "frame")
            return self.variables[node.name]
        raise Untranslatable(f"`{node.name}`, which the port does not have")

    def _call(self, node: Node) -> Value:
        from r_compat.scripts.porting.statements import call_own, translate

        if node.calls("<-") and not self.depth:  # As an argument.
            translate(self, node)
            target, source = node.arguments
            while source.calls("<-"):
                source = source.arguments[1]
            return self.raw(target if source.kind == "call" else source)
        if node.name in self.functions:
            return call_own(self, self.functions[node.name], node)
        if node.name not in self.table:
            raise Untranslatable(f"{node.name}()" if node.name else "a computed function")
        function = self.table[node.name]
        return function.rule(Call(self, node, function))

    def standing_for(self, value: Value, label: str = "") -> Node:
        """A node that translates to this value."""
        name = f" value {len(self._given)}"
        self._given[name] = value
        return Node("name", name, label, type=value.type)

    def source_of(self, node: Node) -> Node:
        """The expression behind a variable that the script assigns just once."""
        sources = [source for to, source in self.assignments if to.root.name == node.name]
        return sources[0] if node.kind == "name" and len(sources) == 1 else node

    @property
    def numbers_rows(self) -> bool:
        """Whether row names that are numerals count the rows, as our labels do from 0."""
        return not self._has_row_ids

    def holds_text(self, source: Node) -> bool:
        """Whether text is later put into the variable that this is assigned to."""
        names = {to.name for to, made in self.assignments if made is source}
        later = [made for to, made in self.assignments if to.arguments and to.root.name in names]
        return any(made.type.mode == "character" for made in later)

    def take_comments(self, lines: Iterable[int]) -> list[str]:
        texts = [self.comments.pop(line) for line in lines if line in self.comments]
        return [comment for text in texts for comment in as_comments(text, prefix="")]


def _gives_row_ids(node: Node) -> bool:
    """Whether this names rows by numbers of the data's own."""
    if node.calls(*ASSIGNMENTS) and node.arguments[0].calls("rownames", "row.names"):
        labels = node.arguments[1].type
        return labels.numerals or labels.mode in ("integer", "double")
    is_named = node.name.startswith("read.") and any(a.label == "row.names" for a in node.arguments)
    return is_named and not node.type.row_labels


def as_comments(text: str, prefix: str = "# ") -> list[str]:
    """Whatever ends a line for Python starts a new comment, so that text never becomes code."""
    lines = [prefix + line for line in text.splitlines()]
    return [(line if line.startswith("#") else f"# {line}").rstrip() for line in lines]


def _constant(node: Node) -> Value:
    if node.kind in ("double", "integer"):
        number = float(node.name)
        if math.isinf(number):
            return Value("np.inf", "scalar")
        return literal(int(number) if number.is_integer() and number < 1e15 else number)
    if node.kind == "character":
        return literal(node.name)
    if node.kind == "logical":
        return literal(node.name == "TRUE")
    if node.kind in ("na", "null"):
        return Value("np.nan", "scalar") if node.kind == "na" else Value("None", "object")
    raise Untranslatable("an empty or complex argument")
