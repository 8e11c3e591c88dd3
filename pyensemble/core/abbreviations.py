"""R completes an argument's name from its first letters. Under `as_r`, so do we."""

import functools
import inspect
import re
from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

from pyensemble.core.config import get_config
from pyensemble.core.errors import UnknownArgumentError, listing

_Function = TypeVar("_Function", bound=Callable[..., Any])

_WORD_BREAK = re.compile(r"\.|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def completion(given: str, known: Collection[str]) -> str | None:
    """The one name that `given` is or abbreviates, in R's spelling or ours.

    Breaks between words count: to R, `n.tree` is no way of writing `ntree`.
    """
    start = _in_words(given)
    found = [name for name in known if _in_words(name) == start]
    found = found or [name for name in known if start and _in_words(name).startswith(start)]
    if len(found) > 1:
        raise UnknownArgumentError(
            f"{given!r} could stand for {listing(sorted(found))}. Say which."
        )
    return found[0] if found else None


def completing(*names: str) -> Callable[[_Function], _Function]:
    """Under `as_r`, let the function take abbreviations of these parameters; by default of all."""

    def decorate(function: _Function) -> _Function:
        parameters = inspect.signature(function).parameters.values()
        own = [one.name for one in parameters if one.kind is not one.VAR_KEYWORD]

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if get_config()["as_r"]:
                _complete(kwargs, [name for name in kwargs if name not in own], names or own)
            return function(*args, **kwargs)

        return cast("_Function", call)

    return decorate


def _complete(arguments: dict[str, Any], unknown: list[str], names: Collection[str]) -> None:
    for given in unknown:
        # As in R, a parameter that is named in full is no longer on offer.
        if name := completion(given, [name for name in names if name not in arguments]):
            arguments[name] = arguments.pop(given)


def _in_words(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower().rstrip("_")
