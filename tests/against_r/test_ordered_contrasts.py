"""R's polynomial contrasts round differently on different processors, so cannot be stored."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pyensemble as pe
from r_compat.session import call


@pytest.mark.identical
@pytest.mark.parametrize("n_levels", [2, 3, 4, 5, 7, 12])
def test_every_bit_equals_r_on_this_machine(n_levels):
    data = pd.DataFrame({"size": pd.Categorical(range(n_levels), ordered=True)})
    ours = pe.model_matrix("~ size", data).filter(like="size")
    assert_array_equal(ours, np.asarray(call("contr.poly", n_levels)))
