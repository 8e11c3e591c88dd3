import numpy as np
import pytest

import pyensemble as pe

pytestmark = pytest.mark.slow


@pytest.mark.slow
def test_the_mapping_helps_svr_knn_and_the_baseline_but_not_a_tree():
    run = pe.mapped_wine_experiment(
        learners=["svr", "knn", "baseline", "tree"], targets=["flavanoids", "hue"]
    )
    gains = run.summary["mean_delta_r2"]
    assert (gains[["svr", "knn", "baseline"]] > 0.15).all()
    assert abs(gains["tree"]) < 0.15
    assert run.summary.loc["baseline", "significant_gains"] == 2
    assert "mapped by cultivar" in repr(run)


def test_a_task_that_neither_model_learns_is_left_out():
    run = pe.mapped_wine_experiment(learners=["baseline"], targets=["ash", "proline"])
    assert run.results["kept"].tolist() == [False, True]
    assert run.summary["mean_delta_r2"].item() == run.results["delta_r2"][1]


@pytest.mark.parametrize("mapping", ["classifier", "clusters", "leaves"])
def test_learned_mappings_lift_the_baseline(mapping):
    run = pe.mapped_wine_experiment(mapping, learners=["baseline"], targets=["flavanoids"])
    assert np.all(run.results["delta_r2"] > 0.5)


def test_an_unknown_learner_is_named():
    with pytest.raises(pe.ArgumentError, match="Did you mean 'random_forest'"):
        pe.mapped_wine_experiment(learners=["randomforest"])


def test_a_numpy_integer_is_the_same_seed_as_an_int():
    plain, from_numpy = (
        pe.mapped_wine_experiment(learners=["linear"], targets=["alcohol"], random_state=seed)
        for seed in (3, np.int64(3))
    )
    assert plain.results.equals(from_numpy.results)
