"""The same workflows in pyensemble, R and scikit-learn, in one run. `make benchmark` runs it."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.workflows.cases import CASES, write_case
from benchmarks.workflows.measure import Run, run_command, run_python, run_r

HEADER = (
    "| Workflow | pyensemble, s | R | scikit-learn | Two workers against one "
    "| R's two against our two | Peak MiB: ours, R, R's two, scikit-learn | Largest gap to R |\n"
    + "|---" * 8
    + "|"
)
IMPORT = (
    "import time; began = time.perf_counter(); import pyensemble as pe; {use}; "
    "print('{{\"seconds\": %f}}' % (time.perf_counter() - began))"
)


def compare(label: str, folder: Path) -> Run:
    """Print one workflow's row, and return R's serial run."""
    run_python("ours", folder, 2)  # Compiles any kernel that is not cached yet.
    two, one = run_python("ours", folder, 2), run_python("ours", folder, 1)
    r, r_two, port = run_r(folder, 1), run_r(folder, 2), run_python("port", folder, 1)
    if one.report["predicted"] != two.report["predicted"]:
        raise SystemExit(f"{label}: two workers changed the predictions.")
    ratios = [(r, one), (port, one), (one, two), (r_two, two)]
    cells = [
        label,
        f"{one.seconds:.1f}",
        *(f"{slow.seconds / quick.seconds:.2f}×" for slow, quick in ratios),
        ", ".join(f"{run.peak_mib:.0f}" for run in (one, r, r_two, port)),
        f"{np.abs(np.subtract(one.report['predicted'], r.report['predicted'])).max():.0e}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return r


def sonar_facts(folder: Path, r: Run) -> list[str]:
    warm = run_python("ours", folder, 1)
    cold = run_python("ours", folder, 1, NUMBA_CACHE_DIR=str(folder / "empty"))
    bare, used = (
        run_command([sys.executable, "-c", IMPORT.format(use=use)], {}).seconds
        for use in ("pass", "pe.caret_stack")
    )
    new = run_python("limits", "prediction", folder).report
    return [
        *(
            f"Sonar on one core from starting the process, {state}: {run.whole_seconds:.1f} s. "
            f"R takes {r.whole_seconds / run.whole_seconds:.2f}× that."
            for state, run in (("kernels cached", warm), ("compiling every kernel", cold))
        ),
        f"`import pyensemble`: {bare:.2f} s; with all that `caret_stack` imports, {used:.2f} s.",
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
    names = parser.parse_args().cases or list(CASES)
    if unknown := set(names) - set(CASES):
        parser.error(f"no case {', '.join(unknown)}; choose from {', '.join(CASES)}")
    print("Each ratio is the other's time over ours.\n\n" + HEADER, flush=True)
    facts = []
    for name in names:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_case(CASES[name], folder)
            r = compare(CASES[name].label, folder)
            facts += sonar_facts(folder, r) if name == "sonar" else []
            facts += large_facts(folder) if name == "large" else []
    print("", *(f"- {fact}" for fact in facts), sep="\n")


if __name__ == "__main__":
    main()
