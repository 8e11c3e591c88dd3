"""Hands the random stream to R and back."""

from typing import Any

import numpy as np

from pyensemble.rng import RandomStream
from r_compat.session import RError, call, r, sourced

# The first number of .Random.seed: Mersenne Twister, Inversion, and the way of sampling.
KIND_CODES = {"Rounding": 403, "Rejection": 10403}


def call_drawing(stream: RandomStream, function: Any, *args: Any) -> Any:
    """Call an R function that draws from `stream`. R's own stream is left as it was."""
    state = r().rinterface.IntSexpVector.from_memoryview(random_seed_of(stream).data)
    value, after = call(sourced("session.R")["call_in_stream"], state, function, *args)
    stream.state[:] = stream_state(after)
    return value


def call_keeping_stream(function: Any, *args: Any) -> Any:
    """Call an R function that may seed R or draw from it, and then undo that."""
    return call(sourced("session.R")["call_keeping_stream"], function, *args)


def random_seed_of(stream: RandomStream) -> np.ndarray:
    """A stream's state as R's `.Random.seed`."""
    return np.append(KIND_CODES[stream.sample_kind], stream.state.view(np.int32)).astype(np.int32)


def stream_state(random_seed: Any) -> np.ndarray:
    """R's `.Random.seed` as a `RandomStream.state`."""
    words = np.array(random_seed.memoryview(), dtype=np.int32)
    if words[0] not in KIND_CODES.values():
        raise RError("The R code switched to another random number generator, which we lack.")
    return words[1:].view(np.uint32)
