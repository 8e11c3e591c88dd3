"""What every built-in method must do, for every task that it offers.

The quick suite checks only that each learns; the other sweeps run under `--all`.
"""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import pyensemble as pe
from pyensemble.methods.registry import BUILT_IN, get_method

pytestmark = pytest.mark.filterwarnings("ignore::pyensemble.core.errors.PyensembleWarning")

PAIRS = [(name, task) for name in BUILT_IN for task in get_method(name).tasks]
MEMBERS = [pair for pair in PAIRS if not get_method(pair[0]).combines_members]
QUICK = {
    "rf": {"ntree": 15},
    "parRF": {"ntree": 15},
    "ranger": {"num_trees": 15, "importance": "impurity"},
    "treebag": {"nbagg": 3},
    "nnet": {"maxit": 40},
    "pcaNNet": {"maxit": 40},
    "avNNet": {"maxit": 40, "repeats": 2},
}
# As in caret, these methods' shortest grids hold only a model that learns nothing.
USEFUL_GRIDS = {
    "rpart": {"cp": 0.01},
    "svmPoly": {"degree": 2, "scale": 0.5, "C": 1.0},
    "pcr": {"ncomp": 3},
    "lasso": {"fraction": 0.9},
    "enet": {"fraction": 0.9, "lambda_": 0.1},
}
N_ROWS = 150

every_member = pytest.mark.parametrize(("name", "task"), MEMBERS)


@functools.cache
def rows(task):
    """(x, y), where the column `signal` alone decides y."""
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(N_ROWS, 3)), columns=["noise", "signal", "hum"])
    x.index += 1000
    y = 2 * x["signal"] + random.normal(0, 0.6, N_ROWS)
    labels = {"binary": ["low", "high"], "multiclass": ["low", "mid", "high"]}.get(task)
    return x, pd.qcut(y, len(labels), labels).cat.as_unordered() if labels else y


def settings(name, task, search="grid"):
    control = pe.train_control(
        "cv", 2, search=search, class_probs=task != "regression", save_predictions="final"
    )
    linear_output = {"linout": True} if "nnet" in name.lower() and task == "regression" else {}
    usual = {"method": name, "tr_control": control, "tune_length": 1, "n_jobs": 1, "rng": 1}
    return usual | QUICK.get(name, {}) | linear_output


def useful_grid(name):
    return {"tune_grid": USEFUL_GRIDS[name], "tune_length": None} if name in USEFUL_GRIDS else {}


def train(name, task, x=None, search="grid", **arguments):
    usual_x, y = rows(task)
    return pe.train(usual_x if x is None else x, y, **settings(name, task, search) | arguments)


@functools.cache
def tuned(name, task):
    return train(name, task, tune_length=1 if name.startswith("xgb") else 2)


@functools.cache
def members(task):
    control = settings("pls", task)["tr_control"]
    first = "lm" if task == "regression" else "lda"
    return pe.caret_list(*rows(task), method_list=[first, "knn"], tr_control=control, rng=1)


def numbers(model, x):
    return pd.DataFrame(model.predict(x, "raw" if model.levels is None else "prob", rng=1))


def assert_has_learned(name, task, predicted):
    y = rows(task)[1]
    assert predicted.index.equals(y.index)
    assert predicted.notna().all()
    if name == "null":
        assert predicted.nunique() == 1
    elif task == "regression":
        assert np.corrcoef(predicted, y)[0, 1] > 0.7
    else:
        assert (predicted.astype(str) == y.astype(str)).mean() > 0.2 + 1 / y.nunique()


@every_member
def test_the_default_grid_gives_a_model_that_has_learned(name, task):
    model, (x, y) = tuned(name, task), rows(task)
    assert list(model.best_tune) == list(model.model_info.parameters)
    assert model.results[model.metric].notna().all()
    assert_has_learned(name, task, model.predict(x))
    if task != "regression":
        probabilities = numbers(model, x)
        assert list(probabilities) == list(y.cat.categories)
        assert (probabilities >= 0).all(axis=None)
        assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)


@pytest.mark.slow
@every_member
def test_as_a_member_it_fills_z(name, task):
    arguments = settings(name, task)
    shared = {key: arguments.pop(key) for key in ("tr_control", "n_jobs", "rng")}
    models = pe.caret_list(*rows(task), tune_list=[pe.caret_model_spec(**arguments)], **shared)
    z = models.predict()
    assert z.shape == (N_ROWS, 2 if task == "multiclass" else 1)
    assert np.isfinite(z).all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "task"), PAIRS)
