"""Fitted attributes that are stored in the order of `levels_`, and read in that of `classes_`.

A forest is grown, and saved, with its classes in R's order. scikit-learn's users index them by the
sorted `classes_`. Each attribute here keeps its value in the instance under its own name.
"""

from typing import Any

import numpy as np
import pandas as pd

from pyensemble.core.arrays import FloatArray, IntArray


class _StoredByLevel:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, forest: Any, value: Any) -> None:
        vars(forest)[self.name] = value

    def __get__(self, forest: Any, owner: type | None = None) -> Any:
        if forest is None:
            return self
        if self.name not in vars(forest):
            raise AttributeError(f"The forest has no {self.name} until it is fitted.")
        stored = vars(forest)[self.name]
        if stored is None:
            return None
        return self.reordered(stored, pd.Index(forest.classes_).get_indexer(forest.levels_))

    def reordered(self, stored: Any, places: IntArray) -> Any:
        """`places` holds each level's position in `classes_`."""
        raise NotImplementedError


class ClassColumns(_StoredByLevel):
    """A table with a column for each class. Any further columns stay last."""

    def reordered(self, stored: FloatArray, places: IntArray) -> FloatArray:
        table = stored.copy()
        table[:, places] = stored[:, : len(places)]
        return table


class ClassPositions(_StoredByLevel):
    """Positions of classes, or -1 for none."""

    def reordered(self, stored: IntArray, places: IntArray) -> IntArray:
        return np.where(stored < 0, -1, places[stored])
