"""Files that are damaged, foreign or malformed, and saves that fail."""

import gzip
import hashlib
import io
import json
import os
import pickle
import stat
import struct
import zipfile

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.storage import archive
from pyensemble.storage.migrations import FORMAT
from tests.storage.specimens import specimen

SMALL = pe.ColumnBins("a", np.array([1.0, 2.0]))
FLOAT = ["numpy.dtype", ["<f8"]]
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX files")


def seal(path, content):
    """Give edited content a right checksum, so that the checks behind that one are reached."""
    path.write_bytes(content[:-64] + hashlib.sha256(content[:-64]).hexdigest().encode())


def write_sealed(path, nodes, arrays=b"", version=FORMAT, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression, compresslevel=6) as file:
        file.comment = b"pyensemble sha256 " + b"0" * 64
        file.writestr("pyensemble.json", json.dumps({"format": version, "pyensemble": "9.1"}))
        file.writestr("model.json", nodes if isinstance(nodes, str) else json.dumps(nodes))
        file.writestr("arrays.bin", arrays)
    seal(path, buffer.getvalue())


def test_the_layout_is_as_documented(path):
    bins = ["mapped.column_bins", {"column": "a", "bins": [1]}]
    write_sealed(path, [FLOAT, ["array", [[0], False, 2]], bins], struct.pack("<2d", 1.5, 2.5))
    assert pe.load(path).bins.tolist() == [1.5, 2.5]


def test_a_cut_or_a_changed_bit_is_noticed_anywhere(path):
    pe.save(SMALL, path)
    whole = path.read_bytes()
    for at in [*range(0, len(whole), 5), 1, len(whole) - 1]:
        path.write_bytes(whole[:at])
        with pytest.raises(pe.StorageError, match=r"empty|cut short"):
            pe.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(pe.StorageError, match=r"altered|did not write it"):
            pe.load(path)


@pytest.mark.parametrize(
    "change",
    [lambda b: b + b"\n", lambda b: b + b, lambda b: b.replace(b"\n", b"\r\n")],
    ids=["appended", "doubled", "sent as text"],
)
def test_a_file_changed_on_its_way(change, path):
    pe.save(specimen("list"), path)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(pe.StorageError, match="altered"):
        pe.load(path)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr("model.pyens", content)
    return buffer.getvalue()


RDS = b"X\n\x00\x00\x00\x03\x00\x04\x05\x03"


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (pickle.dumps([1]), "pickle or joblib file"),
        (RDS, r"r_compat\.from_r"),
        (gzip.compress(RDS, mtime=0), r"r_compat\.from_r"),
        (zipped(b"anything"), "other zip file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"a,b\n1,2\n", r"pe\.save did not write it\.$"),
    ],
    ids=["pickle", "rds", "compressed rds", "zip", "lfs", "csv"],
)
def test_another_kind_of_file_is_named(content, advice, path):
    path.write_bytes(content)
    with pytest.raises(pe.StorageError, match=advice):
        pe.load(path)


def test_a_missing_file_and_a_folder(path):
    pe.save(SMALL, path)
    with pytest.raises(pe.StorageError, match=r"no such file\. Did you mean 'model\.pyens'"):
        pe.load(path.with_suffix(""))
    with pytest.raises(pe.StorageError, match="no such file"):
        pe.load(path / "deeper" / "model.pyens")
    with pytest.raises(pe.StorageError, match="It is a folder"):
        pe.load(path.parent)


def test_a_newer_format_asks_for_an_upgrade(path):
    write_sealed(path, "no longer JSON", version=FORMAT + 1)
    with pytest.raises(pe.StorageError, match=r"from pyensemble 9\.1, which is newer.*Upgrade"):
        pe.load(path)


def chain(length, width):
    return [["tuple", []], *(["tuple", [[n]] * width] for n in range(length))]


def method(tag, name):
    return [[tag, {"[name]": name, "[label]": "", "[parameters]": None}]]


