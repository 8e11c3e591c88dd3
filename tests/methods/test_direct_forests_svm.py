"""`fit` against R's own randomForest, ranger and ksvm."""

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from tests.support.r_values import case_data, case_split, run_names
from tests.support.train_runs import assert_same_values


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("direct_forests_svm"))
def test_direct_calls_equal_rs(r_case, name, tmp_path):
    run = r_case("direct_forests_svm")[name]
    rows, test = case_split(run["data"])
    pe.set_seed(1)
    model = pe.fit(run["formula"], data=rows, method=run["method"], **run["arguments"])
    pe.save(model, tmp_path / "model")
    model = pe.load(tmp_path / "model")
    readers = {
        "raw": lambda: model.predict(test),
        "prob": lambda: model.predict(test, "prob"),
        "decision": lambda: model.predict(test, "decision"),
        "out_of_bag": model.predict,
        "confusion": lambda: model.confusion,
        "curve": lambda: model.final_model.error_curve(),
    }
    for what, read in readers.items():
        if run.get(what) is not None:
            ours, theirs = (pd.DataFrame(values).dropna() for values in (read(), run[what]))
            assert_same_values(ours, theirs, 1e-9, what)
    assert pe.runif(1)[0] == run["next_draw"]
    assert run["printed"] in str(model)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sigma": 0.1}, "would ignore sigma"),
        ({"kpar": {"degree": 2}}, "kpar for rbfdot must be"),
        ({"type": "nu-svc"}, "type='nu-svc' is not available"),
        ({"kernel": "laplacedot"}, "kernel must be one of"),
    ],
)
def test_what_ksvm_cannot_do_is_refused(arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.fit("y ~ .", data=case_data("iris"), method="ksvm", **arguments)


def test_keeping_a_forests_errors_changes_nothing_else():
    rows = case_data("glass")
    plain, keeping = (
        pe.learners.RandomForestClassifier(9, keep_errors=keep, random_state=1).fit(
            rows.drop(columns="y"), rows.y
        )
        for keep in (False, True)
    )
    assert np.array_equal(plain.trees_.value, keeping.trees_.value)
    assert keeping.error_curve()["OOB"].iloc[-1] == plain.oob_error_
    with pytest.raises(pe.ArgumentError, match="keep_errors=True"):
        plain.error_curve()
