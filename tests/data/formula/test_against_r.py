import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.data.formula import parse_formula
from pyensemble.data.schema import Schema
from tests.support.r_values import load_case
from tests.support.train_runs import assert_same_values

RUNS = load_case("formulas")["runs"]
pytestmark = pytest.mark.filterwarnings("ignore:The outcome y is also")


def run_and_table(r_case, name):
    case = r_case("formulas")
    return case["runs"][name], case["tables"][case["runs"][name]["table"]].infer_objects()


@pytest.mark.parametrize("name", RUNS)
def test_columns_equal_model_matrix_on_training_and_new_rows(r_case, name):
    run, table = run_and_table(r_case, name)
    formula = parse_formula(run["formula"], list(table))
    schema = Schema.infer(table[formula.predictors])
    x = schema.encode(table)
    terms = formula.fit(x[:16], schema.columns)
    ours = np.vstack([terms.transform(x[:5]), terms.transform(x[16:])])

    assert ["(Intercept)"] * formula.intercept + [c.name for c in terms.columns] == [*run["names"]]
    assert_allclose(ours, run["values"][:, int(formula.intercept) :], rtol=1e-12, atol=1e-13)
    assert_allclose(terms.transform(x[17:18]), ours[6:7], rtol=1e-15)
    assert terms.transform(x[:0]).shape == (0, ours.shape[1])
    assert terms.transform(np.asfortranarray(x)).flags.c_contiguous


@pytest.mark.parametrize("name", [name for name, run in RUNS.items() if run["outcome"] is not None])
def test_outcome_equals_model_response(r_case, name):
    run, table = run_and_table(r_case, name)
    ours, theirs = parse_formula(run["formula"], list(table)).response(table[:16]), run["outcome"]
    if isinstance(theirs, pd.Categorical):
        assert list(map(str, ours.cat.categories)) == list(theirs.categories)
    if theirs.dtype.kind == "f":
        assert_allclose(ours, theirs, rtol=1e-14)
    else:
        assert list(map(str, ours)) == list(map(str, theirs))


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
@pytest.mark.parametrize("formula", load_case("formulas")["trained"])
def test_a_whole_train_run_equals_carets(r_case, formula):
    case = r_case("formulas")
    run, table = case["trained"][formula], case["tables"]["long"]
    control = pe.train_control("cv", 3)
    pe.set_seed(1)
    model = pe.train(formula, data=table, method=run["method"], tr_control=control, n_jobs=1)

    assert pe.runif(1)[0] == run["next_draw"]
    assert_allclose(model.results[model.metric], run["scores"], rtol=1e-9)
    assert_same_values(model.predict(table[:4]), run["predicted"], 1e-9, "predictions")


def test_model_matrix_has_the_intercept_and_summaries_of_columns(r_case):
    case = r_case("formulas")
    text = "~ I(a - mean(a)) + I(a / sd(a)) + I(k > median(k)) + I(a / (max(a) - min(a)))"
    assert_allclose(pe.model_matrix(text, case["tables"]["plain"]), case["summaries"], rtol=1e-14)


def test_dummy_vars_equals_caret(r_case):
    case = r_case("formulas")
    table = case["tables"]["holes"]
    for run in case["dummies"]:
        ours = pe.dummy_vars(run["formula"], table, full_rank=run["full_rank"]).predict(table[:5])
        assert list(ours) == list(run["names"])
        assert_allclose(ours, run["values"], atol=1e-14)