MALFORMED = {
    "a huge array": ([FLOAT, ["array", [[0], False, 10**9, 10**9]]], "oversized: an array"),
    "a negative size": ([FLOAT, ["array", [[0], False, -1]]], "oversized: an array"),
    "raw objects": ([["numpy.dtype", ["|O"]], ["array", [[0], False, 1]]], "not plain data"),
    "deep nodes": (chain(1000, 1), "nested more than"),
    "deep JSON": ("[" * 100_000, "malformed"),
    "doubling nodes": (chain(60, 2), "oversized"),
    "a cycle": ([["list", [[0]]]], "refers to nothing"),
    "no nodes": ([], "malformed"),
    "not a list": ({"a": 1}, "malformed"),
    "no model": ([["list", []]], "holds no model"),
    "an unknown class": ([["pyensemble.tuning.workers.pool:Pool", {}]], "does not know"),
    "an unknown value": ([["quaternion", [1]]], "does not know"),
    "an unknown method": (method("method", "future"), "no method 'future'. Upgrade"),
    "an unknown factory": (method("method.future", "lm"), "does not know"),
    "a missing field": ([["column", {"name": "a"}]], "fields of a Column differ"),
    "a function": ([["named", ["math", "sqrt"]]], r"trusted=\['math.sqrt'\]"),
    "scikit-learn's function": ([["named", ["sklearn.base", "clone"]]], "not trusted"),
    "our own by address": ([["named", ["pyensemble", "save"]]], "not trusted"),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_contents_under_a_right_checksum(name, path):
    nodes, message = MALFORMED[name]
    write_sealed(path, nodes, bytes(8))
    with pytest.raises(pe.StorageError, match=message):
        pe.load(path)


def test_a_small_file_may_not_unpack_to_a_huge_one(path):
    write_sealed(path, [], bytes(40_000_000))
    assert path.stat().st_size < 50_000
    with pytest.raises(pe.StorageError, match=r"oversized: .* would unpack to 40,000,0"):
        pe.load(path)
    write_sealed(path, [], compression=zipfile.ZIP_BZIP2)
    with pytest.raises(pe.StorageError, match="unknown compression"):
        pe.load(path)


def test_a_model_that_would_compress_beyond_that_limit_still_loads(reloaded, monkeypatch):
    monkeypatch.setattr(archive, "_FREE_BYTES", 2**17)
    assert reloaded(pe.ColumnBins("a", np.zeros(500_000))).bins.shape == (500_000,)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(failure, path, monkeypatch):
    def fail(descriptor):
        raise failure

    pe.save(SMALL, path)
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    expected = pe.StorageError if isinstance(failure, OSError) else KeyboardInterrupt
    with pytest.raises(expected):
        pe.save(specimen("list"), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_saving_again_keeps_a_files_permissions_and_links(path, tmp_path):
    pe.save(SMALL, path)
    path.chmod(0o600)
    link = tmp_path / "latest.pyens"
    link.symlink_to(path)
    pe.save(pe.ColumnBins("b"), link)
    assert link.is_symlink()
    assert (pe.load(path).column, stat.S_IMODE(path.stat().st_mode)) == ("b", 0o600)


@posix_only
def test_the_home_folder_and_odd_names(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    name = "mödel 1 " + "x" * 240
    pe.save(SMALL, f"~/{name}")
    assert pe.load(os.fsencode(tmp_path / name)).column == "a"


def test_saving_to_nowhere(tmp_path):
    with pytest.raises(pe.StorageError, match=r"absent' does not exist\. Create it"):
        pe.save(SMALL, tmp_path / "absent" / "model.pyens")
    with pytest.raises(pe.StorageError, match="It is a folder"):
        pe.save(SMALL, tmp_path)


def test_arguments_of_the_wrong_kind(path):
    with pytest.raises(pe.ArgumentError, match="a model and then a path"):
        pe.save(path, SMALL)
    with pytest.raises(pe.ArgumentError, match=r"is a dict.*as_caret_list"):
        pe.save({"a": SMALL}, path)
    for wrong in (None, "", io.BytesIO()):
        with pytest.raises(pe.ArgumentError, match="path must name a file"):
            pe.load(wrong)
