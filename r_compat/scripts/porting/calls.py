"""The record of a translatable R function, and a call of one with its arguments matched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from string import Formatter
from typing import TYPE_CHECKING, Any, Literal

from r_compat.scripts.porting.trace import Node, RType
from r_compat.scripts.porting.values import Kind, Untranslatable, Value, kind_of

if TYPE_CHECKING:
    from r_compat.scripts.porting.scope import Scope

Rule = Callable[["Call"], Value]
Evaluation = Literal["all", "first", "none"]


@dataclass(frozen=True)
class RFunction:
    """`parameters` are R's, in order. An argument that is not among them has no translation.

    `evaluates` says which arguments R evaluates as ordinary code, so that their types can be seen.
    `models` marks a function that fits or predicts, whose result is never snapshotted.
    """

    name: str
    parameters: Sequence[str]
    rule: Rule
    evaluates: Evaluation = "all"
    models: bool = False


@dataclass
class Topic:
    """A table of functions. Names and parameters are given as words with spaces between."""

    title: str
    functions: list[RFunction] = field(default_factory=list)

    def rule(
        self, names: str, parameters: str, evaluates: Evaluation = "all", models: bool = False
    ) -> Callable[[Rule], Rule]:
        def add(rule: Rule) -> Rule:
            for name in names.split():
                self.functions.append(RFunction(name, parameters.split(), rule, evaluates, models))
            return rule

        return add

    def template(
        self, names: str, parameters: str, code: str, kind: Kind | None = None, **flags: Any
    ) -> None:
        """A fixed translation, such as "{x.series}.cumsum()". It has its first argument's rows."""

        def rule(call: Call) -> Value:
            used = {part[1].split(".")[0] for part in Formatter().parse(code) if part[1]}
            values = {name: call[name] for name in call.function.parameters if name in used}
            made = call.result(code.format(**values), kind, **flags)
            first = next(iter(values.values()), made)
            if ".numeric}" in code:
                return first.numeric.but(made.code)
            is_parallel = first.is_pandas and kind is None and first.type.length == made.type.length
            return made.having(rows=first.rows) if is_parallel else made

        self.rule(names, parameters)(rule)


class Call:
    """Arguments are translated when asked for, by R's name for their parameter."""

    def __init__(self, scope: "Scope", node: Node, function: RFunction) -> None:
        self.scope, self.node, self.function = scope, node, function
        self.name, self.type = node.name, node.type
        self.nodes, self.dots = match_arguments(node, function.parameters)
        self._values: dict[str, Value] = {}
        self._positions = {id(given): at for at, given in enumerate(node.arguments)}

    def __contains__(self, parameter: str) -> bool:
        return parameter in self.nodes and self.nodes[parameter].kind not in ("null", "empty")

    def __getitem__(self, parameter: str) -> Value:
        return self.raw(parameter).counted

    def get(self, parameter: str, default: Any = None) -> Any:
        if parameter not in self:
            return default
        return self[parameter]

    def raw(self, parameter: str) -> Value:
        """The argument, in which positions may count from 0."""
        if parameter not in self.nodes:
            raise Untranslatable(f"{self.name}() without `{parameter}`")
        if parameter not in self._values:
            self._values[parameter] = self.scope.raw(self.nodes[parameter])
        return self._values[parameter]

    def option(self, parameter: str, default: Any = None) -> Any:
        """An argument that decides the translation, and so must be written out."""
        if parameter not in self:
            return default
        constant = self[parameter].constant
        if constant is None:
            raise Untranslatable(f"{self.name}() with a computed `{parameter}`")
        return constant

    def give(self, parameter: str, value: Value) -> None:
        """Put a translated value in an argument's place."""
        old = self.nodes.get(parameter, Node("null"))
        node = self.nodes[parameter] = self.scope.standing_for(value.having(type=old.type))
        self._positions[id(node)] = self.position(old)
        self._values.pop(parameter, None)

    def position(self, node: Node) -> int:
        """Where the script has this argument."""
        return self._positions.get(id(node), 0)

    def rest(self) -> list[Value]:
        return [self.scope.value(node) for node in self.dots]

    def result(self, code: str, kind: Kind | None = None, **flags: Any) -> Value:
        return Value(code, kind or kind_of(self.type), self.type).having(**flags)

    def refuse(self, what: str = "these arguments") -> Untranslatable:
        return Untranslatable(f"{self.name}() with {what}")

    def seen(self, parameter: str) -> RType:
        return self.nodes[parameter].type if parameter in self.nodes else RType()


def match_arguments(call: Node, parameters: Sequence[str]) -> tuple[dict[str, Node], list[Node]]:
    """R's matching: whole names, then beginnings of names, then positions. The rest are `...`."""
    leading = parameters[: parameters.index("...")] if "..." in parameters else parameters
    matched = {node.label: node for node in call.arguments if node.label in parameters}
    others = []
    for node in call.arguments:
        if node.label not in parameters:
            fits = [name for name in _free(leading, matched) if name.startswith(node.label)]
            if node.label and len(fits) == 1:
                matched[fits[0]] = node
            else:
                others.append(node)
    dots = []
    for node in others:
        if not node.label and not node.is_dots and (free := _free(leading, matched)):
            matched[free[0]] = node
        elif node.kind == "empty":
            continue
        elif "..." in parameters:
            dots.append(node)
        else:
            raise Untranslatable(f"{call.name}() with the argument `{node.label or node.text}`")
    return matched, dots


def _free(parameters: Iterable[str], matched: dict[str, Node]) -> list[str]:
    return [name for name in parameters if name not in matched]
