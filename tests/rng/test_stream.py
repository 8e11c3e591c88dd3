import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.core.errors import ArgumentError
from pyensemble.rng import RandomStream, as_stream, rnorm, runif, sample, set_seed
from tests.support.r_values import run_names


@pytest.mark.parametrize("name", run_names("rng"))
def test_draws_equal_r(r_case, name):
    r = r_case("rng")[name]
    set_seed(r["seed"], sample_kind=r["kind"])
    assert_array_equal(runif(700)[np.r_[0:5, 619:630, 699]], r["uniform"])
    assert_allclose(runif(3, -2, 5), r["scaled"], rtol=1e-15)
    assert_array_equal(runif(2, 1, 1), r["flat"])
    assert_allclose(rnorm(60), r["normal"], rtol=1e-15)
    assert_allclose(rnorm(3, 10, 2), r["shifted"], rtol=1e-15)
    for key, arguments in {
        "shuffle": (20,),
        "few": (1000, 5),
        "one": (7, 1),
        "only": (1,),
        "repeats": (5, 12, True),
        "wide": (65536, 4),
        "seeds": (1e6, 8),
        "huge": (2e7, 6),
    }.items():
        assert_array_equal(sample(*arguments) + 1, r[key], err_msg=key)
    assert as_stream().integer() == r["largest"]
    assert list(sample(list("abcdefghijklmnopqrstuvwxyz"), 4)) == list(r["letters"])
    assert runif(1)[0] == r["next_draw"]


def test_own_stream_leaves_the_global_one_alone():
    set_seed(5)
    runif(10, rng=RandomStream(9))
    runif(10, rng=9)
    assert runif(1) == RandomStream(5).runif(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample(3, 4), "replace=True"),
        (lambda: set_seed(1.5), "whole number"),
        (lambda: set_seed(1, sample_kind="rounding"), "Did you mean 'Rounding'"),
        (lambda: runif(1, rng="seed"), "integer, a RandomStream or None"),
    ],
)
def test_impossible_requests_are_explained(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


@pytest.mark.parametrize("name", run_names("weighted_sample"))
def test_sample_with_prob_equals_r(r_case, name):
    r = r_case("weighted_sample")[name]
    pe.set_seed(len(r["prob"]) + len(r["drawn"]))
    drawn = pe.sample(len(r["prob"]), len(r["drawn"]), r["replace"], r["prob"])
    assert list(drawn + 1) == list(r["drawn"])
    assert pe.runif(1)[0] == r["next_draw"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, 2, False, [1, 1]), "must be 3 finite numbers"),
        ((2, 1, True, [1, -1]), "none negative"),
        ((3, 3, False, [1, 0, 1]), "Fewer than 3"),
        ((201, 5, True, [1] * 201), "at most 200"),
    ],
)
def test_unusable_prob_is_refused(arguments, message):
    with pytest.raises(pe.ArgumentError, match=message):
        pe.sample(*arguments)
