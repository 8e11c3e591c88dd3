from .caret_methods import r_method
from .frames import folds_from_r, folds_to_r, from_r_frame, to_r
from .importing import from_r
from .session import RError
from .validation.report import Validation
from .validation.workflow import validate

__all__ = [
    "RError",
    "Validation",
    "folds_from_r",
    "folds_to_r",
    "from_r",
    "from_r_frame",
    "r_method",
    "to_r",
    "validate",
]
