"""Traces of R scripts: made by one R process for many, and stored for the tests without R."""

import gzip
import json
import subprocess
import tempfile
from pathlib import Path

from r_compat.scripts.porting import tracing
from r_compat.scripts.porting.trace import read_trace
from r_compat.scripts.porting.vocabulary import watched_functions

HERE = Path(__file__).parent
STORED = ("idioms", "leftovers", "modelling", "wrangling", "workflows", "comparisons")


def trace_many(scripts, folder):
    (folder / "functions.json").write_text(json.dumps(watched_functions()))
    observer = Path(tracing.__file__).with_name("trace.R")
    command = ["Rscript", HERE / "trace_many.R", observer, folder, *scripts]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert report.count(" traced") == len(scripts), report


def stored_trace(name, folder):
    files = json.loads(gzip.decompress((HERE / f"{name}.json.gz").read_bytes()))
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8")
    return read_trace(folder)


def store(name, folder):
    paths = sorted([*folder.glob("data-*.json"), folder / "trace.json"])
    files = json.dumps({path.name: path.read_text("utf-8") for path in paths})
    (HERE / f"{name}.json.gz").write_bytes(gzip.compress(files.encode(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        trace_many([HERE / f"{name}.R" for name in STORED], Path(scratch))
        for name in STORED:
            store(name, Path(scratch, name))
