"""`from_r`: from a file or a live object to the importer of its kind."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import flag
from pyensemble.core.errors import ArgumentError, PyensembleError, did_you_mean, listing
from pyensemble.data.schema import as_frame
from pyensemble.ensemble.lists import CaretList
from pyensemble.ensemble.stack import CaretStack
from pyensemble.model.direct_fit import DirectFit
from pyensemble.model.train import Train
from pyensemble.sl.single_fit import SuperLearnerFit
from r_compat.frames import from_r_frame
from r_compat.importing.bare import bare_importer, import_bare
from r_compat.importing.checking import Checker
from r_compat.importing.lists import gathered_train, import_list, is_list_of_models
from r_compat.importing.live_r import Original, is_live, loaded_by_r, value_of
from r_compat.importing.methods.table import bare_importers
from r_compat.importing.refusals import Blockers, UnsupportedError, unknown_layout
from r_compat.importing.selections import import_selection
from r_compat.importing.stacks import import_stack
from r_compat.importing.super_learners import import_super_learner
from r_compat.importing.trains import method_of
from r_compat.rds.files import DAMAGE, MAX_BYTES, read_file
from r_compat.rds.values import RValue
from r_compat.session import RError, RObject, r


class Kind(NamedTuple):
    """A kind of R object. `read` raises `UnsupportedError` with all that bars it."""

    name: str
    matches: Callable[[RValue], bool]
    read: Callable[[RValue, Original, Checker], Any]


def from_r(
    source: str | os.PathLike[str] | RObject,
    *,
    name: str | None = None,
    newdata: TableLike | None = None,
    compare_with_r: bool | None = None,
    max_bytes: int = MAX_BYTES,
) -> Train | CaretList | CaretStack | SuperLearnerFit:
    """Turn a model that was fitted in R into one that predicts, restacks and saves without R.

    R's fitted parameters are copied; nothing is refitted, and R is not needed. Whatever cannot be
    reproduced is refused by name. The result's `import_report` says how it was checked.

    Reading a file evaluates nothing in it. But where R is installed, the import is also compared
    with R's predictions, and for that **R loads the file and runs the code stored in it**. For a
    file that you do not trust, pass `compare_with_r=False`.

    Parameters
    ----------
    source : path or rpy2 object
        A `train`, `caretList`, `caretStack`, `caretEnsemble`, `rfe`, `sbf` or `SuperLearner`, or
        a bare model such as an `lm`; live, or in an .rds or .RData file.
    name : str, optional
        Which object of an .RData file, if it holds several models.
    newdata : DataFrame, optional
        Rows on which the import must agree with R's predictions to within 1e-8. By default, the
        training rows, if the object has kept them.
    compare_with_r : bool, optional
        By default, R is asked if it is installed. True insists on it, and False never starts it.
    max_bytes : int
        A file whose contents would take more memory than this, 2 GiB by default, is refused.

    Returns
    -------
    Train, CaretList, CaretStack or SuperLearnerFit
        For a bare model, the kind of `Train` that `pyensemble.fit` returns.

    Examples
    --------
    >>> from r_compat import from_r
    >>> from r_compat.session import r
    >>> fitted = r().r('caret::train(mpg ~ wt, mtcars, method = "lm")')
    >>> from_r(fitted).predict(pd.DataFrame({"wt": [3.0]})).round(2).tolist()
    [21.25]
    """
    value, original = _opened(source, name, max_bytes)
    kind = _kind_of(value)
    if kind is None:
        known = ", ".join([*(kind.name for kind in KINDS[:-1]), *bare_importers()])
        found = next(iter(value.classes), value.kind)
        raise ArgumentError(
            f"from_r's source is of R's class {found!r}, but must be one of {known}."
        )
    newdata = from_r_frame(newdata) if is_live(newdata) else newdata
    rows = None if newdata is None else as_frame(newdata, "newdata")
    checker = Checker(rows, _why_without_r(compare_with_r))
    try:
        result: Train | CaretList | CaretStack | SuperLearnerFit = kind.read(
            value, original, checker
        )
    except UnsupportedError as error:
        reasons = "".join(f"\n- {reason}." for reason in error.args)
        raise ArgumentError(f"Cannot import this {kind.name}:{reasons}") from None
    except PyensembleError:
        raise
    except DAMAGE as error:
        raise ArgumentError(f"Cannot import this {kind.name}: {unknown_layout(error)}.") from error
    checker.warn_of_unchecked()
    return result


def _opened(source: Any, name: str | None, max_bytes: int) -> tuple[RValue, Original]:
    if not (is_live(source) or isinstance(source, str | os.PathLike)):
        raise ArgumentError(
            "from_r takes the path of an .rds or .RData file, or an R object, not a "
            f"{type(source).__name__}."
        )
    value, is_workspace = (
        (value_of(source), False) if is_live(source) else read_file(source, max_bytes)
    )
    if is_workspace:
        name = _chosen(dict(value.items()), name, repr(str(source)))
        value = value[name]
    elif name is not None:
        raise ArgumentError(
            "name= is for .RData files. This source holds one object, so leave it out."
        )
    if is_live(source):
        return value, Original(lambda: source)
    path = Path(source).expanduser().resolve()
    return value, Original(functools.cache(lambda: loaded_by_r(path, name)))


def _chosen(objects: dict[str, RValue], name: str | None, file: str) -> str:
    models = [key for key, value in objects.items() if _kind_of(value)]
    if name is not None and name not in objects:
        raise ArgumentError(
            f"{file} holds no {name!r}.{did_you_mean(name, objects)} It has "
            f"{listing(models or objects, 30)}."
        )
    if name is None and not models:
        held = ", ".join(f"{key!r} {value!r}" for key, value in list(objects.items())[:30])
        raise ArgumentError(f"{file} holds no model that from_r knows, only: {held or 'nothing'}.")
    if name is None and len(models) > 1:
        raise ArgumentError(
            f"{file} holds several models: {listing(models, 30)}. Choose with name=."
        )
    return models[0] if name is None else name


def _why_without_r(compare_with_r: bool | None) -> str | None:
    if compare_with_r is not None and not flag("compare_with_r", compare_with_r):
        return "compare_with_r is False"
    try:
        r()
    except (ImportError, RError):
        if compare_with_r:
            raise
        return "R is not available"
    return None


def _kind_of(value: RValue) -> Kind | None:
    return next((kind for kind in KINDS if kind.matches(value)), None)


def _import_single(value: RValue, original: Original, checker: Checker) -> Train:
    blockers = Blockers()
    imported = gathered_train("the model", value, checker, blockers)
    blockers.refuse_if_any()
    assert imported is not None
    rows = checker.rows_for([imported.model], [])
    return checker.checked(repr(method_of(value)), imported.model, original, rows)


def _import_without_caret(value: RValue, original: Original, checker: Checker) -> DirectFit:
    importer, blockers = bare_importer(value), Blockers()
    assert importer is not None and importer.bare is not None
    with blockers.gathering(f"the {importer.bare.function} fit"):
        model = import_bare(value, importer, checker.polynomials)
    blockers.refuse_if_any()
    options = importer.bare.called(value).prediction
    return checker.checked_bare(model, original, importer.bare.package, options)


KINDS = (
    Kind("train", lambda value: value.inherits("train"), _import_single),
    Kind("caretList", is_list_of_models, import_list),
    Kind("caretStack", lambda value: value.inherits("caretStack", "caretEnsemble"), import_stack),
    Kind("rfe", lambda value: value.inherits("rfe"), import_selection),
    Kind("sbf", lambda value: value.inherits("sbf"), import_selection),
    Kind("SuperLearner", lambda value: value.inherits("SuperLearner"), import_super_learner),
    Kind("model", lambda value: bare_importer(value) is not None, _import_without_caret),
)
