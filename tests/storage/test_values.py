"""Whatever users' labels, indexes and arguments are made of comes back as it was."""

import datetime as dt
import uuid
from collections import OrderedDict
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from dateutil.tz import gettz

import pyensemble as pe
from tests.storage.specimens import NUMBERS, SERIAL, control, training_rows

DAYS = pd.date_range("2024-10-26", periods=3)
INDEXES = {
    "range": pd.RangeIndex(9, 0, -3, name="n"),
    "integers": pd.Index([3, 3, -1], dtype="int8"),
    "unsigned": pd.Index([0, 1, 2**64 - 1], dtype="uint64"),
    "floats": pd.Index([0.1, np.nan, np.inf]),
    "text": pd.Index(["é", None, "日本"], name=("a", 1)),
    "text as objects": pd.Index(["a", "b", "c"], dtype=object),
    "string": pd.Index(["a", None, "c"], dtype="string"),
    "mixed": pd.Index([1, "1", (1, 2)]),
    "tuples": pd.Index([(1, 2), (3, 4), (5, 6)], tupleize_cols=False),
    "booleans": pd.Index([True, False, True]),
    "nullable": pd.Index([2**60 + 1, None, 3], dtype="Int64"),
    "nullable booleans": pd.Index([True, None, False], dtype="boolean"),
    "nullable floats": pd.Index([0.1, None, 3], dtype="Float32"),
    "days": DAYS,
    "seconds": pd.DatetimeIndex(["1500-01-01", None, "2024-01-01"], dtype="datetime64[s]"),
    "business days": pd.bdate_range("2024-01-05", periods=3),
    "clock change": pd.date_range("2024-10-27 01:00", periods=3, freq="h", tz="Europe/Paris"),
    "zoneinfo": DAYS.tz_localize(ZoneInfo("Asia/Tokyo")),
    "utc": DAYS.tz_localize("UTC"),
    "offset": DAYS.tz_localize("+05:30"),
    "durations": pd.timedelta_range("1h", periods=3, freq="90min"),
    "periods": pd.PeriodIndex(["2024Q1", None, "2024Q3"], freq="Q-MAR"),
    "intervals": pd.interval_range(0, 3, closed="left"),
    "categories": pd.CategoricalIndex(["b", None, "a"], ["c", "b", "a"], ordered=True),
    "bins": pd.CategoricalIndex(pd.cut([1, 5, 9], 2)),
    "dates": pd.Index(DAYS.date),
    "multi": pd.MultiIndex.from_arrays([DAYS, ["a", None, "a"]], names=["day", None]),
    "empty": pd.Index([]),
}
SCALARS = [
    *(None, True, 10**30, -0.0, 0.1 + 0.2, float("nan"), -float("inf"), 1 - 2j, "\ud800\0", b"\0"),
    *(b"", bytearray(b"ab"), Decimal("1.10"), Fraction(1, 3), uuid.UUID(int=7), Path("a/b")),
    *(range(1, 9, 2), slice(None, "b"), {1, 2}, frozenset("a"), [[1], (2,)], [0], OrderedDict(a=1)),
    *(
        {1: "a", "1": "b", None: (), (1, 2): {}},
        dt.date(1, 2, 3),
        dt.time(1, 2),
        dt.timedelta(-1, 2),
    ),
    dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    *(np.float32(0.1), np.int8(3), np.bool_(True), np.str_("a"), np.str_(""), np.float64("nan")),
    *(np.datetime64("2024-01"), np.dtype("f4"), np.float64, float, pd.NA, pd.NaT),
    *(pd.Timestamp("2024-01-01 00:00:00.000000001"), pd.Timestamp("2024-01-01", tz="Asia/Tokyo")),
    *(pd.Timedelta(1), pd.Period("2024-03"), pd.Interval(0.5, 2.0, "both")),
]
GRID = np.arange(24.0).reshape(4, 6)
ARRAYS = {
    "rows": GRID,
    "columns": np.asfortranarray(GRID),
    "strided": GRID[::2, ::-3],
    "strided vector": GRID[:, 1],
    "repeated": np.broadcast_to(1.5, (3,)),
    "no dimensions": np.array(2.5),
    "no rows": np.empty((0, 3)),
    "big-endian": GRID.astype(">f4"),
    "text": np.array(["a", "日本"]),
    "records": np.array([(1, [2.0, 3.0])], dtype=[("a", "i1"), ("b", "f8", 2)]),
    "objects": np.array([["a", None], [1.5, (1, 2)]], dtype=object),
    "several chunks": np.arange(600_000),
}


