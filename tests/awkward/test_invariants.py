"""What must hold for any table and any resampling scheme."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, ShuffleSplit

import pyensemble as pe
from tests.awkward import kit

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning"),
]
seeds = st.integers(0, 2**31 - 1)


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def _remember(design, candidate, context):
    return np.unique(design.x[:, 0]), design.n_classes


def _recognise(model, x, candidates, wanted, context):
    known = np.isin(x[:, 0], model[0])
    if not model[1]:
        return [pe.Prediction(known.astype(float))]
    return [pe.Prediction(known.astype(int), np.column_stack([~known, known]).astype(float))]


# It predicts 1 (or the second class) for a row whose key it was fitted to, and otherwise 0.
MEMORY = pe.Method("memory", "Memory", _remember, _recognise, runs_in="caller")

SCHEMES = {
    "boot": lambda k, groups: pe.train_control("boot", k, groups=groups),
    "cv": lambda k, groups: pe.train_control("cv", k, groups=groups),
    "repeatedcv": lambda k, groups: pe.train_control("repeatedcv", k, 2, groups=groups),
    "LOOCV": lambda k, groups: pe.train_control("LOOCV", groups=groups),
    "LGOCV": lambda k, groups: pe.train_control("LGOCV", k, p=0.6, groups=groups),
    "up": lambda k, groups: pe.train_control("cv", k, groups=groups, sampling="up"),
    "down": lambda k, groups: pe.train_control("boot", k, groups=groups, sampling="down"),
    "timeslice": lambda k, _: pe.train_control("timeslice", initial_window=8, horizon=k, skip=2),
    "splitter": lambda k, groups: pe.train_control(
        ShuffleSplit(k) if groups is None else GroupKFold(k), groups=groups
    ),
}


@pytest.mark.parametrize("scheme", SCHEMES)
@examples(6)
@given(seeds, st.integers(18, 30), st.integers(2, 4), st.booleans(), st.booleans())
def test_no_held_out_row_or_group_is_in_its_own_fit(scheme, seed, n, k, grouped, classes):
    grouped, classes = grouped and scheme != "timeslice", classes or scheme in ("up", "down")
    key = np.random.default_rng(seed).permutation(n) // (2 if grouped else 1)
    y = np.resize(["a", "b", "a"], n) if classes else np.arange(n) % 5 + 0.5
    x = pd.DataFrame({"key": key}, index=np.arange(n) % 4)
    control = SCHEMES[scheme](k, key if grouped else None)
    models = kit.members(x, y, methods=[MEMORY], tr_control=control, rng=seed)

    assert len(models.predict()) > 0
    assert (models.predict()["memory"] == 0).all()
    assert models.predict(x)["memory"].mean() > (0.3 if scheme == "down" else 0.99)


@examples(6)
@given(seeds, st.sampled_from(["boot", "repeatedcv", "LGOCV"]))
def test_a_rows_repeats_stay_on_one_side_of_each_meta_fold(seed, scheme):
    models = kit.members(
        *kit.table(), methods=["lm"], tr_control=SCHEMES[scheme](3, None), rng=seed
    )
    meta = kit.stack(models, "lm", aggregate_resamples=False, rng=seed).ens_model
    labels = meta.dataset.index
    assert not labels.is_unique
    for fold in meta.folds.folds:
        assert labels[fold.train].intersection(labels[fold.held_out]).empty


@examples(4)
@given(seeds, st.permutations(["age", "dose", "site", "y"]), st.booleans())
def test_the_order_of_new_columns_never_matters(seed, order, formula):
    x, y = kit.table("binary")
    model = kit.fit("stack", x, y, formula, pre_process="pca", rng=seed)
    expected = model.predict(x)
    pd.testing.assert_frame_equal(model.predict(x.assign(y=y)[order]), expected, check_exact=True)


@examples(4)
@given(seeds, st.permutations(["age", "dose", "site", "y"]))
def test_the_order_of_training_columns_does_not_matter_to_a_formula_that_names_them(seed, order):
    x, y = kit.table()
    data, formula = x.assign(y=y), "y ~ site * age + dose"
    ours, expected = (kit.members(formula, rows, rng=seed) for rows in (data[order], data))
    pd.testing.assert_frame_equal(ours.predict(), expected.predict(), check_exact=True)


@examples(4)
@given(seeds, st.integers(2, 4), st.sampled_from(["boot", "repeatedcv", "up"]))
def test_the_number_of_workers_changes_neither_results_nor_the_stream(seed, workers, scheme):
    def run(n_jobs):
        pe.set_seed(seed)
        control = SCHEMES[scheme](3, None)
        models = kit.members(
            *kit.table("binary"), methods=["rf", "knn"], tr_control=control, ntree=9, n_jobs=n_jobs
        )
        return models.predict(), pe.runif(1)[0]

    (ours, next_draw), (expected, expected_draw) = run(workers), run(1)
    pd.testing.assert_frame_equal(ours, expected, check_exact=True)
    assert next_draw == expected_draw
