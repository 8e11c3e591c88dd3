import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

import pyensemble as pe
from tests.support.regions import regions


def per_region(metric, x, y, predictions):
    masks = [(x["region"] == region).to_numpy() for region in ("east", "north", "south")]
    return [metric(y[mask], predictions[mask]) for mask in masks]


def test_new_rows_score_the_fitted_models():
    (x, y), (new, new_y) = regions(), regions(seed=1)
    model = pe.MappedRegressor(Ridge(), "region").fit(x, y)
    table = model.subset_table(new, new_y, scoring="neg_mean_absolute_error")
    plain = Ridge().fit(pd.get_dummies(x), y).predict(pd.get_dummies(new))
    assert_allclose(
        -table["score"], per_region(mean_absolute_error, new, new_y, model.predict(new))
    )
    assert_allclose(-table["unmapped_score"], per_region(mean_absolute_error, new, new_y, plain))
    assert_allclose(table["gain"], table["score"] - table["unmapped_score"])
    assert table["size"].to_dict() == x["region"].value_counts().to_dict()
    assert table["n_scored"].to_dict() == new["region"].value_counts().to_dict()


def test_cross_validation_scores_the_pooled_held_out_predictions():
    x, y = regions()
    model = pe.MappedRegressor(Ridge(), "region", fallback="raise").fit(x, y)
    folds = KFold(3, shuffle=True, random_state=0)
    table = model.subset_table(x, y, cv=folds)
    plain = cross_val_predict(Ridge(), pd.get_dummies(x), y, cv=folds)
    mapped = cross_val_predict(model, x, y, cv=folds)
    assert_allclose(table["score"], per_region(r2_score, x, y, mapped))
    assert_allclose(table["unmapped_score"], per_region(r2_score, x, y, plain))


@pytest.mark.parametrize("n", [120, 900])
def test_training_rows_are_recognised_and_cross_validated(n):
    x, y = regions(n)
    model = pe.MappedRegressor(DecisionTreeRegressor(), "region", random_state=0).fit(x, y)
    some = x.sample(frac=0.8, random_state=0).astype({"region": str})
    assert (model.subset_table(some, y[some.index], cv=None)["score"] == 1).all()
    assert (model.subset_table(some, y[some.index])["score"] < 1).all()


@pytest.mark.filterwarnings("error")
def test_probability_scores_are_missing_where_they_are_undefined():
    (x, y), (new, new_y) = regions(), regions(seed=1)
    high = ((new_y > 0) | (new["region"] == "east")).to_numpy()
    model = pe.MappedClassifier(LogisticRegression(), "region").fit(x, y > 0)
    table = model.subset_table(new, high, scoring="roc_auc")
    north = (new["region"] == "north").to_numpy()
    expected = roc_auc_score(high[north], model.predict_proba(new)[north, 1])
    assert table.loc["north", "score"] == pytest.approx(expected)
    assert np.isnan(table.loc["east", "score"])


def test_misuse_is_explained():
    (x, y), new = regions(), regions(seed=1)
    model = pe.MappedRegressor(Ridge(), "region", fallback="raise").fit(x, y)
    with pytest.raises(pe.ArgumentError, match="both X and y"):
        model.subset_table(x)
    with pytest.raises(pe.ArgumentError, match="no model of all rows"):
        model.subset_table(*new)
    with pytest.raises(pe.ArgumentError, match=r"make_scorer\(r2_score\)"):
        model.subset_table(x, y, scoring=r2_score)


@pytest.mark.parametrize("scored", [False, True])
def test_dollars_in_names_stay_text_in_a_notebook(scored):
    x, y = regions()
    x["region"] = x["region"].cat.rename_categories("${}$".format)
    model = pe.MappedRegressor(LinearRegression(), "region").fit(x, y)
    markup = (model.subset_table(x, y) if scored else model.subset_table())._repr_html_()
    assert "$east$" not in markup
    assert "<span>$</span>east<span>$</span>" in markup
