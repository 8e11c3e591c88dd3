import numpy as np
import pytest

from r_compat.validation.checks import close, within_spread


@pytest.mark.parametrize(
    ("ours", "status"),
    [
        ([1 + 1e-10, np.nan, np.inf], "match"),
        ([1 + 1e-8, np.nan, np.inf], "fault"),
        ([np.nan, np.nan, np.inf], "fault"),
        ([1, 0, np.inf], "fault"),
        ([1, np.nan, -np.inf], "fault"),
        ([1], "fault"),
        ([], "fault"),
    ],
)
def test_missing_values_and_other_shapes_never_pass_unnoticed(ours, status):
    assert close("Z", "rf", "rows", ours, [1, np.nan, np.inf], 1e-9).status == status


def test_a_fault_shows_the_worst_pair():
    check = close("Z", "rf", "2 rows", [[1, 2], [3, 4]], [[1, 2.1], [3.5, 4]], 1e-9)
    assert (check.gap, check.detail) == (0.5, "2 rows: 3 here, 3.5 in R (row 1, column 0)")


@pytest.mark.parametrize(("shift", "status"), [(0, "within spread"), (3, "fault")])
def test_the_spread_admits_another_seed_but_not_a_bias(shift, status):
    ours, *reruns = np.random.default_rng(0).normal(size=(9, 50))
    check = close("Z", "ranger", "rows", ours + shift, reruns[0], 1e-9)
    assert within_spread(check, ours + shift, reruns).status == status
