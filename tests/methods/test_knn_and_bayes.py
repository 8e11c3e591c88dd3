import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.learners.bayes import NaiveBayesClassifier, NbClassifier
from pyensemble.learners.neighbours import KnnClassifier, KnnRegressor
from tests.support.r_values import run_names
from tests.support.train_runs import assert_train_matches_r


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_knn_bayes"))
def test_train_equals_r(r_case, name):
    assert_train_matches_r(r_case("train_knn_bayes")[name])


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
@pytest.mark.slow
@parametrize_with_checks(
    [KnnClassifier(), KnnRegressor(), NaiveBayesClassifier(), NbClassifier(usekernel=True)]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_more_neighbours_than_rows_warns_and_uses_all():
    with pytest.warns(pe.PyensembleWarning, match="k=5 exceeds the 3 training rows"):
        model = KnnRegressor().fit([[0.0], [1.0], [9.0]], [1.0, 2.0, 6.0])
    assert_allclose(model.predict([[0.0]]), [3.0])


def test_a_predictor_that_one_class_lacks_is_left_out():
    x, y = np.array([[1, np.nan], [3, np.nan], [4, 1], [8, 2]]), ["a", "a", "b", "b"]
    with pytest.warns(pe.PyensembleWarning, match="differ from R's"):
        model = NaiveBayesClassifier().fit(x, y)
    without = NaiveBayesClassifier().fit(x[:, :1], y)
    assert_allclose(model.predict_proba([[3.5, 1.5]]), without.predict_proba([[3.5]]))
