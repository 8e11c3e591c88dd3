"""caret's preProcess: filters, power transformations, scaling, imputation and components."""

from pyensemble.data.preprocessing.fitted import Preprocessing
from pyensemble.data.preprocessing.steps import StepList, StepName, read_steps

__all__ = ["Preprocessing", "StepList", "StepName", "read_steps"]
