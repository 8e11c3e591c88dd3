"""The same workflows in pyensemble, R and scikit-learn, in one run."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.workflows.cases import CASES, write_case
from benchmarks.workflows.measure import Run, run_command, run_python, run_r

HEADINGS = (
    *("Workflow", "pyensemble, s", "R", "Two workers against one", "Two processes against one"),
    *("Peak MiB: ours, R", "Largest gap to R"),
)
SLOW_HEADINGS = ("R's two against our two", "scikit-learn")
IMPORT = (
    "import time; began = time.perf_counter(); import pyensemble as pe; pe.caret_stack; "
    "print('{\"seconds\": %f}' % (time.perf_counter() - began))"
)


def median_run(run: Callable[[], Run]) -> Run:
    """The middle one of three, which also passes over a first run that had to compile."""
    return sorted((run() for _ in range(3)), key=lambda one: one.seconds)[1]


def side_by_side(folder: Path) -> float:
    """The seconds of a one-worker run while another has the second core."""
    with ThreadPoolExecutor(2) as both:
        runs = both.map(lambda _: run_python("ours", folder, 1), range(2))
        return statistics.mean(run.seconds for run in runs)


def compare(label: str, folder: Path, quick: bool) -> tuple[Run, Run]:
    """Print one workflow's row, and return R's serial run and ours on two workers."""
    two, one = (median_run(partial(run_python, "ours", folder, n)) for n in (2, 1))
    r = run_r(folder, 1)
    if one.report["predicted"] != two.report["predicted"]:
        raise SystemExit(f"{label}: two workers changed the predictions.")
    cells = [
        label,
        f"{one.seconds:.1f}",
        f"{r.seconds / one.seconds:.1f}×",
        f"{one.seconds / two.seconds:.2f}×",
        f"{2 * one.seconds / side_by_side(folder):.2f}×",
        f"{one.peak_mib:.0f}, {r.peak_mib:.0f}",
        f"{np.abs(np.subtract(one.report['predicted'], r.report['predicted'])).max():.0e}",
    ]
    if not quick:
        r_two, port = run_r(folder, 2), run_python("port", folder, 1)
        cells += [f"{r_two.seconds / two.seconds:.1f}×", f"{port.seconds / one.seconds:.1f}×"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return r, two


def first_run_facts(folder: Path, r: Run, warm: Run) -> list[str]:
    cold = median_run(
        lambda: run_python("ours", folder, 2, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))
    )
    importing = median_run(partial(run_command, [sys.executable, "-c", IMPORT], {}))
    return [
        *(
            f"Sonar on two cores from starting the process, {state}: {run.whole_seconds:.1f} s, "
            f"or {run.whole_seconds / r.whole_seconds:.2f} of R's time on one."
            for state, run in (("with an empty cache", cold), ("with kernels cached", warm))
        ),
        f"Importing all that `caret_stack` needs: {importing.seconds:.1f} s.",
    ]


def prediction_facts(folder: Path) -> list[str]:
    new = run_python("limits", "prediction", folder).report
    return [
        f"One row through the Sonar stack: {new['row_ms']:.1f} ms (median of 200).",
        f"A million rows: {new['1000000_seconds']:.1f} s and {new['1000000_mib']:.0f} MiB beyond "
        f"the input; 100,000 rows take {new['100000_mib']:.0f} MiB.",
    ]


def large_facts(folder: Path) -> list[str]:
    sizes = run_python("limits", "growth", folder).report
    seconds, mib = (sizes[f"large_{unit}"] / sizes[f"small_{unit}"] for unit in ("seconds", "mib"))
    return [
        f"Ten times the rows (5,000 to 50,000): {seconds:.1f}× the time, {mib:.1f}× the memory.",
        f"From Ctrl-C to idle: {run_python('limits', 'interruption', folder).seconds:.1f} s.",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.workflows", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; all by default")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="leave out scikit-learn, R on two workers, prediction, growth and Ctrl-C",
    )
    options = parser.parse_args()
    names, quick = options.cases or list(CASES), options.quick
    if unknown := set(names) - set(CASES):
        parser.error(f"no case {', '.join(unknown)}; choose from {', '.join(CASES)}")
    headings = HEADINGS if quick else HEADINGS + SLOW_HEADINGS
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    facts = []
    for name in names:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_case(CASES[name], folder)
            r, ours = compare(CASES[name].label, folder, quick)
            if name == "sonar":
                facts += first_run_facts(folder, r, ours)
            if name == "sonar" and not quick:
                facts += prediction_facts(folder)
            if name == "large" and not quick:
                facts += large_facts(folder)
    print("", *(f"- {fact}" for fact in facts), sep="\n")


if __name__ == "__main__":
    main()
