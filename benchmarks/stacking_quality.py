"""Test scores and CPU times of our stacks, their best member and scikit-learn's stacker.

python benchmarks/stacking_quality.py [--splits 2]     # Rscript must be on the PATH, for the data
"""

import argparse
import io
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble, linear_model, neighbors
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import pyensemble as pe

FROM_R = {
    "Sonar": ("mlbench", "Class"),
    "PimaIndiansDiabetes": ("mlbench", "diabetes"),
    "Glass": ("mlbench", "Type"),
    "GermanCredit": ("caret", "Class"),
    "Servo": ("mlbench", "Class"),
    "cars": ("caret", "Price"),
}
REGRESSIONS = ("Servo", "cars", "diabetes")
BASELINE = "sklearn stacker"


def read_from_r(name: str, package: str) -> pd.DataFrame:
    script = f'data({name}, package = "{package}"); write.csv({name}, row.names = FALSE)'
    return pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))


def data_sets() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    for name, (package, outcome) in FROM_R.items():
        frame = read_from_r(name, package)
        x = pd.get_dummies(frame.drop(columns=outcome)).astype(float)
        yield name, x.loc[:, x.nunique() > 1], frame[outcome]
    for name in ("breast_cancer", "diabetes"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)


def our_members() -> dict[str, Any]:
    return {
        "glmnet": pe.caret_model_spec("glmnet", tune_grid={"alpha": 0.5, "lambda_": [0.01, 0.1]}),
        "rf": pe.caret_model_spec("rf", ntree=100),
        "gbm": pe.caret_model_spec("gbm"),
        "knn": pe.caret_model_spec("knn", pre_process=["center", "scale"]),
    }


def sklearn_members(regression: bool, seed: int) -> list[tuple[str, Any]]:
    kind = "Regressor" if regression else "Classifier"
    linear = linear_model.RidgeCV() if regression else linear_model.LogisticRegression(max_iter=999)
    return [
        ("linear", make_pipeline(StandardScaler(), linear)),
        ("forest", getattr(ensemble, f"RandomForest{kind}")(random_state=seed)),
        ("boosted", getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=seed)),
        ("knn", make_pipeline(StandardScaler(), getattr(neighbors, f"KNeighbors{kind}")())),
    ]


def timed(fit: Callable[..., Any], *arguments: Any, **settings: Any) -> tuple[Any, float]:
    start = time.process_time()
    return fit(*arguments, **settings), time.process_time() - start


def contenders(
    x: pd.DataFrame, y: pd.Series, test: pd.DataFrame, seed: int
) -> Iterator[tuple[str, Any, float]]:
    """Each one's name, test predictions and CPU seconds of fitting, its members' included."""
    regression = y.dtype.kind == "f"
    kind, shared = "raw" if regression else "prob", {"n_jobs": 1, "progress": False, "rng": seed}
    models, seconds = timed(pe.caret_list, x, y, tune_list=our_members(), **shared)
    risks = {name: model.results[model.metric].iloc[model.best] for name, model in models.items()}
    best = (max if models[0].maximize else min)(risks, key=lambda name: risks[name])
    yield "best member", models[best].predict(test, type=kind), seconds
    for method in ("mean", "greedy", "nnls"):
        stack, more = timed(pe.caret_stack, models, method=method, tune_length=1, **shared)
        yield method, stack.predict(test), seconds + more
    members = sklearn_members(regression, seed)
    ours = pe.SuperLearnerRegressor if regression else pe.SuperLearnerClassifier
    theirs = ensemble.StackingRegressor if regression else ensemble.StackingClassifier
    for name, model in (
        ("SuperLearner", ours(members, cv=5, n_jobs=1, random_state=seed)),
        (BASELINE, theirs(members, cv=5)),
    ):
        _, seconds = timed(model.fit, x, y)
        yield name, model.predict(test) if regression else model.predict_proba(test), seconds


def scores(predicted: np.ndarray, y: pd.Series) -> dict[str, float]:
    if y.dtype.kind == "f":
        return {"loss": np.sqrt(np.mean((predicted - y) ** 2))}
    brier = ((predicted - pd.get_dummies(y).to_numpy()) ** 2).sum(axis=1).mean() / 2
    return {"loss": brier, "accuracy": np.mean(predicted.argmax(axis=1) == y.cat.codes)}


def measure(name: str, x: pd.DataFrame, y: pd.Series, seed: int) -> Iterator[dict[str, Any]]:
    regression = name in REGRESSIONS
    y = y.astype(float if regression else "category")
    strata = None if regression else y
    train, test, known, truth = train_test_split(x, y, stratify=strata, random_state=seed)
    for model, predicted, seconds in contenders(train, known, test, seed):
        yield {
            "data": name,
            "model": model,
            "seconds": seconds,
            **scores(np.asarray(predicted), truth),
        }


def print_table(title: str, table: pd.DataFrame, style: str, best: str) -> None:
    print(f"\n{title}\n\n| data | {' | '.join(table)} |\n|---|{'---:|' * table.shape[1]}")
    for name, row in table.iterrows():
        top = format(row.agg(best), style)
        cells = [format(value, style) for value in row]
        print(f"| {name} | {' | '.join(f'**{c}**' if c == top else c for c in cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=2, help="random 75/25 splits per data set")
    splits = parser.parse_args().splits
    warnings.simplefilter("ignore", pe.PyensembleWarning)
    data = list(data_sets())
    with threadpool_limits(1):
        # Our kernels are loaded here, off the clock, once for each kind of outcome.
        for name, x, y in data:
            if name in ("Sonar", "Glass", "Servo"):
                list(islice(measure(name, x.iloc[:, :4], y, 0), 4))
        runs = []
        for seed, one in product(range(splits), data):
            for run in measure(*one, seed):
                print(seed, *run.values(), sep="\t", file=sys.stderr)
                runs.append(run)

    def table(column: str) -> pd.DataFrame:
        return pd.DataFrame(runs).pivot_table(column, "data", "model", sort=False).dropna()

    print_table("Test Brier score, or RMSE for a regression:", table("loss"), "#.4g", "min")
    print_table("Test accuracy:", table("accuracy"), ".3f", "max")
    ratios = table("seconds").div(table("seconds")[BASELINE], axis=0)
    print_table("CPU time of fitting, as a multiple of scikit-learn's:", ratios, ".2f", "min")


if __name__ == "__main__":
    main()
