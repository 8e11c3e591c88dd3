"""The classic caretEnsemble example, ported line for line from R."""

from typing import Literal, NamedTuple, cast

import pandas as pd

import pyensemble as pe


class SonarResult(NamedTuple):
    """The example's stack, its members' correlations, and every AUC on the test rows."""

    stack: "pe.CaretStack"
    correlations: pd.DataFrame
    auc: pd.Series


def run_sonar(
    sample_kind: Literal["Rejection", "Rounding"] = "Rejection", n_jobs: int | None = None
) -> SonarResult:
    """Stack rf, gbm and rpart on the Sonar data with seed 107."""
    sonar = pe.datasets.load_sonar()
    pe.set_seed(107, sample_kind=sample_kind)
    training = sonar.iloc[pe.create_data_partition(sonar["Class"], p=0.75, list=False)]
    testing = sonar.drop(index=training.index)
    control = pe.train_control(
        method="boot",
        number=25,
        index=pe.create_resample(training["Class"], 25),
        class_probs=True,
        summary_function=pe.two_class_summary,
    )

    pe.set_seed(107, sample_kind=sample_kind)
    models = pe.caret_list(
        "Class ~ .",
        data=training,
        tr_control=control,
        method_list=["rf", "gbm", "rpart"],
        n_jobs=n_jobs,
    )
    meta_control = pe.train_control(
        method="boot", number=10, class_probs=True, summary_function=pe.two_class_summary
    )
    stack = pe.caret_stack(
        models, method="glm", metric="ROC", tr_control=meta_control, n_jobs=n_jobs
    )

    predictions = models.predict(testing).assign(ensemble=stack.predict(testing)["R"])
    correlations = pe.model_cor(pe.resamples(models))
    auc = cast(pd.Series, pe.col_auc(predictions, testing["Class"]))  # Two classes: one row.
    return SonarResult(stack, correlations, auc)
