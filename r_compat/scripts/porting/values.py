"""A translated expression: its Python code, and what kind of object that code makes."""

import ast
import keyword
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from r_compat.scripts.porting.trace import RType

# Matrices and two-way tables are frames, and named vectors are Series.
Kind = Literal["scalar", "list", "array", "series", "frame", "dict", "object"]


_RESPELLED = {
    "rowIndex": "row_index",
    "freqRatio": "freq_ratio",
    "percentUnique": "percent_unique",
    "zeroVar": "zero_var",
}


class Untranslatable(Exception):
    """Says what has no translation. The statement is then snapshotted or left."""


@dataclass(frozen=True)
class Value:
    """In an f-string it is its code in parentheses; `tidy` later drops the needless ones.

    Attributes
    ----------
    rows
        Stands for a pandas index. pandas joins by label where R joins by position, so two values
        meet with their labels only if they have the same `rows`.
    from_zero
        It holds positions, each one less than in R.
    whole
        It holds Python's integers.
    respelled
        Its labels, such as tuning parameters, have Python's spelling.
    is_empty
        It is a table without rows or columns, which a loop is to fill.
    span
        For `a:b`, the two ends.
    parts, element
        What is known of a list's named members, and of any member.
    """

    code: str
    kind: Kind
    type: RType = field(default_factory=RType)
    rows: object = field(default_factory=object)
    from_zero: bool = False
    whole: bool = False
    respelled: bool = False
    is_empty: bool = False
    span: "tuple[Value, Value] | None" = None
    parts: Mapping[str, "Value"] = field(default_factory=dict)
    element: "Value | None" = None

    def __format__(self, _: str) -> str:
        return f"({self.code})"

    def but(self, code: str, kind: Kind | None = None, **changes: Any) -> "Value":
        """Other code for the same rows."""
        return Value(code, kind or self.kind, self.type, self.rows).having(**changes)

    def having(self, **changes: Any) -> "Value":
        return replace(self, **changes)

    def spelled(self, name: str) -> str:
        """What R's name for a column or part is here."""
        return parameter_name(name) if self.respelled else name

    @property
    def is_pandas(self) -> bool:
        return self.kind in ("series", "frame")

    @property
    def is_vector(self) -> bool:
        return self.kind in ("list", "array", "series")

    @property
    def constant(self) -> Any:
        """The value of a literal, or None."""
        try:
            return ast.literal_eval(tidy(self.code))
        except ValueError:
            return None

    @property
    def counted(self) -> "Value":
        """With positions counted from 1, as the numbers that they are in R."""
        if not self.from_zero or self.kind == "dict" or self.element:
            return self
        return self.but(f"{self.numeric} + 1", self.numeric.kind, whole=True)

    @property
    def numeric(self) -> "Value":
        """Able to do arithmetic."""
        if self.span:
            return self.but(f"np.arange({_range(*self.span)})", "array", whole=True)
        if self.kind == "list":
            return self.having(code=f"np.array({self})", kind="array")
        return self

    @property
    def series(self) -> "Value":
        """Able to use pandas' methods."""
        if self.is_pandas:
            return self
        if self.kind == "object":
            raise Untranslatable(f"this use of a {' '.join(self.type.classes[:1])} object")
        return self.having(code=f"pd.Series({self})", kind="series", span=None, rows=object())

    @property
    def unlabelled(self) -> "Value":
        if not self.is_pandas:
            return self.numeric
        method = (
            "array"
            if self.type.mode in ("factor", "mixed") and self.kind == "series"
            else "to_numpy()"
        )
        return self.having(code=f"{self}.{method}", kind="array")

    @property
    def listed(self) -> "Value":
        """Something to loop over, also where R has a vector of one."""
        if self.kind == "scalar":
            return self.having(code=f"[{self}]", kind="list")
        return self.having(code=f"{self}.values()", kind="list") if self.kind == "dict" else self

    @property
    def single(self) -> "Value":
        """A scalar if R had just one value, as in a column of a table with one row."""
        if (
            self.kind not in ("series", "array")
            or self.type.length != 1
            or self.type.mode == "list"
        ):
            return self
        return self.having(code=f"{self}.item()", kind="scalar")

    @property
    def integer(self) -> "Value":
        if self.whole:
            return self
        if self.kind == "scalar":
            return self.but(f"int({self})", whole=True)
        return self.but(f"{self.numeric}.astype(int)", self.numeric.kind, whole=True)

    def widened(self, new: "Value") -> "Value":
        """Able to hold `new`. R turns integers into fractions by itself, and pandas does not."""
        is_number = self.type.mode in ("integer", "double") and not new.type.is_text
        is_number |= self.type.mode == "mixed" and new.type.mode == "double"
        if not is_number or self.type.fractional or new.whole or new.code == "np.nan":
            return self
        return self.having(code=f"{self}.astype(float)")

    def beside(self, other: "Value") -> "Value":
        """Safe to combine with `other` row by row."""
        is_safe = not (self.is_pandas and other.is_pandas) or self.rows is other.rows
        return self if is_safe else self.unlabelled


