import pytest

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from tests.support.r_values import case_split, predictors, run_names
from tests.support.train_runs import assert_train_matches_r


def train_on(data, method="svmRadial", *, class_probs=False, **arguments):
    rows, _ = case_split(data)
    pe.set_seed(1)
    control = pe.train_control("cv", 2, class_probs=class_probs)
    x = predictors(rows)
    return pe.train(x, rows.y, method=method, tr_control=control, tune_length=1, **arguments), x


@pytest.mark.parametrize("name", run_names("train_svm"))
def test_train_matches_r(r_case, name):
    assert_train_matches_r(r_case("train_svm")[name])


def test_probabilities_must_be_asked_for_before_fitting():
    model, x = train_on("iris")
    with pytest.raises(pe.PyensembleError, match="class_probs=True"):
        model.predict(x, type="prob")


def test_prob_model_calibrates_without_class_probs():
    model, x = train_on("iris", prob_model=True)
    assert model.predict(x, type="prob").iloc[0].idxmax() == "setosa"


def test_class_weights_may_name_a_class_that_a_resample_lacks():
    rows, _ = case_split("iris")
    control = pe.train_control("cv", index=[[*range(0, 60)], [*range(0, len(rows), 2)]])
    with collected_warnings():
        model = pe.train(
            "y ~ .",
            data=rows,
            method="svmLinear",
            tr_control=control,
            class_weights={"virginica": 2},
        )
    assert model.resample["Accuracy"].notna().all()


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        ("iris", {"epsilon": 0.2}, "epsilon has no effect on classification"),
        ("cars", {"class_weights": {"a": 1}}, "class_weights has no effect on regression"),
        ("iris", {"class_weights": {"rose": 1}}, "names 'rose'"),
        ("iris", {"class_probs": True, "prob_model": False}, "contradicts class_probs"),
        ("cars", {"weights": [1, 2] * 12}, "weights"),
    ],
)
def test_arguments_that_cannot_be_honoured_are_refused(data, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        train_on(data, **arguments)
