import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.feature_selection import VarianceThreshold

import pyensemble as pe
from tests.storage.specimens import SERIAL, control, new_rows, outputs, training_rows


def _written():
    rows = training_rows()
    rows.iloc[::7, 0] = np.nan
    return (
        pe.recipe("Sepal.Width ~ .", rows)
        .step_rm("wide", rng=1)
        .step_impute_knn("Sepal.Length", rng=1)
        .step_log("Petal.Width", rng=1)
        .step_other("bed", threshold=0.3, rng=1)
        .step_dummy(pe.all_nominal_predictors(), rng=1)
        .step_range(pe.all_numeric(), -pe.all_outcomes(), rng=1)
    )


def _trained(x, **arguments):
    return pe.train(x, training_rows(), method="lm", tr_control=control(), **arguments, **SERIAL)


@outputs.register
def _(recipe: pe.Recipe):
    return outputs(recipe.prep(rng=1))


@outputs.register
def _(prepared: pe.PreparedRecipe):
    return {"new": pd.DataFrame(prepared.bake(new_rows(), rng=1)), "old": prepared.juice().head()}


RECIPES = {
    "recipe": _written,
    "recipe-prepared": lambda: _written().prep(rng=1),
    "recipe-filtered": lambda: (
        pe.recipe("Sepal.Width ~ .", training_rows())
        .step_corr(pe.all_numeric_predictors(), rng=1)
        .prep(rng=1)
    ),
    "recipe-trained": lambda: _trained(_written()),
    "transformer-trained": lambda: _trained(
        "Sepal.Width ~ .", pre_process=["center", VarianceThreshold(0.2), PCA(2)]
    ),
}
