"""R's rule for choosing among nearly equal class scores."""

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.rng import RandomStream

_RELATIVE_TOLERANCE = 1e-5


def max_col(scores: FloatArray, rng: RandomStream) -> IntArray:
    """The position of each row's largest score, with near-ties drawn as by R's `max.col`.

    Each row is read from the left. A score that nearly equals the best so far costs one draw, even
    if a later score beats both. A row with NaN draws nothing and gets -1, the code for missing.
    """
    scores = np.asarray(scores, dtype=np.float64)
    missing = np.asarray(np.isnan(scores).any(axis=1))
    margin = _RELATIVE_TOLERANCE * np.abs(scores).max(axis=1, where=np.isfinite(scores), initial=0)
    # How many scores share the lead once this one has joined them; 0 where it trails.
    sharing = np.zeros(scores.shape, dtype=np.int64)
    sharing[:, 0] = 1
    best, leaders = scores[:, 0], sharing[:, 0]
    for j in range(1, scores.shape[1]):
        ahead = scores[:, j] > best + margin
        level = scores[:, j] >= best - margin
        best = np.where(ahead, scores[:, j], best)
        leaders = np.where(ahead, 1, leaders + level)
        sharing[:, j] = leaders * level
    tied = (sharing > 1) & ~missing[:, None]
    takes_lead = sharing == 1
    if tied.any():
        takes_lead[tied] = sharing[tied] * rng.runif(int(tied.sum())) < 1
    last_to_lead = scores.shape[1] - 1 - takes_lead[:, ::-1].argmax(axis=1)
    return np.where(missing, -1, last_to_lead).astype(np.int64)
