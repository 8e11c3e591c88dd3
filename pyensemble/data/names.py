"""R's rules for names: `make.names` and `make.unique`."""

import re
import unicodedata
from collections.abc import Iterable

from pyensemble.data.contrasts import level_text
from pyensemble.data.formula.syntax import quoted_name

_TYPED_MISSING = ("NA_integer_", "NA_real_", "NA_character_", "NA_complex_")


def is_syntactic(name: str) -> bool:
    """Whether R reads this as a name, without backticks."""
    return quoted_name(name) == name and name not in _TYPED_MISSING


def make_names(names: Iterable[object], unique: bool = False) -> list[str]:
    """Names that R can read without backticks, as its `make.names` gives them.

    Parameters
    ----------
    names : iterable
    unique : bool
        Number the repeats. A name that was valid already has the first claim to its spelling.

    Examples
    --------
    >>> pe.make_names(["Sale Price", "2nd", "if", "Sale.Price"], unique=True)
    ['Sale.Price.1', 'X2nd', 'if.', 'Sale.Price']
    """
    given = [level_text(name) for name in ([names] if isinstance(names, str) else names)]
    valid = [_syntactic(name) for name in given]
    if not unique:
        return valid
    order = sorted(range(len(given)), key=lambda k: valid[k] != given[k])
    numbered = dict(zip(order, unique_names(valid[k] for k in order), strict=True))
    return [numbered[k] for k in range(len(given))]


def unique_names(names: Iterable[str]) -> list[str]:
    """The names with ".1", ".2" added to repeats, as R's `make.unique` does."""
    wanted = [str(name) for name in names]
    reserved, given = set(wanted), dict[str, None]()
    for name in wanted:
        unique, count = name, 0
        while unique in given or (count and unique in reserved):
            count += 1
            unique = f"{name}.{count}"
        given[unique] = None
    return list(given)


def _syntactic(text: str) -> str:
    if not (text[:1].isalpha() or re.match(r"\.(?![0-9])", text)):
        text = f"X{text}"
    text = "".join(c if _may_be_in_name(c) else "." for c in text)
    # Of what is left, only a reserved word is no name, and all of those are ASCII.
    return f"{text}." if text.isascii() and not is_syntactic(text) else text


def _may_be_in_name(character: str) -> bool:
    return character in "._" or unicodedata.category(character).startswith(("L", "M", "Nd"))
