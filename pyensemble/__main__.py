"""`python -m pyensemble` runs the Sonar example."""

import argparse

from pyensemble.sonar_example import run_sonar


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
    options = parser.parse_args()
    print("Sonar (Gorman and Sejnowski, UCI): rf, gbm and rpart on 25 bootstraps, stacked by glm")
    result = run_sonar(options.sample_kind, options.n_jobs)
    digits = "{:.7f}".format
    print("\nCorrelation of the models' resampled ROC")
    print(result.correlations.to_string(float_format=digits))
    print("\nAUC on the 51 test rows")
    print(result.auc.to_frame().T.to_string(float_format=digits, index=False))


if __name__ == "__main__":
    main()
