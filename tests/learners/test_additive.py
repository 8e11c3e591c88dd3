import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyensemble.learners.additive import GAMRegressor
from tests.support.r_values import case_split, predictors


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("sonar", GAMRegressor("binomial")),
        ("pima", GAMRegressor("binomial", df=4)),
        ("boston", GAMRegressor()),
        ("cars", GAMRegressor(most_linear=27)),
    ],
)
def test_predictions_equal_those_of_r(r_case, name, model):
    train, test = case_split(name)
    y = train["y"].cat.codes if model.family == "binomial" else train["y"]
    x, new = (predictors(rows).iloc[:, :12] for rows in (train, test))
    model.fit(x, y, sample_weight=np.resize([1, 2, 0.5, 0], len(y)))
    assert_allclose(model.predict(new), r_case("sl_gam")[name], rtol=0, atol=1e-4)
