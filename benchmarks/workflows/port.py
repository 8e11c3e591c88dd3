"""The workflow in scikit-learn, made as quick as a careful port can be.

It makes the fits that caret makes and no more: the same folds and grid sizes, one boosting run for
all tree counts, and Z taken from the tuning's own held-out predictions.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble, metrics, tree
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression

from benchmarks.workflows.contender import compete

Fold = tuple[np.ndarray, np.ndarray]


def forests(x: np.ndarray, is_class: bool, settings: dict[str, Any]) -> list[Any]:
    kind = ensemble.RandomForestClassifier if is_class else ensemble.RandomForestRegressor
    return [
        kind(settings["ntree"], max_features=int(mtry), min_samples_split=2 if is_class else 6)
        for mtry in np.linspace(2, x.shape[1], settings["tune_length"])
    ]


def boosters(is_class: bool, length: int) -> list[Any]:
    kind = ensemble.GradientBoostingClassifier if is_class else ensemble.GradientBoostingRegressor
    fixed = {"n_estimators": 50 * length, "subsample": 0.5, "min_samples_leaf": 10}
    return [kind(max_leaf_nodes=splits + 1, **fixed) for splits in range(1, length + 1)]


def trees(x: np.ndarray, y: np.ndarray, is_class: bool, length: int) -> list[Any]:
    kind = tree.DecisionTreeClassifier if is_class else tree.DecisionTreeRegressor
    full = kind(min_samples_split=20, min_samples_leaf=7)
    alphas = full.cost_complexity_pruning_path(x, y).ccp_alphas[-length:]
    return [clone(full).set_params(ccp_alpha=alpha) for alpha in alphas]


def outputs(model: Any, x: np.ndarray) -> np.ndarray:
    return model.predict_proba(x)[:, 1:] if is_classifier(model) else model.predict(x)[:, None]


def submodels(model: Any, x: np.ndarray) -> Iterator[tuple[dict[str, int], np.ndarray]]:
    if not hasattr(model, "staged_predict"):
        yield {}, outputs(model, x)
        return
    stages = model.staged_predict_proba(x) if is_classifier(model) else model.staged_predict(x)
    for count, stage in enumerate(stages, 1):
        if count % 50 == 0:
            yield {"n_estimators": count}, stage[:, 1:] if stage.ndim == 2 else stage[:, None]


def scorer(n_classes: int) -> Callable[[np.ndarray, np.ndarray], float]:
    if n_classes > 2:
        return lambda y, p: np.mean(np.c_[1 - p.sum(axis=1), p].argmax(axis=1) == y)
    if n_classes == 2:
        return metrics.roc_auc_score
    return lambda y, p: -metrics.root_mean_squared_error(y, p)


def tune(
    grid: list[Any], x: np.ndarray, y: np.ndarray, folds: list[Fold], n_classes: int
) -> tuple[Any, pd.DataFrame]:
    """The best model fitted to all rows, and its held-out predictions averaged by row."""
    score, candidates = scorer(n_classes), []
    for model in grid:
        runs = [list(submodels(clone(model).fit(x[a], y[a]), x[b])) for a, b in folds]
        for stage in zip(*runs, strict=True):
            held = [pd.DataFrame(p, b) for (_, p), (_, b) in zip(stage, folds, strict=True)]
            mean = np.mean([score(y[part.index], part.to_numpy()) for part in held])
            candidates.append((mean, clone(model).set_params(**stage[0][0]), held))
    _, best, held = max(candidates, key=lambda candidate: candidate[0])
    return best.fit(x, y), pd.concat(held).groupby(level=0).mean()


def with_held_out(rows: Any, n: int) -> Fold:
    return np.asarray(rows), np.setdiff1d(np.arange(n), rows)


def workflow(
    train: pd.DataFrame, test: pd.DataFrame, settings: dict[str, Any], workers: int
) -> Any:
    x, new_x = (part.drop(columns="y").to_numpy(np.float32) for part in (train, test))
    is_class, length = train["y"].dtype.kind != "f", settings["tune_length"]
    y = pd.factorize(train["y"], sort=True)[0] if is_class else train["y"].to_numpy()
    n_classes = len(set(y)) if is_class else 0
    folds = [with_held_out(rows, len(y)) for rows in settings["index"]]
    grids = (
        forests(x, is_class, settings),
        boosters(is_class, length),
        trees(x, y, is_class, length),
    )
    members, parts = zip(*(tune(grid, x, y, folds, n_classes) for grid in grids), strict=True)
    z = pd.concat(parts, axis=1)
    draws = np.random.default_rng(0).integers(len(z), size=(10, len(z)))
    by_classes = {0: LinearRegression(), 2: LogisticRegression()}
    grid = [by_classes.get(n_classes, LinearDiscriminantAnalysis())]
    meta_folds = [with_held_out(rows, len(z)) for rows in draws]
    meta, _ = tune(grid, z.to_numpy(), y[z.index], meta_folds, n_classes)
    return outputs(meta, np.hstack([outputs(member, new_x) for member in members]))


if __name__ == "__main__":
    compete(workflow)
