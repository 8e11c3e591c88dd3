import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin

import pyensemble as pe

X = pd.DataFrame({"shop": ["a", "b"] * 6, "size": [np.nan, *range(11)]})
Y = pd.Series([1.0, 5.0] * 6) + np.repeat([-1, 0, 1], 4)


class ShopMeans(RegressorMixin, BaseEstimator):
    takes_factors = True

    def fit(self, X, y):
        self.means_ = pd.Series(y, X.index).groupby(X["shop"], observed=True).mean()
        return self

    def predict(self, X):
        return self.means_[X["shop"]].to_numpy()


class TaggedShopMeans(ShopMeans):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def fit(method):
    return pe.train(X, Y, method=method, tr_control=pe.train_control("none"))


def test_an_estimator_can_ask_for_whole_factors_and_missing_values():
    assert fit(TaggedShopMeans()).predict(X).tolist() == [1.0, 5.0] * 6


@pytest.mark.parametrize(("method", "is_told"), [(ShopMeans(), True), ("lm", False)])
def test_only_an_estimator_is_told_of_the_tag(method, is_told):
    with pytest.raises(pe.DataError, match="cannot take missing values") as caught:
        fit(method)
    assert ("allow_nan" in str(caught.value)) == is_told
