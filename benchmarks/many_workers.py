"""A simulation of the workflows on more workers than the machine has, from recorded task times.

    python -m benchmarks.many_workers sonar binary

Each workflow runs on one worker. Every model's fits are then dealt out on paper as the pool deals
them, and the rest stays serial. Each gain is given twice: if no final fit that idle workers begin
is the winner's, and if every one is. Workers never slow each other here, so real gains are smaller.
"""

import argparse
import heapq
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.workflows.cases import CASES, Case, write_case
from benchmarks.workflows.contender import read_case
from benchmarks.workflows.ours import workflow
from pyensemble.tuning.final_fit import FinalFit
from pyensemble.tuning.workers.pool import WORTH_A_THREAD_SECONDS, Pool, balanced

WORKERS = (2, 4, 16, 64)
Batches = list[list[float]]


class Timings(NamedTuple):
    """One model's CPU seconds: its tasks in their batches, and its final fit."""

    batches: Batches
    final: float


def record(case: Case) -> tuple[float, list[Timings]]:
    """The CPU seconds of the whole run, and of each model."""
    tasks: list[Batches] = []
    finals: list[float] = []
    results, final_fit = Pool.results, FinalFit.of

    def timed_tasks(pool: Pool, function: Any, batches: Any, **options: Any) -> Iterator[Any]:
        outputs = results(pool, function, batches, **options)
        tasks.append([])
        for batch in batches:
            tasks[-1].append([])
            for _ in batch:
                began = time.process_time()
                output = next(outputs)
                tasks[-1][-1].append(time.process_time() - began)
                yield output

    def timed_final(*arguments: Any) -> Any:
        began = time.process_time()
        fit = final_fit(*arguments)
        finals.append(time.process_time() - began)
        return fit

    with tempfile.TemporaryDirectory() as folder:
        write_case(case, Path(folder))
        train, test, settings = read_case(Path(folder))
    workflow(train, test, settings | {"index": settings["index"][:1], "tune_length": 1}, 1)
    with (
        mock.patch.object(Pool, "results", timed_tasks),
        mock.patch.object(FinalFit, "of", timed_final),
    ):
        began = time.process_time()
        workflow(train, test, settings, 1)
        total = time.process_time() - began
    return total, [Timings(*each) for each in zip(tasks, finals, strict=True)]


def finishing_time(model: Timings, workers: int, guessed: bool) -> float:
    """If the winner is `guessed`, its final fit begins when the first worker runs out of tasks."""
    free_at = [0.0] * workers
    for batch in balanced(model.batches, workers):
        heapq.heapreplace(free_at, free_at[0] + sum(batch))
    tasks = [seconds for batch in model.batches for seconds in batch]
    is_early = guessed and statistics.mean(tasks) >= WORTH_A_THREAD_SECONDS
    # Nothing is begun before the first result is in.
    begins = max(free_at[0], min(tasks)) if is_early else max(free_at)
    return max(*free_at, begins + model.final)


def row(case: Case) -> str:
    total, models = record(case)
    serial = total - sum(finishing_time(model, 1, guessed=False) for model in models)

    def gain(workers: int, guessed: bool) -> str:
        return f"{total / (serial + sum(finishing_time(m, workers, guessed) for m in models)):.1f}"

    gains = " | ".join(f"{gain(n, False)} to {gain(n, True)}×" for n in WORKERS)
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
