"""R's `readRDS` and `load`."""

import os
from typing import Any

from pyensemble.core.errors import StorageError
from r_compat.rds.conversion import converted
from r_compat.rds.files import MAX_BYTES, naming_damage, read_file


def read_rds(
    path: str | os.PathLike[str], *, max_bytes: int = MAX_BYTES, encoding: str = "utf-8"
) -> Any:
    """Read the object that R's `saveRDS` wrote, without R. Nothing in the file is evaluated.

    Parameters
    ----------
    path : path
    max_bytes : int
        A file whose contents would take more memory than this, 2 GiB by default, is refused.
    encoding : str
        That of text for which the file names none, as can happen before R 3.6.

    Returns
    -------
    DataFrame, Series, ndarray, dict, list, bytes, None or RValue
        A data frame is a DataFrame, and a vector or a factor a Series. A matrix is an array, or a
        DataFrame if it has dimnames. A list is a dict if its parts have distinct names. Functions,
        calls, environments and S4 objects stay `RValue`s. For a model, use `from_r`.
    """
    value, is_workspace = read_file(path, max_bytes, encoding)
    if is_workspace:
        raise StorageError(f"{str(path)!r} was written by R's save(). Read it with load_rdata.")
    with naming_damage(repr(str(path))):
        return converted(value)


def load_rdata(
    path: str | os.PathLike[str], *, max_bytes: int = MAX_BYTES, encoding: str = "utf-8"
) -> dict[str, Any]:
    """Read the objects that R's `save` wrote to an .RData or .rda file, by name, without R.

    The arguments, and what each object becomes, are as for `read_rds`.
    """
    value, is_workspace = read_file(path, max_bytes, encoding)
    if not is_workspace:
        raise StorageError(f"{str(path)!r} was written by R's saveRDS(). Read it with read_rds.")
    with naming_damage(repr(str(path))):
        return {name: converted(part) for name, part in value.items()}
