import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from tests.awkward import kit


@pytest.fixture(
    params=[
        *((kind, "regression", False) for kind in kit.KINDS),
        *((kind, "binary", True) for kind in kit.KINDS),
    ],
    ids=lambda case: f"{case[0]}-{case[1]}",
)
def model(request):
    return kit.fitted(*request.param)


@pytest.fixture
def x():
    return kit.table()[0]


def test_columns_are_matched_by_name_and_extra_ones_ignored(model, x):
    new = x.assign(day=pd.Timestamp("2020-01-01"), y=np.nan)[["y", "site", "day", "dose", "age"]]
    kit.assert_same(model.predict(new), model.predict(x))


def test_levels_are_matched_by_label(model, x):
    reordered = x["site"].cat.set_categories(["west", "south", "east", "north"])
    for site in (reordered, reordered.astype(str)):
        kit.assert_same(model.predict(x.assign(site=site)), model.predict(x))


def test_an_unseen_level_is_named_with_its_column(model, x):
    with pytest.raises(pe.DataError, match=r"'site' of newdata has levels .*: 'south'"):
        model.predict(x.assign(site=np.resize(["east", "south"], kit.N)))


def test_a_missing_column_is_named(model, x):
    with pytest.raises(pe.DataError, match=r"lacks columns.*'dose'\. Did you mean 'Dose'"):
        model.predict(x.rename(columns={"dose": "Dose"}))


def test_numbers_as_text_are_refused_with_column_and_types(model, x):
    with pytest.raises(pe.DataError, match=r"'dose' of newdata holds text.*numbers in training"):
        model.predict(x.astype({"dose": str}))


def test_one_row_equals_its_place_in_the_batch(model, x):
    kit.assert_same(model.predict(x.iloc[[4]].astype({"site": str})), model.predict(x).iloc[[4]])


def test_no_rows_give_an_empty_result_of_the_usual_type(model, x):
    expected = pd.DataFrame(model.predict(x)).iloc[:0]
    for empty in (x.iloc[:0], pd.DataFrame(columns=x.columns, index=x.index[:0])):
        pd.testing.assert_frame_equal(pd.DataFrame(model.predict(empty)), expected)


def test_a_misspelt_keyword_is_a_type_error(model, x):
    with pytest.raises(TypeError, match="new_data"):
        model.predict(new_data=x)


def test_an_array_is_refused_where_the_columns_had_names(model, x):
    with pytest.raises(pe.DataError, match=r"3 unnamed columns.*'age', 'dose', 'site'"):
        model.predict(x.to_numpy())


def test_a_dict_a_record_array_and_an_arrow_table_carry_names_too(model, x):
    arrow = pytest.importorskip("pyarrow").Table.from_pandas(x)
    kit.assert_same(model.predict(x.to_dict("records")[4]), model.predict(x).iloc[[4]])
    for new in (x.iloc[:, ::-1].to_records(index=False), arrow):
        kit.assert_same(model.predict(new), model.predict(x))


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (np.ones((2, 3)), "array of 3 columns, but the model was fitted to 2"),
        ([[1, 2, 3]], "array of 3 columns"),
        ([1, 2], r"single row needs two dimensions"),
        (pd.DataFrame({"dose": [1], "age": [2]}), r"without names.*\.to_numpy\(\)"),
    ],
)
def test_a_model_of_an_array_takes_only_arrays_of_that_width(new, message):
    x, y = kit.table()
    with pytest.raises(pe.DataError, match=message):
        kit.train(x[["age", "dose"]].to_numpy(), y).predict(new)


def test_an_array_is_refused_where_integer_names_were_not_positions():
    x, y = kit.table()
    swapped = x[["age", "dose"]].set_axis([1, 0], axis=1)
    with pytest.raises(pe.DataError, match=r"\(1, 0\) are not their positions"):
        kit.train(swapped, y).predict(swapped.to_numpy())


@pytest.mark.parametrize(("columns", "message"), [({0, 1}, "a set"), ([True, False], "mask")])
def test_a_members_columns_must_be_names_in_order(columns, message):
    with pytest.raises(pe.ArgumentError, match=message):
        kit.train(np.eye(9, 2), range(9), columns=columns)


def test_a_member_may_use_some_of_an_arrays_columns():
    x, y = kit.table()
    rows = x[["age", "dose"]].to_numpy()
    models = kit.members(rows, y, tune_list={"age": pe.caret_model_spec("lm", columns=[0])})
    expected = kit.linear(kit.least_squares(x[["age"]], y), x[["age"]])
    kit.assert_same(models.predict(rows)["age"], expected)


INDEXES = {
    "shuffled": pd.Index(np.random.default_rng(1).permutation(kit.N)),
    "repeated": pd.Index(np.arange(kit.N) % 7),
    "text": pd.Index([f"row {i}" for i in range(kit.N)]),
    "dates": pd.date_range("2020-01-01", periods=kit.N),
    "two levels": pd.MultiIndex.from_product([["b", "a"], range(kit.N // 2)]),
}


@pytest.mark.parametrize(
    ("labels", "formula"), [*((name, False) for name in INDEXES), ("repeated", True)]
)
def test_row_labels_are_kept_and_change_nothing(labels, formula):
    x, y = (part.set_axis(INDEXES[labels]) for part in kit.table("binary"))
    model, plain = kit.fit("stack", x, y, formula), kit.fitted("stack", "binary", formula)
    pairs = [(model, plain), (model.models, plain.models), (model.models[0], plain.models[0])]
    for ours, expected in pairs:
        for rows in (None, x):
            assert ours.predict(rows).index.equals(x.index)
            kit.assert_same(ours.predict(rows), expected.predict(rows))


@pytest.mark.parametrize("name", ["y", "weights"])
def test_values_whose_index_is_in_another_order_are_refused(name):
    x, y = kit.table()
    given = {"y": y, "weights": y.abs()}
    given[name] = given[name].iloc[::-1]
    with pytest.raises(pe.DataError, match=rf"index of {name} differs.*{name}\.loc\[x\.index\]"):
        kit.members(x, given["y"], weights=given["weights"])


def test_beside_an_array_the_weights_must_have_the_outcomes_index():
    x, y = kit.table()
    with pytest.raises(pe.DataError, match="index of weights differs"):
        kit.train(x.to_numpy(), y, weights=y.abs().iloc[::-1])


def test_an_outcome_of_another_length_is_refused():
    x, y = kit.table()
    with pytest.raises(pe.DataError, match="y has 59 values, but the data has 60 rows"):
        kit.train(x, y.to_numpy()[1:])


@pytest.mark.parametrize("method", ["glm", "glmnet", "lda", "qda", "multinom", "svmLinear"])
def test_a_row_whose_probabilities_overflow_gets_no_label(method):
    iris = pe.datasets.load_iris()[50:]
    x, y = iris.iloc[:, :4], iris["Species"].astype(str)
    control = pe.train_control("none", class_probs=True)
    model = pe.train(x, y, method=method, tr_control=control)
    new = x.iloc[[0, 0]].copy()
    new.iloc[1] = np.finfo(float).max
    with np.errstate(all="ignore"), pytest.warns(pe.PyensembleWarning, match="extreme values"):
        labels = model.predict(new)
    assert labels.iloc[0] == "versicolor"
    assert pd.isna(labels.iloc[1])
