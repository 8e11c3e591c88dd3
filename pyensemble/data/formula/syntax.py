"""R's expression grammar: text to a tree, and a tree back to the text that R would print."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from pyensemble.core.errors import ArgumentError

MOST_CHARACTERS = 500_000
MOST_NESTING = 50

_TOKEN = re.compile(
    r"""(?P<space>\s+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>(?:(?:base|stats|splines)::)?(?:[^\W\d]|\.)[\w.\u0300-\u036f]*)
    |(?P<quoted>`(?:[^`\\]|\\.)*`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%in%|%/%|%%|\*\*|<=|>=|==|!=|[-+*/^:~<>&|!(),=])""",
    re.VERBOSE,
)
_PLAIN_NAME = re.compile(r"(?:[^\W\d_]|\.(?!\d))[\w.\u0300-\u036f]*")
_KEYWORDS = frozenset({"TRUE", "FALSE", "NA", "Inf", "NaN"})
_RESERVED = _KEYWORDS | {"if", "else", "repeat", "while", "function", "for", "next", "break"}
_RESERVED |= {"in", "NULL"}

_BINDING = {"|": 1, "&": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7, "%%": 7, "%/%": 7}
_BINDING |= {":": 8, "^": 10} | dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), 4)
_PREFIX_BINDING = {"!": 3, "+": 9, "-": 9}
_UNSPACED = ("/", "^", ":", "%%", "%/%")


@dataclass(frozen=True)
class Node:
    """A piece of a formula.

    `kind` is "name", "number", "text" or "keyword", with its spelling in `text`; "group" for
    parentheses; "prefix", with the operator in `text`; "call", with the function in `text` and
    each argument's name (or "") in `labels`; or "chain", a run of operands joined from left to
    right by the operators in `labels`. Chains keep a sum of thousands of terms one level deep.
    """

    kind: str
    text: str = ""
    parts: tuple["Node", ...] = ()
    labels: tuple[str, ...] = ()

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in reading order."""
        yield self
        for part in self.parts:
            yield from part.walk()


def parse(text: str) -> tuple[Node | None, Node]:
    """The two sides of a formula; the left is None if the formula starts with its tilde."""
    if len(text) > MOST_CHARACTERS:
        raise ArgumentError(
            f"The formula has {len(text):,} characters; the limit is {MOST_CHARACTERS:,}. "
            "Use '.' to stand for all other columns."
        )
    if "~" not in text:
        raise ArgumentError(
            f"{text[:80]!r} is not a formula, for it has no '~'. Write 'outcome ~ a + b', or "
            "'outcome ~ .' for all other columns."
        )
    return _Parser(text).formula()


def deparse(node: Node) -> str:
    """The node as R prints it, which is how model.matrix names columns."""
    parts = [deparse(part) for part in node.parts]
    match node.kind:
        case "name":
            return quoted_name(node.text)
        case "text":
            return '"' + _escaped(node.text, '"') + '"'
        case "group":
            return f"({parts[0]})"
        case "prefix":
            return node.text + parts[0]
        case "call":
            named = zip(node.labels, parts, strict=True)
            return f"{node.text}({', '.join(f'{k} = {v}' if k else v for k, v in named)})"
        case "chain":
            joints = ["", *(op if op in _UNSPACED else f" {op} " for op in node.labels)]
            return "".join(joint + part for joint, part in zip(joints, parts, strict=True))
    return node.text


def quoted_name(name: str) -> str:
    """A column's name, in backticks unless R could read it bare."""
    if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED:
        return name
    return f"`{_escaped(name, '`')}`"


def number_text(value: float) -> str:
    """A number in 15 digits, in the shorter of fixed and scientific notation, as R prints it."""
    if value in (float("inf"), float("-inf")):
        return "Inf" if value > 0 else "-Inf"
    mantissa, exponent = f"{value:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = len(mantissa.partition(".")[2]) - int(exponent)
    return min(f"{value:.{max(decimals, 0)}f}", f"{mantissa}e{exponent}", key=len)


def _escaped(text: str, quote: str) -> str:
    return text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")


def _unescaped(token: str) -> str:
    return re.sub(r"\\(.)", lambda m: {"n": "\n", "t": "\t"}.get(m[1], m[1]), token[1:-1])


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class _Parser:
    """Precedence climbing over R's operators."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*self._scan(), _Token("end", "", len(text))]
        self._at = 0
        self._depth = 0

    def formula(self) -> tuple[Node | None, Node]:
        left = None if self._next.text == "~" else self._expression(0)
        self._expect("~")
        right = self._expression(0)
        self._expect("")
        return left, right

    def _scan(self) -> Iterator[_Token]:
        at = 0
        while at < len(self._text):
            found = _TOKEN.match(self._text, at)
            if found is None:
                self._refuse(_Token("symbol", self._text[at], at))
            if found.lastgroup != "space":
                yield _Token(str(found.lastgroup), "^" if found[0] == "**" else found[0], at)
            at = found.end()

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self) -> _Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _expect(self, text: str) -> None:
        if self._next.text != text:
            self._refuse(self._next)
        self._take()

    def _expression(self, floor: int) -> Node:
        """Everything from here on that binds more tightly than `floor`."""
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise ArgumentError(
                f"The formula is nested more than {MOST_NESTING} levels deep, which is the limit. "
                "Compute the term as a column of the data."
            )
        node = self._operand()
        while (binding := _BINDING.get(self._next.text, 0)) > floor:
            parts, operators = [node], []
            while _BINDING.get(self._next.text) == binding:
                operators.append(self._take().text)
                # Powers alone group from the right.
                parts.append(self._expression(binding - (operators[-1] == "^")))
            if binding == _BINDING["<"] and len(operators) > 1:
                raise ArgumentError(
                    "A formula cannot chain comparisons. Write 'a < x & x < b' for 'a < x < b'."
                )
            node = Node("chain", parts=tuple(parts), labels=tuple(operators))
        self._depth -= 1
        return node

    def _operand(self) -> Node:
        token = self._take()
        if token.text in _PREFIX_BINDING:
            return Node("prefix", token.text, (self._expression(_PREFIX_BINDING[token.text]),))
        if token.text == "(":
            inner = self._expression(0)
            self._expect(")")
            return Node("group", parts=(inner,))
        match token.kind:
            case "number":
                return Node("number", number_text(float(token.text.removesuffix("L"))))
            case "text":
                return Node("text", _unescaped(token.text))
            case "quoted":
                return Node("name", _unescaped(token.text))
            case "name" if self._next.text == "(":
                return self._call(token.text)
            case "name":
                return Node("keyword" if token.text in _KEYWORDS else "name", token.text)
        self._refuse(token)

    def _call(self, function: str) -> Node:
        self._expect("(")
        parts: list[Node] = []
        labels = []
        while self._next.text != ")":
            if parts:
                self._expect(",")
            named = self._next.kind == "name" and self._tokens[self._at + 1].text == "="
            labels.append(self._take().text if named else "")
            self._at += named
            parts.append(self._expression(0))
        self._take()
        return Node("call", function, tuple(parts), tuple(labels))

    def _refuse(self, token: _Token) -> NoReturn:
        before = self._text[max(0, token.start - 40) : token.start]
        if token.kind == "end":
            raise ArgumentError(
                f"The formula ends too soon, after {before!r}. Add the missing term or ')'."
            )
        advice = {
            "$": "Name columns alone, as in 'y ~ x', and pass their table as data=.",
            "[": "Name columns alone, as in 'y ~ x', and select rows before passing data=.",
            "=": "Compare with '=='.",
        }.get(token.text, "Use R's syntax, with backticks around unusual names: `sale price`.")
        raise ArgumentError(
            f"The formula has an unexpected {token.text[:40]!r} after {before!r}. {advice}"
        )
