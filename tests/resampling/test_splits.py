import re

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe

OUTCOMES = ["classes", "rare", "counts", "numbers", "tied", "few", "scattered"]
quietly = pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning")


def replayed(r, function, *arguments, **named):
    """The function's result from R's seed, provided that it leaves the stream where R does."""
    stream = pe.RandomStream(23)
    result = function(*arguments, **named, rng=stream)
    assert stream.runif(1)[0] == r["next_draw"]
    return result


@quietly
@pytest.mark.parametrize("name", OUTCOMES)
def test_sample_split_draws_as_catools(r_case, name):
    case = r_case("splits")["splits"][name]
    for ratio, r in zip((0.29, 0.5, 0.8, 7, 16), case["shares"], strict=True):
        np.testing.assert_array_equal(replayed(r, pe.sample_split, case["y"], ratio), r["value"])


@quietly
@pytest.mark.parametrize("name", OUTCOMES)
def test_initial_split_draws_as_rsample(r_case, name):
    case = r_case("splits")["splits"][name]
    data = pd.DataFrame({"y": case["y"]}).rename(index=lambda k: k + 1)
    calls = {"plain": (0.7,), "stratified": (0.7, "y"), "coarse": (0.5, "y", 2, 0.05)}
    for kind, arguments in calls.items():
        split = replayed(case[kind], pe.initial_split, data, *arguments)
        assert list(pe.training(split).index) == list(case[kind]["value"])
        assert list(pe.testing(split).index) == sorted(set(data.index) - set(case[kind]["value"]))


def test_classes_are_balanced_as_by_caret(r_case):
    r = r_case("splits")
    rare, classes = (r["splits"][name]["y"] for name in ("rare", "classes"))
    up = replayed(r["up"], pe.up_sample, {"row": np.arange(1, len(rare) + 1)}, rare)
    pd.testing.assert_frame_equal(up, r["up"]["value"], check_dtype=False)
    rows = {"row": np.arange(1, len(classes) + 1)}
    down = replayed(r["down"], pe.down_sample, rows, classes, True, "kind")
    pd.testing.assert_frame_equal(down["x"].join(down["y"]), r["down"]["value"], check_dtype=False)


@pytest.mark.parametrize("k", [0, 1, pytest.param(2, marks=pytest.mark.identical), 3, 4, 5, 6])
def test_two_class_sim_draws_as_caret(r_case, k):
    r = r_case("splits")["simulated"][k]
    named = {re.sub("([A-Z])", r"_\1", name).lower(): v for name, v in r["arguments"].items()}
    made = replayed(r, pe.two_class_sim, **named)
    kept = made[["Class"]] if r["value"].shape[1] == 1 else made[3:].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, r["value"], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda iris: pe.sample_split(iris, 0.7), "splits its columns"),
        (lambda iris: pe.sample_split(iris["Species"], 150), "below the 150 rows"),
        (lambda iris: pe.initial_split(iris, strata="species"), "Did you mean 'Species'"),
        (lambda iris: pe.initial_split(iris, 0.001), "none to train on"),
        (pe.training, "result of initial_split"),
        (lambda iris: pe.up_sample(iris, iris["Sepal.Width"]), "pe.factor"),
        (lambda iris: pe.up_sample(iris, iris["Species"], yname="Species"), "already has"),
        (lambda iris: pe.down_sample(iris, iris["Species"][::-1]), "index of y differs"),
    ],
)
def test_slips_are_named(call, message):
    with pytest.raises(pe.PyensembleError, match=message):
        call(pe.datasets.load_iris())
