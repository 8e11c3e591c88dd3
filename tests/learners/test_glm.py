import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.core.errors import ArgumentError, DataError, FitError, collected_warnings
from pyensemble.learners.baseline import NullClassifier, NullRegressor
from pyensemble.learners.glm import GLMClassifier, GLMRegressor, LMRegressor
from tests.support.old_checks import failing_on_old_data
from tests.support.r_values import case_data, case_split, in_level_order, predictors, run_names

OUTCOMES = {
    "same": lambda y: y,
    "counts": lambda y: (y / 3).round(),
    "shares": lambda y: y.round() / 50,
}
SEPARATED = ["separated", "separated_probit"]
WARNINGS = {
    "collinear": "'flat', 'sum', 'zero'",
    "lm_collinear": "'flat', 'sum', 'zero'",
    "lm_wide": "combination of earlier columns",
    "unfinished": "did not converge in 2 iterations",
    "halved_steps": "did not converge in 25 iterations",
    **dict.fromkeys(SEPARATED, "separate the classes"),
}


def prepared(frame, call):
    frame = frame.assign(y=OUTCOMES[call["outcome"]](frame["y"]))
    if call["collinear"]:
        frame.insert(2, "sum", frame.iloc[:, 0] + frame.iloc[:, 1])
        frame.insert(2, "flat", 2.0)
        frame["zero"] = 0.0
    return frame


def replay(call):
    """The fitted model, its test predictions and its warnings."""
    training, test = (prepared(frame, call) for frame in case_split(call["data"]))
    training = training.iloc[: call["rows"]]
    classes = training["y"].dtype == "category"
    if call["family"] is None:
        model = LMRegressor(call["intercept"])
    else:
        model = (GLMClassifier if classes else GLMRegressor)(call["family"])
        model.set_params(**dict(call["arguments"]))
    with collected_warnings() as messages, warnings.catch_warnings():
        warnings.simplefilter("error")
        model.fit(predictors(training), training["y"], np.resize(call["weights"], len(training)))
        x = predictors(test)
        return model, in_level_order(model, x)[:, 1] if classes else model.predict(x), messages


@pytest.mark.parametrize("name", run_names("glm"))
def test_predictions_and_warnings(r_case, name):
    run = r_case("glm")[name]
    _, predicted, messages = replay(run["call"])
    assert_allclose(predicted, run["predicted"], rtol=0, atol=1e-6 if name in SEPARATED else 1e-9)
    assert len(messages) == (name in WARNINGS)
    assert all(WARNINGS[name] in message for message in messages)


@pytest.mark.parametrize("name", run_names("glm"))
def test_summary_equals_r(r_case, name):
    run = r_case("glm")[name]
    model, _, _ = replay(run["call"])
    table = model.summary()
    assert list(table.index) == list(run["names"])
    assert list(table.columns) == list(run["headings"])
    assert list(table["Estimate"].isna()) == list(run["dropped"])
    tolerance = 1e-4 if name in SEPARATED else 1e-8
    assert_allclose(table[~run["dropped"]], run["table"], rtol=tolerance)
    for figure, expected in run["figures"].items():
        assert_allclose(getattr(model, figure), expected, rtol=tolerance, err_msg=figure)


def test_link_argument_equals_link_within_family(r_case):
    training, test = case_split("pima")
    model = GLMClassifier(link="probit").fit(predictors(training), training["y"])
    expected = r_case("glm")["probit"]["predicted"]
    assert_allclose(model.predict_proba(predictors(test))[:, 1], expected, atol=1e-9)


def test_separation_that_converges_still_warns():
    with collected_warnings() as messages:
        model = GLMClassifier().fit([[0], [0], [1], [1]], ["a", "a", "b", "b"])
    assert model.converged_
    assert len(messages) == 1
    assert "separate the classes" in messages[0]


@pytest.mark.parametrize(
    ("model", "data", "error", "message"),
    [
        (GLMClassifier(), "iris", DataError, "3 classes. Use multinom"),
        (GLMClassifier("gaussian"), "pima", ArgumentError, "needs a numeric outcome"),
        (GLMClassifier("binomal"), "pima", ArgumentError, "Did you mean 'binomial'"),
        (GLMClassifier("binomial(probit)", "logit"), "pima", ArgumentError, "disagree"),
        (GLMClassifier(link="log"), "pima", FitError, "such as 'logit'"),
        (GLMClassifier(maxit=0), "pima", ArgumentError, "maxit"),
        (GLMRegressor("gamma"), "cars", ArgumentError, "Did you mean 'Gamma'"),
        (GLMRegressor("poisson(logit)"), "cars", ArgumentError, "link of family 'poisson'"),
        (GLMRegressor("binomial"), "cars", DataError, "from 0 to 1, but y holds 21"),
        (GLMRegressor("poisson"), "mixed_regression", DataError, "at least 0"),
        (GLMRegressor(link="log"), "mixed_regression", DataError, "above 0"),
        (LMRegressor("FALSE"), "cars", ArgumentError, "True or False"),
    ],
)
def test_refusals_name_their_cause(model, data, error, message):
    frame = case_data(data)
    with pytest.raises(error, match=message):
        model.fit(predictors(frame), frame["y"])


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
@pytest.mark.slow
@parametrize_with_checks(
    [GLMClassifier(), GLMRegressor(), LMRegressor(), NullClassifier(), NullRegressor()],
    expected_failed_checks=failing_on_old_data,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
