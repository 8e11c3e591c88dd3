import pandas as pd

import pyensemble as pe
from tests.storage.specimens import NUMBERS, new_rows, outputs, training_rows


def _cross_validated():
    rows = training_rows()
    return pe.cv_glmnet(rows[NUMBERS], rows["wide"], family="binomial", nlambda=5, nfolds=3, rng=1)


@outputs.register
def _(model: pe.CVGlmnet):
    new = model.predict(new_rows()[NUMBERS])
    return {"new": pd.DataFrame(new), "coef": pd.DataFrame(model.coef())}


RECIPES = {"cv-glmnet": _cross_validated}
