"""Where pyensemble differs from R on purpose. tests/tuning/test_as_r.py has the switch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.awkward import kit


def test_a_control_without_index_gives_every_model_the_first_ones_folds():
    x, y = kit.table()
    with pytest.warns(pe.DepartureWarning, match="shared_folds"):
        shared = kit.fit("list", x, y, tr_control=pe.train_control("cv", 3))
    separate = kit.fit("list", x, y, tr_control=kit.cv(share_folds=False))
    assert shared[1].folds.same_as(shared[0].folds)
    assert shared[0].folds.same_as(separate[0].folds)
    assert shared[0].folds.same_as(kit.fit("train", x, y).folds)
    assert not separate[1].folds.same_as(separate[0].folds)


def test_z_is_joined_by_row_and_other_rows_or_outcomes_are_refused():
    x, y = kit.table()
    early, late = np.arange(20), np.arange(10, 30)

    def holding_out(rows, x=x, y=y):
        return kit.train(x, y, tr_control=kit.cv(index=[np.setdiff1d(np.arange(len(x)), rows)]))

    a, b = holding_out(early), holding_out(late)
    with pytest.warns(pe.DepartureWarning, match="rows_joined"):
        z = pe.as_caret_list({"a": a, "b": b}).predict()
    assert z.index.equals(x.index[10:20])
    assert_allclose(z["a"], pe.as_caret_list([a]).predict().loc[z.index, "glm"])
    assert_allclose(z["b"], pe.as_caret_list([b]).predict().loc[z.index, "glm"])
    with pytest.raises(pe.DataError, match=r"different rows \(60 and 59\)"):
        kit.stack([a, holding_out(early, x[1:], y[1:])])
    with pytest.raises(pe.DataError, match="different outcomes"):
        kit.stack([a, holding_out(early, y=y * 2)])


def test_weights_reach_the_meta_learner():
    """Groups and time order do too; see test_resamples.py."""
    x, y = kit.table()
    weights = np.arange(kit.N) % 5 + 1
    models = kit.members(x, y, weights=weights)
    for given, used in ((None, weights), (False, None)):
        expected = kit.linear(kit.least_squares(models.predict(), y, used), models.predict(x))
        assert_allclose(kit.stack(models, weights=given).predict(x), expected)


def test_predict_matches_names_keeps_every_row_and_takes_a_type():
    x, y = kit.table("binary")
    model = kit.fit("stack", x, y)
    new = x.assign(age=x["age"].mask(np.arange(kit.N) == 0)).iloc[:, ::-1]
    with pytest.warns(pe.PyensembleWarning, match="1 of 60 rows"):
        probabilities = model.predict(new, type="prob")
    assert probabilities.iloc[0].isna().all()
    kit.assert_same(probabilities[1:], model.predict(x)[1:])
    assert list(model.predict(x, type="raw")) == list(model.predict(x).idxmax(axis=1))


def test_unknown_arguments_fail_labels_are_free_and_tables_use_the_lists_names():
    x, y = kit.table("binary")
    with pytest.raises(pe.UnknownArgumentError, match="'colour'"):
        kit.train(x, y, colour="red")
    specs = {f"knn{k}": pe.caret_model_spec("knn", tune_grid={"k": k}) for k in (5, 9)}
    model = kit.stack(
        kit.members(x, y.cat.rename_categories([0, "1 +"]), methods=[], tune_list=specs)
    )
    assert list(model.predict(x)) == [0, "1 +"]
    assert list(model.models.predict()) == pe.resamples(model.models).models == ["knn5", "knn9"]
    assert list(model.scores()["model_name"]) == ["ensemble", "knn5", "knn9"]
