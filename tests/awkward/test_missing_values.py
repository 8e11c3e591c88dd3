import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.awkward import kit

every_kind = pytest.mark.parametrize("kind", kit.KINDS)
both_interfaces = pytest.mark.parametrize("formula", [False, True], ids=["xy", "formula"])


def with_gaps(task="regression"):
    x, y = kit.table(task)
    x.iloc[[3, 8, 20], 0] = np.nan
    x.iloc[[8, 41], 2] = np.nan
    return x, y


@both_interfaces
def test_a_tree_fits_and_predicts_rows_with_gaps(formula):
    x, y = with_gaps()
    model = kit.fit("train", x, y, formula, method="rpart")
    assert len(model.dataset) == kit.N
    assert model.predict(x).between(y.min(), y.max()).all()


@both_interfaces
@pytest.mark.parametrize("method", ["glm", "knn", "glmnet", "rf"])
def test_other_methods_name_the_columns_with_gaps_and_the_remedies(method, formula):
    message = r"'age' \(3\), 'site' \(2\).*na_action=\"omit\".*medianImpute.*knnImpute"
    with pytest.raises(pe.DataError, match=message):
        kit.fit("list", *with_gaps(), formula, methods=["rpart", method])


def test_imputing_says_that_it_leaves_factors_alone():
    with pytest.raises(pe.DataError, match=r"in 'site' \(2\)\. Imputing leaves factors alone"):
        kit.train(*with_gaps(), pre_process="medianImpute")


@pytest.mark.parametrize(("kind", "formula"), [("train", True), ("list", True), ("stack", False)])
def test_omit_drops_rows_once_for_all_models_and_counts_them(kind, formula):
    x, y = with_gaps()
    y.iloc[50] = np.nan
    complete = x.notna().all(axis=1) & y.notna()
    with kit.warned() as messages:
        model = kit.fit(kind, x, y, formula, na_action="omit")
    assert messages == [
        'na_action="omit" dropped 5 of 60 rows, for every model. Values were missing in '
        "'age' (3), 'site' (2), 'y' (1)."
    ]
    by_hand = kit.fit(kind, x[complete], y[complete], formula)
    kit.assert_same(model.predict(), by_hand.predict())
    assert model.predict().index.equals(x.index[complete])


def test_omit_drops_the_weights_and_groups_of_those_rows_too():
    x, y = with_gaps()
    weights, groups = np.arange(kit.N) % 4 + 1, np.arange(kit.N) // 5
    with pytest.warns(pe.PyensembleWarning, match="dropped 4"):
        model = kit.train(x, y, weights=weights, tr_control=kit.cv(groups=groups), na_action="omit")
    kept = x.notna().all(axis=1).to_numpy()
    design = kit.dummies(x[kept])
    expected = kit.linear(kit.least_squares(design, y[kept], weights[kept]), design)
    assert_allclose(model.predict(), expected)
    for fold in model.folds.folds:
        assert not set(groups[kept][fold.train]) & set(groups[kept][fold.held_out])


@both_interfaces
@pytest.mark.parametrize("task", ["regression", "binary"])
def test_a_missing_outcome_is_named_and_counted(task, formula):
    x, y = kit.table(task)
    y.iloc[[1, 2]] = np.nan
    with pytest.raises(pe.DataError, match=r"^y has 2 missing values.*omit"):
        kit.fit("list", x, y, formula)


@every_kind
@both_interfaces
@pytest.mark.parametrize("task", ["regression", "binary"])
def test_new_rows_with_gaps_keep_their_place_under_one_warning(task, formula, kind):
    model, x, new = kit.fitted(kind, task, formula), kit.table()[0], with_gaps()[0]
    with kit.warned() as messages:
        predicted = model.predict(new)
    gaps = new.isna().any(axis=1)
    assert len(messages) == 1
    assert "4 of 60 rows" in messages[0]
    assert "'age', 'site'" in messages[0]
    assert predicted.index.equals(new.index)
    assert list(np.reshape(predicted.isna(), (kit.N, -1)).any(axis=1)) == list(gaps)
    kit.assert_same(predicted[~gaps], model.predict(x)[~gaps])


def test_a_stack_gives_no_label_to_a_row_with_gaps():
    model = kit.fitted("stack", "binary", False)
    with pytest.warns(pe.PyensembleWarning, match="4 of 60 rows"):
        labels = model.predict(with_gaps()[0], type="raw")
    assert list(np.flatnonzero(labels.isna())) == [3, 8, 20, 41]
    assert list(labels.cat.categories) == ["no", "yes"]


@pytest.mark.parametrize("blank", [None, np.nan])
def test_a_new_row_whose_gap_hides_the_columns_type_is_still_a_gap(blank):
    x, y = kit.table()
    new = {"age": [blank], "dose": [3], "site": [blank]}
    with pytest.warns(pe.PyensembleWarning, match="1 of 1 rows"):
        assert kit.train(x, y).predict(new).isna().all()


def test_only_the_columns_that_a_formula_uses_are_checked():
    x, y = kit.table()
    data = x.assign(y=y, notes=np.nan, huge=np.inf)
    model = kit.train("y ~ . - notes - huge", data)
    design = kit.dummies(x)
    assert_allclose(model.predict(x), kit.linear(kit.least_squares(design, y), design))


@every_kind
def test_infinity_is_refused_by_column_in_training_and_in_new_rows(kind):
    x, y = kit.table()
    broken = x.assign(dose=x["dose"].mask(np.arange(kit.N) == 5, -np.inf))
    with pytest.raises(pe.DataError, match="infinite values in 'dose'"):
        kit.fit(kind, broken, y)
    with pytest.raises(pe.DataError, match="newdata has infinite values in 'dose'"):
        kit.fitted(kind, "regression", False).predict(broken)
