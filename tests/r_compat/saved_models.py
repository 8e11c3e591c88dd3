"""The models that the scripts in r_files/ had R save, and ways to alter them."""

import copy
import functools
from pathlib import Path
from unittest import mock

import numpy as np

from r_compat import from_r
from r_compat.importing import objects
from r_compat.rds.conversion import converted
from r_compat.rds.files import Contents, read_file
from r_compat.rds.values import RValue
from tests.support.r_models import predicted

FILES = Path(__file__).parent / "r_files"


@functools.cache
def workspace(file):
    return read_file(FILES / f"{file}.RData").value


def saved(file, name):
    """A copy of R's object, which a test may alter."""
    return copy.deepcopy(workspace(file)[name])


def imported(value, **arguments):
    """`from_r` of a file that holds `value`, without R."""
    with mock.patch.object(objects, "read_file", return_value=Contents(value, False)):
        return from_r("model.rds", compare_with_r=False, **arguments)


def new_rows(file):
    return converted(workspace(file)["new"])


def expected(file, name):
    return workspace(file)["expected"][name].numbers().reshape(len(new_rows(file)), -1)


def assert_predicts_as_saved(model, file, name):
    ours = predicted(model, new_rows(file))
    np.testing.assert_allclose(ours, expected(file, name), rtol=0, atol=1e-8)


def put(r_list, name, part):
    """R's `r_list$name <- part`, where None removes it."""
    parts = {key: value for key, value in (dict(r_list.items()) | {name: part}).items() if value}
    r_list.data, r_list.attributes["names"] = list(parts.values()), RValue("character", list(parts))
    return r_list


def without(r_list, *names):
    for name in names:
        put(r_list, name, None)
    return r_list
