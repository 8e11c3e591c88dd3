import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from tests.awkward import kit

every_kind = pytest.mark.parametrize("kind", kit.KINDS)
both_interfaces = pytest.mark.parametrize("formula", [False, True], ids=["xy", "formula"])

# One method of each family, with the settings that make it quick.
QUICK = {
    **{name: {} for name in ("glm", "rpart", "knn", "glmnet", "pls", "lda", "naive_bayes")},
    "svmRadial": {},
    "rf": {"ntree": 10},
    "gbm": {"n_minobsinnode": 3, "n_trees": 10, "interaction_depth": 1, "shrinkage": 0.1},
    "nnet": {"maxit": 20},
}


def quick_classifier(method, x, y):
    settings = {"tune_grid": QUICK[method]} if method == "gbm" else QUICK[method]
    with kit.warned():
        return kit.members(x, y, methods=[method], tune_length=2, **settings)[0]


def assert_beats_chance(model, x, y):
    probabilities = model.predict(x, type="prob")
    assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities["yes"][y == "yes"].mean() > probabilities["yes"][y == "no"].mean()


@pytest.mark.parametrize("method", QUICK)
def test_a_constant_column_does_not_stop_a_fit_or_its_predictions(method):
    x, y = kit.table("binary")
    x = x.assign(same=3.0, label="a")
    assert_beats_chance(quick_classifier(method, x, y), x, y)


@pytest.mark.parametrize("method", QUICK)
def test_one_predictor_is_enough(method):
    x, y = kit.table("binary")
    assert_beats_chance(quick_classifier(method, x[["age"]], y), x, y)


def test_one_predictor_may_be_a_series_or_a_flat_array_and_one_member_a_stack():
    x, y = kit.table()
    expected = kit.linear(kit.least_squares(x[["age"]], y), x[["age"]])
    for column in (x["age"], x["age"].to_numpy(), list(x["age"])):
        assert_allclose(kit.train(column, y).predict(column), expected)
    alone = pe.caret_ensemble(kit.members(x["age"], y, methods=["glm"]), n_jobs=1)
    assert_allclose(alone.predict(x), expected)


@both_interfaces
def test_a_redundant_column_is_named_and_changes_nothing(formula):
    x, y = kit.table()
    wider = x.assign(total=x["age"] + x["dose"])
    with kit.warned() as messages:
        model = kit.fit("train", wider, y, formula)
    assert len(messages) == 1
    assert "'total'" in messages[0]
    kit.assert_same(model.predict(wider), kit.train(x, y).predict(x))


@both_interfaces
def test_duplicate_column_names_are_refused_before_any_fit(formula):
    (x, y), (method, fits) = kit.table(), kit.spy()
    with pytest.raises(pe.DataError, match="duplicate column names: 'age'"):
        kit.fit("train", x.set_axis(["age", "age", "site"], axis=1), y, formula, method=method)
    assert fits == []


@both_interfaces
@pytest.mark.parametrize(
    "names", [["sale price", "Sepal.Length", "âge (ans)"], [10, 20, 30], [("a", 1), 2.5, "`"]]
)
def test_column_names_can_be_anything(names, formula):
    x, y = kit.table()
    renamed = x.set_axis(pd.Index(names, dtype=object, tupleize_cols=False), axis=1)
    model, plain = kit.fit("stack", renamed, y, formula), kit.fitted("stack", "regression", formula)
    kit.assert_same(model.predict(renamed.iloc[:, ::-1]), plain.predict(x))


def test_odd_names_reach_the_results_unchanged():
    x, y = kit.table()
    x = x.set_axis(["sale price", "âge.2", "site"], axis=1)
    model = kit.train(x[["sale price", "âge.2"]], y)
    assert set(pe.var_imp(model).index) == {"sale price", "âge.2"}
    by_formula = kit.train("y ~ `sale price` + âge.2", x.assign(y=y))
    kit.assert_same(by_formula.predict(x), model.predict(x))


DTYPES = {
    "nullable": {"age": "Float64", "dose": "Int64", "site": "string", "flag": "boolean"},
    "arrow": {
        **{"age": "double[pyarrow]", "dose": "int32[pyarrow]"},
        **{"site": "string[pyarrow]", "flag": "bool[pyarrow]"},
    },
    "object": dict.fromkeys(("age", "dose", "site", "flag"), object),
    "narrow": {"dose": "uint8", "site": str},
    "sparse": {"dose": pd.SparseDtype(float, 0.0), "flag": pd.SparseDtype(bool), "site": str},
}


@pytest.mark.parametrize(
    ("dtypes", "formula"), [*((name, False) for name in DTYPES), ("nullable", True)]
)
def test_dtypes_never_change_a_result(dtypes, formula):
    pytest.importorskip("pyarrow")
    x, y = kit.table("binary")
    x["flag"] = np.arange(kit.N) % 4 == 0
    other = x.astype(DTYPES[dtypes])
    plain = kit.fit("stack", x, y, formula)
    model = kit.fit("stack", other, y.astype(DTYPES[dtypes]["site"]), formula)
    for predicted in (model.predict(other), model.predict(x), plain.predict(other)):
        kit.assert_same(predicted, plain.predict(x))


