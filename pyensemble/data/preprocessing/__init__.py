"""caret's preProcess: filters, power transformations, scaling, imputation and components."""

from pyensemble.data.preprocessing.fitted import Preprocessing
from pyensemble.data.preprocessing.recipes import Recipe, recipe

__all__ = ["Preprocessing", "Recipe", "recipe"]
