"""Runs a contender in a process of its own, and measures it from outside."""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "R_DATATABLE_NUM_THREADS": "1"}


class Run(NamedTuple):
    """`report` is what the contender printed; `whole_seconds` includes starting and importing."""

    report: dict[str, Any]
    whole_seconds: float
    peak_mib: float

    @property
    def seconds(self) -> float:
        return float(self.report["seconds"])


def run_python(module: str, *arguments: Any, **environment: str) -> Run:
    command = [sys.executable, "-m", f"benchmarks.workflows.{module}"]
    return run_command([*command, *arguments], environment)


def run_r(*arguments: Any) -> Run:
    return run_command(["Rscript", Path(__file__).with_name("caret.R"), *arguments], {})


def run_command(command: list[Any], environment: dict[str, str]) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        environment = os.environ | ONE_THREAD | environment
        process = psutil.Popen(list(map(str, command)), stdout=output, env=environment)
        while process.poll() is None:
            peak = max(peak, _memory(process))
            # Looking more often would take processor time from a contender with two workers.
            with suppress(psutil.TimeoutExpired):
                process.wait(0.4)
        whole_seconds = time.perf_counter() - began
        if process.returncode:
            raise SystemExit(f"Failed: {' '.join(map(str, command))}")
        output.seek(0)
        return Run(json.loads(output.readlines()[-1]), whole_seconds, peak / 2**20)


def _memory(process: psutil.Process) -> int:
    """Resident memory. Forked workers add only the pages that are their own."""
    with suppress(psutil.Error):
        workers = process.children(recursive=True)
        return process.memory_info().rss + sum(w.memory_full_info().uss for w in workers)
    return 0
