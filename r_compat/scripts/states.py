"""States of the random stream as text, and the number of draws between two of them."""

import base64

import numpy as np

from pyensemble.rng import RandomStream
from r_compat.streams import KIND_CODES, random_seed_of

_FARTHEST = 1_000_000
_COMPARED = 3


def state_text(stream: RandomStream) -> str:
    """R's `.Random.seed` in base64."""
    return base64.b64encode(random_seed_of(stream).astype("<i4").tobytes()).decode()


def stream_at(state: str | None) -> RandomStream | None:
    """A stream in this state; None if there is no state, or it is of a generator that we lack."""
    words = np.frombuffer(base64.b64decode(state or ""), "<i4").astype(np.int32)
    for sample_kind, code in KIND_CODES.items():
        if words.size and words[0] == code:
            stream = RandomStream(0, sample_kind=sample_kind)
            stream.state[:] = words[1:].view(np.uint32)
            return stream
    return None


def same_state(one: str | None, other: str | None) -> bool:
    # R breaks base64 into lines.
    return base64.b64decode(one or "") == base64.b64decode(other or "")


def draws_between(earlier: RandomStream, later: RandomStream) -> int | None:
    """How many numbers take one stream to the other, if it is at most a million."""
    ahead, wanted = earlier.copy().runif(_FARTHEST), later.copy().runif(_COMPARED)
    starts = np.flatnonzero(ahead == wanted[0])
    return next((int(at) for at in starts if np.array_equal(ahead[at:][:_COMPARED], wanted)), None)
