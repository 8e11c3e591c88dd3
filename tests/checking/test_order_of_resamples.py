"""R lists a model's resamples in no particular order, which is no fault of a port."""

from types import SimpleNamespace

import pandas as pd
import pytest

from r_compat.scripts.differences import contrast
from r_compat.scripts.recording import Variable
from r_compat.scripts.values import as_value
from r_compat.scripts.variable_checks import variable_findings


def recording(values, unordered=False):
    variable = Variable(as_value(values), 1, 1, {}, 0, unordered=unordered)
    return SimpleNamespace(variables={"scores": variable}, calls=[])


@pytest.mark.parametrize(
    ("ours", "unordered", "status"),
    [
        ([0.7, 0.8, 0.9], True, "not compared"),
        ([0.7, 0.8, 0.9], False, "fault"),
        ([0.7, 0.8, 0.6], True, "fault"),
    ],
)
def test_only_the_order_of_resamples_may_differ(ours, unordered, status, monkeypatch):
    monkeypatch.setattr("r_compat.scripts.traps.explain", lambda *_: SimpleNamespace(fix=""))
    (found,) = variable_findings(recording(ours), recording([0.9, 0.7, 0.8], unordered))
    assert found.check.status == status


def test_held_out_predictions_pair_by_row_resample_and_candidate():
    ours = pd.DataFrame(
        {"pred": [1.0, 2, 3, 4], "row_index": [0, 1, 0, 1], "Resample": "Fold1", "k": [5, 5, 7, 7]}
    )
    theirs = ours.assign(rowIndex=ours["row_index"] + 1).drop(columns="row_index")[::-1]
    assert contrast(as_value(ours), as_value(theirs), "", 0).agrees
    assert not contrast(as_value(ours), as_value(theirs.assign(k=[5, 5, 7, 7])), "", 0).agrees
