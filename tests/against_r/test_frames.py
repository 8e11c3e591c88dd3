import datetime

import numpy as np
import pandas as pd
import pytest
from dateutil import tz
from pandas.testing import assert_frame_equal

import pyensemble as pe
from r_compat import folds_from_r, folds_to_r, from_r_frame, to_r
from r_compat.session import call, r

COLUMNS = {
    "floats": [0.1, np.nan, -np.inf],
    "float32": np.array([0.1, 2, 3], np.float32),
    "nullable floats": pd.array([0.5, None, 2], "Float64"),
    "integers": [1, -2, 3],
    "int8": np.array([1, 2, 3], np.int8),
    "missing integers": pd.array([1, None, 3], "Int64"),
    "R's integer NA": [-(2**31), 0, 1],
    "big integers": pd.array([2**53, None, -(2**40)], "Int64"),
    "logical": [True, False, True],
    "missing logical": pd.array([True, None, False], "boolean"),
    "text": ["NA", None, 'é "\\ \n 😀'],
    "nullable text": pd.array(["", None, "b"], "string"),
    "object numbers": pd.Series([1, 2, 3], dtype=object),
    "levels out of order": pd.Categorical(["Yes", None, "no"], ["no", "unused", "NA", "Yes"]),
    "ordered": pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True),
    "integer levels": pd.Categorical([10, 2, None], [10, 2]),
    "float levels": pd.Categorical([0.1, 1 / 3, 0.1]),
    "logical levels": pd.Categorical([True, False, None], [True, False]),
    "times": pd.to_datetime(["2020-01-02 03:04:05.25", None, "1950-06-01 00:00:00.0"]),
    "zoned times": pd.to_datetime(["2020-01-02", None, "2020-07-01"]).tz_localize("Europe/Paris"),
    "offset times": pd.to_datetime(["2020-01-02 12:00+02:00", None, "2020-07-01 00:00+02:00"]),
    "spans": pd.to_timedelta([1.5, None, -86400], unit="s"),
    "dates": [datetime.date(2020, 2, 29), None, datetime.date(1900, 1, 1)],
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_comes_back_as_it_went(name):
    frame = pd.DataFrame({name: COLUMNS[name]})
    in_r = to_r(frame)
    assert list(call("is.na", in_r)) == frame[name].isna().tolist()
    assert_frame_equal(from_r_frame(in_r), frame, check_exact=True)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[1, 2, 3, 4]], columns=["a", "a", "", "`b c`"]),
        pd.DataFrame(np.eye(2)),
        pd.DataFrame({"a": [1.0, 2.0]}, pd.Index([7, 3], name="id")),
        pd.DataFrame({"a": [1.0, 2.0]}, ["x", "y"]),
        pd.DataFrame({"a": [1.0, 2.0, 3.0]}, [5, 5, 1]),
        pe.datasets.load_iris()[:0],
    ],
    ids=["odd names", "numbered", "shuffled rows", "named rows", "repeated rows", "no rows"],
)
def test_names_come_back_as_they_went(frame):
    assert_frame_equal(from_r_frame(to_r(frame)), frame)


def test_r_sees_its_own_types():
    names = ["missing integers", "missing logical", "text", "ordered", "integer levels", "dates"]
    in_r = to_r(pd.DataFrame({name: COLUMNS[name] for name in names}))
    classes = [call("class", column)[0] for column in in_r]
    assert classes == ["integer", "logical", "character", "ordered", "factor", "Date"]
    assert list(call("levels", in_r[4])) == ["10", "2"]


def test_an_r_frame_comes_back_as_it_came():
    original = r().r(
        """data.frame(
          a = c(1L, NA), a = c(NA, TRUE), `b c` = c("NA", NA), d = c(NA, 0.1),
          f = factor(c("z", NA), c("z", "a"), ordered = TRUE), g = as.Date(c(NA, "2001-02-03")),
          row.names = c("one", "two"), check.names = FALSE
        )"""
    )
    back = to_r(from_r_frame(original))
    for describe in ("names", "row.names"):
        assert list(call(describe, back)) == list(call(describe, original))
    bare = r().r("function(column) `attr<-`(column, 'pyensemble', NULL)")
    assert all(call("identical", bare(a), b)[0] for a, b in zip(back, original, strict=True))


