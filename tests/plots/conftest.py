import pytest
from matplotlib import pyplot

import pyensemble as pe


@pytest.fixture(autouse=True)
def _without_windows():
    pyplot.switch_backend("Agg")
    yield
    pyplot.close("all")


def _stack(formula, data, methods, meta):
    common = {"rng": 1, "n_jobs": 1}
    models = pe.caret_list(formula, data=data, method_list=methods, **common)
    return pe.caret_stack(models, method=meta, **common)


@pytest.fixture(scope="session")
def iris():
    return pe.datasets.load_iris()


@pytest.fixture(scope="session")
def sonar():
    return pe.datasets.load_sonar()


@pytest.fixture(scope="session")
def regression(iris):
    return _stack("Sepal.Length ~ .", iris, ["lm", "knn", "rpart"], "nnls")


@pytest.fixture(scope="session")
def binary(sonar):
    return _stack("Class ~ V11 + V36 + V45", sonar, ["lda", "knn", "rpart"], "glm")


@pytest.fixture(scope="session")
def multiclass(iris):
    return _stack("Species ~ Sepal.Length + Sepal.Width", iris, ["lda", "knn"], "greedy")
