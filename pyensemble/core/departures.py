"""How code records that a departure from R changed a fit, and how the user is told.

`depart(name)` names a row of `DEPARTURES`. A public function wraps its work in `announced()`, which
gives one warning for the whole call. Kernel files must not import this, or every new row would
recompile them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from pyensemble.core.departure_table import DEPARTURES
from pyensemble.core.errors import PyensembleWarning, warn


class DepartureWarning(PyensembleWarning):
    """A default that is safer than R's has made the numbers differ from R's."""


class Departed(NamedTuple):
    """One departure at work. `detail` is a sentence on this case; `quiet` asks for no warning."""

    name: str
    detail: str = ""
    quiet: bool = False


_recorded: ContextVar[list[Departed] | None] = ContextVar("departures", default=None)


def depart(name: str, detail: str = "", quiet: bool = False) -> None:
    """Record that the table's departure `name` changed the numbers.

    `quiet` is for one that the user chose, or has been told of in another warning.
    """
    pass_on([Departed(DEPARTURES[name].name, detail, quiet)])


def pass_on(found: Iterable[Departed]) -> None:
    """Add departures to the open block's, or without such a block warn of them."""
    open_block = _recorded.get()
    if open_block is not None:
        open_block.extend(found)
    elif loud := [one for one in found if not one.quiet]:
        warn(_announcement(loud), DepartureWarning)


@contextmanager
def recorded() -> Iterator[list[Departed]]:
    """Gather the block's departures in a list, and tell nobody."""
    found: list[Departed] = []
    token = _recorded.set(found)
    try:
        yield found
    finally:
        _recorded.reset(token)


@contextmanager
def announced() -> Iterator[list[Departed]]:
    """Gather the block's departures in a list, and pass them on together if it succeeds."""
    with recorded() as found:
        yield found
    pass_on(found)


@contextmanager
def unannounced() -> Iterator[None]:
    """For work that R has no counterpart of: only the warnings about data and fits are given."""
    with recorded() as found:
        yield
    for one in dict.fromkeys(found):
        if DEPARTURES[one.name].sign or one.name == "failed_candidates":
            warn(one.detail)


def departure_names(found: Iterable[Departed]) -> tuple[str, ...]:
    """What a fitted model keeps as its `departures`."""
    return tuple(dict.fromkeys(one.name for one in found))


def describe_departures(names: Iterable[str]) -> list[str]:
    """A line for each of a model's departures, for printing."""
    return [
        f"Unlike R ({name}): {DEPARTURES[name].told}" if name in DEPARTURES else f"Unlike R: {name}"
        for name in names
    ]


def _announcement(found: list[Departed]) -> str:
    names = departure_names(found)
    sentences: list[str] = []
    for name in names:
        details = dict.fromkeys(one.detail for one in found if one.name == name and one.detail)
        sentences += details or [DEPARTURES[name].told]
    undone = [name for name in names if DEPARTURES[name].as_r]
    if len(undone) == len(names):
        switch = "To get R's numbers, call pe.set_config(as_r=True) first."
    elif undone:
        switch = f"pe.set_config(as_r=True) follows R in {', '.join(undone)} only."
    else:
        switch = "pe.set_config(as_r=True) does not change this."
    return " ".join([f"These results differ from R's ({', '.join(names)}).", *sentences, switch])
