"""The one embedded R session: starting it, and calling into it."""

import functools
import importlib.util
import os
import shutil
import threading
from pathlib import Path
from typing import Any

from pyensemble.core.errors import MissingDependencyError, PyensembleError, listing, warn

_SOURCES = Path(__file__).parent / "r"
_INSTALL_ALL = "conda install -c conda-forge r-base r-caretensemble rpy2"
_MOST_CAUSES = 3


class RError(PyensembleError, RuntimeError):
    """R raised an error, or cannot be called from here."""


def r() -> Any:
    """Start R if need be, and return `rpy2.robjects`."""
    if threading.current_thread() is not threading.main_thread():
        raise RError(
            "Embedded R works only in the main thread, but this is "
            f"{threading.current_thread().name!r}. Make the call from the main thread, "
            "with n_jobs=1 in any scikit-learn search around it."
        )
    return _started()


@functools.cache
def _started() -> Any:
    _check_installation()
    try:
        from rpy2 import robjects
    except (ImportError, OSError, ValueError, RuntimeError) as error:
        raise MissingDependencyError(
            f"rpy2 could not start R: {error}\nBoth must come from one environment; "
            f"`{_INSTALL_ALL}` installs a pair that works together."
        ) from error
    return robjects


def _check_installation() -> None:
    home = os.environ.get("R_HOME")
    if home and not Path(home).is_dir():
        raise MissingDependencyError(
            f"R_HOME is {home!r}, which is no folder. Unset it, or set it to what `R RHOME` "
            f"prints. Without R, install it with `{_INSTALL_ALL}`."
        )
    if importlib.util.find_spec("rpy2") is not None:
        from rpy2 import situation

        if home or situation.get_r_home():
            return
    elif home or shutil.which("R"):
        raise MissingDependencyError(
            "R is installed, but rpy2, which connects Python to it, is not. "
            "Install it with `pip install rpy2`."
        )
    raise MissingDependencyError(
        f"This needs R and rpy2, and R was not found. Install both with `{_INSTALL_ALL}`, or get "
        "R from https://cran.r-project.org and then run `pip install rpy2`."
    )


def require_packages(*names: str) -> None:
    """Load R packages' namespaces, or say how to install those that are missing."""
    missing = [name for name in names if not call("requireNamespace", name, quietly=True)[0]]
    if missing:
        quoted = ", ".join(f'"{name}"' for name in missing)
        raise MissingDependencyError(
            f"R cannot load {listing(missing)}. In R, run `install.packages(c({quoted}))`; "
            "in a conda environment, `conda install -c conda-forge "
            f"{' '.join(f'r-{name.lower()}' for name in missing)}`."
        )


@functools.cache
def sourced(path: str | Path) -> Any:
    """The R environment that one of our own scripts defines; a bare name is looked up in `r/`."""
    robjects = r()
    with robjects.default_converter.context():
        scope = robjects.baseenv["new.env"](parent=robjects.globalenv)
        robjects.baseenv["sys.source"](str(_SOURCES / path), scope)
    return scope


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call an R function, given as an object or by a name such as ``"stats::predict"``.

    Arguments are R objects, None, or single strings, numbers and booleans; `frames.to_r` converts
    the rest. What R prints is dropped, its warnings become ours, and its errors `RError`.
    """
    robjects = r()
    # The user may have switched on rpy2's pandas conversion, which loses information.
    with robjects.default_converter.context():
        if isinstance(function, str):
            function = _function_named(function)
        values = [robjects.NULL if value is None else value for value in (*args, *kwargs.values())]
        names = robjects.StrVector([""] * len(args) + list(kwargs))
        guarded_call = sourced("session.R")["guarded_call"]
        value, error, warnings = guarded_call(function, robjects.baseenv["list"](*values), names)
    if len(error):
        raise RError(_cause(error[0], list(warnings)))
    for message in warnings:
        warn(f"R warns: {message}")
    return value


def _function_named(name: str) -> Any:
    robjects = r()
    package, _, bare_name = name.rpartition("::")
    if not package:
        return call(robjects.baseenv["get"], name, envir=robjects.globalenv, mode="function")
    require_packages(package)
    return call(robjects.baseenv["getExportedValue"], package, bare_name)


def _cause(error: str, warnings: list[str]) -> str:
    """caret turns a learner's errors into warnings, and then says only "Stopping"."""
    # "model fit failed for Fold1: k=5 Error in ...": the folds mostly share one cause.
    failures = [text[text.index("Error") :] for text in warnings if "Error" in text]
    causes = list(dict.fromkeys(" ".join(text.split()) for text in failures or warnings))
    causes = causes[:_MOST_CAUSES]
    if error == "Stopping" and causes:
        return f"R could not fit the model. {'; '.join(causes)}"
    return f"R stopped: {error}" + (f"\nBefore that it warned: {'; '.join(causes)}" * bool(causes))
