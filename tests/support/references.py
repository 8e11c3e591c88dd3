"""Runs the R scripts in tests/r_cases/, whose values are the tests' references.

`python -m tests.support.references FOLDER [CASE ...]` rewrites the stored values.
"""

import argparse
from pathlib import Path

from pyensemble.core.errors import collected_warnings
from r_compat.session import call, sourced

CASES = Path(__file__).parents[1] / "r_cases"


def case_names() -> list[str]:
    """Every case; scripts that start with an underscore are shared helpers."""
    return sorted(path.stem for path in CASES.glob("[!_]*.R"))


def run_case(name: str) -> str:
    """Run one script in R and return its value as JSON, stamped with the packages' versions."""
    # The cases provoke R's warnings on purpose.
    with collected_warnings():
        return str(call(sourced(CASES / "_encode.R")["run_case"], str(CASES), name)[0])


def detach_extras() -> None:
    """Undo the `library` calls of earlier tests."""
    call(sourced(CASES / "_encode.R")["detach_extras"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Rewrite the tests' reference values with R.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", help="all of them by default")
    options = parser.parse_args()
    for name in options.cases or case_names():
        path = options.folder / f"{name}.json"
        path.write_text(run_case(name) + "\n", encoding="utf-8")
        print(f"{path}: {path.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
