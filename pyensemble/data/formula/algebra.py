"""R's term algebra: from the right side of a formula to an ordered list of terms."""

from collections.abc import Iterable, Sequence

from pyensemble.core.errors import ArgumentError
from pyensemble.data.formula.syntax import Node, deparse

MOST_TERMS = 100_000
# Bounds the work of multiplying out, which repeated terms can make far larger than the result.
_MOST_WORK = 3_000_000

Term = frozenset[int]

_OPERATORS = frozenset({"+", "-", "*", "/", ":", "%in%", "^"})
_DOT = Node("name", ".")


class Expansion:
    """A formula multiplied out.

    Attributes
    ----------
    variables : each column or expression, numbered by first appearance, which is also the order
        in which R names the parts of an interaction.
    terms : tuples of those numbers; main effects first, then pairs, and so on.
    intercept : False after `- 1` or `+ 0`.
    bare_numbers : the 0s and 1s that were read as statements about the intercept.
    """

    def __init__(self, left: Node | None, right: Node, others: Sequence[str]) -> None:
        self.variables: dict[Node, int] = {} if left is None else {left: 0}
        self.intercept = True
        self.bare_numbers: set[str] = set()
        self._others = others
        self._work = 0
        ordered = sorted(self._expand(right, adding=True), key=len)
        self.terms = [tuple(sorted(term)) for term in ordered]

    def _expand(self, node: Node, adding: bool) -> list[Term]:
        if node == _DOT:
            self._spend(len(self._others))
            return [self._variable(Node("name", name)) for name in self._others]
        if node.kind == "group" or (node.kind, node.text) == ("prefix", "+"):
            return self._expand(node.parts[0], adding)
        if (node.kind, node.text) == ("prefix", "-"):
            self._expand(node.parts[0], not adding)
            return []
        if node.kind == "number" and node.text in ("0", "1"):
            self.intercept = adding == (node.text == "1")
            self.bare_numbers.add(node.text)
            return []
        if node.kind != "chain" or not _OPERATORS.issuperset(node.labels):
            _refuse_stray(node)
            return [self._variable(node)]
        if node.labels[0] in ("+", "-"):
            return self._sum(node, adding)
        terms = self._expand(node.parts[0], adding)
        for operator, part in zip(node.labels, node.parts[1:], strict=True):
            if operator == "^":
                terms = self._power(terms, part)
            else:
                terms = self._combine(operator, terms, self._expand(part, adding))
        return terms

    def _variable(self, node: Node) -> Term:
        return frozenset([self.variables.setdefault(node, len(self.variables))])

    def _sum(self, node: Node, adding: bool) -> list[Term]:
        terms: dict[Term, None] = {}
        for operator, part in zip(("+", *node.labels), node.parts, strict=True):
            if operator == "+":
                terms.update(dict.fromkeys(self._expand(part, adding)))
                _check_size(len(terms))
            else:
                for term in self._expand(part, not adding):
                    terms.pop(term, None)
        return list(terms)

    def _combine(self, operator: str, left: list[Term], right: list[Term]) -> list[Term]:
        if not left:
            return []
        match operator:
            case ":":
                return self._products(left, right)
            case "*":
                return _distinct([*left, *right, *self._products(left, right)])
            case "/":
                return _distinct([*left, *self._products([Term().union(*left)], right)])
        return self._products(left, [Term().union(*right)])

    def _power(self, base: list[Term], exponent: Node) -> list[Term]:
        power = float(exponent.text) if exponent.kind == "number" else 0.0
        if power < 1 or not power.is_integer():
            raise ArgumentError(
                f"In a formula '^' crosses terms, so it needs a whole number, not "
                f"{deparse(exponent)}. For arithmetic write I(x^{deparse(exponent)})."
            )
        terms = base
        for _ in range(int(power) - 1):
            previous, terms = terms, self._products(base, terms)
            if terms == previous:
                break
        return terms

    def _products(self, left: list[Term], right: list[Term]) -> list[Term]:
        self._spend(len(left) * sum(map(len, right)) + len(right) * sum(map(len, left)))
        return _distinct(first | second for first in left for second in right)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            _check_size(self._work)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    distinct: dict[Term, None] = {}
    for term in terms:
        distinct[term] = None
        _check_size(len(distinct))
    return list(distinct)


def _check_size(n_terms: int) -> None:
    if n_terms > MOST_TERMS:
        raise ArgumentError(
            f"The formula is too large to multiply out; the limit is {MOST_TERMS:,} terms. "
            "Cross fewer columns, or lower the power."
        )


def _refuse_stray(node: Node) -> None:
    if node.kind in ("number", "text", "keyword"):
        raise ArgumentError(
            f"{deparse(node)} is not a term. Put arithmetic inside I(), as in I(2 * x); a column "
            f"of that name needs backticks: `{node.text}`."
        )
    if node.kind == "chain" and "|" in node.labels:
        raise ArgumentError(
            f"The formula has {deparse(node)!r}, but random effects and conditioning are not "
            "supported. For a logical 'or', write I(a | b)."
        )
