"""Names that R and caret can take, in place of those that they cannot."""

import re
from collections.abc import Collection, Hashable, Sequence

from pyensemble.data.contrasts import level_text
from pyensemble.data.factors import collation_key
from pyensemble.data.names import is_syntactic

# ASCII only, since which other letters R accepts depends on its locale.
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9._]*")
_BREAKS_NAMES = re.compile(r'[\\`"\x00-\x1f]')
# caret keeps class probabilities in one table with these.
_PREDICTION_COLUMNS = ("pred", "obs", "rowIndex", "Resample", "weights", "parameter")


def is_plain(name: str) -> bool:
    """Whether R reads this as a name, without backticks."""
    return bool(_PLAIN.fullmatch(name)) and is_syntactic(name)


def plain_names(names: Sequence[Hashable]) -> list[str]:
    """Distinct plain names. Those that are plain already stay as they are."""
    texts = [str(name) for name in names]
    reserved, given = set(texts), dict[str, None]()
    for text in texts:
        name = text
        if not is_plain(name) or name in given:
            name = _letters(text) if is_plain(_letters(text)) else f"X{_letters(text)}"
            while name in reserved or name in given:
                name += "_"
        given[name] = None
    return list(given)


def plain_labels(classes: Sequence[Hashable], taken: Collection[str] = ()) -> list[str]:
    """Class labels that caret accepts, and that sort in any locale as the originals do here.

    The order matters because `createFolds` visits the classes in that of their labels.
    """
    texts = [level_text(label) for label in classes]
    in_order = sorted(texts, key=collation_key)
    usable = all(is_plain(t) and t not in _PREDICTION_COLUMNS and t not in taken for t in texts)
    if usable and in_order == sorted(texts):
        return texts
    width = len(str(len(texts)))
    return [f"class{in_order.index(text) + 1:0{width}}_{_letters(text)}" for text in texts]


def plain_level(level: Hashable) -> str:
    """A predictor's level, percent-encoded where it would break the name of its dummy column."""
    return _BREAKS_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", level_text(level))


def _letters(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._]+", "_", text)[:40]
