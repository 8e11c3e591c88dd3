import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble.data.contrasts import expand_factors, expanded_columns
from pyensemble.data.design import Design
from pyensemble.data.schema import Schema
from pyensemble.methods.record import Context
from pyensemble.methods.registry import get_method
from tests.support.r_values import case_data, predictors, run_names
from tests.support.train_runs import assert_train_matches_r

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")

CV = pe.train_control("cv", 3)


@pytest.mark.parametrize("name", run_names("linear_trains"))
def test_train_equals_r(r_case, name):
    run = r_case("linear_trains")[name]
    # A separated glm cannot be nearer to R than R is to itself.
    assert_train_matches_r(run, run.get("own_spread"))


@pytest.mark.parametrize("name", run_names("projection_trains"))
def test_train_of_a_projection_equals_r(r_case, name):
    assert_train_matches_r(r_case("projection_trains")[name])


def design_of(frame, expand=True):
    schema = Schema.infer(predictors(frame))
    x, columns, y = schema.encode(predictors(frame), "x"), schema.columns, frame["y"]
    if expand:
        x, columns = expand_factors(x, columns), expanded_columns(columns)
    if y.dtype != "category":
        return Design(x, columns, y.to_numpy(float))
    return Design(x, columns, y.cat.codes.to_numpy(np.int64), tuple(y.cat.categories))


@pytest.mark.parametrize("name", run_names("linear_importance"))
def test_importance_equals_r(r_case, name):
    run = r_case("linear_importance")[name]
    method, design = get_method(run["method"]), design_of(case_data(run["data"]))
    context = Context(pe.RandomStream(1), dict(run["arguments"]))
    candidate = method.grid(design, 1, context)[0]
    if run["tune"] is not None:
        candidate = dict(zip(method.parameters, run["tune"].iloc[0], strict=True))
    table = method.importance(method.fit(design, candidate, context), candidate, design)
    assert [column.name for column in design.columns] == list(run["names"])
    assert_allclose(table, run["table"], atol=1e-8)


def test_pls_gives_a_whole_factor_the_importance_of_its_strongest_contrast(r_case):
    run = r_case("linear_importance")["pls_regression"]
    method, design = get_method("pls"), design_of(case_data("servo"), expand=False)
    model = method.fit(design, {"ncomp": 4}, Context(pe.RandomStream(1), {}))
    expected = [
        run["table"][[name.startswith(column.name) for name in run["names"]]].max()
        for column in design.columns
    ]
    assert_allclose(method.importance(model, {}, design)[:, 0], expected)


@pytest.mark.parametrize("method", ["glm", "glmnet", "lda", "qda", "pls"])
def test_one_predictor_is_enough(method):
    frame = case_data("pima")
    model = pe.train(frame[["glu"]], frame["y"], method=method, tr_control=CV)
    assert (model.predict(frame) == frame["y"]).mean() > 0.72


def test_glmnet_final_model_holds_the_best_penalty():
    frame = case_data("boston")
    model = pe.train("y ~ .", frame, method="glmnet", tr_control=CV)
    final = model.final_model
    assert (final.alpha, final.lambda_) == (model.best_tune["alpha"], model.best_tune["lambda_"])
    assert_allclose(predictors(frame) @ final.coef_ + final.intercept_, model.predict(frame))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("glm", {"family": "poisson"}, "needs a numeric outcome"),
        ("glmnet", {"family": "poisson"}, "family must be one of 'binomial', 'multinomial'"),
        ("glmnet", {"lower_limits": 0.1}, "lower_limits must hold numbers of at most 0"),
        ("lda", {"prior": [0.5, 0.6]}, "add up to 1"),
        ("pls", {"scale": "TRUE"}, "True or False"),
    ],
)
def test_bad_arguments_are_refused_before_any_fit(method, arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.train("y ~ .", case_data("pima"), method=method, tr_control=CV, **arguments)
