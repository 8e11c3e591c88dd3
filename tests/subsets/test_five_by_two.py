import numpy as np
import pandas as pd
import pytest
from mlxtend.evaluate import combined_ftest_5x2cv, paired_ttest_5x2cv
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor

import pyensemble as pe
from pyensemble.subsets.five_by_two import FiveByTwoTest
from tests.support.regions import NUMBERS, regions

X, Y = regions()
ONCE = pe.train_control("none")


@pytest.mark.parametrize(
    ("a", "b", "y", "scoring"),
    [
        (LinearRegression(), ExtraTreeRegressor(random_state=0), Y, None),
        (Ridge(50), LinearRegression(), Y, "neg_mean_absolute_error"),
        (GaussianNB(), DecisionTreeClassifier(random_state=0), (Y > 0) * 1, None),
        (GaussianNB(), LogisticRegression(), (Y > 0) * 1, "roc_auc"),
    ],
)
def test_both_tests_equal_mlxtends(a, b, y, scoring):
    data = (a, b, X[NUMBERS].to_numpy(), y.to_numpy())
    ours = pe.paired_5x2cv(*data, scoring=scoring, random_state=7)
    assert ours.scores_a.shape == ours.scores_b.shape == (5, 2)
    assert_allclose((ours.statistic, ours.pvalue), paired_ttest_5x2cv(*data, scoring, 7))
    assert_allclose((ours.f_statistic, ours.f_pvalue), combined_ftest_5x2cv(*data, scoring, 7))


def test_names_and_specs_score_as_the_same_estimators_do():
    specs = pe.mapped("lm", "region", tr_control=ONCE), "lm"
    estimators = pe.MappedRegressor(LinearRegression(), "region"), LinearRegression()
    x = X.astype({"region": str})
    ours, theirs = (pe.paired_5x2cv(*pair, x, Y, random_state=1) for pair in (specs, estimators))
    assert_allclose([ours.scores_a, ours.scores_b], [theirs.scores_a, theirs.scores_b])
    assert ours.difference > 0.5 and ours.f_pvalue < 0.01
    assert "mapped_lm" in repr(ours) and "combined F" in ours._repr_html_()


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", None])
def test_a_method_is_scored_on_the_right_class_whatever_the_level_order(scoring):
    y = pd.Categorical(np.where(Y > 0, "up", "down"), ["up", "down"])
    spec, estimator = (
        pe.caret_model_spec("glm", tr_control=ONCE),
        LogisticRegression(C=1e9, tol=1e-9),
    )
    test = pe.paired_5x2cv(spec, estimator, X[NUMBERS], y, scoring=scoring, random_state=1)
    assert_allclose(test.scores_a, test.scores_b, atol=1e-5)


def test_a_seed_decides_the_halves_and_the_unseeded_learners():
    def scores(seed):
        pe.set_seed(seed)
        return pe.paired_5x2cv(ExtraTreeRegressor(), Ridge(), X[NUMBERS], Y).scores_a

    assert_array_equal(scores(1), scores(1))
    assert not np.array_equal(scores(1), scores(2))


def test_scores_that_do_not_vary():
    scores = np.full((5, 2), 0.5)
    rounding = FiveByTwoTest(scores + np.resize([2e-16, 3e-16], (5, 2)), scores)
    assert (rounding.statistic, rounding.pvalue, rounding.f_pvalue) == (0, 1, 1)
    certain = FiveByTwoTest(scores, scores + 0.25)
    assert (certain.statistic, certain.pvalue, certain.f_pvalue) == (-np.inf, 0, 0)


@pytest.mark.parametrize(
    ("b", "x", "y", "message"),
    [
        (GaussianNB(), X, Y, "regressor, but the other is a classifier"),
        (Ridge(), X, X["region"], "y holds classes"),
        (Ridge, X, Y, "rather than its class"),
        (Ridge(), X, Y[::-1], "index of y differs"),
        (Ridge(), X, Y.where(Y > -3), "missing value"),
        (Ridge(), X[:3], Y[:3], "too few"),
    ],
)
def test_mistakes_are_explained(b, x, y, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.paired_5x2cv(Ridge(), b, x, y)
