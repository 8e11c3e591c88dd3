import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from tests.support.r_values import case_data, case_split, load_case, predictors, run_names
from tests.support.train_runs import assert_train_matches_r, snake

RUNS = list(load_case("preprocessing")["runs"])
pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")


def fitted_and_predicted(r_case, name):
    case = r_case("preprocessing")
    run = case["runs"][name]
    table = case["tables"].get(run["data"])
    table = predictors(case_data(run["data"])) if table is None else table
    held = np.arange(1, len(table) + 1) % 4 == 0
    options = {snake(key): value for key, value in (run["options"] or {}).items()}
    fitted = pe.pre_process(table[~held], list(run["method"]), **options)
    return run, fitted, fitted.predict(table[held][: len(run["predicted"])]).reset_index(drop=True)


def assert_same_table(ours, theirs, tolerance):
    pd.testing.assert_frame_equal(
        ours, theirs, check_dtype=False, check_column_type=False, rtol=tolerance, atol=tolerance
    )


@pytest.mark.identical
@pytest.mark.parametrize("name", RUNS)
def test_new_rows_are_processed_as_in_caret(r_case, name):
    run, _, ours = fitted_and_predicted(r_case, name)
    assert_same_table(ours, run["predicted"], 1e-11)


@pytest.mark.parametrize("name", ["boston-BoxCox", "boston-YeoJohnson", "holes-medianImpute"])
def test_steps_agree_with_caret_on_any_platform(r_case, name):
    run, _, ours = fitted_and_predicted(r_case, name)
    assert_same_table(ours, run["predicted"], 1e-3)


@pytest.mark.identical
@pytest.mark.parametrize("name", ["sonar-pca", "holes-knnImpute"])
def test_means_and_deviations_have_the_bits_of_rs(r_case, name):
    run, fitted, _ = fitted_and_predicted(r_case, name)
    assert_array_equal(fitted.mean, run["mean"])
    assert_array_equal(fitted.std, run["std"])


def test_rotation_is_carets(r_case):
    run, fitted, _ = fitted_and_predicted(r_case, "iris-pca")
    assert fitted.num_comp == run["rotation"].shape[1]
    assert list(fitted.rotation.index) == list(predictors(case_split("iris")[0]))
    assert_allclose(fitted.rotation.abs(), np.abs(run["rotation"]), atol=1e-12)


def test_near_zero_var_equals_caret(r_case):
    case = r_case("preprocessing")
    table, theirs = case["tables"]["holes"], case["near_zero"].rename(columns=snake)
    ours = pe.near_zero_var(table, save_metrics=True)
    assert_same_table(ours.reset_index(drop=True), theirs, 1e-14)
    assert_array_equal(pe.near_zero_var(table), np.flatnonzero(theirs["nzv"]))


def test_find_correlation_equals_caret(r_case):
    correlation = predictors(case_data("sonar")).corr()
    for run in r_case("preprocessing")["correlated"]:
        ours = pe.find_correlation(correlation, run["cutoff"], exact=run["exact"])
        assert_array_equal(ours, run["found"] - 1)


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("train_preprocessing"))
def test_train_with_preprocessing_or_a_formula_matches_r(r_case, name):
    assert_train_matches_r(r_case("train_preprocessing")[name])
