import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge

import pyensemble as pe


@pytest.mark.parametrize(("name", "value"), [("metric", "MAE"), ("unseen", "missing")])
def test_a_learner_may_share_its_name_with_a_newer_setting(name, value):
    iris = pe.datasets.load_iris()
    model = pe.SuperLearnerRegressor({name: Ridge()}, cv=2, n_jobs=1, random_state=1)
    model.set_params(**{name: value, f"{name}__alpha": 3})
    assert model.get_params()[name] == value and model.learners[name].alpha == 3
    fitted = clone(model).fit(iris[["Petal.Length"]], iris["Sepal.Length"])
    assert list(fitted.weights_.index) == [name]
