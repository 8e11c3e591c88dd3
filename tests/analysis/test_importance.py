import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.r_values import case_data, run_names


@pytest.mark.parametrize("name", run_names("importance"))
def test_var_imp_equals_r(r_case, name):
    r = r_case("importance")[name]
    control = pe.train_control("cv", 2)
    settings = {"method": r["method"], "pre_process": r["steps"], "tr_control": control}
    table = pe.var_imp(pe.train(r["formula"], case_data(r["data"]), rng=1, **settings))
    assert len(table) == len(r["predictors"])
    assert_allclose(table.loc[r["predictors"]], r["values"], atol=1e-7)
    assert table.max(axis=1).is_monotonic_decreasing


def test_a_list_gives_a_column_per_member():
    models = pe.caret_list("y ~ .", case_data("cars"), method_list=["lm"], rng=1)
    assert pe.var_imp(models)["lm"].equals(pe.var_imp(models["lm"])["Overall"])


def test_a_constant_column_has_no_score_and_leaves_the_scale_alone(r_case):
    r = r_case("importance")["regression"]
    table = pe.var_imp(pe.train("y ~ .", case_data("boston").assign(k=1), method="knn", rng=1))
    assert table["Overall"].isna().tolist() == [False] * len(r["predictors"]) + [True]
    assert_allclose(table.loc[r["predictors"]], r["values"], atol=1e-7)
