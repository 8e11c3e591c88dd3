import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.r_values import case_data, run_names


@pytest.mark.parametrize("name", run_names("importance"))
def test_var_imp_equals_r(r_case, name):
    r = r_case("importance")[name]
    control = pe.train_control("cv", 2)
    model = pe.train("y ~ .", case_data(r["data"]), method=r["method"], tr_control=control, rng=1)
    table = pe.var_imp(model)
    assert_allclose(table.loc[r["predictors"]], r["values"], atol=1e-7)
    assert table.max(axis=1).is_monotonic_decreasing


def test_a_list_is_pointed_to_its_members():
    models = pe.caret_list("y ~ .", case_data("cars"), method_list=["lm"], rng=1)
    with pytest.raises(pe.ArgumentError, match="member of a list"):
        pe.var_imp(models)
