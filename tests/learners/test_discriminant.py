import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import parametrize_with_checks

import pyensemble as pe
from pyensemble.core.errors import ArgumentError, DataError, collected_warnings
from pyensemble.data.design import Column, Design
from pyensemble.learners.discriminant import LDAClassifier, QDAClassifier
from pyensemble.learners.ties import max_col
from pyensemble.rng import RandomStream
from tests.support.old_checks import failing_on_old_data
from tests.support.r_values import case_data, case_split, in_level_order, predictors

IRIS = case_split("iris")


def posterior(model, training, test):
    with collected_warnings() as messages:
        model.fit(predictors(training), training["y"])
    return in_level_order(model, predictors(test)), messages


def with_sum(frame):
    return frame.assign(sum=frame.iloc[:, 0] + frame.iloc[:, 1])


def test_lda_pools_collinear_columns_as_r_does(r_case):
    ours, (message,) = posterior(LDAClassifier(), *map(with_sum, IRIS))
    assert_allclose(ours, r_case("discriminant")["collinear"], atol=1e-9)
    assert message.endswith("'Sepal.Length', 'Sepal.Width', 'sum'.")


def test_lda_with_fewer_rows_than_columns(r_case):
    training, test = case_split("sonar")
    ours, _ = posterior(LDAClassifier(), training[::5], test)
    assert_allclose(ours, r_case("discriminant")["few_rows"], atol=1e-9)


def test_lda_tolerance(r_case):
    ours, _ = posterior(LDAClassifier(tol=0.2), *case_split("vehicle"))
    assert_allclose(ours, r_case("discriminant")["coarse"], atol=1e-9)


def test_lda_directions_equal_r_up_to_sign(r_case):
    model = LDAClassifier().fit(predictors(IRIS[0]), IRIS[0]["y"])
    assert_allclose(np.abs(model.scaling_), np.abs(r_case("discriminant")["scaling"]))


@pytest.mark.parametrize(
    "prior", [[0.1, 0.2, 0.7], {"virginica": 0.7, "setosa": 0.1, "versicolor": 0.2}]
)
def test_prior_in_order_or_by_label(r_case, prior):
    ours, _ = posterior(LDAClassifier(prior), *IRIS)
    assert_allclose(ours, r_case("discriminant")["prior"], atol=1e-9)


def test_a_prior_survives_the_loss_of_a_class(r_case):
    rows = IRIS[0][IRIS[0]["y"] != "setosa"]
    x, codes = predictors(rows).to_numpy(), rows["y"].cat.codes.to_numpy(np.int64)
    design = Design(x, tuple(map(Column, range(4))), codes, tuple(rows["y"].cat.categories))
    model = LDAClassifier([0.1, 0.2, 0.7]).fit_design(design, RandomStream(1))
    ours = model.probabilities(predictors(IRIS[1]).to_numpy())
    assert not ours[:, 0].any()
    assert_allclose(ours[:, 1:], r_case("discriminant")["absent_class"], atol=1e-9)


@pytest.mark.parametrize(("name", "kind"), [("lda", LDAClassifier), ("qda", QDAClassifier)])
def test_a_constant_column_is_dropped_but_a_tiny_one_is_not(r_case, name, kind):
    def altered(frame):
        return frame.assign(flat=0.1, **{"Petal.Width": frame["Petal.Width"] * 1e-9})

    ours, (message,) = posterior(kind(), *map(altered, IRIS))
    assert_allclose(ours, r_case("discriminant")[name], atol=1e-9)
    assert message.endswith(": 'flat'.")


def test_qda_drops_columns_that_fail_within_a_class(r_case):
    def altered(frame):
        return with_sum(frame).assign(part=(frame["y"] != "setosa") * np.arange(len(frame)))

    ours, (message,) = posterior(QDAClassifier(), *map(altered, IRIS))
    assert_allclose(ours, r_case("discriminant")["qda"], atol=1e-9)
    assert message.endswith(": 'sum', 'part'.")


def test_qda_names_a_class_that_is_too_small():
    glass = case_data("glass")
    with pytest.raises(DataError, match="Class 'Tabl' is too small for qda: it has 9 distinct"):
        QDAClassifier().fit(predictors(glass), glass["y"])


@pytest.mark.parametrize("kind", [LDAClassifier, QDAClassifier])
def test_no_spread_is_refused(kind):
    with pytest.raises(DataError, match="No column varies"):
        kind().fit([[1], [1], [2], [2]], list("aabb"))


@pytest.mark.parametrize("prior", [[0.5, 0.5], [1, 1, 1], [2, -1, 0], "equal", {"setosa": 1}])
def test_bad_priors_are_refused(prior):
    with pytest.raises(ArgumentError, match="prior must give each of the classes 'setosa'"):
        posterior(LDAClassifier(prior), *IRIS)


def test_near_ties_are_drawn_as_by_max_col(r_case):
    run, rng = r_case("discriminant")["ties"], RandomStream(1)
    assert_array_equal(max_col(run["scores"], rng) + 1, np.nan_to_num(run["chosen"][:-1]))
    assert rng.runif(1)[0] == run["chosen"][-1]


@pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")
@pytest.mark.slow
@parametrize_with_checks(
    [LDAClassifier(), QDAClassifier()], expected_failed_checks=failing_on_old_data
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_row_without_probabilities_gets_no_label():
    iris = pe.datasets.load_iris()
    x = iris.iloc[:, :4]
    model = QDAClassifier().fit(x, iris["Species"])
    with pytest.raises(pe.DataError, match="positions are 1"):
        model.predict(x[:2].mul([1, 1e200], axis=0))