def test_values_that_r_has_changed_are_not_forced_into_their_old_type():
    halved = r().r("function(frame) frame / 2")(to_r(pd.DataFrame({"a": np.array([1], np.int8)})))
    assert from_r_frame(halved)["a"].tolist() == [0.5]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([2**53 + 1], "beyond 2"),
        ([1, "a"], "mixed"),
        ([1j], "complex"),
        (pd.Categorical([1, "1"]), "read alike"),
    ],
)
def test_what_r_would_change_is_refused(values, cause):
    with pytest.raises(pe.DataError, match=f"'bad'.*{cause}"):
        to_r(pd.DataFrame({"bad": values}))


def test_r_columns_without_a_counterpart_are_refused():
    with pytest.raises(pe.DataError, match="'m' is an R matrix"):
        from_r_frame(r().r("data.frame(m = I(diag(2)))"))
    with pytest.raises(pe.ArgumentError, match="needs an R data"):
        from_r_frame(r().r("1:3"))


def test_folds_go_both_ways():
    y = pe.datasets.load_iris()["Species"]
    ours = pe.create_folds(y, 3, rng=5)
    call("set.seed", 5)
    theirs = call("caret::createFolds", to_r(y), 3)
    assert call("identical", folds_to_r(ours), theirs)[0]
    assert {k: v.tolist() for k, v in folds_from_r(theirs).items()} == {
        k: v.tolist() for k, v in ours.items()
    }
    assert folds_from_r(folds_to_r([np.array([0, 0, 2])]))[0].tolist() == [0, 0, 2]
    with pytest.raises(pe.ArgumentError, match="from 1"):
        folds_from_r(r().r("list(0:2)"))


@pytest.mark.parametrize(
    ("zone", "offset"),
    [
        ("+02:00", "+0200"),
        ("-03:30", "-0330"),
        ("UTC", "+0000"),
        ("Europe/Paris", "+0200"),
        ("dateutil/Europe/Paris", "+0200"),
        (tz.tzoffset("IST", 19800), "+0530"),
    ],
)
def test_r_shows_a_time_as_pandas_does(zone, offset):
    times = pd.Series([pd.Timestamp("2020-07-01 12:00", tz=zone)])
    assert call("format", to_r(times), "%H:%M %z")[0] == f"12:00 {offset}"
    assert call("as.double", to_r(times))[0] == times[0].timestamp()


@pytest.mark.parametrize(
    ("session", "own", "offset"),
    [
        ("America/New_York", "", "-0400"),
        ("XYZ5", "", "-0500"),
        ("Asia/Tokyo", "UTC+02:00", "-0200"),
    ],
)
def test_pandas_shows_a_time_as_r_does(session, own, offset):
    call("Sys.setenv", TZ=session)
    try:
        frame = from_r_frame(r().r(f'data.frame(t = as.POSIXct("2020-07-01 23:30", "{own}"))'))
    finally:
        call("Sys.unsetenv", "TZ")
    assert f"{frame['t'][0]:%d %H:%M %z}" == f"01 23:30 {offset}"


def test_a_level_of_na_is_missing():
    in_r = r().r('data.frame(g = addNA(ordered(c("b", NA, "", "NA"), c("b", "NA", ""))))')
    expected = pd.Categorical(["b", None, "", "NA"], ["b", "NA", ""], ordered=True)
    assert_frame_equal(from_r_frame(in_r), pd.DataFrame({"g": expected}))


@pytest.mark.parametrize(
    ("dtype", "value", "shown"),
    [
        ("date32[day]", datetime.date(2020, 2, 29), "2020-02-29"),
        ("date64[ms]", datetime.date(2020, 2, 29), "2020-02-29"),
        ("timestamp[us]", pd.Timestamp("2020-02-29 12:30"), "2020-02-29 12:30:00"),
        ("timestamp[s, tz=+02:00]", pd.Timestamp("2020-02-29 12:30+02:00"), "2020-02-29 12:30:00"),
        ("duration[s]", pd.Timedelta(90, "s"), "90 secs"),
    ],
)
def test_arrow_dates_and_times_reach_r(dtype, value, shown):
    frame = pd.DataFrame({"t": pd.array([value, None], f"{dtype}[pyarrow]")})
    assert call("format", to_r(frame["t"]))[0] == shown
    assert_frame_equal(from_r_frame(to_r(frame)), frame)
