import pytest

from tests.support.r_values import run_names
from tests.support.train_runs import assert_train_matches_r


@pytest.mark.identical
@pytest.mark.parametrize("name", run_names("preprocessed_tuning"))
def test_train_equals_r(r_case, name):
    assert_train_matches_r(r_case("preprocessed_tuning")[name])