# What a member of a list of resamples is.
ROWS = Value("", "array", from_zero=True, whole=True)


def as_positions(folds: Value) -> Value:
    """A list of R's row numbers, counted from 0."""
    if folds.element and folds.element.from_zero:
        return folds
    return Value(f"[np.asarray(rows) - 1 for rows in {folds.listed}]", "list", element=ROWS)


def with_valid_rows(settings: dict[str, Value]) -> dict[str, Value]:
    """SuperLearner's folds, if they are among these settings, counted from 0."""
    if "validRows" not in settings or settings["validRows"].code == "None":
        return settings
    return settings | {"validRows": as_positions(settings["validRows"])}


def kind_of(seen: RType) -> Kind:
    """The usual Python form of an R value."""
    # For several classes, gbm and glmnet predict a matrix with a third dimension of length 1.
    is_matrix = len(seen.dim) > 1 and seen.dim[1] > 1 and list(seen.dim[2:]) in ([], [1])
    if seen.is_a("data.frame") or (seen.is_atomic and is_matrix):
        return "frame"
    if seen.is_atomic:
        return "scalar" if seen.length == 1 else "series"
    if list(seen.classes) == ["list"]:
        return "dict" if seen.named else "list"
    return "object"


def literal(constant: object) -> Value:
    return Value(repr(constant), "scalar", whole=type(constant) is int)


def span(first: Value, last: Value) -> Value:
    ends = first.integer, last.integer
    return Value(f"range({_range(*ends)})", "list", whole=True, span=ends)


def _range(first: Value, last: Value) -> str:
    return f"{first}, {last} + 1"


def part_of(whole: Value, name: str) -> Value:
    part = whole.parts[name]
    return part if whole.code.startswith("{") else part.having(code=f"{whole}[{name!r}]")


def joined(values: Iterable[object]) -> str:
    return ", ".join(f"{value}" for value in values)


def dictionary(entries: Mapping[str, object]) -> str:
    return "{" + joined(f"{key!r}: {value}" for key, value in entries.items()) + "}"


def keywords(entries: Mapping[str, object]) -> list[str]:
    """Keyword arguments; a name that Python cannot spell stays text."""
    return [
        f"{key}={value}" if is_name(key) else f"**{dictionary({key: value})}"
        for key, value in entries.items()
    ]


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def parameter_name(name: str) -> str:
    """A tuning parameter: `n.trees` is `n_trees`, and `C` stays."""
    name = _RESPELLED.get(name) or name.removeprefix(".").replace(".", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def argument_name(name: str) -> str:
    """`trControl` is `tr_control`."""
    if name in ("C", "fL"):
        return name
    return parameter_name(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


class _Folder(ast.NodeTransformer):
    """Works out what counting from 0 leaves behind, such as `n + 1 - 1` and `x[0:n]`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        base, offset = _offset(node)
        if base is node:
            return node
        if base is None:
            return ast.parse(str(offset), mode="eval").body
        sign = ast.Add() if offset > 0 else ast.Sub()
        return ast.BinOp(base, sign, ast.Constant(abs(offset))) if offset else base

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        if ast.unparse(node.func) == "range" and node.args[1:] and ast.unparse(node.args[0]) == "0":
            del node.args[0]
        return node

    def visit_Slice(self, node: ast.Slice) -> ast.Slice:
        self.generic_visit(node)
        if isinstance(node.lower, ast.Constant) and node.lower.value == 0:
            node.lower = None
        return node


def _offset(node: ast.expr) -> tuple[ast.expr | None, int]:
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return None, node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        rest, number = _offset(node.operand)
        return (None, -number) if rest is None else (node, 0)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        rest, step = _offset(node.right)
        if rest is None and step == 1:
            base, offset = _offset(node.left)
            return base, offset + (1 if isinstance(node.op, ast.Add) else -1)
    return node, 0


def tidy(code: str) -> str:
    try:
        (statement,) = _Folder().visit(ast.parse(code)).body
        return ast.unparse(statement)
    except SyntaxError:
        raise Untranslatable("this form of the call") from None
