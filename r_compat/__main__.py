"""`python -m r_compat` runs the Sonar example here and in R, side by side."""

import argparse
import sys
from typing import Any, Literal

import pyensemble as pe
from r_compat.validation.report import Validation
from r_compat.validation.workflow import validate

_SEED = 107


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


def main(arguments: list[str] | None = None) -> int:
    """The exit status: 0 if the two agree, 1 on a mismatch, 2 if they could not be compared."""
    parser = argparse.ArgumentParser(
        prog="python -m r_compat",
        description="Run the Sonar example in pyensemble and in R's caretEnsemble, and compare.",
    )
    parser.add_argument(
        "--sample-kind",
        choices=("Rejection", "Rounding"),
        default="Rejection",
        help="Rounding is how R sampled before version 3.6",
    )
    parser.add_argument("--n-jobs", type=int, help="Python's workers; all cores by default")
    parser.add_argument("--html", metavar="FILE", help="also save the report there")
    options = parser.parse_args(arguments)
    print("Sonar: rf, gbm and rpart on 25 bootstraps, stacked by glm, here and in R\n", flush=True)
    try:
        report = validate_sonar(options.sample_kind, options.n_jobs)
        print(report)
        if options.html:
            report.save(options.html)
    except (pe.PyensembleError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0 if report.passed else 1


if __name__ == "__main__":
    sys.exit(main())
