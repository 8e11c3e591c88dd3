import pytest

from tests.support.brief_runs import assert_brief_run_matches_r, assert_same_importance
from tests.support.r_values import run_names

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")


@pytest.mark.parametrize("name", run_names("regression_trains"))
def test_train_equals_r(r_case, name):
    run = r_case("regression_trains")[name]
    model = assert_brief_run_matches_r(run)
    if "importance" in run:
        assert_same_importance(model, run)