@pytest.mark.parametrize("dtypes", ["nullable", "arrow", "object"])
def test_every_dtypes_own_missing_value_is_a_gap(dtypes):
    pytest.importorskip("pyarrow")
    x, y = kit.table()
    x["flag"] = pd.array(np.arange(kit.N) % 4 == 0, dtype="boolean")
    for j in range(4):
        x.iloc[j, j] = None
    other = x.astype(DTYPES[dtypes])
    plain, model = (kit.fit("train", rows, y, method="rpart") for rows in (x, other))
    kit.assert_same(model.predict(other), plain.predict(x))
    with pytest.raises(pe.DataError, match=r"'age' \(1\), 'dose' \(1\), 'site' \(1\), 'flag'"):
        kit.train(other, y)


@pytest.mark.parametrize("kind", ["train", "stack"])
def test_arrays_and_lists_give_the_frames_result(kind):
    x, y = kit.table()
    x = x[["age", "dose"]]
    expected = kit.fit(kind, x, y).predict(x)
    for rows in (x.to_numpy(), np.asfortranarray(x), x.to_numpy().tolist(), x.to_numpy(object)):
        kit.assert_same(kit.fit(kind, rows, list(y)).predict(rows), expected)


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2020-01-01", periods=kit.N),
        pd.date_range("2020-01-01", periods=kit.N, tz="UTC"),
        pd.date_range("2020-01-01", periods=kit.N).date,
        pd.period_range("2020-01", periods=kit.N, freq="M"),
        pd.to_timedelta(range(kit.N), "D"),
    ],
    ids=["naive", "zoned", "date", "period", "duration"],
)
@both_interfaces
def test_a_date_column_is_named_with_its_conversion(dates, formula):
    x, y = kit.table()
    with pytest.raises(pe.DataError, match=r"'visit' holds dates.*\.dt\.days"):
        kit.fit("list", x.assign(visit=dates), y, formula)


def test_an_identifier_is_pointed_out_before_any_fit():
    (x, y), (method, fits) = kit.table(), kit.spy()
    with pytest.raises(pe.PyensembleWarning, match="'patient' has 60 different labels in 60 rows"):
        kit.train(x.assign(patient=[f"p{i}" for i in range(kit.N)]), y, method=method)
    assert fits == []


def test_numbers_read_as_text_are_pointed_out_with_an_example():
    x, y = kit.table()
    text = x.assign(dose=np.resize(["1,5", "2", "3", "4"], kit.N))
    with pytest.warns(pe.PyensembleWarning, match=r"'dose' holds numbers as text, such as '1,5'"):
        kit.train(text, y)


def test_numbers_mixed_with_a_missing_value_marker_are_refused():
    x, y = kit.table()
    mixed = x.assign(dose=x["dose"].astype(object).mask(np.arange(kit.N) == 4, "n/a"))
    with pytest.raises(pe.DataError, match=r"'dose' mixes text \('n/a'\).*pd\.to_numeric"):
        kit.train(mixed, y)


@pytest.mark.parametrize("task", ["regression", "binary"])
def test_an_outcome_left_among_the_predictors_is_pointed_out(task):
    x, y = kit.table(task)
    for outcome in (y, y.astype(object), y.to_numpy()):
        with pytest.warns(pe.PyensembleWarning, match="x still holds the outcome, 'y'"):
            kit.train(x.assign(y=y), outcome, method="null")


def test_a_perfect_member_is_not_mistaken_for_the_outcome():
    x, _ = kit.table()
    y = (x["site"] == "east").to_numpy()
    model = kit.stack(kit.members(x, y, methods=["rpart"]), "rpart")
    assert list(model.models.predict()["rpart"]) == list(model.predict(x, type="raw")) == list(y)


def test_a_columns_name_in_place_of_its_values_is_explained():
    x, y = kit.table()
    with pytest.raises(pe.DataError, match=r"weights must .* data\['dose'\]"):
        kit.train("y ~ .", x.assign(y=y), weights="dose")


@pytest.mark.parametrize(
    ("cell", "message"), [(b"no", r"bytes.*\.str\.decode"), (1j, "complex"), (np.ones(2), "mixed")]
)
def test_cells_that_are_neither_numbers_nor_labels_are_refused(cell, message):
    x, y = kit.table()
    with pytest.raises(pe.DataError, match=f"'odd' holds {message}"):
        kit.train(x.assign(odd=[cell] * kit.N), y.to_numpy())


@every_kind
def test_the_users_tables_are_left_as_they_were(kind):
    x, y = kit.table()
    kit.fit(kind, x, y, pre_process=["center", "scale"]).predict(x)
    pd.testing.assert_frame_equal(x, kit.table()[0])
    pd.testing.assert_series_equal(y, kit.table()[1])
