"""c08.R, ported line by line, gives R's `result`."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe


@pytest.mark.identical
def test_c08_imputes_and_scales_inside_every_fold(r_case):
    # readr takes only "" and "NA" as missing; "None" is one of the add-ons.
    path = Path(__file__).parent / "data" / "churn.csv"
    churn = pd.read_csv(path, keep_default_na=False, na_values=["", "NA"])
    churn["churn"] = pe.factor(churn["churn"], levels=[1, 0], labels=["left", "stayed"])
    for name in ("plan", "contract", "addon", "payment"):
        churn[name] = pe.factor(churn[name])

    pe.set_seed(1989)
    in_train = pe.create_data_partition(churn["churn"], p=0.8, list=False)
    training, testing = churn.iloc[in_train], churn.drop(churn.index[in_train])

    blueprint = (
        pe.recipe("churn ~ .", data=training)
        .step_rm("id")
        .step_impute_median("usage_gb")
        .step_impute_mode("payment")
        .step_log("usage_gb")
        .step_dummy(pe.all_nominal(), -pe.all_outcomes())
        .step_nzv(pe.all_predictors())
        .step_normalize(pe.all_numeric_predictors())
    )
    cv = pe.train_control("cv", number=5, class_probs=True, summary_function=pe.two_class_summary)

    pe.set_seed(1989)
    fit = pe.train(
        blueprint,
        data=training,
        method="knn",
        tr_control=cv,
        tune_grid=pe.expand_grid(k=[9, 17, 25]),
        metric="ROC",
        n_jobs=1,
    )
    assert "Recipe steps: rm, impute_median, impute_mode, log, dummy" in str(fit)
    fit.predict(testing)
    theirs = r_case("recipes")["c08"]
    assert_allclose(fit.predict(testing, type="prob")["left"], theirs["result"], atol=1e-12)
    assert pe.runif(1)[0] == theirs["next_draw"]
