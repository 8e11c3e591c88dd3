"""rfe and sbf against whole runs of caret's, from the same seed."""

import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.support.r_values import case_split, predictors, run_names
from tests.support.train_runs import python_control, snake

pytestmark = [
    pytest.mark.identical,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]


def replay(call, **running):
    rows, test = case_split(call["data"])
    kind, own = call["kind"], {}
    if call["summary"]:
        own["summary"] = getattr(pe, snake(call["summary"]))
    if call["tolerant"]:
        own["select_size"] = pe.pick_size_tolerance
    functions = getattr(pe, f"{kind}_functions")(call["functions"], **own)
    arguments = dict(call["arguments"] or {})
    arguments[f"{kind}_control"] = getattr(pe, f"{kind}_control")(functions, **call["control"])
    if call["inner"]:
        arguments["tr_control"] = python_control(call["inner"])
    data = (call["formula"], rows) if call["formula"] else (predictors(rows), rows["y"])
    pe.set_seed(call["seed"])
    return getattr(pe, kind)(*data, **arguments, **running), predictors(test).iloc[:8]


QUICK = ("rfe_rf", "rfe_lm_formula", "rfe_lr", "rfe_caret", "sbf_rf_seeds", "sbf_lda")
RUNS = [
    n if n in QUICK else pytest.param(n, marks=pytest.mark.slow) for n in run_names("selection")
]


@pytest.mark.parametrize("name", RUNS)
def test_a_run_equals_r(r_case, name):
    record = r_case("selection")[name]
    with pe.config_context(as_r=name.endswith("as_r")):
        model, test = replay(record["call"], n_jobs=2 if "seeds" in name else 1)
    next_draw = pe.runif(1)[0]
    if "first" in record:
        first = model.variables.head(len(record["first"]))
        assert list(first["var"]) == list(record["first"]["var"])
        assert_allclose(first["Overall"], record["first"]["Overall"], atol=1e-7)
        expected = record["importance"].set_index("var")["Overall"]
        found = pe.var_imp(model)["Overall"]
        assert set(found.index) == set(expected.index)
        assert_allclose(found[list(expected.index)], expected, atol=1e-7)
    else:
        counts = [len(kept) for kept in model.variables.values()]
        assert counts == list(record["counts"])
    assert_allclose(model.results[list(record["results"])], record["results"], atol=1e-9)
    assert model.opt_variables == list(record["chosen"])
    assert next_draw == record["next_draw"]
    expected = record["predicted"]
    if model.levels is None:
        assert_allclose(model.predict(test), expected["pred"], atol=1e-9)
        return
    assert list(model.predict(test)) == list(expected["pred"])
    if len(expected.columns) > 1:
        assert_allclose(model.predict(test, "prob"), expected[list(model.levels)], atol=1e-9)
