"""The command. It exits with 1 after a crash or an unannounced difference."""

import argparse
import collections
import sys

from tests.random_workflows.running import verdicts
from tests.random_workflows.scripts import reproduction
from tests.random_workflows.verdicts import ANNOUNCED, KINDS
from tests.random_workflows.workflows import comparable_methods, draw_workflow

_REPORT_EVERY = 50


def main(arguments=None):
    parser = argparse.ArgumentParser(
        prog="python -m tests.random_workflows",
        description="Run random small workflows here and in R, and compare them.",
    )
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--method", choices=comparable_methods(), help="use it in every workflow")
    parser.add_argument(
        "--only", type=int, nargs="+", metavar="K", help="run just these, and show any verdict"
    )
    parser.add_argument("--no-scripts", action="store_true", help="only describe the differences")
    options = parser.parse_args(arguments)
    counts, causes, faults = collections.Counter(), collections.Counter(), []
    numbers = options.only or range(options.count)
    for number, verdict in verdicts(options.seed, numbers, options.method):
        counts[verdict.kind] += 1
        if counts.total() % _REPORT_EVERY == 0:
            print(f"So far: {dict(counts)}", file=sys.stderr, flush=True)
        if verdict.kind == ANNOUNCED:
            causes[verdict.detail] += 1
        if verdict.is_fault:
            faults.append(number)
        if verdict.is_fault or options.only:
            workflow = draw_workflow(options.seed, number, options.method)
            print(f"\n== {number}: {verdict.kind} ({workflow})\n{verdict.detail}", flush=True)
            if not options.no_scripts:
                print(f"\n{reproduction(workflow)}", flush=True)
    print(f"\n{len(numbers)} workflows from seed {options.seed}")
    for kind in KINDS:
        print(f"{counts[kind]:6}  {kind}")
        for cause, count in causes.most_common() if kind == ANNOUNCED else ():
            print(f"{count:12}  {cause}")
    if faults:
        print("To run those at fault again, add: --only", *faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
