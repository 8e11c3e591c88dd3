"""What `check` lets pass in a port, and the neighbouring differences that it does not."""

import copy
from pathlib import Path

import pandas as pd
import pytest

import pyensemble as pe
from r_compat.scripts.checking import compare_recordings
from r_compat.scripts.differences import contrast
from r_compat.scripts.python_run import run_recorded
from r_compat.scripts.sources import Source

STACK = """
import pyensemble as pe
pe.set_seed(1)
iris = pe.datasets.load_iris()
models = pe.caret_list("Sepal.Width ~ .", iris, method_list=["lm", "knn"], n_jobs=1)
control = pe.train_control("cv", number=2)
stack = pe.caret_stack(models, method="nnet", tr_control=control, tune_length=2, n_jobs=1)
"""


@pytest.fixture(scope="module")
def recording():
    with pe.config_context(as_r=False):
        return run_recorded(Source("stack.py", STACK), Path("stack.py"), {})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("besides", [None, "equal members", "the winner", "an argument"])
def test_a_network_may_drift_only_in_losing_candidates_of_nudged_members(recording, besides):
    other = copy.deepcopy(recording)
    members, stack = other.calls[-2:]
    scores = stack.models[0].stages["resampled scores"]
    scores.loc[
        scores["RMSE"].idxmin() if besides == "the winner" else scores["RMSE"].idxmax(), "MAE"
    ] += 1e-3
    if besides != "equal members":
        members.models[0].stages["Z"] += 1e-15
    if besides == "an argument":
        stack.arguments["maxit"] = [200]
    report = compare_recordings(recording, other)
    assert report.passed == (besides is None)
    assert ("unconverged magnifies the last-bit" in report.verdict) == report.passed


def test_resamples_pair_by_their_names():
    ours = pd.DataFrame({"RMSE": [1.0, 2.0], "Resample": ["Fold1", "Fold2"]})
    assert contrast(ours, ours[::-1], "it", 0).agrees
    assert not contrast(ours, ours.assign(RMSE=[2.0, 1.0]), "it", 0).agrees


def test_held_out_rows_count_from_zero():
    ours = pd.DataFrame({"row_index": [0.0, 1.0]})
    assert contrast(ours, pd.DataFrame({"rowIndex": [1.0, 2.0]}), "it", 0).agrees
    assert not contrast(ours, pd.DataFrame({"rowIndex": [0.0, 1.0]}), "it", 0).agrees
