"""Runs a script in a process of its own, from its own folder, and returns its recording."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pyensemble.core.errors import MissingDependencyError, PyensembleError
from r_compat.scripts.recording import Recording
from r_compat.scripts.sources import Source, read_source

_RECORDER = Path(__file__).parent / "r"
_NO_JSONLITE = 86
_SHOWN_OUTPUT = 1500


class ScriptError(PyensembleError, RuntimeError):
    """A script stopped with an error. The message has its line."""


def record_r(
    script: str | Path, observer: Path | None = None, observer_folder: Path | None = None
) -> Recording:
    """Run an R script with Rscript.

    `observer` is an R file that may define `before_statement(i)`, `after_statement(i, value)` and
    `finish()`. It sees the script's `text` and `statements`, and `observer_folder` as `folder`.
    Nothing that these do is recorded, or moves the random stream. It may also replace
    `evaluate(i)`, which returns what `withVisible` does. Then `as_written(expr)` must take out of
    an expression whatever it put in, and no call is recorded while R's option
    `pyensemble.unrecorded` is TRUE.
    """
    source = read_source(script, "R")
    paths = {"recorder": _RECORDER, "observer": observer, "observer_folder": observer_folder}
    job = {name: str(path.resolve()) for name, path in paths.items() if path}
    return _record([_rscript(), str(_RECORDER / "run.R")], Path(script), source, job, os.environ)


def record_python(script: str | Path) -> Recording:
    """Run a Python script with this interpreter."""
    source = read_source(script, "Python")
    # The script gets this very pyensemble, though it runs from another folder.
    home = str(Path(__file__).resolve().parents[2])
    start = (
        f"import sys; sys.path[0] = {home!r}; "
        "from r_compat.scripts.python_run import main; main(sys.argv[1])"
    )
    job = {"path": str(Path(script).resolve())}
    environment = {**os.environ, "MPLBACKEND": "Agg"}  # A window would wait to be closed.
    return _record([sys.executable, "-c", start], Path(script), source, job, environment)


def _rscript() -> str:
    home = os.environ.get("R_HOME")
    found = shutil.which("Rscript", path=Path(home) / "bin") if home else None
    if found := found or shutil.which("Rscript"):
        return found
    raise MissingDependencyError(
        "Running an R script needs R, and Rscript was not found. Install it with `conda install "
        "-c conda-forge r-base r-caretensemble r-jsonlite`, or give check a recording that "
        "--save-recording made where R is."
    )


def _record(
    command: Sequence[str],
    script: Path,
    source: Source,
    job: Mapping[str, str],
    environment: Mapping[str, str],
) -> Recording:
    with tempfile.TemporaryDirectory() as name:
        code, output, job_file = (Path(name) / file for file in ("code", "output", "job"))
        code.write_text(source.text, encoding="utf-8")
        job = {**job, "name": source.name, "code": str(code), "output": str(output)}
        job_file.write_text(json.dumps(job), encoding="utf-8")
        process = subprocess.run(
            [*command, str(job_file)],
            cwd=script.resolve().parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        written = json.loads(output.read_text(encoding="utf-8")) if output.exists() else None
    if written is None and process.returncode == _NO_JSONLITE:
        raise MissingDependencyError(
            'Recording an R script needs jsonlite. In R, run `install.packages("jsonlite")`.'
        )
    if failure := written and written.get("failure"):
        lines = [f"{source.place(failure['line'])}: {failure['message']}"]
        lines += [f"    {source.code_at(failure['line'])}".rstrip()]
        raise ScriptError("\n".join(lines).rstrip())
    if written is None or process.returncode:
        raise ScriptError(
            f"{source.name} ended with status {process.returncode} before it could be recorded.\n"
            f"{process.stderr[-_SHOWN_OUTPUT:]}".rstrip()
        )
    return Recording.of(source, written)
