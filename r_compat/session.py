"""The one embedded R session: starting it, and calling into it."""

import functools
import importlib.util
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

from pyensemble.core.errors import MissingDependencyError, PyensembleError, listing, warn

_SOURCES = Path(__file__).parent / "r"
_INSTALL_ALL = "conda install -c conda-forge r-base r-caretensemble rpy2"
_MOST_CAUSES = 3
_OLDEST_R = "4.5"

RObject: TypeAlias = Any
"""An object of rpy2's, which is optional and so cannot be named in a type."""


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
    # An rpy2 that does not fit its R fails in many ways, cffi's own unnamed class among them.
    except Exception as error:
        raise MissingDependencyError(
            f"rpy2 could not start R: {error}\nrpy2 must fit its R, and the one from pip needs R "
            f"{_OLDEST_R} or later. Update R, or take both from one environment: "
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


@contextmanager
def inside_r(abortable: bool = False) -> Iterator[Any]:
    """Every entry into R happens in this block, which gives `rpy2.robjects`.

    Ctrl-C takes effect when R is left, and `abortable` has R leave at once.
    """
    robjects = r()
    library = robjects.rinterface.openrlib.rlib
    handler, raised = signal.getsignal(signal.SIGINT), list[BaseException]()

    def keep_for_later(number: int, frame: FrameType | None) -> None:
        # While R runs, Python's handlers run inside rpy2's callbacks, where exceptions are lost.
        assert callable(handler)
        try:
            handler(number, frame)
        except BaseException as error:
            raised.append(error)
            if abortable:
                _set_interrupted(library, True)

    if callable(handler):
        signal.signal(signal.SIGINT, keep_for_later)
    try:
        # The user may have switched on rpy2's pandas conversion, which loses information.
        with robjects.default_converter.context():
            yield robjects
    finally:
        if callable(handler):
            signal.signal(signal.SIGINT, handler)
        if raised:
            _set_interrupted(library, False)
            raise raised[0] from None


def _set_interrupted(library: Any, pending: bool) -> None:
    setattr(library, "UserBreak" if os.name == "nt" else "R_interrupts_pending", int(pending))


@contextmanager
def _unattended(library: Any) -> Iterator[None]:
    """R's output is dropped, so a question, such as caret's offer to install, would hang unseen."""
    was_interactive, library.R_Interactive = library.R_Interactive, False
    try:
        yield
    finally:
        library.R_Interactive = was_interactive


@functools.cache
def sourced(path: str | Path) -> Any:
    """The R environment that one of our own scripts defines; a bare name is looked up in `r/`."""
    with inside_r() as robjects:
        scope = robjects.baseenv["new.env"](parent=robjects.globalenv)
        robjects.baseenv["sys.source"](str(_SOURCES / path), scope)
    return scope


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call an R function, given as an object or by a name such as ``"stats::predict"``.

    Arguments are R objects, None, or single strings, numbers and booleans; `frames.to_r` converts
    the rest. What R prints is dropped, its warnings become ours, and its errors `RError`.
    """
    if isinstance(function, str):
        function = _function_named(function)
    guarded_call = sourced("session.R")["guarded_call"]
    with inside_r(abortable=True) as robjects, _unattended(robjects.rinterface.openrlib.rlib):
        values = [robjects.NULL if value is None else value for value in (*args, *kwargs.values())]
        names = robjects.StrVector([""] * len(args) + list(kwargs))
        outcome = guarded_call(function, robjects.baseenv["list"](*values), names)
        value, error, interrupted, warnings = outcome
    if interrupted[0]:  # While it sleeps or waits, R takes the signal itself.
        raise KeyboardInterrupt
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
    earlier = f"\nBefore that it warned: {'; '.join(causes)}" if causes else ""
    return f"R stopped: {error}{earlier}"
