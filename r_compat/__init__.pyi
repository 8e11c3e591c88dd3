from .caret_methods import r_method
from .frames import folds_from_r, folds_to_r, from_r_frame, to_r
from .importing import from_r
from .rds import RValue, load_rdata, read_rds
from .scripts.checking import check
from .scripts.porting.command import Port, port
from .scripts.recording import Recording
from .scripts.report import ScriptCheck
from .scripts.running import ScriptError
from .session import RError
from .validation.report import Validation
from .validation.workflow import validate

__all__ = [
    "Port",
    "RError",
    "RValue",
    "Recording",
    "ScriptCheck",
    "ScriptError",
    "Validation",
    "check",
    "folds_from_r",
    "folds_to_r",
    "from_r",
    "from_r_frame",
    "load_rdata",
    "port",
    "r_method",
    "read_rds",
    "to_r",
    "validate",
]
