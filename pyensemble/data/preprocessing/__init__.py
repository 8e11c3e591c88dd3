"""caret's preProcess: filters, power transformations, scaling, imputation and components."""

from pyensemble.data.preprocessing.fitted import Preprocessing
from pyensemble.data.preprocessing.steps import StepList, read_steps

__all__ = ["Preprocessing", "StepList", "read_steps"]
