"""`python -m r_compat` runs the Sonar example here and in R, side by side.

Its commands `check` and `port` work on scripts of your own.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import pyensemble as pe
from r_compat.scripts.checking import check
from r_compat.scripts.porting.command import port
from r_compat.validation.report import Validation
from r_compat.validation.workflow import validate

_SEED = 107
_EXIT_CODES = (
    "Exits with 0 if the two agree, 1 if they differ, and 2 if they could not be compared."
)
_RUNS = (
    "Both scripts are really run, each from its own folder, with whatever they read and write: "
    "use it only on scripts that you trust."
)


def validate_sonar(
    sample_kind: Literal["Rejection", "Rounding"] = "Rejection", n_jobs: int | None = None
) -> Validation:
    """rf, gbm and rpart on 25 bootstraps of Sonar, stacked by glm."""
    sonar, stream = pe.datasets.load_sonar(), pe.RandomStream(_SEED, sample_kind=sample_kind)
    training = sonar.iloc[pe.create_data_partition(sonar["Class"], p=0.75, list=False, rng=stream)]
    index = pe.create_resample(training["Class"], 25, rng=stream)
    scoring: dict[str, Any] = {"class_probs": True, "summary_function": pe.two_class_summary}
    return validate(
        "Class ~ .",
        data=training,
        newdata=sonar.drop(index=training.index),
        method_list=["rf", "gbm", "rpart"],
        tr_control=pe.train_control("boot", 25, index=index, **scoring),
        stack=pe.caret_model_spec("glm", tr_control=pe.train_control("boot", 10, **scoring)),
        seed=_SEED,
        sample_kind=sample_kind,
        n_jobs=n_jobs,
    )


def _run_sonar(options: argparse.Namespace) -> int:
    print("Sonar: rf, gbm and rpart on 25 bootstraps, stacked by glm, here and in R\n", flush=True)
    report = validate_sonar(options.sample_kind, options.n_jobs)
    print(report)
    if options.html:
        report.save(options.html)
    return 0 if report.passed else 1


def _run_check(options: argparse.Namespace) -> int:
    report = check(options.r_script, options.python_script)
    print(report)
    if options.save_recording:
        report.recording.save(options.save_recording)
    if options.html:
        report.save(options.html)
    return report.exit_code


def _run_port(options: argparse.Namespace) -> int:
    ported = port(options.script, options.output, force=options.force)
    print(ported)
    return ported.exit_code


def _file_ending_in(*suffixes: str) -> Callable[[str], Path]:
    """A slip on the command line must not write over a script, or show only after a long run."""

    def checked(name: str) -> Path:
        if Path(name).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{name} must end in {suffixes[0]}")
        if not Path(name).parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {Path(name).parent}")
        return Path(name)

    return checked


def _add_check(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_run_check)
    parser.add_argument("r_script", help="an .R, .Rmd, .qmd or .ipynb file, or a saved recording")
    parser.add_argument("python_script", help="a .py or .ipynb file")
    parser.add_argument(
        "--html",
        metavar="FILE",
        type=_file_ending_in(".html", ".htm"),
        default=argparse.SUPPRESS,
        help="also save the report there",
    )
    parser.add_argument(
        "--save-recording",
        metavar="FILE.json",
        type=_file_ending_in(".json"),
        help="save what R did, data included; in place of the R script, it needs no R",
    )


def _add_port(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_run_port)
    parser.add_argument("script", help="an .R, .Rmd, .qmd or .ipynb file")
    parser.add_argument(
        "-o", "--output", metavar="OUT", help="a .py or .ipynb file; by default SCRIPT.py"
    )
    parser.add_argument("--force", action="store_true", help="write over an existing file")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m r_compat",
        description="Without a command, run the Sonar example in pyensemble and in R's "
        "caretEnsemble, and compare.",
        epilog=_EXIT_CODES,
    )
    parser.set_defaults(run=_run_sonar)
    parser.add_argument(
        "--sample-kind",
        choices=("Rejection", "Rounding"),
        default="Rejection",
        help="Rounding is how R sampled before version 3.6",
    )
    parser.add_argument("--n-jobs", type=int, help="Python's workers; all cores by default")
    parser.add_argument("--html", metavar="FILE", help="also save the report there")
    commands = parser.add_subparsers(title="commands")
    _add_port(
        commands.add_parser(
            "port",
            help="run an R script, translate it to Python, and check the result",
            description=f"Translate an R script to Python, and check the result. {_RUNS}",
            epilog=_EXIT_CODES,
        )
    )
    _add_check(
        commands.add_parser(
            "check",
            help="run an R script and its Python port, and report the first difference",
            description=f"Compare a Python port with its R script. {_RUNS}",
            epilog=_EXIT_CODES,
        )
    )
    return parser


def main(arguments: list[str] | None = None) -> int:
    """The exit status: 0 if the two agree, 1 on a mismatch, 2 if they could not be compared."""
    options = _parser().parse_args(arguments)
    try:
        return int(options.run(options))
    except (pe.PyensembleError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
