"""What writing and reading agree on.

A model is a list of nodes, itself the last. A node is `[tag, parts]`, where the parts are a list
or named fields. A part is None, a bool, an int, a finite float, a string, or `[n]`, which refers to
the earlier node `n`. So whatever is shared is stored once, and nothing can contain itself.
"""

from collections.abc import Iterable
from typing import Any

from pyensemble.core.errors import StorageError
from pyensemble.storage import frames, values

CODECS = {**values.CODECS, **frames.CODECS}

DEEPEST = 150
_MOST_REPEATS = 10**8


def references(parts: Any) -> list[int]:
    """The nodes that a node's parts refer to."""
    given: Iterable[Any] = parts.values() if isinstance(parts, dict) else parts
    return [part[0] for part in given if type(part) is list]


def check_shape(nodes: list[Any]) -> None:
    """Refuse nodes that hashing or printing could never get to the end of."""
    depths: list[int] = []
    sizes: list[int] = []
    for position, (_, parts) in enumerate(nodes):
        earlier = references(parts)
        if not all(type(n) is int and 0 <= n < position for n in earlier):
            raise ValueError("a part refers to nothing before it")
        depths.append(1 + max((depths[n] for n in earlier), default=0))
        sizes.append(1 + sum(sizes[n] for n in earlier))
        if depths[-1] > DEEPEST:
            raise StorageError(f"It is nested more than {DEEPEST} levels deep.")
        if sizes[-1] > _MOST_REPEATS:
            raise StorageError(f"It is oversized: it has more than {_MOST_REPEATS:,} parts.")
