import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pyensemble as pe
from r_compat import RError, from_r_frame, r_method, to_r
from r_compat.session import call, r

pytestmark = pytest.mark.filterwarnings("ignore:.*R warns")

IRIS = pe.datasets.load_iris()
TWO_SPECIES = IRIS[50:].assign(Species=lambda rows: rows["Species"].cat.remove_unused_categories())
THREE_FOLDS = pe.train_control("cv", 3)


def in_r(code, data):
    """The value of R code that sees `data` and starts from seed 7."""
    call("library", "caret", **{"character.only": True})
    return call(r().r(f"function(data) {{ set.seed(7); {code} }}"), to_r(data))


@pytest.mark.identical
def test_a_mixed_list_and_its_stack_equal_rs():
    z, stacked, next_draw = in_r(
        """
        specs <- list(earth = caretEnsemble::caretModelSpec("earth"),
                      rf = caretEnsemble::caretModelSpec("rf", ntree = 20),
                      nnet = caretEnsemble::caretModelSpec("nnet", tuneLength = 1, linout = TRUE))
        models <- caretEnsemble::caretList(Sepal.Length ~ ., data, tuneList = specs,
                                           methodList = "rpart")
        stack <- caretEnsemble::caretStack(models, method = "earth")
        list(predict(models), predict(stack, data), runif(1))
        """,
        IRIS,
    )
    specs = [
        r_method("earth"),
        pe.caret_model_spec("rf", ntree=20),
        pe.caret_model_spec(r_method("nnet"), tune_length=1, linout=True),
    ]
    pe.set_seed(7)
    models = pe.caret_list(
        "Sepal.Length ~ .", data=IRIS, tune_list=specs, method_list=["rpart"], n_jobs=1
    )
    stack = pe.caret_stack(models, method=r_method("earth"))
    assert_allclose(models.predict(), from_r_frame(z), rtol=1e-9)
    assert_allclose(stack.predict(IRIS), from_r_frame(stacked).iloc[:, 0], rtol=1e-9)
    assert pe.runif(1)[0] == next_draw[0]


@pytest.mark.parametrize(
    ("name", "search", "r_arguments", "arguments"),
    [
        ("earth", "random", ", nk = 7", {"nk": 7}),
        ("gbm", "grid", ", bag.fraction = 0.8", {"bag_fraction": 0.8}),
        ("glmnet", "grid", "", {}),
        ("svmRadial", "grid", "", {}),
        ("ranger", "grid", ", num.trees = 10", {"num_trees": 10}),
        ("knn", "grid", ", preProcess = 'range'", {"pre_process": "range"}),
        ("glm", "grid", ", weights = rep_len(1:3, 100)", {"weights": np.arange(100) % 3 + 1}),
    ],
)
def test_train_equals_rs(name, search, r_arguments, arguments):
    results, best, probabilities, next_draw = in_r(
        f"""
        control <- trainControl("cv", 3, search = "{search}", classProbs = TRUE)
        model <- train(data[1:4], data$Species, "{name}", trControl = control {r_arguments})
        list(model$results, model$bestTune, predict(model, data[1:4], "prob"), runif(1))
        """,
        TWO_SPECIES,
    )
    control = pe.train_control("cv", 3, search=search, class_probs=True)
    x, y = TWO_SPECIES.iloc[:, :4], TWO_SPECIES["Species"]
    pe.set_seed(7)
    model = pe.train(x, y, method=r_method(name), tr_control=control, **arguments)
    assert_allclose(np.sort(model.results["Kappa"]), np.sort(from_r_frame(results)["Kappa"]))
    chosen = set(from_r_frame(best).iloc[0]) - {"none"}
    assert set(model.best_tune.values()) == chosen
    assert_allclose(model.predict(x, type="prob"), from_r_frame(probabilities), atol=1e-9)
    assert pe.runif(1)[0] == next_draw[0]


def test_rounding_reaches_r_and_rs_own_stream_is_untouched():
    call("set.seed", 3)
    before = list(r().r(".Random.seed"))
    streams = [pe.RandomStream(1, sample_kind="Rounding") for _ in range(2)]
    models = [
        pe.train("Species ~ .", data=IRIS, method=m, tr_control=THREE_FOLDS, rng=s, nbagg=3)
        for m, s in zip(("treebag", r_method("treebag")), streams, strict=True)
    ]
    pd.testing.assert_frame_equal(models[0].results, models[1].results)
    assert streams[0].runif(1) == streams[1].runif(1)
    assert list(r().r(".Random.seed")) == before


