"""The reader of R's files, on those that r_files/values.R wrote."""

import datetime
import gzip
import random
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from r_compat.rds import load_rdata, read_rds

FILES = Path(__file__).parent / "r_files"
FORMATS = ["gzip3.rds", "bzip2.rds", "xz3.rds", "ascii.rds", "native.rds"]


def plain(series):
    return [None if pd.isna(value) else value for value in series]


@pytest.mark.parametrize("file", FORMATS)
def test_data_frame(file):
    values = read_rds(FILES / file)
    table, paris = values["table"], "Europe/Paris"
    times = [pd.Timestamp("2021-07-01 12:00:00.5"), None, pd.Timestamp("1960-01-01")]
    assert {name: plain(column) for name, column in table.items()} == {
        "number": [1 / 3, None, -np.inf],
        "count": [1, None, 3],
        "flag": [True, False, True],
        "text": ['größe \\? "\n', None, "é"],
        "kind": ["b", None, "a"],
        "grade": ["lo", "hi", "lo"],
        "day": [datetime.date(2020, 2, 29), None, datetime.date(9999, 12, 31)],
        "time": [time and time.tz_localize(paris) for time in times],
        "span": [pd.Timedelta(minutes=90), None, pd.Timedelta(hours=2)],
        "gap": ["u", None, "u"],
        "scaled": [-1, 0, 1],
        "pair.p": [1, 2, 3],
        "pair.q": [4, 5, 6],
        "clock": times,
    }
    assert list(map(str, table.dtypes[:3])) == ["float64", "Int64", "bool"]
    assert table["kind"].dtype == pd.CategoricalDtype(["b", "a", "unused"])
    assert table["grade"].dtype == pd.CategoricalDtype(["lo", "hi"], ordered=True)
    assert table.index.tolist() == ["x", "y", "z"]
    assert values["numbered"].index.tolist() == [0, 1, 2]
    assert values["subset"].index.tolist() == [3, 2]


@pytest.mark.parametrize("file", FORMATS)
def test_vectors_and_lists(file):
    values = read_rds(FILES / file)
    assert plain(values["sequence"]) == [5, 4, 3, 2, 1]
    assert plain(values["wide_sequence"]) == [3e9, 3e9 + 1, 3e9 + 2]
    assert plain(values["sorted"]) == [1, 2, 3]
    assert plain(values["deferred"]) == ["1.5", "1e+05", "123456.7", None]
    assert plain(values["deferred_counts"]) == ["7", "100000"]
    assert values["named"].to_dict() == {"a": 1, "b": 2}
    assert values["matrix"].tolist() == [[1, 3, 5], [2, 4, 6]]
    assert (values["complex"][0], values["raw"]) == (1 + 2j, b"\x00\xff")
    assert (values["unnamed"][0], plain(values["unnamed"][1])) == (None, [""])


@pytest.mark.parametrize("file", FORMATS)
def test_objects_that_are_no_data(file):
    values = read_rds(FILES / file)
    scope = values["scope"]
    assert scope is values["same_scope"] is scope["itself"]
    assert (scope["answer"].scalar(), scope["unforced"].kind) == (42, "unbound")
    assert values["compiled"]["arguments"].texts() == ["n", "..."]
    assert repr(values["compiled"]) == "<R closure>"
    assert (values["namespace"].data, values["builtin"].data) == ("stats", "sum")
    assert values["formula"][2][2].data == "b c"
    assert (values["point"]["x"].scalar(), values["point"]["label"].kind) == (1.5, "NULL")


def test_workspace_with_a_formula_deeper_than_pythons_stack():
    objects = load_rdata(FILES / "workspace.RData")
    assert list(objects) == ["table", "wide"]
    assert objects["wide"][1][2].data == "x3000"


def serialised(*integers):
    return b"X\n" + struct.pack(f">{len(integers) + 3}i", 2, 0, 0, *integers)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a file that R"),
        (b"a,b\n1,2\n", "not a file that R"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"\x28\xb5\x2f\xfd....", "zstd"),
        (b"X\n" + struct.pack(">3i", 4, 0, 0), "version 4"),
        (serialised(14, 1000), "cut short"),
        (serialised(14, -1, 2**20, 0), "more than 2,147,483,648 bytes"),
        (serialised(19, 2**30), "more than 2,147,483,648 bytes"),
        (serialised(14, -5), "damaged"),
        (serialised(255 | 7 << 8), "damaged"),
        (serialised(254, 254), "damaged"),
        (serialised(*[19, 1] * 30_000), "nested more than 20,000"),
        (serialised(*[19, 1] * 200, 254), "nested more than 100"),
        (gzip.compress(serialised(254))[:-8] + bytes(8), "damaged: CRC"),
    ],
    ids=range(14),
)
def test_files_that_are_refused(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(pe.StorageError, match=cause):
        read_rds(tmp_path / "file")


def test_errors_name_the_fix(tmp_path):
    with pytest.raises(pe.StorageError, match="load_rdata"):
        read_rds(FILES / "workspace.RData")
    with pytest.raises(pe.StorageError, match="read_rds"):
        load_rdata(FILES / "xz3.rds")
    with pytest.raises(pe.StorageError, match="raise max_bytes"):
        read_rds(FILES / "xz3.rds", max_bytes=1000)
    with pytest.raises(pe.StorageError, match="no file"):
        read_rds(tmp_path)


def test_text_in_an_encoding_that_the_file_does_not_name(tmp_path):
    (tmp_path / "file").write_bytes(serialised(16, 1, 9, 1) + b"\xe9")
    assert read_rds(tmp_path / "file")[0] == "\\xe9"
    assert read_rds(tmp_path / "file", encoding="cp1252")[0] == "é"


@pytest.mark.parametrize("file", FORMATS)
def test_every_cut_file_is_refused(tmp_path, file):
    whole = (FILES / file).read_bytes()
    for length in random.Random(1).sample(range(len(whole)), 20):
        (tmp_path / "file").write_bytes(whole[:length])
        with pytest.raises(pe.StorageError):
            read_rds(tmp_path / "file")


@pytest.mark.parametrize("count", [25, pytest.param(600, marks=pytest.mark.slow)])
@pytest.mark.parametrize("file", ["gzip3.rds", "ascii.rds", "native.rds"])
def test_damage_gives_a_value_or_our_error(tmp_path, file, count):
    """The damage is done beneath the compression, whose checksum would catch all of it."""
    whole, chance, refused = (FILES / file).read_bytes(), random.Random(count), 0
    whole = whole if file == "native.rds" else gzip.decompress(whole)
    for _ in range(count):
        damaged = bytearray(whole)
        for _ in range(chance.choice([1, 1, 4])):
            damaged[chance.randrange(len(whole))] = chance.choice([0, 255, chance.randrange(256)])
        (tmp_path / "file").write_bytes(damaged)
        try:
            with collected_warnings():
                read_rds(tmp_path / "file", max_bytes=2**22)
        except pe.StorageError:
            refused += 1
    assert count / 5 < refused <= count
