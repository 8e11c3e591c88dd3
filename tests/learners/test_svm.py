import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

from pyensemble.core.errors import ArgumentError, DataError, FitError, collected_warnings
from pyensemble.learners.svm import SVMClassifier, SVMRegressor, solver
from pyensemble.learners.svm.calibration import couple
from pyensemble.rng import RandomStream
from tests.support.r_values import case_split, in_level_order, predictors, run_names


def replay(record, **changes):
    """The fitted model, the test rows, the stream and the warnings."""
    train, test = case_split(record["data"])
    if record["constant"]:
        train, test = train.assign(same=1.0), test.assign(same=1.0)
    rng = RandomStream(1)
    kind = SVMClassifier if train.y.dtype == "category" else SVMRegressor
    model = kind(**dict(record["settings"], **changes), random_state=rng)
    with collected_warnings() as warned:
        model.fit(predictors(train), train.y)
    return model, predictors(test), rng, warned


def assert_matches(record, tolerance):
    has_probabilities = record["probabilities"] is not None
    model, rows, rng, warned = replay(
        record, **{"misorder_pairs": True} if has_probabilities else {}
    )
    assert rng.runif(1)[0] == record["next_draw"]
    assert ["'same'" in message for message in warned] == [True] * record["constant"]
    if has_probabilities:
        assert_allclose(
            in_level_order(model, rows), record["probabilities"], rtol=0, atol=tolerance
        )
    elif isinstance(model, SVMClassifier):
        assert list(model.predict(rows)) == list(record["predicted"])
    else:
        spread = np.std(record["predicted"])
        assert_allclose(model.predict(rows), record["predicted"], rtol=0, atol=tolerance * spread)


@pytest.mark.parametrize("name", run_names("svm"))
def test_fits_match_kernlab(r_case, name):
    assert_matches(r_case("svm")[name], 5e-3)


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("svm"))
def test_the_solver_takes_kernlabs_path(r_case, name):
    assert_matches(r_case("svm")[name], 1e-9)


@pytest.mark.parametrize("name", ["costly", "regression", "six_classes"])
def test_a_small_cache_changes_no_bit(r_case, monkeypatch, name):
    record = r_case("svm")[name]
    usual = replay(record)[0]
    # Problems this small end within one call, before the store could be narrowed to active rows.
    monkeypatch.setattr(solver, "_WORK_PER_CALL", 20_000)
    small = replay(record, cache=0.005)[0]
    assert_array_equal(small.dual_coef_, usual.dual_coef_)
    assert_array_equal(small.intercept_, usual.intercept_)


def test_a_kernel_that_overflows_is_refused():
    x = np.arange(9.0)[:, None] * 1e8
    with pytest.raises(FitError, match="lower degree"):
        SVMRegressor(kernel="polydot", degree=3, scaled=False).fit(x, np.arange(9.0))


@pytest.mark.parametrize("n_classes", [2, 3, 4, 7])
def test_coupling_recovers_the_probabilities_behind_consistent_pairs(n_classes):
    truth = np.random.default_rng(0).dirichlet(np.ones(n_classes), size=5)
    first, second = np.triu_indices(n_classes, 1)
    log_odds = np.log(truth[:, second] / truth[:, first])
    sigmoids = np.tile([-1.0, 0.0], (len(first), 1))
    assert_allclose(couple(log_odds, sigmoids, n_classes), truth, atol=1e-12)


@pytest.mark.parametrize("name", ["four_classes", "six_classes"])
def test_many_classes_agree_with_kernlabs_pairs_better_than_kernlab_does(r_case, name):
    record = r_case("svm")[name]
    model, rows, _, _ = replay(record)
    first, second = np.triu_indices(len(model.classes_), 1)
    of_first = record["within_pairs"]
    ours, theirs = (
        np.square((1 - of_first) * p[:, first] - of_first * p[:, second]).sum(axis=1)
        for p in (in_level_order(model, rows), record["probabilities"])
    )
    assert (ours <= theirs).all()
    assert ours.mean() < theirs.mean() / 2


def test_a_class_of_one_row_can_be_calibrated():
    x, y = np.arange(9.0)[:, None], ["a"] * 8 + ["b"]
    probabilities = SVMClassifier(prob_model=True, random_state=1).fit(x, y).predict_proba(x)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[0, 0] > 0.5


def test_a_constant_outcome_is_predicted():
    x = np.arange(9.0)[:, None]
    assert_allclose(SVMRegressor(sigma=1).fit(x, np.full(9, 4.0)).predict(x), 4)


def test_predicting_many_rows_holds_little_memory():
    rng = np.random.default_rng(0)
    x, rows = rng.normal(size=(400, 2)), rng.normal(size=(40_000, 2))
    model = SVMClassifier(sigma=1, prob_model=True, random_state=1).fit(x, np.arange(400) % 4)
    tracemalloc.start()
    probabilities = model.predict_proba(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) * len(model.support_vectors_) * 8 / 3
    assert_allclose(probabilities[-2:], model.predict_proba(rows[-2:]))


@pytest.mark.parametrize("model", [SVMClassifier(random_state=1), SVMRegressor(random_state=1)])
def test_numpys_generator_is_untouched(model):
    before = np.random.get_state()  # noqa: NPY002
    model.fit(np.arange(10.0)[:, None], np.arange(10) % 2)
    after = np.random.get_state()  # noqa: NPY002
    assert_array_equal(before[1], after[1])
    assert before[2] == after[2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "rbf"}, "Did you mean 'rbfdot'"),
        ({"C": 0}, "C must be greater than 0"),
        ({"sigma": -1}, "sigma must be"),
        ({"kernel": "polydot", "degree": 1.5}, "degree must be a whole number"),
        ({"scaled": [True, False]}, "each of the 4 columns"),
        ({"scaled": "FALSE"}, "scaled must be"),
        ({"class_weights": {"Setosa": 2}}, "names 'Setosa', but the classes are 'setosa'"),
        ({"class_weights": [1, 2, 3]}, "must map classes to weights"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    train, _ = case_split("iris")
    with pytest.raises(ArgumentError, match=message):
        SVMClassifier(**settings).fit(predictors(train), train.y)


def test_sigma_cannot_be_estimated_from_equal_rows():
    with pytest.raises(DataError, match="Give sigma"):
        SVMRegressor(scaled=False).fit(np.ones((6, 2)), np.arange(6.0))


@pytest.mark.slow
@parametrize_with_checks(
    [SVMClassifier(sigma=0.5), SVMClassifier(prob_model=True), SVMRegressor(kernel="polydot")]
)
def test_scikit_learn_checks(estimator, check):
    with collected_warnings():
        check(estimator)
