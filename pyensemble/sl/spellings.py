"""Settings that arrive in a dict, under R's names or ours."""

from collections.abc import Collection, Mapping
from typing import Any

from pyensemble.core.abbreviations import completion
from pyensemble.core.errors import (
    ArgumentError,
    UnknownArgumentError,
    bare_name,
    did_you_mean,
    listing,
    warn,
)


def respelled(given: object, known: Collection[str], owner: str, as_r: bool) -> dict[str, Any]:
    """`given` under the `known` names. Like R, `as_r` completes or ignores any other."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ArgumentError(f"{owner} takes a dict of {listing(known, 20)}, not {given!r}.")
    spellings = {bare_name(name): name for name in known}
    found: dict[str, Any] = {}
    for written, value in given.items():
        name = spellings.get(bare_name(written))
        if name is None and as_r:
            name = completion(str(written), known)
        if name in found:
            raise ArgumentError(f"{owner} was given {name} twice; the second is {written!r}.")
        if name is not None:
            found[name] = value
        elif as_r:
            warn(f"{owner} has no setting {written!r}, which is ignored.")
        else:
            raise UnknownArgumentError(
                f"{owner} has no setting {written!r}.{did_you_mean(written, known)} It takes "
                f"{listing(known, 20) or 'none'}."
            )
    return found
