"""caretEnsemble's weighted standard deviation."""

import numpy as np
import pandas as pd

from pyensemble.core.aliases import VectorLike
from pyensemble.core.arguments import flag
from pyensemble.core.magnitudes import safe_unit
from pyensemble.data.outcome import as_series, per_row, read_weights
from pyensemble.metrics.predictions import read_numbers


def wtd_sd(x: VectorLike, w: VectorLike, na_rm: bool = False) -> float:
    """The root of the weighted variance times n / (n - 1), as caretEnsemble's `wtd.sd`.

    Parameters
    ----------
    x, w : array-like
        Numbers and their non-negative weights.
    na_rm : bool
        Leave out the pairs with a missing number or weight; otherwise they make the result NaN.
        R goes on counting such pairs in n and in the total weight.

    Examples
    --------
    >>> round(pe.wtd_sd([1, 2, 4], [1, 2, 3]), 6)
    1.486046
    """
    series = as_series(x, "x")
    given = per_row(w, series.index, "w", isinstance(x, pd.Series | pd.DataFrame))
    values = read_numbers(series, "x")
    complete = ~np.isnan(values) & given.notna().to_numpy()
    if not (flag("na_rm", na_rm) or complete.all()) or complete.sum() < 2:
        return np.nan
    values, weights = values[complete], read_weights(given[complete])
    unit = safe_unit(values)
    values, weights = values / unit, weights / safe_unit(weights)
    variance = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
    return float(np.sqrt(variance * len(values) / (len(values) - 1)) * unit)
