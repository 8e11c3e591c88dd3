"""Values whose squares overflow or vanish give what the same values give in an ordinary unit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.awkward import kit

pytestmark = pytest.mark.parametrize("unit", [1e-170, 1e160])


@pytest.fixture
def x():
    x = kit.table()[0][["age", "dose"]]
    return x.assign(twin=x["age"] + x["dose"] / 1000)


@pytest.mark.parametrize(
    "steps", ["scale", "range", "pca", "spatialSign", "knnImpute", ["corr", "scale"]]
)
def test_preprocessing_does_not_depend_on_the_unit(x, unit, steps):
    x.iloc[3, 1] = np.nan
    ours, expected = (pe.pre_process(rows, steps).predict(rows) for rows in (x * unit, x))
    assert_allclose(ours, expected, atol=1e-9)


def test_a_power_transformation_keeps_the_order_or_says_why_not(x, unit):
    spread = np.linspace(1, 2, kit.N)
    rows = x.assign(age=spread ** (0.5 if unit < 1 else -1) * unit)[["age"]]
    with pytest.warns(pe.PyensembleWarning, match="'BoxCox' leaves 'age' constant"):
        pe.pre_process(rows, "BoxCox")
    moved = pe.pre_process(rows, "YeoJohnson").predict(rows)
    assert moved["age"].rank().equals(rows["age"].rank())


@pytest.mark.parametrize("term", ["scale(age)", "I(age / sd(age))", "bs(age, 4)", "ns(age, 3)"])
def test_a_formula_does_not_depend_on_the_unit(x, unit, term):
    ours, expected = (pe.model_matrix(f"~ {term}", rows) for rows in (x * unit, x))
    assert_allclose(ours, expected, atol=1e-9)


def test_poly_names_a_remedy_that_works(x, unit):
    with pytest.raises(pe.DataError, match=r"too large or too small.*poly\(scale\(x\), 2\)"):
        pe.model_matrix("~ poly(age, 2)", x * unit)
    ours = pe.model_matrix("~ poly(scale(age), 2)", x * unit)
    assert_allclose(ours, pe.model_matrix("~ poly(age, 2)", x), atol=1e-9)


@pytest.mark.parametrize("term", ["I(age^2)", "age:dose"])
def test_a_product_that_cannot_be_held_is_reported(x, unit, term):
    reported = (
        pytest.warns(pe.PyensembleWarning, match="round to 0")
        if unit < 1
        else pytest.raises(pe.DataError, match=r"infinite|overflows")
    )
    with reported:
        pe.model_matrix(f"~ {term}", x * unit)


def test_scores_scale_with_the_unit(x, unit):
    pred, obs = x["age"], x["dose"]
    ours = pe.post_resample(pred * unit, obs * unit)
    assert_allclose(ours / [unit, 1, unit], pe.post_resample(pred, obs))
    assert_allclose(pe.wtd_sd(pred * unit, obs * unit) / unit, pe.wtd_sd(pred, obs))
