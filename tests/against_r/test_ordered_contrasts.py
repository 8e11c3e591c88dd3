"""R's polynomial contrasts round differently with each processor and BLAS, so cannot be stored."""

import ctypes

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.linalg import blas

import pyensemble as pe
from pyensemble.data.ordered import polynomial_contrasts
from r_compat import validate
from r_compat.session import call

pytestmark = pytest.mark.identical


@pytest.fixture(autouse=True)
def _dot_product_of_r(monkeypatch):
    """With AVX-512, R's and SciPy's builds of OpenBLAS round a short dot product differently."""
    ddot = ctypes.CDLL(call("[[", call("extSoftVersion"), "BLAS")[0]).cblas_ddot
    vector = np.ctypeslib.ndpointer(np.float64, flags="C"), ctypes.c_int
    ddot.argtypes, ddot.restype = (ctypes.c_int, *vector, *vector), ctypes.c_double
    monkeypatch.setattr(blas, "ddot", lambda x, y: ddot(len(x), x, 1, y, 1))
    polynomial_contrasts.cache_clear()
    yield
    polynomial_contrasts.cache_clear()


@pytest.mark.parametrize("n_levels", [2, 3, 4, 5, 7, 12])
def test_every_bit_equals_r(n_levels):
    data = pd.DataFrame({"size": pd.Categorical(range(n_levels), ordered=True)})
    ours = pe.model_matrix("~ size", data).filter(like="size")
    assert_array_equal(ours, np.asarray(call("contr.poly", n_levels)))


def test_trees_that_split_on_those_bits_equal_r():
    rng = np.random.default_rng(0)
    size, x = rng.integers(0, 5, 120), rng.normal(size=120)
    levels = pd.Categorical.from_codes(size, list("abcde"), ordered=True)
    data = pd.DataFrame({"x": x, "size": levels, "y": x + size + rng.normal(size=120)})
    report = validate("y ~ .", data=data, method_list=["rf", "gbm"], seed=3, n_jobs=1)
    assert report.passed, report
