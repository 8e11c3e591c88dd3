"""Each method, for each task: from live R through a file, and then through save and load."""

import pytest

import pyensemble as pe
from r_compat import from_r
from r_compat.importing import objects
from r_compat.session import call
from tests.support.r_models import assert_predicts_as_r, fit_in_r, r_frame

pytestmark = pytest.mark.filterwarnings("error")

# test_from_r_stacks.py has the others.
FOR_ANY_TASK = [
    "parRF",
    "rpart2",
    "treebag",
    "null",
    "pls",
    "svmLinear",
    "svmPoly",
    "avNNet",
    "pcaNNet",
]
FOR_CLASSES = ["qda", "multinom", "nb", "naive_bayes"]
CASES = [
    *((method, y) for method in FOR_ANY_TASK for y in ("y", "two", "three")),
    *((method, y) for method in FOR_CLASSES for y in ("two", "three")),
]


def against_r(model):
    report = model.import_report
    return set(report["status"][report["against"] == "R"])


@pytest.mark.parametrize(("method", "outcome"), CASES)
def test_through_a_file(method, outcome, tmp_path):
    fitted = fit_in_r(f'single("{method}", d[numeric], d${outcome})')
    call("saveRDS", fitted, str(tmp_path / "model.rds"), compress=False)
    model = from_r(tmp_path / "model.rds")
    assert against_r(model) == {"match"}
    pe.save(model, tmp_path / "model.pyens")
    assert_predicts_as_r(pe.load(tmp_path / "model.pyens"), "new[numeric]")


@pytest.mark.parametrize(
    "code",
    [
        "lm(log(y) ~ . - two - three - five, d)",
        "glm(cbind(i, 6 - i) ~ a + factor(s) + o, binomial, d)",
        "glm(l ~ a * f, binomial, d)",
        "rpart::rpart(three ~ . - y - two - five, holed)",
        "randomForest::randomForest(y ~ a + b + f + l, d, ntree = 5)",
        "randomForest::randomForest(d[mixed], d$three, ntree = 5)",
        'gbm::gbm(three ~ a + f + o, "multinomial", d, n.trees = 5)',
        'glmnet::glmnet(as.matrix(d[numeric]), d$three, "multinomial", nlambda = 5)',
    ],
)
def test_bare_model(code):
    assert against_r(from_r(fit_in_r(code), newdata=r_frame("new"))) == {"match"}


def test_r_is_not_given_the_file_when_told_so(tmp_path, monkeypatch):
    path, given = tmp_path / "model.rds", []
    call("saveRDS", fit_in_r("by_formula(y ~ a)"), str(path))
    load = objects.loaded_by_r
    monkeypatch.setattr(objects, "loaded_by_r", lambda *a: given.append(a) or load(*a))
    assert (against_r(from_r(path, compare_with_r=False)), given) == ({"not compared"}, [])
    assert (against_r(from_r(path)), given) == ({"match"}, [(path.resolve(), None)])
