"""R's stored calls as text for our own formula parser. They are only spelt out, never run."""

import json
import re

from pyensemble.data.formula.syntax import MOST_NESTING, quoted_name
from r_compat.importing.refusals import refuse
from r_compat.rds.values import NULL, RValue

_OPERATOR = re.compile(r"[-+*/^:~<>&|!$]|[<>=!]=|%.*%|::")
# From the loosest to the tightest.
_LEVELS = ("~", "|", "&", "!", "< > <= >= == !=", "+ -", "* /", "%", ":", "sign", "^", "$ ::")
_BINDING = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}
_UNSPACED = ("/", "^", ":", "$", "::")


def function_of(call: RValue) -> str:
    """The name that a call calls, without its package; "" for anything else."""
    head = call[0] if call.kind == "language" else NULL
    head = head[2] if head.kind == "language" and head[0].kind == "symbol" else head
    return str(head.data) if head.kind == "symbol" else ""


def code(value: RValue, depth: int = 0) -> str:
    if depth > MOST_NESTING:
        refuse(f"its formula is nested more than {MOST_NESTING} levels deep")
    if value.kind == "symbol":
        return quoted_name(value.data) if value.data else ""
    if value.kind != "language":
        return _constant(value)
    if _is_operation(value, 2):
        return _chain(value, depth)
    parts = [(name, code(part, depth + 1)) for name, part in value.items()]
    if _is_operation(value, 1):
        return f"{value[0].data}{_operand(value[1], _binding(value), depth)}"
    arguments = ", ".join(f"{name} = {text}" if name else text for name, text in parts[1:])
    return f"({arguments})" if function_of(value) == "(" else f"{parts[0][1]}({arguments})"


def leaves(value: RValue) -> list[RValue]:
    """The names and constants in a call, other than those of its functions."""
    found, waiting = [], [value]
    while waiting:
        part = waiting.pop()
        if part.kind == "language":
            waiting += part.data[:0:-1]
        else:
            found.append(part)
    return found


def _chain(call: RValue, depth: int) -> str:
    """A sum of thousands of terms is as deep on its left, so that side is walked in a loop."""
    level, pieces = _binding(call), []
    while _is_operation(call, 2) and _binding(call) == level:
        operator = call[0].data
        joint = operator if operator in _UNSPACED else f" {operator} "
        pieces.append(joint + _operand(call[2], level + (operator != "^"), depth, is_right=True))
        call = call[1]
        if operator == "^":
            level += 1
            break
    return _operand(call, level, depth) + "".join(reversed(pieces))


def _operand(value: RValue, least: int, depth: int, is_right: bool = False) -> str:
    """Calls that a program built, as R does when it expands ".", hold no parentheses."""
    text = code(value, depth + 1)
    is_sign = _is_operation(value, 1) and value[0].data != "!"
    return f"({text})" if _binding(value) < least and not (is_sign and is_right) else text


def _is_operation(value: RValue, n_operands: int) -> bool:
    is_call = value.kind == "language" and len(value) == n_operands + 1
    return is_call and value[0].kind == "symbol" and bool(_OPERATOR.fullmatch(value[0].data))


def _binding(value: RValue) -> int:
    if _is_operation(value, 1):
        return _BINDING["!" if value[0].data == "!" else "sign"]
    return _BINDING.get(value[0].data, _BINDING["%"]) if _is_operation(value, 2) else len(_LEVELS)


def _constant(value: RValue) -> str:
    if not value:
        return "NULL"
    if value.kind not in ("logical", "integer", "double", "character"):
        refuse(f"its formula holds an R {value.kind}")
    texts = value.texts()
    if value.kind == "character":
        texts = [None if text is None else json.dumps(text, ensure_ascii=False) for text in texts]
    joined = ", ".join("NA" if text is None else text for text in texts)
    return joined if len(texts) == 1 else f"c({joined})"
