"""One run of an R script, which serves both the translation and its check."""

import json
from pathlib import Path

from r_compat.scripts.porting.trace import Trace, read_trace
from r_compat.scripts.porting.vocabulary import watched_functions
from r_compat.scripts.recording import Recording
from r_compat.scripts.running import record_r


def run_traced(script: Path, folder: Path) -> tuple[Recording, Trace]:
    (folder / "functions.json").write_text(json.dumps(watched_functions()), encoding="utf-8")
    recording = record_r(script, Path(__file__).with_name("trace.R"), folder)
    return recording, read_trace(folder)
