import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import pyensemble as pe
from pyensemble.data.design import Column
from pyensemble.data.preprocessing import read_steps
from pyensemble.data.preprocessing.steps import STEPS


@pytest.fixture
def data():
    numbers = np.random.default_rng(1).exponential(size=(30, 3))
    return pd.DataFrame(numbers, columns=["a", "b", "c"], index=[7] * 2 + [*range(28)])


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("centre", {}, "Did you mean 'center'"),
        ("box_cox", {}, "Did you mean 'BoxCox'"),
        ({"center": ["a"]}, {}, "cannot be given columns"),
        (True, {}, "must be one of"),
        ("bagImpute", {}, "not available.*'knnImpute'"),
        (["range", "scale"], {}, "cannot be combined"),
        (["range", "BoxCox"], {}, "cannot be combined"),
        (["knnImpute", "medianImpute"], {}, "not both"),
        ("pca", {"pcaComp": 2}, "Did you mean 'pca_comp'"),
        ("pca", {"thresh": 95}, "thresh must be"),
        ("range", {"range_bounds": (1, 0)}, "a lower and a higher"),
        ("knnImpute", {"k": 31}, "at least 31 rows.*has 30"),
    ],
)
def test_a_faulty_request_is_refused_with_its_cause(data, method, options, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.pre_process(data, method, **options)


@pytest.mark.parametrize("step", STEPS)
def test_a_step_leaves_its_input_and_factors_alone_and_treats_rows_separately(data, step):
    x = np.column_stack([np.arange(30) % 2, data])
    x[3, :2] = np.nan
    before = x.copy()
    fitted = read_steps(step).fit(x, (Column("g", ("u", "v")), *map(Column, "abc")))
    processed = fitted.transform(x)

    assert_array_equal(x, before)
    assert_array_equal(processed[:, 0], x[:, 0])
    assert processed.flags.c_contiguous
    assert np.isnan(processed[3, 1:]).any() != read_steps(step).fills_missing
    assert_allclose(fitted.transform(x[3:4]), processed[3:4], atol=1e-14)
    assert fitted.transform(x[:0]).shape == (0, len(fitted.columns))


def test_columns_that_take_no_part_keep_their_place_and_type(data):
    data.insert(1, "day", pd.Timestamp("2020-01-01"))
    fitted = pe.pre_process(data.assign(same=1), ["zv", "center"])
    new = data.assign(same=1, y=range(30))[["y", "c", "same", "day", "b", "a"]]
    expected = new.drop(columns="same")
    expected[["a", "b", "c"]] -= data[["a", "b", "c"]].mean()
    assert_frame_equal(fitted.predict(new), expected)
    assert (fitted.ignored, fitted.removed) == (["day"], ["same"])
    assert "Removed (1): 'same'" in repr(fitted)


def test_nullable_and_object_numbers_and_arrays_give_the_same_result(data):
    data.iloc[4, 0] = np.nan
    expected = pe.pre_process(data, "medianImpute").predict(data)
    nullable = data.astype("Float64")
    for table in (nullable, nullable.astype(object), data.to_numpy()):
        assert_array_equal(pe.pre_process(table, "medianImpute").predict(table), expected)


def test_an_array_of_another_width_is_refused(data):
    with pytest.raises(pe.DataError, match="array of 4 columns"):
        pe.pre_process(data.to_numpy()).predict(np.ones((2, 4)))


def test_a_constant_column_changes_neither_components_nor_correlations(data):
    with pytest.warns(pe.PyensembleWarning, match="constant 'same'"):
        rotation = pe.pre_process(data.assign(same=0.1), "pca").rotation
    assert_allclose(rotation[:3].abs(), pe.pre_process(data, "pca").rotation.abs())
    removed = pe.pre_process(data, "corr", cutoff=0.01).removed
    assert pe.pre_process(data.assign(same=0.1), "corr", cutoff=0.01).removed == removed != []


def test_pca_of_one_column_is_skipped_with_a_warning(data):
    with pytest.warns(pe.PyensembleWarning, match="skips 'pca'"):
        assert_frame_equal(pe.pre_process(data[["a"]], "pca").predict(data), data)


def test_removing_every_column_is_an_error(data):
    with pytest.raises(pe.DataError, match="removes every predictor"):
        pe.pre_process(data * 0, "zv")


@pytest.mark.parametrize("step", ["medianImpute", "knnImpute", "pca"])
@pytest.mark.filterwarnings("ignore:'scale' cannot rescale")
def test_a_column_without_values_is_named(data, step):
    with pytest.raises(pe.DataError, match="'b': every value is missing"):
        pe.pre_process(data.assign(b=np.nan), step)


def test_a_row_without_values_gets_the_donors_mean(data):
    filled = pe.pre_process(data, "knnImpute").predict(data[:1] * np.nan)
    assert_allclose(filled, [[0, 0, 0]], atol=1e-15)


def test_box_cox_names_the_column_that_leaves_its_domain(data):
    with pytest.raises(pe.DataError, match=r"positive values of 'b'.*YeoJohnson"):
        pe.pre_process(data, "BoxCox").predict(data.assign(b=-1.0))


def test_yeo_johnson_after_a_formula_is_skipped_as_in_caret_but_not_silently(data):
    settings = {"method": "lm", "tr_control": pe.train_control("none"), "n_jobs": 1}
    with pytest.warns(pe.PyensembleWarning, match="'YeoJohnson' does nothing.*pass x and y"):
        model = pe.train("c ~ .", data, pre_process="YeoJohnson", **settings)
    assert_allclose(model.predict(data), pe.train("c ~ .", data, **settings).predict(data))


def test_a_column_of_empty_notes_does_not_stop_imputing(data):
    data.iloc[4, 0] = np.nan
    noted = data.assign(notes=pd.Categorical([None] * 30, ["seen"]))
    filled = pe.pre_process(noted, "knnImpute").predict(noted)
    assert_frame_equal(filled[["a", "b", "c"]], pe.pre_process(data, "knnImpute").predict(data))


def test_find_correlation_refuses_the_data_in_place_of_its_correlations(data):
    for table in (data, data[:3], data.cov() * 100):
        with pytest.raises(pe.ArgumentError, match=r"Pass data\.corr\(\)"):
            pe.find_correlation(table)
