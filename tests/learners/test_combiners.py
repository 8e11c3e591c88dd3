from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import softmax

import pyensemble as pe
from pyensemble.learners import combiners
from pyensemble.learners.combiners.lbfgsb import lbfgsb_minimum
from tests.support.r_values import load_case

STORED = load_case("combiners")
LIKE_R = {
    "NNLS": combiners.NNLSClassifier,
    "CC_LS": combiners.ConvexClassifier,
    "NNloglik": combiners.NNLogLikClassifier,
    "AUC": combiners.AUCClassifier,
}
LEARNING = [*LIKE_R.values(), combiners.DiscreteClassifier]
FITS = [(name, method) for name, r in STORED["super_learner"].items() for method in r["fits"]]


def both_classes(z):
    return np.stack([1 - z, z], axis=2).reshape(len(z), -1)


def three_classes(n=150):
    """Z of a noisy member, a good one and a misleading one, and the classes."""
    random = np.random.default_rng(0)
    y = random.integers(3, size=n)
    members = [skill * np.eye(3)[y] + random.normal(size=(n, 3)) for skill in (0.5, 2, -1)]
    return np.hstack([softmax(member, axis=1) for member in members]), y


@pytest.mark.identical
@pytest.mark.parametrize(("name", "method"), FITS)
def test_weights_and_predictions_equal_super_learners(r_case, name, method):
    r = r_case("combiners")["super_learner"][name]
    z, theirs = both_classes(r["z"]), r["fits"][method]
    model = LIKE_R[method]().fit(z, r["y"], r["w"])
    assert_allclose(model.weights_, theirs["weights"], rtol=0, atol=1e-9)
    assert_allclose(model.predict_proba(z[:10])[:, 1], theirs["predicted"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", STORED["greedy"])
def test_greedy_mse_equals_caret_ensembles(r_case, name):
    r = r_case("combiners")["greedy"][name]
    model = pe.greedy_mse(r["x"], r["y"], r["max_iter"])
    assert_allclose(model.weights_, r["weights"], atol=1e-14)
    assert model.rmse_ == pytest.approx(r["rmse"], rel=1e-12)
    predict = getattr(model, "probabilities", None) or model.values
    assert_allclose(predict(r["x"][:10]).reshape(10, -1), r["predicted"], atol=1e-14)


@pytest.mark.parametrize("seed", range(5))
def test_lbfgsb_reaches_the_bounded_minimum(seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(30, 8)), random.normal(size=30)

    def objective(x):
        return np.cosh(a @ x - b).sum(), a.T @ np.sinh(a @ x - b)

    best = minimize(objective, np.ones(8) / 8, jac=True, bounds=[(0, None)] * 8, tol=1e-13)
    assert_allclose(lbfgsb_minimum(objective, np.ones(8) / 8), best.x, atol=1e-3)


@pytest.mark.parametrize("combiner", LEARNING)
def test_three_classes_favour_the_good_member(combiner):
    z, y = three_classes()
    model = combiner().fit(z, y)
    assert model.weights_.argmax() == 1
    assert model.weights_.sum() == pytest.approx(1)
    assert model.weights_[2] < 0.05
    assert_allclose(model.predict_proba(z).sum(axis=1), 1)


@pytest.mark.parametrize("combiner", [*LEARNING, combiners.GreedyClassifier])
def test_a_case_weight_acts_like_repeated_rows(combiner):
    z, y = three_classes(60)
    z[30:] = z[30:, [3, 4, 5, 0, 1, 2, 6, 7, 8]]
    counts = np.repeat([0, 1, 3], 20)
    weighted = combiner().fit(z, y, counts).weights_
    repeated = combiner().fit(z.repeat(counts, axis=0), y.repeat(counts)).weights_
    assert_allclose(weighted, repeated, atol=1e-6)


@pytest.mark.parametrize("combiner", [*LEARNING, combiners.GreedyClassifier])
def test_duplicate_and_all_zero_members_do_no_harm(combiner):
    z, y = three_classes()
    padded = np.hstack([np.zeros((len(z), 3)), z, z[:, 3:6]])
    plain = combiner().fit(z, y).score(z, y)
    assert combiner().fit(padded, y).score(padded, y) == pytest.approx(plain, abs=0.03)


def test_all_zero_weights_fall_back_on_the_best_member():
    y = np.arange(1.0, 6)
    with pytest.warns(pe.PyensembleWarning, match="'near', is used alone"):
        model = combiners.NNLSRegressor().fit(pd.DataFrame({"far": -2 * y, "near": -y}), y)
    assert_array_equal(model.weights_, [0, 1])


def vote_accuracy(ballots):
    """The accuracy of a majority vote where the truth is all ones."""
    model = combiners.MajorityVoteClassifier().fit(both_classes(np.eye(2, 3)), [0, 1])
    return model.predict(both_classes(np.array(ballots, dtype=float))) == 1


@pytest.mark.parametrize(
    ("members", "accuracy"),
    [
        (["1111111000", "1111011010", "1111110001"], 0.7),
        (["1001111101", "1111001110", "1110110101"], 0.9),
    ],
)
def test_textbook_votes(members, accuracy):
    ballots = [[int(vote) for vote in row] for row in zip(*members, strict=True)]
    assert vote_accuracy(ballots).mean() == accuracy


def test_three_independent_learners_of_accuracy_70_percent_reach_784():
    every_outcome = list(product([1] * 7 + [0] * 3, repeat=3))
    assert vote_accuracy(every_outcome).mean() == 0.784


@pytest.mark.parametrize("vote", [combiners.MajorityVoteClassifier, combiners.SoftVoteClassifier])
@pytest.mark.parametrize("levels", [["a", "b"], ["b", "a"]])
def test_a_tied_vote_goes_to_the_first_level(vote, levels):
    z = both_classes(np.array([[1.0, 1, 0, 0], [0, 0, 1, 1]]))
    model = vote([0.1, 0.4, 0.2, 0.3]).fit(z, pd.Categorical(levels, levels))
    assert list(model.predict(z)) == [levels[0]] * 2


def test_a_confident_member_wins_the_soft_vote_only():
    z = both_classes(np.array([[0.99, 0.4, 0.4], [0.1, 0.1, 0.1]]))
    assert combiners.SoftVoteClassifier().fit(z, [1, 0]).predict(z)[0] == 1
    assert combiners.MajorityVoteClassifier().fit(z, [1, 0]).predict(z)[0] == 0


def test_columns_that_are_not_probabilities_are_refused():
    z, y = three_classes()
    with pytest.raises(pe.DataError, match="not probabilities"):
        combiners.NNLSClassifier().fit(z * 2, y)
    with pytest.raises(pe.DataError, match="8 feature"):
        combiners.NNLSClassifier().fit(z[:, 1:], y)
