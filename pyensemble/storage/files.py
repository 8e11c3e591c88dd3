"""`save` and `load`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from pyensemble.core.errors import ArgumentError, StorageError, did_you_mean
from pyensemble.storage import archive, catalogue
from pyensemble.storage.foreign import Trust
from pyensemble.storage.reading import assemble
from pyensemble.storage.writing import flatten

if TYPE_CHECKING:
    from pyensemble.ensemble.lists import CaretList
    from pyensemble.ensemble.stack import CaretStack
    from pyensemble.model.train import Train

    Saved: TypeAlias = Train | CaretList | CaretStack

Kind = TypeVar("Kind")
Trusted: TypeAlias = Iterable[str | type | Callable[..., Any]]


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write a model to one file, which this and every later release can load.

    Parameters
    ----------
    model : any fitted model, list or stack; an estimator, preprocessing, recipe, spec or control
    path : str or path
        By convention it ends in ".pyens". An existing file is replaced only once the new one is
        complete.

    Raises
    ------
    StorageError
        If predicting needs something that no file can hold, such as a lambda or a model in R, or
        if the file cannot be written.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "hue.pyens")
    >>> pe.save(pe.train("hue ~ alcohol", data=pe.datasets.load_wine(), method="lm"), path)
    >>> pe.load(path).method
    'lm'
    >>> folder.cleanup()
    """
    if not _is_model(model):
        raise ArgumentError(
            f"save takes a model and then a path, but the first argument is a "
            f"{type(model).__name__}. Join several models with pe.as_caret_list."
        )
    file = _as_path(path)
    try:
        target = Path(os.path.realpath(file))  # A link stays a link.
        _check_target(target)
        archive.write(target, *flatten(model))
    except StorageError as error:
        raise StorageError(f"Cannot save to {str(file)!r}. {error}") from error.__cause__
    except OSError as error:
        raise StorageError(f"Cannot save to {str(file)!r}: {error.strerror or error}.") from error


@overload
def load(path: str | os.PathLike[str], *, trusted: Trusted = (), kind: type[Kind]) -> Kind: ...
@overload
def load(path: str | os.PathLike[str], *, trusted: Trusted = ()) -> "Saved": ...
def load(path: str | os.PathLike[str], *, trusted: Trusted = (), kind: type = object) -> object:
    """Read a model that `save` wrote. No code from the file is run.

    Parameters
    ----------
    path : str or path
    trusted : list of classes, functions or their full names
        What the file may use besides pyensemble's types, plain data and scikit-learn's own
        estimators. If more is needed, the error lists it. A summary function, selection function
        or splitter of your own is restored only if it is listed; predicting does not need it.
    kind : class, optional
        What the file should hold, such as `pe.CaretStack`. Anything else is refused, and a type
        checker knows the result.

    Raises
    ------
    StorageError
        If the file is missing, foreign, cut, altered, oversized or newer, or needs more trust.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pyensemble.learners.glm import LMRegressor
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "line.pyens")
    >>> pe.save(LMRegressor().fit([[0], [1], [2]], [1, 3, 5]), path)
    >>> pe.load(path).predict([[3]]).round(6)
    array([7.])
    >>> folder.cleanup()
    """
    file, trust = _as_path(path), Trust(trusted)
    if not isinstance(kind, type):
        raise ArgumentError(f"kind must be a class, such as pe.CaretStack, not {kind!r:.60}.")
    refusal = f"Cannot load {str(file)!r}"
    try:
        _check_source(file)
        with archive.opened(file) as contents:
            model = assemble(contents, trust)
        if not _is_model(model):
            raise StorageError("It holds no model.")
        if not isinstance(model, kind):
            raise StorageError(f"It holds a {type(model).__name__}, not a {kind.__name__}.")
    except StorageError as error:
        raise StorageError(f"{refusal}. {error}") from error.__cause__
    except (OSError, ImportError) as error:
        raise StorageError(f"{refusal}: {getattr(error, 'strerror', None) or error}.") from error
    except MemoryError as error:
        raise StorageError(f"{refusal}. It needs more memory than is free.") from error
    except Warning:
        raise
    except Exception as error:  # Malformed contents can fail in any library, in any way.
        raise StorageError(
            f"{refusal}. Its contents are malformed ({type(error).__name__}: {error!s:.200}). If "
            "it holds another library's estimator, load it with the version that saved it."
        ) from error
    return model


def _is_model(value: Any) -> bool:
    if isinstance(value, type):
        return False
    return bool(catalogue.tag_of(type(value))) or hasattr(value, "fit")


def _as_path(path: Any) -> Path:
    text = os.fsdecode(path) if isinstance(path, str | bytes | os.PathLike) else ""
    if not text or "\0" in text:
        raise ArgumentError(f'path must name a file, such as "model.pyens", not {path!r:.60}.')
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for "~draft.pyens")


def _check_target(file: Path) -> None:
    if not file.parent.is_dir():
        raise StorageError(f"The folder {str(file.parent)!r} does not exist. Create it first.")
    if file.exists() and not file.is_file():
        raise StorageError('It is a folder or a device. Name a file, such as "model.pyens".')
    if file.exists() and not os.access(file, os.W_OK):
        raise StorageError("It is read-only. Choose another name, or remove it first.")


def _check_source(file: Path) -> None:
    if not file.exists():
        nearby = [other.name for other in file.parent.glob("*.pyens")]
        raise StorageError(f"There is no such file.{did_you_mean(file.name, nearby)}")
    if not file.is_file():
        raise StorageError("It is a folder or a device. Name the file that pe.save wrote.")