@pytest.fixture
def copied(reloaded):
    return lambda value: reloaded(pe.caret_model_spec("lm", value=value)).arguments["value"]


@pytest.mark.parametrize("value", SCALARS, ids=lambda value: type(value).__name__)
def test_scalars_and_containers(value, copied):
    found = copied(value)
    assert (type(found), repr(found)) == (type(value), repr(value))


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(name, copied):
    array = ARRAYS[name]
    found = copied(array)
    np.testing.assert_array_equal(found, array, strict=True)
    assert found.flags.writeable
    assert np.isfortran(found) == np.isfortran(array)


@pytest.mark.parametrize("name", INDEXES)
def test_indexes_series_and_frames(name, copied):
    index = INDEXES[name]
    series = pd.Series(index.to_flat_index(), index, name=3)
    frame = pd.concat([series.reset_index(drop=True)] * 2, axis=1).set_axis(index)
    found = copied([index, series, frame])
    pd.testing.assert_index_equal(found[0], index, exact=True)
    pd.testing.assert_series_equal(found[1], series, check_exact=True)
    pd.testing.assert_frame_equal(found[2], frame, check_exact=True)


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        (lambda pa: pa.int64(), [2**60 + 1, None]),
        (lambda pa: pa.string(), ["a", None]),
        (lambda pa: pa.large_string(), ["a", None]),
        (lambda pa: pa.date32(), [dt.date(2024, 1, 2), None]),
        (lambda pa: pa.timestamp("ns", "Asia/Tokyo"), [pd.Timestamp(1, tz="UTC"), None]),
        (lambda pa: pa.decimal128(5, 2), [Decimal("1.25"), None]),
        (lambda pa: pa.dictionary(pa.int8(), pa.string()), ["a", None]),
    ],
)
def test_arrow_columns(kind, cells, copied):
    series = pd.Series(cells, dtype=pd.ArrowDtype(kind(pytest.importorskip("pyarrow"))))
    pd.testing.assert_series_equal(copied(series), series)


def test_a_dtype_that_could_not_be_loaded_is_refused_when_saving(copied):
    pyarrow = pytest.importorskip("pyarrow")
    lists = pd.Series([[1], [2]], dtype=pd.ArrowDtype(pyarrow.list_(pyarrow.int64())))
    with pytest.raises(pe.StorageError, match=r"dtype list.* Convert them"):
        copied(lists)


def test_a_sparse_column(copied):
    series = pd.Series([0, 1, 0], dtype="Sparse[int64]")
    pd.testing.assert_series_equal(copied(series), series)


def test_a_dateutil_zone_keeps_its_clock_changes(copied):
    summer = copied(dt.datetime(2024, 10, 26, tzinfo=gettz("Europe/Paris")))
    assert summer.isoformat() == "2024-10-26T00:00:00+02:00"
    assert (summer + dt.timedelta(2)).isoformat() == "2024-10-28T00:00:00+01:00"


def test_generators_continue_where_they_were(copied):
    generators = [np.random.RandomState(1), np.random.default_rng(1), pe.RandomStream(1)]
    legacy, modern, ours = copied(generators)
    assert legacy.random() == generators[0].random()
    assert modern.random() == generators[1].random()
    assert ours.runif(1) == generators[2].runif(1)


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        pd.Categorical([7, -1], [7, -1]),
        pd.Categorical([0.5, 1.5]),
        pd.Categorical(DAYS[:2].tz_localize("Asia/Tokyo")),
        pd.cut([1, 9], 2),
        pd.Categorical([dt.date(2024, 1, 1), dt.date(2023, 1, 1)]),
        pd.array(["yes", "nö"], dtype="string"),
    ],
    ids=lambda labels: type(labels[0]).__name__,
)
def test_a_model_keeps_its_labels_index_and_column_names(labels, reloaded):
    index = pd.MultiIndex.from_product([pd.period_range("2024-01", periods=25, freq="M"), [1, 2]])
    x = training_rows()[NUMBERS].set_axis(index).set_axis([0, ("a", 1)], axis=1)
    y = pd.Series(labels).take((x[0] > 5.8).astype(int)).set_axis(index)
    model = pe.train(x, y, method="lda", tr_control=control("binary"), **SERIAL)
    loaded = reloaded(model)
    pd.testing.assert_series_equal(loaded.predict(x, rng=1), model.predict(x, rng=1))
    pd.testing.assert_frame_equal(loaded.pred, model.pred, check_exact=True)