def test_importance_equals_rs():
    theirs = from_r_frame(
        in_r(
            """varImp(train(data[-1], data[[1]], "rf", trControl = trainControl("none"),
                            ntree = 20))$importance""",
            IRIS,
        )
    )
    pe.set_seed(7)
    x, y, control = IRIS.iloc[:, 1:], IRIS.iloc[:, 0], pe.train_control("none")
    model = pe.train(x, y, method=r_method("rf", ntree=20), tr_control=control)
    assert_allclose(pe.var_imp(model).loc[theirs.index], theirs)


def test_odd_names_labels_and_missing_rows():
    x = IRIS.iloc[:, :4].set_axis(["a b", "`); stop(1) #", 3, "if"], axis=1)
    y = IRIS["Species"].cat.rename_categories([10, 2, 1])
    odd = pe.train(x, y, method=r_method("rpart"), tr_control=THREE_FOLDS, rng=1)
    native = pe.train(x, y, method="rpart", tr_control=THREE_FOLDS, rng=1, n_jobs=1)
    holes = x.mask(np.eye(150, 4, k=2, dtype=bool))
    pd.testing.assert_frame_equal(odd.predict(holes, "prob"), native.predict(holes, "prob"))
    pd.testing.assert_series_equal(odd.predict(holes), native.predict(holes))


def test_a_model_survives_pickling_and_the_cache(tmp_path):
    settings = {"method": r_method("earth"), "tr_control": THREE_FOLDS, "cache_dir": tmp_path}
    model, resumed = (pe.train("Sepal.Length ~ .", data=IRIS, rng=1, **settings) for _ in range(2))
    for copy in (pickle.loads(pickle.dumps(model)), resumed):
        assert copy.predict(IRIS).equals(model.predict(IRIS))
    with pytest.raises(pe.StorageError, match="'earth' is fitted in R"):
        pe.save(model, tmp_path / "model")


def test_mistakes_are_named():
    with pytest.raises(pe.ArgumentError, match="Did you mean 'earth'"):
        r_method("eart")
    with pytest.raises(pe.MissingDependencyError, match=r'install.packages\(c\("bst"'):
        r_method("bstTree")
    with pytest.raises(pe.UnknownArgumentError, match="Did you mean 'pmethod'"):
        pe.train("Sepal.Length ~ .", data=IRIS, method=r_method("earth"), pmetod="none")
    with pytest.raises(pe.FitError, match="pmethod"):
        pe.train("Sepal.Length ~ .", data=IRIS, method=r_method("earth"), pmethod="nonsense")
    with pytest.raises(pe.ArgumentError, match="cannot use case weights"):
        pe.train("Species ~ .", data=IRIS, method=r_method("knn"), weights=np.arange(150))


def test_another_thread_is_refused():
    model = pe.train("Species ~ .", data=IRIS, method=r_method("lda"), tr_control=THREE_FOLDS)
    with ThreadPoolExecutor(1) as pool, pytest.raises(RError, match="main thread"):
        pool.submit(model.predict, IRIS).result()


def test_a_mapped_r_method_does_not_see_its_constant_key():
    iris, once = pe.datasets.load_iris(), pe.train_control("none")
    x, y = iris[["Petal.Width", "Species"]], iris["Sepal.Length"]
    in_r, here = (
        pe.train(x, y, method=pe.mapped(method, "Species"), tr_control=once).predict(x)
        for method in (r_method("lm"), "lm")
    )
    np.testing.assert_allclose(in_r, here, rtol=1e-9)


@pytest.mark.parametrize("search", ["grid", "random"])
def test_results_are_in_rs_order_where_the_loop_reorders_levels(search):
    control = f'trainControl("cv", 2, search = "{search}")'
    code = f'train(Species ~ ., data, "C5.0", tuneLength = 3, trControl = {control})$results'
    expected = from_r_frame(in_r(code, IRIS)).astype({"model": str}).reset_index(drop=True)
    control = pe.train_control("cv", 2, search=search)
    ours = pe.train("Species ~ .", IRIS, method=r_method("C5.0"), tr_control=control, rng=7).results
    pd.testing.assert_frame_equal(ours, expected[ours.columns], check_dtype=False)
