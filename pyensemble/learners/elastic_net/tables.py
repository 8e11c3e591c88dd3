"""A path read at one penalty or several, as R's `coef` and `predict` lay it out."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Column
from pyensemble.learners.elastic_net.path import Path


def means_of(scores: FloatArray, family: str) -> FloatArray:
    """What linear predictors stand for. Along the last axis: a mean, or each class's chance."""
    if family == "multinomial":
        return np.asarray(special.softmax(scores, axis=-1))
    if family == "binomial":
        second = special.expit(scores)
        return np.concatenate([1 - second, second], axis=-1)
    return np.exp(scores) if family == "poisson" else scores


class PathReading(NamedTuple):
    """A path at some penalties. Tables have a column per penalty and, if multinomial, class."""

    path: Path
    family: str
    classes: Sequence[Hashable]
    penalties: FloatArray

    def coefficients(self, columns: Sequence[Column]) -> pd.Series | pd.DataFrame:
        fits = map(self.path.at, self.penalties)
        values = np.hstack([np.vstack([first, slopes.T]) for slopes, first in fits])
        names = ["(Intercept)", *(column.name for column in columns)]
        return self.labelled(values, pd.Index(names, tupleize_cols=False))

    def links(self, x: FloatArray) -> FloatArray:
        return np.hstack(list(self.path.scores(x, self.penalties)))

    def means(self, x: FloatArray) -> FloatArray:
        """As (penalties, rows, classes), or with one mean in place of the classes."""
        return means_of(self.path.scores(x, self.penalties), self.family)

    def responses(self, x: FloatArray) -> FloatArray:
        means = self.means(x)
        return np.hstack(list(means[:, :, 1:] if self.family == "binomial" else means))

    def labelled(self, values: FloatArray, index: pd.Index) -> pd.Series | pd.DataFrame:
        """A Series if there is only one column."""
        if values.shape[1] == 1:
            return pd.Series(values[:, 0], index)
        names = pd.Index(self.penalties)
        if self.family == "multinomial":
            pairs = pd.MultiIndex.from_product([names, list(self.classes)])
            names = pairs.droplevel(0) if len(names) == 1 else pairs
        return pd.DataFrame(values, index, names)
