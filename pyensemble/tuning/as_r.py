"""Acts on the table's departures that concern one model: follows R in them, or records them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pyensemble.core.departure_table import DEPARTURES, Circumstances, Departure
from pyensemble.core.departures import depart
from pyensemble.core.errors import FitError, collected_warnings, listing, warn
from pyensemble.methods.record import Method


def concerning(method: Method, circumstances: Circumstances) -> tuple[str, ...]:
    """The names of the departures that can be at work in this model's fits."""
    if method.made_from is not None:  # It only shares its name with one of caret's.
        return ()
    return tuple(
        row.name
        for row in DEPARTURES.values()
        if (row.sign or row.certain or row.r_arguments or row.r_ignores)
        and (not row.methods or method.name in row.methods)
        and row.when(circumstances)
    )


def record_certain(names: Iterable[str], arguments: Mapping[str, Any], as_r: bool) -> None:
    """Record the departures that need no sign, but for those in which R is followed."""
    for row in _rows(names):
        chosen = {name: arguments[name] for name in row.r_arguments if name in arguments}
        follows_r = chosen == row.r_arguments if chosen else as_r and bool(row.as_r)
        if row.certain and not follows_r:
            depart(row.name, quiet=bool(chosen))


def arguments_as_r(names: Iterable[str], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The method's arguments with R's defaults, and without those that R ignores."""
    followed = dict(arguments)
    for row in _rows(names):
        if ignored := [name for name in row.r_ignores if name in followed]:
            followed = {name: value for name, value in followed.items() if name not in ignored}
            warn(f"Ignored {listing(ignored)}, as R does. {_r_way(row)}")
        if row.r_arguments.keys() - followed.keys() and "warning" in row.as_r:
            warn(f"Following R. {_r_way(row)}")
        followed = {**row.r_arguments, **followed}
    return followed


def r_ignores_weights(names: Iterable[str]) -> bool:
    return any("weights" in row.r_ignores for row in _rows(names))


def shown_by(message: str, names: Iterable[str]) -> Departure | None:
    """The departure whose sign this warning is."""
    return next((row for row in _rows(names) if row.sign and row.sign in message), None)


def warn_or_depart(message: str, names: Iterable[str]) -> None:
    """Pass on a learner's warning; as a departure, if it is the sign of one."""
    if row := shown_by(message, names):
        depart(row.name, message)
    else:
        warn(message)


@contextmanager
def failing_as_in_r(names: Sequence[str]) -> Iterator[None]:
    """Fail if the block's warnings show one of these departures, in which R's fit fails."""
    messages: list[str] = []
    try:
        with collected_warnings() as messages:
            yield
    finally:
        for message in messages:
            if (row := shown_by(message, names)) and row.r_fails:
                raise FitError(f"{row.situation.replace('`', '')}, on which R fails too.")
        for message in messages:
            warn(message)


def _rows(names: Iterable[str]) -> list[Departure]:
    return [DEPARTURES[name] for name in names]


def _r_way(row: Departure) -> str:
    return f"{row.situation}: {row.in_r[0].lower()}{row.in_r[1:]}.".replace("`", "")
