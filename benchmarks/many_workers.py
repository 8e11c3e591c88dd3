"""A simulation of the workflows on more workers than the machine has, from recorded task times.

    python -m benchmarks.many_workers sonar binary

Each workflow runs on one worker. Every model's fits are then dealt out on paper as the pool deals
them, and the rest stays serial. Workers never slow each other here, so real gains are smaller.
"""

import argparse
import heapq
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.workflows.cases import CASES, Case, write_case
from benchmarks.workflows.contender import read_case
from benchmarks.workflows.ours import workflow
from pyensemble.tuning.workers.pool import Pool, balanced

WORKERS = (2, 4, 16, 64)
Batches = list[list[float]]


def record(case: Case) -> tuple[float, list[Batches]]:
    """The CPU seconds of the whole run, and of each model's tasks in their batches."""
    models: list[Batches] = []
    results = Pool.results

    def timed(pool: Pool, function: Any, batches: Any, **options: Any) -> Iterator[Any]:
        outputs = results(pool, function, batches, **options)
        models.append([])
        for batch in batches:
            models[-1].append([])
            for _ in batch:
                began = time.process_time()
                output = next(outputs)
                models[-1][-1].append(time.process_time() - began)
                yield output

    with tempfile.TemporaryDirectory() as folder:
        write_case(case, Path(folder))
        train, test, settings = read_case(Path(folder))
    workflow(train, test, settings | {"index": settings["index"][:1], "tune_length": 1}, 1)
    with mock.patch.object(Pool, "results", timed):
        began = time.process_time()
        workflow(train, test, settings, 1)
        return time.process_time() - began, models


def finishing_time(batches: Batches, workers: int) -> float:
    free_at = [0.0] * workers
    for batch in balanced(batches, workers):
        heapq.heapreplace(free_at, free_at[0] + sum(batch))
    return max(free_at)


def row(case: Case) -> str:
    total, models = record(case)
    serial = total - sum(sum(batch) for batches in models for batch in batches)
    times = (serial + sum(finishing_time(batches, n) for batches in models) for n in WORKERS)
    gains = " | ".join(f"{total / seconds:.1f}×" for seconds in times)
    return f"| {case.label} | {serial / total:.0%} | {gains} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"no case {', '.join(unknown)}; choose from {', '.join(CASES)}")
    headings = " | ".join(f"{n} workers" for n in WORKERS)
    print(f"| Workflow (simulated) | Serial | {headings} |\n{'|---' * (len(WORKERS) + 2)}|")
    for name in names:
        print(row(CASES[name]), flush=True)


if __name__ == "__main__":
    main()
