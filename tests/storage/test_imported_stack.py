"""A stack that was fitted in R, imported and saved still predicts R's values, without R."""

import json
from pathlib import Path

import pandas as pd
from numpy.testing import assert_allclose

import pyensemble as pe

FOLDER = Path(__file__).parent / "format1"
MEMBERS = ["rf", "gbm", "rpart", "glm", "glmnet", "knn", "lda", "svmRadial", "nnet", "lm"]


def test_imported_stack_predicts_what_r_did():
    stack = pe.load(FOLDER / "imported_stack.pyens")
    in_r = json.loads((FOLDER / "imported_stack.json").read_text(encoding="utf-8"))
    rows = pd.DataFrame(in_r["rows"])
    assert [model.method for model in stack.models.values()] == MEMBERS
    assert stack.ens_model.method == "greedy"
    assert_allclose(stack.predict(rows), in_r["stack"], rtol=0, atol=1e-8)
    assert_allclose(stack.models.predict(rows), in_r["members"], rtol=0, atol=1e-8)
