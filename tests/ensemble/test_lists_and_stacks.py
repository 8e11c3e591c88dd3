"""What lists and stacks offer beyond caretEnsemble 4.0.1, where R cannot be the referee."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyensemble as pe
from tests.support.r_values import case_split

TRAIN, TEST = case_split("boston")
GROUPS = np.arange(len(TRAIN)) // 10


def fit(control=None, methods=("lm", "rpart"), **arguments):
    return pe.caret_list(
        "y ~ .", TRAIN, method_list=list(methods), tr_control=control, rng=1, **arguments
    )


@pytest.fixture(scope="module")
def repeated():
    return fit(pe.train_control("repeatedcv", 3, 2))


def test_lists_are_cut_and_joined(repeated):
    assert list(repeated[["rpart"]] + repeated["lm"] + repeated[:1]) == ["rpart", "lm", "lm.1"]
    assert_frame_equal(pe.as_caret_list([repeated[0], repeated[1]]).predict(), repeated.predict())
    with pytest.raises(KeyError, match="Did you mean 'rpart'"):
        repeated["rprt"]


def test_a_failed_member_is_reported_and_left_out():
    with pytest.warns(pe.PyensembleWarning, match="Left out 'lda'"):
        models = fit(methods=["lda", "lm"], continue_on_fail=True)
    assert list(models) == ["lm"]
    assert "numeric outcome" in models.failures["lda"]
    assert "Left out" in repr(models)


@pytest.mark.parametrize(
    ("control", "n_rows"),
    [
        (pe.train_control("LOOCV"), len(TRAIN)),
        (pe.train_control("LGOCV", 1, p=0.5), 95),
        (pe.train_control("timeslice", initial_window=100, horizon=30, skip=29), 90),
        (pe.train_control("cv", 3, groups=GROUPS), len(TRAIN)),
        (pe.train_control(GroupKFold(3), groups=GROUPS), len(TRAIN)),
        (pe.train_control(ShuffleSplit(1, test_size=40, random_state=0)), 40),
        (pe.train_control(index=[range(100)], index_out=[range(150, 190)]), 40),
    ],
    ids=["LOOCV", "LGOCV", "timeslice", "groups", "GroupKFold", "ShuffleSplit", "index_out"],
)
def test_every_scheme_yields_a_z_of_true_held_out_predictions(control, n_rows):
    models = fit(control, ["lm"])
    z, x = models.predict(), TRAIN.drop(columns="y")
    fold = models["lm"].folds.folds[-1]
    by_hand = LinearRegression().fit(x.iloc[fold.train], TRAIN["y"].iloc[fold.train])
    held_out = x.iloc[fold.held_out]
    assert_allclose(z.loc[held_out.index, "lm"], by_hand.predict(held_out), atol=1e-6)
    assert len(z) == len(pe.caret_stack(models, method="lm").meta_features()) == n_rows


def test_original_features_stand_beside_z_on_the_training_rows(repeated):
    stack = pe.caret_stack(repeated, method="lm", original_features=["rm"], rng=1)
    by_hand = LinearRegression().fit(repeated.predict().join(TRAIN["rm"]), TRAIN["y"])
    assert_allclose(stack.predict(TEST), by_hand.predict(repeated.predict(TEST).join(TEST["rm"])))


def test_original_features_on_new_rows(repeated):
    stack = pe.caret_stack(repeated, TEST, TEST["y"], method="lm", original_features="rm", rng=1)
    z = repeated.predict(TEST).join(TEST["rm"])
    assert_allclose(stack.predict(TEST), LinearRegression().fit(z, TEST["y"]).predict(z))


def test_unaggregated_repeats_of_a_row_stay_in_one_meta_fold(repeated):
    stack = pe.caret_stack(repeated, method="lm", aggregate_resamples=False, rng=1)
    z = stack.meta_features()
    assert len(z) == 2 * len(TRAIN)
    assert_allclose(z.groupby(level=0).mean(), repeated.predict())
    for fold in stack.ens_model.folds.folds:
        assert z.index[fold.train].intersection(z.index[fold.held_out]).empty


def test_the_meta_learner_keeps_the_members_gap_in_time():
    models = fit(pe.train_control("timeslice", initial_window=60, horizon=10, skip=9, gap=3))
    folds = pe.caret_stack(models, method="lm", rng=1).ens_model.folds.folds
    assert [fold.held_out.min() - fold.train.max() for fold in folds] == [4] * 5


def test_excluded_class_is_a_number_or_a_label():
    train, _ = case_split("iris")
    models = pe.caret_list("y ~ .", train, method_list=["lda"], rng=1)
    assert list(models.predict(excluded_class_id=2)) == ["lda_setosa", "lda_virginica"]
    assert list(models.predict(excluded_class_id="setosa")) == list(models.predict())
    assert_allclose(models.predict(excluded_class_id=0).sum(axis=1), 1)


def test_a_pipeline_is_member_and_meta_learner_with_classes_in_our_order():
    train, test = case_split("pima")
    train = train.assign(y=train["y"].cat.reorder_categories(["Yes", "No"]))
    pipeline, before = make_pipeline(StandardScaler(), LogisticRegression()), np.random.get_state()  # noqa: NPY002
    models = pe.caret_list("y ~ .", train, tune_list={"a": pipeline, "b": "lda"}, rng=1)
    predicted = pe.caret_stack(models, method=pipeline, rng=1).predict(test)
    assert_array_equal(np.random.get_state()[1], before[1])  # noqa: NPY002
    pipeline.fit(models.predict(), train["y"])
    by_hand = pd.DataFrame(pipeline.predict_proba(models.predict(test)), columns=pipeline.classes_)
    assert_allclose(predicted, by_hand[["Yes", "No"]])


def test_a_stack_under_its_members_folds_is_compared_with_them():
    control = pe.train_control(index=pe.create_folds(TRAIN["y"], 4, return_train=True, rng=2))
    models = fit(control)
    stack = pe.caret_stack(models, method="lm", tr_control=control, rng=1)
    compared = pe.resamples(stack)
    scores = compared["RMSE"]
    difference = compared.diff("RMSE").loc[("RMSE", "lm", "ensemble"), "difference"]
    assert difference == pytest.approx((scores["lm"] - scores["ensemble"]).mean())
    assert_allclose(pe.prediction_cor(stack), np.corrcoef(models.predict().T))
    with pytest.raises(pe.DataError, match="other resamples"):
        pe.resamples(pe.caret_stack(models, method="lm", rng=1)).diff()


def test_long_tables_are_predicted_in_chunks_that_change_nothing(repeated):
    stack = pe.caret_stack(repeated, method="lm", rng=1)
    long = TEST.iloc[np.arange(70_000) % len(TEST)]
    assert_allclose(stack.predict(long), stack.predict(TEST).loc[long.index], rtol=1e-12)


@pytest.mark.filterwarnings("ignore:na_action")
@pytest.mark.parametrize("draw", [pe.create_resample, pe.create_multi_folds])
def test_a_full_table_index_follows_omitted_rows_into_the_stack(draw):
    holes = TRAIN.assign(rm=TRAIN["rm"].mask(np.arange(len(TRAIN)) % 7 == 0))
    control, other = (pe.train_control(index=draw(TRAIN["y"], 3, rng=seed)) for seed in (1, 2))
    models = pe.caret_list(
        "y ~ .", holes, method_list=["lm", "rpart"], tr_control=control, na_action="omit", rng=1
    )
    meta = pe.caret_stack(models, method="lm", tr_control=control, rng=1).ens_model
    for fold, rows in zip(meta.folds.folds, control.index, strict=True):
        wanted = [label for label in holes.index[rows] if label in meta.dataset.index]
        assert meta.dataset.index[fold.train].tolist() == wanted
    with pytest.raises(pe.ArgumentError, match="index holds position"):
        pe.caret_stack(models, method="lm", tr_control=other)
