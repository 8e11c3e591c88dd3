"""`python -m pyensemble` runs the Sonar example, and `python -m pyensemble compile` compiles."""

import argparse
from collections.abc import Sequence
from typing import Literal


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m pyensemble",
        description="Stack rf, gbm and rpart on the Sonar data, with R's numbers for seed 107.",
    )
    parser.add_argument(
        "--sample-kind",
        choices=("Rejection", "Rounding"),
        default="Rejection",
        help="Rounding is how R sampled before version 3.6",
    )
    parser.add_argument("--n-jobs", type=int, help="workers; all cores by default")
    commands = parser.add_subparsers(dest="command", title="instead of the example")
    purpose = "compile the kernels now, so that no later run waits for them"
    compiling = commands.add_parser("compile", help=purpose, description=purpose)
    compiling.add_argument("methods", nargs="*", help="such as rf gbm; all by default")
    options = parser.parse_args()
    if options.command != "compile":
        _show_sonar(options.sample_kind, options.n_jobs)
        return
    from pyensemble.methods.registry import BUILT_IN

    if unknown := [name for name in options.methods if name not in BUILT_IN]:
        compiling.error(f"no method {', '.join(unknown)}; choose from {', '.join(BUILT_IN)}")
    _compile(options.methods or list(BUILT_IN))


def _compile(methods: Sequence[str]) -> None:
    from pyensemble.methods.registry import built_in_method
    from pyensemble.tuning.rehearsal import rehearse
    from pyensemble.tuning.workers.compilers import kernel_family

    for name in filter(kernel_family, methods):
        print(f"Compiling {name}", flush=True)
        for task in built_in_method(name).tasks:
            rehearse(name, task, tune_length=2)
    print("The kernels are ready.")


def _show_sonar(sample_kind: Literal["Rejection", "Rounding"], n_jobs: int | None) -> None:
    from pyensemble.sonar_example import run_sonar

    print("Sonar (Gorman and Sejnowski, UCI): rf, gbm and rpart on 25 bootstraps, stacked by glm")
    result = run_sonar(sample_kind, n_jobs)
    digits = "{:.7f}".format
    print("\nCorrelation of the models' resampled ROC")
    print(result.correlations.to_string(float_format=digits))
    print("\nAUC on the 51 test rows")
    print(result.auc.to_frame().T.to_string(float_format=digits, index=False))


if __name__ == "__main__":
    main()
