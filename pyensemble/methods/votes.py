"""Settling tied votes as R's `knn3` and bagged trees do."""

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.rng import RandomStream


def drawn_winners(shares: FloatArray, rng: RandomStream) -> IntArray:
    """Each row's leading class; a tie takes one `sample` among the leaders."""
    leads = shares == shares.max(axis=1, keepdims=True)
    winners: IntArray = leads.argmax(axis=1)
    n_leaders = leads.sum(axis=1)
    tied = np.flatnonzero(n_leaders > 1)
    # Consecutive ties among equally many leaders can be drawn in one call.
    for run in np.split(tied, np.flatnonzero(np.diff(n_leaders[tied])) + 1) if tied.size else ():
        drawn = rng.positions(int(n_leaders[run[0]]), run.size, replace=True)
        winners[run] = (leads[run].cumsum(axis=1) > drawn[:, None]).argmax(axis=1)
    return winners
