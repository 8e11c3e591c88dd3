import gzip
import io

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from tests.support.r_values import run_names

CLEAN = "Garage Type,rooms,area\nNone,3,1.5\nCarport,,22.25\nAttached,4,3.0\n"
TYPES = {"logical": "b", "integer": "i", "numeric": "f", "character": "O", "factor": "O"}


def read(text, **arguments):
    return pe.read_csv(io.StringIO(text), **arguments)


def cells(values):
    return [None if pd.isna(value) else value for value in values]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.identical] if name == "rounding" else [])
        for name in run_names("read_csv")
    ],
)
def test_a_file_reads_as_in_r(r_case, name):
    r = r_case("read_csv")[name]
    table = read(r["text"], **dict(r["arguments"]))
    assert list(table) == list(r["names"])
    assert [str(label + 1 if r["numbered"] else label) for label in table.index] == list(r["rows"])
    assert [dtype.kind for dtype in table.dtypes] == [TYPES[kind] for kind in r["types"]]
    for (_, ours), theirs, kind in zip(table.items(), r["columns"], r["types"], strict=True):
        assert cells(ours) == cells(theirs)
        if kind == "factor":
            assert list(ours.cat.categories) == list(pd.Categorical(theirs).categories)


def test_the_rounding_case_tells_r_from_the_nearest_double(r_case):
    r = r_case("read_csv")["rounding"]
    assert (np.array(r["text"].split()[1:], dtype=float) != r["columns"][0]).sum() > 10


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", ",\n").replace("area,", "area"),
        f"\ufeff{CLEAN}",
        f"\n,,\n{CLEAN},,\n \n,,\n".replace("1.5\n", "1.5\n,,\n"),
    ],
)
@pytest.mark.filterwarnings("ignore::pyensemble.DepartureWarning")
def test_other_ways_of_saving_give_the_same_table(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    pd.testing.assert_frame_equal(pe.read_csv(tmp_path / "a.csv"), read(CLEAN))


def test_empty_rows_and_columns_are_announced_and_stay_under_as_r():
    text = "a,b,\n1,2,\n,,\n"
    with pytest.warns(pe.DepartureWarning, match="Rows left out: 1; columns: 1"):
        assert read(text).shape == (1, 2)
    with pe.config_context(as_r=True):
        assert list(read(text)) == ["a", "b", "X"]
        assert read(text)["a"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (f"Sales\n\n{CLEAN}", "skip=2", {"skip": 2}),
        (f"Sales,,\n{CLEAN}", "skip=1", {"skip": 1}),
        (f"sep=;\n{CLEAN.replace(',', ';')}", "skip=1", {"skip": 1}),
        (CLEAN.replace(",", ";").replace(".", ","), "dec=','", {"dec": ","}),
        (f"{CLEAN}a,note,of,four\n", "Line 5 has 4 fields", {"nrows": 3}),
    ],
)
def test_the_message_names_the_remedy(text, message, remedy):
    with pytest.raises(pe.DataError, match=message):
        read(text)
    pd.testing.assert_frame_equal(read(text, **remedy), read(CLEAN))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(encoding, tmp_path):
    (tmp_path / "a.csv").write_text("a\ncafé\n", encoding)
    with pytest.raises(pe.DataError, match="file_encoding="):
        pe.read_csv(tmp_path / "a.csv")
    assert pe.read_csv(tmp_path / "a.csv", file_encoding=encoding)["a"].tolist() == ["café"]


def test_a_compressed_file_reads_too(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    pd.testing.assert_frame_equal(pe.read_csv(tmp_path / "a.csv.gz"), read(CLEAN))


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", {}, "no rows"),
        ('a,b\n1,"x\n2,y\n', {}, "quote"),
        ("a,b;c\n1,5;2\n", {}, "Pass sep="),
        ("a,b\nx,1,2\nx,3,4\n", {}, "one name short"),
        ("a,b\n1,x\n", {"col_classes": "numeric"}, "'b' is not numeric"),
        ("a,b\n1,x\n", {"col_classes": {"c": "factor"}}, "one of 'a', 'b'"),
        ("a,b\n1,x\n", {"row_names": 0}, "from 1 to 2"),
    ],
)
def test_what_cannot_be_read_is_refused(text, arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        read(text, **arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n1\n2\n?\n", "it has '\\?', first in row 3"),
        ('a,b\n"1,200",x\n5,y\n', "'1,200'"),
        ("a\n1.25\n−2\n", "such as '−2'"),
        ("a,b\n1, T\n2, F\n", "strip_white=True"),
        ("a,b\nx,y\na,b\n", "Line 3 repeats the header"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8\n", "filled with empty ones: 4"),
    ],
)
def test_what_r_reads_in_silence_gets_a_warning(text, message):
    with pytest.warns(pe.PyensembleWarning, match=message):
        read(text)


def test_columns_with_gaps_can_be_trained_on():
    table = read("y,n,ok\n" + "".join(f"{k}.5,{k % 7 or ''},{'TF'[k % 2]}\n" for k in range(20)))
    control = pe.train_control("none")
    model = pe.train(
        "y ~ .", data=table, method="lm", pre_process="medianImpute", tr_control=control
    )
    assert model.predict(table).notna().all()
