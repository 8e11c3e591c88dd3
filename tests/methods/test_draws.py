import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.methods.registry import BUILT_IN, get_method
from tests.support.r_values import case_split, load_case, predictors

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning"),
]

RUNS = [(data, method) for data, methods in load_case("gbm_after").items() for method in methods]
GRID = {"n_trees": 10, "interaction_depth": 2, "shrinkage": 0.1, "n_minobsinnode": 3}


@pytest.mark.identical
@pytest.mark.parametrize(("data", "method"), RUNS)
def test_a_gbm_after_the_method_equals_rs(r_case, data, method):
    rows, test = case_split(data)
    classes = rows.y.dtype == "category"
    pe.set_seed(3)
    index = pe.create_folds(rows.y, 2, return_train=True)
    models = pe.caret_list(
        predictors(rows),
        rows.y,
        tr_control=pe.train_control("cv", 2, index=index, class_probs=classes),
        metric="Accuracy" if classes else "RMSE",
        tune_list={
            "first": pe.caret_model_spec(method, tune_length=1),
            "last": pe.caret_model_spec("gbm", tune_grid=GRID),
        },
        n_jobs=1,
    )
    gbm, record = models["last"], r_case("gbm_after")[data][method]
    predicted = gbm.predict(predictors(test)[:5], "prob" if classes else "raw")
    assert get_method(method).parity.same_draws
    assert_allclose(gbm.resample[gbm.metric], record["scores"], rtol=1e-9)
    assert_allclose(pd.DataFrame(predicted), record["predicted"], rtol=1e-9)


def test_every_method_of_caret_is_followed():
    of_caret = {name for name in BUILT_IN if not get_method(name).combines_members}
    assert of_caret - {method for _, method in RUNS} == {"xgbTree", "xgbLinear", "kknn"}
