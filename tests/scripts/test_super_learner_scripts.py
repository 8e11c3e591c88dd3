"""Scripts that use R's SuperLearner package, ported line by line."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe

HERE = Path(__file__).parent
pytestmark = [
    pytest.mark.slow,
    pytest.mark.identical,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]


def assert_ends_as_in_r(fit, in_r):
    assert fit.coef.to_dict() == pytest.approx(in_r["coef"], abs=1e-8)
    assert_allclose(fit.cv_risk, in_r["risk"], rtol=0, atol=1e-8)
    assert pe.runif(1)[0] == in_r["next_draw"]


def test_s02_weighs_classifiers_by_their_auc(r_case):
    dat = pe.read_csv(HERE / "data" / "churn.csv")
    dat = dat.assign(
        usage_missing=dat["usage_gb"].isna().astype(float),
        usage_gb=dat["usage_gb"].fillna(dat["usage_gb"].median()),
        monthly=(dat["contract"] == "Monthly").astype(float),
        by_check=(dat["payment"] == "check").astype(float),
        no_addon=(dat["addon"] == "None").astype(float),
        plan=pe.factor(dat["plan"], levels=["Basic", "Plus", "Pro"]).cat.codes + 1,
    ).drop(columns=["id", "contract", "payment", "addon"])

    pe.set_seed(2718)
    test_id = pe.sample(len(dat), 100)
    train, test = dat.drop(dat.index[test_id]), dat.iloc[test_id]
    fit = pe.sl.super_learner(
        train["churn"],
        train.drop(columns="churn"),
        family="binomial",
        sl_library=["SL.glm", "SL.glmnet", "SL.ranger", "SL.rpart", "SL.mean"],
        method="method.AUC",
        verbose=False,
        cv_control={"V": 5, "stratifyCV": True},
    )
    preds = fit.predict(test.drop(columns="churn"))

    assert_allclose(preds.pred, r_case("sl_scripts")["s02"]["result"], rtol=0, atol=1e-8)
    assert_ends_as_in_r(fit, r_case("sl_scripts")["s02"])


def test_s04_makes_grids_of_learners(r_case, tmp_path):
    houses = pe.read_csv(HERE / "data" / "house_sales.csv", check_names=False, na_strings="")
    houses.columns = pe.make_names(houses.columns)
    houses = houses.dropna().iloc[:, 1:]
    x = pe.model_matrix("Sale.Price ~ .", houses).iloc[:, 1:]
    y = np.log(houses["Sale.Price"])

    pe.set_seed(1020)
    tr = pe.sample(len(x), int(0.8 * len(x)))
    forests = pe.sl.create_learner("SL.ranger", params={"num.trees": 200}, tune={"mtry": [2, 5, 8]})
    enets = pe.sl.create_learner(
        "SL.glmnet", detailed_names=True, tune={"alpha": np.linspace(0, 1, 3)}
    )
    pe.set_seed(1020)
    fit = pe.sl.super_learner(
        y.iloc[tr],
        x.iloc[tr],
        method="method.NNLS",
        sl_library=["SL.lm", "SL.earth", *forests.names, *enets.names],
        cv_control={"V": 5},
    )
    pe.save(fit, tmp_path / "houses.pyens")
    yhat = pe.load(tmp_path / "houses.pyens").predict(x.drop(x.index[tr]), only_sl=True).pred

    assert_allclose(np.exp(yhat), r_case("sl_scripts")["s04"]["result"], rtol=1e-8)
    assert_ends_as_in_r(fit, r_case("sl_scripts")["s04"])


def test_the_vignette_ends_in_the_doubly_robust_estimate_of_its_r_script(r_case):
    in_r = r_case("sl_scripts")["doubly_robust"]
    notebook = HERE.parents[1] / "vignettes" / "02-super-learner.ipynb"
    cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
    texts = ["".join(cell["source"]) for cell in cells]
    start = next(k for k, text in enumerate(texts) if text.startswith("## What is it for?"))
    scope = {"pe": pe}
    exec("import numpy as np, pandas as pd", scope)
    for cell, text in zip(cells[start:], texts[start:], strict=True):
        if cell["cell_type"] == "code":
            exec(text, scope)

    assert_allclose([scope["estimate"], scope["se"]], in_r["result"], rtol=0, atol=1e-8)
    assert_ends_as_in_r(scope["outcome"], in_r)
    assert (HERE / "doubly_robust.R").read_text(encoding="utf-8") in texts[-1]
    assert all(f"{value:.8f}" in texts[-1] for value in in_r["result"])
