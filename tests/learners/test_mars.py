"""The MARS estimators against R's earth, stage by stage."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.data.contrasts import expand_factors
from pyensemble.data.schema import Schema
from pyensemble.learners.mars import EarthClassifier, EarthRegressor
from tests.support.r_values import case_data, case_split, predictors, run_names
from tests.support.train_runs import snake


@pytest.mark.parametrize("name", run_names("earth"))
def test_equals_r(r_case, name):
    r = r_case("earth")[name]
    rows, test = case_split(r["data"])
    arguments = {snake(key): value for key, value in (r["arguments"] or {}).items()}
    classes = rows["y"].dtype == "category"
    glm = arguments.pop("glm", {"family": "gaussian"} if classes else {})
    learner = EarthClassifier if classes else EarthRegressor
    model = learner(**arguments, **glm).fit(predictors(rows), rows["y"])

    dirs, cuts = (part.ravel() for part in model.forward_terms_)
    # Among the large cars gear is 3 + 2 * am, so the last factor there is a tie between the two.
    sure = slice(-1 if name == "cars 2" else None)
    assert_array_equal(np.flatnonzero(dirs)[sure] + 1, r["used"][sure])
    assert_array_equal(dirs[dirs != 0], r["dirs"])
    assert_allclose(cuts[dirs != 0][sure], r["cuts"][sure], atol=1e-14)
    if name == "cars 2":
        r = r | {"gcv_per_subset": r["gcv_per_subset"][: len(r["selected"])]}
    assert_allclose(model.subsets_.gcv[: len(r["gcv_per_subset"])], r["gcv_per_subset"], 1e-9)
    assert_array_equal(model.selected_terms_ + 1, r["selected"])
    assert_allclose([model.gcv_, model.rss_, model.grsq_, model.rsq_], r["fit"], 1e-9)
    assert_allclose(model.importance(), r["importance"], atol=1e-8)
    if r["names"] is not None:
        assert list(model.coefficients().index) == list(r["names"])
    schema = Schema.infer(predictors(rows))
    x = expand_factors(schema.encode(test.head(4)), schema.columns)
    assert_allclose(model.responses(x), r["predicted"], 1e-8, 1e-8)


def test_summary_shows_rs_figures():
    pima = case_data("pima")
    text = repr(EarthClassifier().fit(predictors(pima), pima["y"]).summary())
    for line in (
        "Selected 9 of 16 terms, and 4 of 7 predictors",
        "Importance: glu, age, ped, bmi",
        "GCV 0.1595853    RSS 26.72176    GRSq 0.2959294    RSq 0.4045953",
    ):
        assert line in text
    assert text.index("h(42.1-bmi)") < text.index("h(bmi-42.1)") < text.index("h(51-age)")


def test_a_constant_outcome_gives_the_intercept():
    model = EarthRegressor().fit(np.arange(30.0)[:, None], np.full(30, 0.1))
    assert model.coefficients().to_dict() == pytest.approx({"(Intercept)": 0.1})
    assert "no predictor is used" in repr(model.summary())


def test_the_first_of_two_copies_is_used():
    cars = case_data("cars")
    x = predictors(cars)
    copied = EarthRegressor().fit(x.assign(again=x["disp"] * 3), cars["y"])
    assert copied.terms_.dirs[:, 1].any()
    assert not copied.forward_terms_.dirs[:, -1].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"degree": 0}, "degree must be"),
        ({"nprune": 0}, "nprune must be"),
        ({"penalty": -0.5}, "-1 for none"),
        ({"minspan": -3}, "minspan must be"),
        ({"pmethod": "cv"}, "'backward', 'none'"),
        ({"family": "binomial"}, "binomial"),
    ],
)
def test_refusals_name_their_cause(settings, message):
    cars = case_data("cars")
    with pytest.raises(pe.PyensembleError, match=message):
        EarthRegressor(**settings).fit(predictors(cars), cars["y"])
