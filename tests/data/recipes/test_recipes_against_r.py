"""Recipes give R's columns, values and models, and leave the stream where R leaves it."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from pyensemble import (
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_outcomes,
    all_predictors,
)

pytestmark = [
    pytest.mark.identical,
    pytest.mark.filterwarnings("ignore::pyensemble.PyensembleWarning"),
]


@pytest.fixture
def in_r(r_case):
    return r_case("recipes")


@pytest.fixture
def rows(in_r):
    loans = in_r["loans"].astype({"age": "int64", "cards": "Int64", "rare": float, "same": float})
    new = loans.iloc[75:].copy()
    new.loc[new.index[[1, 4]], "job"] = "actor"
    return loans.iloc[:75], new


BAKES = {
    "dummy": lambda r: r.step_dummy(all_nominal(), -all_outcomes()),
    "one_hot": lambda r: r.step_dummy("grade", "home", one_hot=True, keep_original_cols=True),
    "center_scale": lambda r: r.step_center("debt", "age").step_scale("income", "cards", factor=2),
    "normalize": lambda r: r.step_zv(all_predictors()).step_normalize(all_numeric()),
    "range": lambda r: r.step_range("income", "debt", min=-1, max=2).step_range(
        "echo", clipping=False
    ),
    "nzv": lambda r: r.step_nzv(all_predictors()),
    "corr": lambda r: r.step_corr(all_numeric_predictors(), threshold=0.6),
    "spearman": lambda r: r.step_corr(
        all_numeric_predictors(), "-same", threshold=0.15, method="spearman"
    ),
    "lincomb": lambda r: r.step_lincomb(all_numeric_predictors(), -pe.all_of(["debt", "cards"])),
    "mean": lambda r: r.step_impute_mean(["debt", "cards"]),
    "trimmed": lambda r: r.step_impute_mean("debt", trim=0.2).step_impute_median("cards"),
    "median_mode": lambda r: r.step_impute_median(all_numeric()).step_impute_mode("home", "grade"),
    "knn": lambda r: r.step_impute_knn(all_predictors()),
    "knn_ties": lambda r: r.step_impute_knn(
        "home", "debt", neighbors=4, impute_with=["grade", "insured", "cards"]
    ),
    "other": lambda r: r.step_other("job", "home", threshold=0.1).step_other(
        "grade", threshold=25, other="rest"
    ),
    "novel": lambda r: (
        r.step_novel("job", "grade").step_unknown("home").step_dummy(all_nominal_predictors())
    ),
    "log": lambda r: (
        r.step_log("income", "price", base=10)
        .step_log("cards", offset=1)
        .step_log("debt", signed=True)
    ),
    "skip": lambda r: r.step_log("income", skip=True),
    "yeo_johnson": lambda r: r.step_YeoJohnson(all_numeric_predictors()),
    "pca": lambda r: r.step_pca("income", "age", "echo", num_comp=2),
    "pca_share": lambda r: r.step_normalize("income", "age", "echo", "rare").step_pca(
        "income", "age", "echo", "rare", threshold=0.9
    ),
    "rm": lambda r: r.step_rm(pe.starts_with("IN"), "-income"),
}


def assert_same_column(ours, theirs):
    if isinstance(ours.dtype, pd.CategoricalDtype):
        assert ours.astype(object).fillna("").tolist() == theirs.astype(object).fillna("").tolist()
        if isinstance(theirs.dtype, pd.CategoricalDtype):
            assert list(ours.cat.categories) == list(theirs.cat.categories)
            assert ours.cat.ordered == theirs.cat.ordered
    else:
        assert_allclose(
            ours.astype(float), theirs.astype(float), rtol=1e-11, atol=1e-12, err_msg=ours.name
        )


@pytest.mark.parametrize("name", BAKES)
def test_a_baked_recipe_equals_rs(in_r, rows, name):
    (old, new), theirs = rows, in_r["bakes"][name]
    pe.set_seed(5)
    formula = "price ~ job + age + income + insured" if name == "rm" else "price ~ ."
    prepared = BAKES[name](pe.recipe(formula, old)).prep()
    for ours, changed, given in (
        (prepared.juice().head(12), theirs["old"], old.head(12)),
        (prepared.bake(new), theirs["new"], new),
    ):
        assert list(ours) == list(theirs["names"])
        assert ours.index.equals(given.index)
        for column in ours:
            assert_same_column(ours[column], (changed if column in changed else given)[column])
    assert pe.runif(1)[0] == theirs["next_draw"]


def filled(formula, old):
    return (
        pe.recipe(formula, old)
        .step_rm("same", "total", "rare")
        .step_impute_median("debt", "cards")
        .step_impute_mode("home")
        .step_other("job", "home", threshold=0.1)
    )


def cv(**settings):
    return pe.train_control("cv", 3, **settings)


TRAINS = {
    "knn": lambda old: (
        filled("status ~ .", old)
        .step_dummy(all_nominal_predictors())
        .step_normalize(all_numeric_predictors()),
        {"method": "knn", "tr_control": cv(class_probs=True)},
    ),
    "forest": lambda old: (
        filled("price ~ .", old).step_dummy("job"),
        {"method": "rf", "ntree": 15, "tr_control": cv()},
    ),
    "neighbours": lambda old: (
        pe.recipe("status ~ home + age + debt + grade", old)
        .step_impute_knn("home", "debt", neighbors=4)
        .step_dummy("home", "grade"),
        {"method": "knn", "tune_grid": {"k": [4, 6]}, "tr_control": cv(class_probs=True)},
    ),
    "optimism": lambda old: (
        pe.recipe("price ~ home + age + grade", old)
        .step_impute_knn("home", neighbors=2)
        .step_dummy("home", "grade"),
        {"method": "lm", "tr_control": pe.train_control("optimism_boot", 3)},
    ),
    "logged": lambda old: (
        pe.recipe("price ~ income + age + job", old)
        .step_log("price")
        .step_novel("job")
        .step_dummy("job")
        .step_zv(all_predictors()),
        {"method": "lm", "tr_control": pe.train_control("boot", 6)},
    ),
    "sampled": lambda old: (
        filled("status ~ .", old),
        {"method": "rpart", "tr_control": cv(sampling="down")},
    ),
    "unresampled": lambda old: (
        filled("status ~ .", old),
        {
            "method": "rf",
            "ntree": 15,
            "tune_grid": {"mtry": 2},
            "tr_control": pe.train_control("none"),
        },
    ),
    "searched": lambda old: (
        filled("price ~ .", old).step_dummy(all_nominal()),
        {"method": "glmnet", "tune_length": 3, "tr_control": cv(search="random")},
    ),
}


@pytest.mark.parametrize("name", TRAINS)
def test_training_on_a_recipe_equals_rs(in_r, rows, name):
    (old, new), theirs = rows, in_r["trains"][name]
    pe.set_seed(6)
    recipe, arguments = TRAINS[name](old)
    model = pe.train(recipe, old, n_jobs=1, **arguments)
    if model.folds.folds:
        assert_allclose(model.results[model.metric], theirs["scores"], rtol=1e-9)
    assert_same_column(model.predict(new), pd.Series(theirs["predicted"]))
    assert pe.runif(1)[0] == theirs["next_draw"]
