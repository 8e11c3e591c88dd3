"""Scripts that fit models directly as well as through caret, ported line by line."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe

pytestmark = [
    pytest.mark.identical,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]


def test_c01_fits_logistic_regressions(r_case):
    in_r = r_case("direct_scripts")["c01"]
    path = Path(__file__).parent / "data" / "churn.csv"
    mydata = pe.read_csv(path, strings_as_factors=True, na_strings=["NA", ""]).dropna()
    others = [level for level in mydata["addon"].cat.categories if level != "None"]
    mydata["addon"] = pe.factor(mydata["addon"], levels=["None", *others])
    mydata["churn"] = pe.factor(mydata["churn"])

    pe.set_seed(123)
    rows = pe.create_data_partition(mydata["churn"], p=0.7, list=False)
    training, testing = mydata.iloc[rows], mydata.drop(mydata.index[rows])

    full_model = pe.fit("churn ~ . - id", data=training, method="glm", family="binomial")
    assert np.exp(full_model.coef()).to_dict() == pytest.approx(in_r["odds"], rel=1e-9)

    ctrl = pe.train_control(method="repeatedcv", number=10, repeats=3)
    logit_cv = pe.train(
        "churn ~ contract + tenure + monthly_fee + support_calls + log(usage_gb)",
        data=training,
        method="glm",
        family="binomial",
        tr_control=ctrl,
        tune_length=5,
        n_jobs=1,
    )
    assert_allclose(logit_cv.summary().coefficients, in_r["table"], rtol=1e-8)
    pe.var_imp(logit_cv)
    pe.confusion_matrix(logit_cv.predict(testing), testing["churn"], positive=1)

    prob = logit_cv.predict(testing, type="prob")
    roc_obj = pe.roc(testing["churn"], prob.iloc[:, 1])
    assert pe.auc(roc_obj) == pytest.approx(in_r["auc"], abs=1e-12)
    assert_allclose(np.ravel(pe.coords(roc_obj, "best")), in_r["best"], atol=1e-9)
    assert_allclose(prob.iloc[:, 1], in_r["result"], rtol=0, atol=1e-9)
    assert pe.runif(1)[0] == in_r["next_draw"]


def test_c12_grows_a_tree_and_prunes_it_back(r_case):
    in_r = r_case("direct_scripts")["c12"]
    votes = in_r["data"]
    pe.set_seed(12345)
    s = pe.sample(435, 300)
    votes_train, votes_test = votes.iloc[s], votes.drop(votes.index[s])

    tree = pe.fit("Class~.", data=votes_train, method="rpart", control={"cp": 0.001, "minsplit": 5})
    tree = tree.prune(tree.cp_table["CP"][tree.cp_table["xerror"].idxmin()])
    assert_allclose(tree.cp_table, in_r["cp"], atol=1e-12)
    assert list(tree.predict(votes_test, type="class")) == list(in_r["predicted"])

    trctrl = pe.train_control(method="cv", number=10, selection_function="oneSE")
    pe.set_seed(3333)
    dtree = pe.train(
        "Class~.",
        data=votes_train,
        method="rpart",
        parms={"split": "information"},
        tr_control=trctrl,
        tune_length=10,
        n_jobs=1,
    )
    assert repr(dtree.printout()).endswith("\n".join(line.rstrip() for line in in_r["printed"]))
    assert pe.runif(1)[0] == in_r["next_draw"]
