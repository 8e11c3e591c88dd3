"""SMOTE, ROSE and other people's samplers, inside each resample."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from pyensemble.data.design import Design
from pyensemble.data.outcome import read_outcome
from pyensemble.data.schema import Schema
from pyensemble.resampling.samplings import sampling_of
from tests.support.r_values import case_data, predictors
from tests.support.train_runs import assert_train_matches_r


def design_of(rows, weights=None):
    schema = Schema.infer(predictors(rows))
    return Design(schema.encode(rows), schema.columns, *read_outcome(rows["y"]), weights)


def trained(rows, sampling, **args):
    control = pe.train_control("cv", 3, sampling=sampling, class_probs=True, save_predictions=True)
    args = {"method": "lda", "rng": 1, "n_jobs": 1} | args
    return pe.train(predictors(rows), rows["y"], tr_control=control, **args)


@pytest.mark.identical
@pytest.mark.parametrize("name", ["glm", "forest", "formula"])
def test_training_with_rose_equals_r(r_case, name):
    assert_train_matches_r(r_case("rose")[name])


def test_rose_makes_the_rows_that_r_makes(r_case):
    record, stream = r_case("rose")["factors"], pe.RandomStream(3)
    design = design_of(case_data("mixed_binary").iloc[:30].drop(columns="size"))
    with pytest.warns(pe.DepartureWarning, match="rose_levels"):
        made = sampling_of("rose").balance(design, stream)
    assert_allclose(made.x, Schema(design.columns).encode(record["rows"]), atol=1e-12)
    assert [design.classes[k] for k in made.y] == list(record["rows"]["y"])
    assert stream.runif(1)[0] == record["next_draw"]


def test_rose_does_not_reverse_a_rare_first_class():
    rows = case_data("pima")
    rows["y"] = rows["y"].cat.reorder_categories(["Yes", "No"])
    with pytest.warns(pe.DepartureWarning):
        model = trained(rows, "rose", method="glm", metric="ROC")
    assert "rose_levels" in model.departures
    assert model.results["ROC"].iloc[0] > 0.75


def test_smote_gives_the_values_of_themis():
    # themis 1.0.3 printed these after set.seed(1). R's environment here cannot install it.
    stream = pe.RandomStream(1)
    made = sampling_of("smote").balance(
        design_of(case_data("sonar")[["V1", "V2", "V3", "y"]]), stream
    )
    assert_allclose(made.x[208], [0.02254354, 0.04049139, 0.04101506], atol=5e-9)
    assert stream.runif(1)[0] == pytest.approx(0.6443158, abs=5e-8)


def test_smote_follows_its_definition():
    rows = case_data("glass")
    design, n = design_of(rows, np.arange(len(rows)) + 1.0), len(rows)
    made = sampling_of("smote").balance(design, pe.RandomStream(2))
    assert_array_equal(made.x[:n], design.x)
    assert set(np.bincount(made.y)) == {np.bincount(design.y).max()}
    for x, code, weight in zip(made.x[n:], made.y[n:], made.weights[n:], strict=True):
        parent = int(weight) - 1
        assert design.y[parent] == code
        steps = design.x[design.y == code] - design.x[parent]
        near = steps[np.argsort(np.linalg.norm(steps, axis=1))[1:6]]
        shares = near @ (x - design.x[parent]) / np.maximum((near**2).sum(axis=1), 1e-300)
        is_on_line = np.isclose(design.x[parent] + near * shares[:, None], x).all(axis=1)
        assert (is_on_line & (shares >= 0) & (shares <= 1)).any()


def test_a_sampler_sees_only_training_rows():
    seen = []

    class Keeper:
        def fit_resample(self, x, y):
            seen.append((list(x), len(x), set(y)))
            return x.to_numpy(), list(y)

    rows = case_data("pima")
    model = trained(rows, Keeper())
    sizes = [*(len(fold.train) for fold in model.folds.folds), len(rows)]
    assert seen == [(list(predictors(rows)), size, {"No", "Yes"}) for size in sizes]
    pd.testing.assert_frame_equal(model.pred, trained(rows, None).pred)
    assert "Sampling: Keeper" in repr(model)


@pytest.mark.slow
def test_imbalanced_learn_follows_the_seed_and_saves(tmp_path):
    from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler

    rows, sampler = case_data("pima"), SMOTE()
    model = trained(rows, sampler)
    pd.testing.assert_frame_equal(model.pred, trained(rows, sampler, n_jobs=2).pred)
    assert sampler.random_state is None
    assert model.pred["Yes"].mean() > trained(rows, None).pred["Yes"].mean() + 0.05
    pe.save(model, tmp_path / "model")
    loaded = pe.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.predict(rows, "prob"), model.predict(rows, "prob"))
    assert "Sampling: SMOTE" in repr(loaded)
    mixed = sampling_of(SMOTENC("auto")).balance(
        design_of(case_data("mixed_binary")), pe.RandomStream(1)
    )
    assert len(set(np.bincount(mixed.y))) == 1
    weighted = design_of(rows, rows["glu"].to_numpy(float))
    copied = sampling_of(RandomOverSampler()).balance(weighted, pe.RandomStream(1))
    assert_array_equal(copied.weights, copied.x[:, 1])
    with pytest.raises(pe.ArgumentError, match="cannot follow"):
        sampling_of(SMOTE()).balance(weighted, pe.RandomStream(1))


@pytest.mark.parametrize(
    ("data", "sampling", "message"),
    [
        ("mixed_binary", "smote", "needs numeric predictors"),
        ("holes_binary", "rose", "values are missing in 'smooth'"),
        ("iris", "rose", "is for two classes"),
        ("cars", "smote", "y is numeric"),
        ("pima", "SMOTE", "Did you mean 'smote'"),
        ("pima", len, "fit_resample"),
    ],
)
def test_what_cannot_be_balanced_is_refused(data, sampling, message):
    with pytest.raises(pe.PyensembleError, match=message):
        trained(case_data(data), sampling, method="null")


def test_smote_needs_six_rows_of_a_class():
    with pytest.raises(pe.DataError, match="'virginica' has 5"):
        trained(case_data("iris").iloc[:105], "smote")


def test_a_partition_warns_of_a_class_on_one_side():
    y = ["a"] * 20 + ["b"] * 4 + ["c"]
    with pytest.warns(pe.PyensembleWarning, match="Every row of class 'b', 'c' is in the sample"):
        rows = pe.create_data_partition(y, p=0.8, list=False, rng=1)
    assert len(rows) == 21
    assert len(pe.create_data_partition(y[:-1], p=0.75, list=False, rng=1)) == 18
