"""Runs the speed benchmarks: all of them, or one with its own arguments.

python -m benchmarks
python -m benchmarks workflows sonar --quick
"""

import argparse
import subprocess
import sys

PARTS = ("workflows", "methods", "super_learner", "many_workers", "growth")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see PART --help")
    options = parser.parse_args()
    for part in [options.part] if options.part else PARTS:
        if status := subprocess.call(
            [sys.executable, "-m", f"benchmarks.{part}", *options.arguments]
        ):
            sys.exit(status)
        print(flush=True)


if __name__ == "__main__":
    main()
