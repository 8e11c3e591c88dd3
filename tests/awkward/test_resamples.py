import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from tests.awkward import kit


def held_out_by_hand(x, y, folds):
    """Each row's mean prediction from least squares on the resamples that held it out."""
    design, made = kit.dummies(x).to_numpy(), np.full((len(folds), len(y)), np.nan)
    for row, (_, rows, out) in zip(made, folds.folds, strict=True):
        row[out] = kit.linear(kit.least_squares(design[rows], y.iloc[rows]), design[out])
    covered = ~np.isnan(made).all(axis=0)
    return y.index[covered], np.nanmean(made[:, covered], axis=0)


CONTROLS = {
    "cv": lambda y: kit.cv(),
    "repeatedcv": lambda y: pe.train_control("repeatedcv", 3, 2),
    "LOOCV": lambda y: pe.train_control("LOOCV"),
    "LGOCV": lambda y: pe.train_control("LGOCV", 4),
    "boot": lambda y: pe.train_control("boot", 3),
    "boot with index": lambda y: pe.train_control("boot", index=pe.create_resample(y, 3)),
    "timeslice": lambda y: pe.train_control("timeslice", initial_window=30, horizon=5, skip=4),
    "groups": lambda y: kit.cv(groups=np.arange(kit.N) // 4),
}


@pytest.mark.parametrize("scheme", CONTROLS)
def test_z_holds_each_rows_mean_held_out_prediction_under_its_own_label(scheme):
    x, y = kit.table()
    with kit.warned():  # Rsquared is undefined where a tree predicts a constant.
        models = kit.members(x, y, methods=["rpart", "glm"], tr_control=CONTROLS[scheme](y))
    labels, expected = held_out_by_hand(x, y, models["rpart"].folds)
    z = models.predict()

    assert z.index.equals(labels)
    assert_allclose(z["glm"], expected)
    assert models.coverage == len(labels) / kit.N
    partial = scheme.startswith(("boot", "LGOCV", "timeslice"))
    assert (f"Z has the {len(labels)} of 60 rows" in repr(models)) == partial
    assert_allclose(kit.stack(models).predict(x), kit.linear(stacked(z, y), models.predict(x)))


def stacked(z, y, weights=None):
    return kit.least_squares(z, y[z.index], weights)


def test_models_with_different_folds_stack_and_are_compared_with_a_warning():
    x, y = kit.table()
    control = pe.train_control("boot", 4)
    models = pe.as_caret_list(
        {name: kit.train(x, y, method=name, tr_control=control) for name in ("knn", "glm")}
    )
    labels, expected = held_out_by_hand(x, y, models["glm"].folds)
    z = models.predict()
    assert len(z) < len(labels)
    assert_allclose(z["glm"], expected[labels.get_indexer(z.index)])
    assert_allclose(kit.stack(models).predict(x), kit.linear(stacked(z, y), models.predict(x)))
    for compare in (pe.resamples, pe.model_cor):
        with pytest.warns(pe.PyensembleWarning, match="of 'glm' differ from those of 'knn'"):
            compare(models)


@pytest.mark.parametrize("keep_labels", [True, False])
def test_models_fitted_to_rows_in_another_order_are_refused(keep_labels):
    x, y = kit.table("binary")
    # Shuffling within each class leaves y as it was, so only the predictors can tell.
    order = np.arange(kit.N)
    order[y == "yes"] = order[y == "yes"][::-1]
    versions = [(x, y), (x.iloc[order], y.iloc[order])]
    if not keep_labels:
        versions = [[part.reset_index(drop=True) for part in data] for data in versions]
    first, second = (kit.members(*data, methods=["glm"])[0] for data in versions)
    with pytest.raises(pe.DataError, match=r"'a' and 'b' .* rows in a different order"):
        kit.stack({"a": first, "b": second})


def test_stacking_on_the_members_own_training_rows_warns_of_the_leak():
    x, y = kit.table(n=120)
    models = kit.members(x[:60], y[:60])
    with pytest.warns(pe.PyensembleWarning, match="new_x holds rows .* leaks"):
        kit.stack(models, new_x=x[:60][::-1], new_y=y[:60][::-1])
    fresh = kit.stack(models, new_x=x[60:], new_y=y[60:])
    z = models.predict(x[60:])
    assert_allclose(fresh.predict(x[60:]), kit.linear(stacked(z, y), z))


@pytest.mark.parametrize("control", [None, kit.cv(), pe.train_control("boot", 5)])
def test_the_meta_learner_keeps_groups_whole(control):
    groups = np.array([f"patient {i % 12}" for i in range(kit.N)])
    models = kit.members(*kit.table(), tr_control=kit.cv(groups=groups))
    meta = kit.stack(models, tr_control=control).ens_model
    for fold in (*models[0].folds.folds, *meta.folds.folds):
        assert not set(groups[fold.train]) & set(groups[fold.held_out])


@pytest.mark.parametrize("control", [None, kit.cv()])
def test_the_meta_learner_never_trains_on_the_future(control):
    slices = pe.train_control("timeslice", initial_window=20, horizon=10, skip=9)
    models = kit.members(*kit.table(), methods=["glm", "knn"], tr_control=slices)
    folds = kit.stack(models, tr_control=control).ens_model.folds.folds
    assert len(folds) > 1
    assert all(fold.train.max() < fold.held_out.min() for fold in folds)


def test_the_members_bootstrap_control_serves_the_meta_learner_too():
    x, y = kit.table()
    control = pe.train_control("boot", index=pe.create_resample(y, 3))
    models = kit.members(x, y, tr_control=control)
    labels = models.predict().index
    meta = kit.stack(models, tr_control=control).ens_model
    assert len(labels) < kit.N
    for rows, fold in zip(control.index, meta.folds.folds, strict=True):
        assert_array_equal(labels[fold.train], [r for r in x.index[rows] if r in labels])


def test_held_out_rows_passed_as_index_are_pointed_out():
    x, y = kit.table()
    with pytest.warns(pe.PyensembleWarning, match=r"only 20% of the rows.*return_train=True"):
        kit.train(x[["age"]], y, tr_control=kit.cv(index=pe.create_folds(y, 5)))


def test_folds_made_for_a_shorter_table_are_pointed_out():
    x, y = kit.table()
    with pytest.warns(pe.PyensembleWarning, match="only the first 45 of 60 rows"):
        kit.train(x, y, tr_control=pe.default_control(y[:45]))


@pytest.mark.parametrize("kind", kit.KINDS)
def test_summaries_describe_the_resamples_that_were_really_used(kind):
    x, y = kit.table()
    control = pe.train_control("cv", 10, index=pe.create_resample(y, 4))
    shown = repr(kit.fit(kind, x, y, tr_control=control))
    assert "Resampling: bootstrap (4 resamples)" in shown
    assert "10-fold" not in shown


def test_positions_counted_from_one_are_recognised():
    x, y = kit.table()
    index = [rows + 1 for rows in pe.create_folds(y, 3, return_train=True)]
    with pytest.raises(pe.ArgumentError, match=r"position 60.*come from R\?.*subtract 1"):
        kit.members(x, y, tr_control=kit.cv(index=index))


def test_a_given_seed_of_zero_seeds_a_fit_without_resampling():
    iris = pe.datasets.load_iris()
    control = pe.train_control("none", seeds=[0])
    first, second = (
        pe.train("Species ~ .", iris, method="rf", ntree=3, tr_control=control, rng=rng)
        for rng in (1, 2)
    )
    assert first.predict(type="prob").equals(second.predict(type="prob"))


def test_create_resample_refuses_text_for_a_flag():
    with pytest.raises(pe.ArgumentError, match="list must be True or False"):
        pe.create_resample(range(5), list="FALSE")
