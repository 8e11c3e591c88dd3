"""One run of an R script, which serves both the translation and its check."""

import json
from pathlib import Path

from r_compat.scripts.porting.trace import Trace, read_trace
from r_compat.scripts.porting.vocabulary import watched_functions
from r_compat.scripts.recording import Recording
from r_compat.scripts.running import ScriptError, record_r


def run_traced(script: Path, folder: Path) -> tuple[Recording, Trace]:
    """A function may read its arguments' text, and so stop because they are being watched.

    The script is therefore blamed for an error only if it also stops with that statement unwatched.
    """
    unwatched: list[int] = []
    while True:
        settings = {**watched_functions(), "unwatched": unwatched}
        (folder / "functions.json").write_text(json.dumps(settings), encoding="utf-8")
        try:
            recording = record_r(script, Path(__file__).with_name("trace.R"), folder)
        except ScriptError:
            reached = folder / "reached"
            if not reached.exists() or (number := int(reached.read_text())) in unwatched:
                raise
            unwatched.append(number)
        else:
            if not (folder / "trace.json").exists():
                raise ScriptError(f"{script.name} calls quit(). Remove that, and port it again.")
            return recording, read_trace(folder)