def test_as_the_meta_learner(name, task):
    stack = pe.caret_stack(members(task), **settings(name, task) | useful_grid(name))
    assert_has_learned(name, task, stack.predict(rows(task)[0], type="raw"))


@pytest.mark.slow
@every_member
def test_random_search(name, task):
    model = train(name, task, search="random")
    assert list(model.best_tune) == list(model.model_info.parameters)
    assert np.isfinite(model.results[model.metric]).all()


@pytest.mark.slow
@every_member
def test_weights_count_or_are_refused(name, task):
    x, y = rows(task)
    weights = np.where(y.cat.codes == 0 if task != "regression" else y > 1, 9.0, 1.0)
    if get_method(name).takes_weights:
        plain = train(name, task, **useful_grid(name))
        weighted = train(name, task, weights=weights, **useful_grid(name))
        if name.startswith("C5.0"):  # Disjoint rules predict 0 or 1 under any weights, as in R.
            assert not weighted.results.equals(plain.results)
        else:
            assert not np.allclose(numbers(weighted, x), numbers(plain, x))
    else:
        with pytest.raises(pe.PyensembleError, match="weights"):
            train(name, task, weights=weights)


@pytest.mark.slow
@every_member
def test_importance_finds_the_signal(name, task):
    table = pe.var_imp(tuned(name, task))
    assert table.index[0] == "signal"
    listed, given = sorted(table.index), sorted(rows(task)[0])
    # As in caret, earth lists only the predictors that some subset of its terms uses.
    assert set(listed) <= set(given) if name in ("earth", "gcvEarth") else listed == given


@pytest.mark.slow
@every_member
def test_one_predictor_is_enough(name, task):
    x = rows(task)[0][["signal"]]
    assert_has_learned(name, task, train(name, task, x, **useful_grid(name)).predict(x))


@pytest.mark.slow
@every_member
def test_a_constant_column_does_no_harm(name, task):
    x = rows(task)[0].assign(constant=3.0)
    assert_has_learned(name, task, train(name, task, x, **useful_grid(name)).predict(x))


@pytest.mark.slow
@every_member
def test_one_new_row_or_none(name, task):
    model, x = tuned(name, task), rows(task)[0]
    whole = numbers(model, x)
    assert_frame_equal(numbers(model, x[7:8]), whole[7:8], rtol=1e-9)
    assert_frame_equal(numbers(model, x[:0]), whole[:0])
    assert [len(model.predict(x[:n])) for n in (0, 1)] == [0, 1]


@pytest.mark.slow
@every_member
def test_a_pickled_model_predicts_the_same(name, task):
    model, x = tuned(name, task), rows(task)[0]
    copy = pickle.loads(pickle.dumps(model))
    assert_frame_equal(numbers(copy, x), numbers(model, x), check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "task"), MEMBERS[::4])
def test_two_workers_give_one_workers_numbers(name, task):
    one, two = (train(name, task, n_jobs=n_jobs, tune_length=2) for n_jobs in (1, 2))
    assert_frame_equal(one.results, two.results, check_exact=True)
    assert_frame_equal(one.pred, two.pred, check_exact=True)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if len(get_method(name).tasks) < 3])
def test_another_task_is_refused(name):
    task = min({"regression", "binary", "multiclass"}.difference(get_method(name).tasks))
    with pytest.raises(pe.PyensembleError, match=name):
        train(name, task)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "task"), dict(MEMBERS).items())
def test_chatter_switches_pass_but_unknown_arguments_do_not(name, task):
    assert train(name, task, verbose=False, trace=False).method == name
    with pytest.raises(pe.PyensembleError, match="Unknown argument 'nonsense'"):
        train(name, task, nonsense=1)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "task"), dict(MEMBERS).items())
def test_under_mapped_it_learns_within_each_subset(name, task):
    x = rows(task)[0].assign(half=np.arange(N_ROWS) % 2)
    arguments = settings(name, task) | useful_grid(name)
    shared = {key: arguments.pop(key) for key in ("tr_control", "n_jobs", "rng")}
    spec = pe.mapped(pe.caret_model_spec(**arguments), "half")
    predicted = pe.train(x, rows(task)[1], method=spec, **shared).predict(x)
    if name == "null":
        assert predicted.groupby(x["half"]).nunique().tolist() == [1, 1]
    else:
        assert_has_learned(name, task, predicted)
