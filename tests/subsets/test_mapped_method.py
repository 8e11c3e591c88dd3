import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor

import pyensemble as pe
from tests.support.regions import NUMBERS, by_hand, regions

X, Y = regions()
NEW = regions(seed=1)[0]
DATA = X.assign(y=Y)
CV = pe.train_control("cv", 3)


def lines_by(subsets, new_subsets):
    return by_hand(LinearRegression(), X[NUMBERS], Y, subsets, NEW[NUMBERS], new_subsets)


def trained(method, formula="y ~ .", data=DATA, **arguments):
    return pe.train(formula, data=data, method=method, **{"tr_control": CV, "rng": 1, **arguments})


@pytest.mark.parametrize("method", ["lm", "glm", LinearRegression()], ids=str)
@pytest.mark.parametrize("formula", ["y ~ .", "y ~ a + b", None])
@pytest.mark.filterwarnings("error")
def test_train_equals_fitting_each_subset_by_hand(method, formula):
    spec = pe.mapped(method, "region")
    model = trained(spec, formula) if formula else pe.train(X, Y, method=spec, tr_control=CV)
    assert_allclose(model.predict(NEW), lines_by(X["region"], NEW["region"]), atol=1e-9)
    assert list(model.final_model.estimators_) == ["east", "north", "south"]


def test_a_new_level_of_a_key_goes_to_the_model_of_all_rows():
    new, formula = NEW[:3].assign(region=["west", "east", "west"]), "y ~ a + b"
    model, plain = trained(pe.mapped("lm", "region"), formula), trained("lm", formula)
    stack = pe.caret_stack({"m": model, "p": plain}, method=pe.mapped("mean", "region"), rng=1)
    east = model.predict(new[1:2]).iloc[0]
    with pytest.warns(pe.PyensembleWarning, match="2 row.s. have a key that is missing or new"):
        own, stacked = model.predict(new), stack.predict(new)
    assert_allclose(own, np.where(new["region"] == "east", east, plain.predict(new)))
    assert_allclose(stacked, (own + plain.predict(new)) / 2)
    by_function = pe.mapped("lm", lambda rows: rows["region"] == "east", mapping_columns="region")
    with pytest.raises(pe.DataError, match="levels that training did not"):
        trained(by_function, formula).predict(new)


def test_held_out_rows_are_predicted_by_a_mapping_that_never_saw_them():
    control = pe.train_control("cv", 3, save_predictions="final")
    model = trained(pe.mapped("lm", pe.TreeLeaves(1)), "y ~ a + b", tr_control=control)
    for _, held in model.pred.groupby("Resample"):
        seen = X.index.difference(held.index)
        alone = pe.MappedRegressor(LinearRegression(), pe.TreeLeaves(1))
        alone.fit(X.loc[seen, NUMBERS], Y[seen])
        assert_allclose(held["pred"], alone.predict(X.loc[held.index, NUMBERS]))


@pytest.mark.parametrize(
    "settings",
    [
        {"mapping": pe.ColumnBins("a", [1])},
        {"mapping": lambda table: table["a"] > 1, "mapping_columns": ["a"]},
    ],
)
def test_the_mapping_reads_raw_columns_despite_preprocessing(settings):
    model = trained(pe.mapped("lm", **settings), "y ~ a + b", pre_process=["center", "scale"])
    assert_allclose(model.predict(NEW), lines_by(X["a"] > 1, NEW["a"] > 1))


def test_a_function_is_told_when_it_does_not_get_raw_columns():
    spec = pe.mapped("lm", lambda table: table["a"] > 1)
    assert_allclose(trained(spec, "y ~ a + b").predict(NEW), lines_by(X["a"] > 1, NEW["a"] > 1))
    with pytest.warns(pe.PyensembleWarning, match="mapping_columns"):
        trained(spec, pre_process="center")
    with pytest.raises(pe.FitError, match="mapping_columns"):
        trained(pe.mapped("lm", lambda table: table["region"]))


def test_a_learned_mapping_sees_only_its_own_columns():
    model = trained(pe.mapped("lm", KMeans(3, n_init=3), mapping_columns=["region"]), "y ~ a + b")
    assert_allclose(model.predict(NEW), lines_by(X["region"], NEW["region"]))


@pytest.mark.parametrize(
    ("spec", "grid"),
    [
        (pe.mapped("lm", {"none": None, "tree": pe.TreeLeaves(), "region": "region"}), None),
        (pe.mapped("lm", None), {"mapping": [None, pe.ColumnBins("b"), "region"]}),
        (pe.mapped("glm", None), pd.DataFrame({"mapping": [None, "region"]})),
        (pe.mapped("knn", None, tune_grid={"mapping": [None, "region"]}), None),
        (pe.mapped("knn", {"none": None, "region": "region"}, tune_grid={"k": [3, 4]}), None),
    ],
)
def test_tuning_finds_the_true_mapping(spec, grid):
    assert trained(spec, "y ~ a + b", tune_grid=grid).best_tune["mapping"] == "region"


def test_no_mapping_scores_as_the_plain_method_and_submodels_as_separate_fits():
    control = pe.train_control("cv", index=pe.create_folds(Y, 3, return_train=True))
    cps = [0.001, 0.1]

    def scores(method, **grid):
        return trained(method, tr_control=control, tune_grid=grid).results["RMSE"].tolist()

    both = scores(pe.mapped("rpart", "region"), cp=cps, mapping=[None, "region"])
    assert_allclose(both[::2], scores("rpart", cp=cps))
    assert_allclose(both[1::2], [scores(pe.mapped("rpart", "region"), cp=cp)[0] for cp in cps])


@pytest.mark.filterwarnings("ignore:.*all of them are neighbours")
def test_random_search_draws_among_the_mappings():
    control = pe.train_control("cv", 2, search="random")
    spec = pe.mapped("knn", {"none": None, "region": "region"})
    results = trained(spec, tr_control=control, tune_length=6).results
    assert set(results["mapping"]) == {"none", "region"}


def test_classes_that_a_subset_lacks_get_probability_zero():
    outside_east = np.where(X["a"] > 0, "c", np.where(X["region"] == "north", "a", "b"))
    y = pd.Categorical(np.where(X["region"] == "east", "b", outside_east), ["c", "b", "a"])
    model = trained(pe.mapped("lda", "region"), data=X.assign(y=y))
    probabilities = model.predict(X, type="prob")
    assert (probabilities[X["region"] == "east"] == [0, 1, 0]).all(axis=None)
    north = (X["region"] == "north").to_numpy()
    alone = LinearDiscriminantAnalysis().fit(X[north][NUMBERS], y[north])
    expected = alone.predict_proba(X[north][NUMBERS])
    assert_allclose(probabilities[north][["a", "c"]], expected, atol=0.03)
    assert (probabilities["b"][north] == 0).all()
    assert model.predict(X).tolist() == probabilities.idxmax(axis=1).tolist()


def test_small_subsets_and_missing_keys_fall_back_to_the_plain_model():
    data = DATA.assign(region=np.where(np.arange(len(X)) < 3, "tiny", X["region"]))
    with pytest.warns(pe.PyensembleWarning, match="'tiny'.*n_neighbors"):
        model = trained(pe.mapped(KNeighborsRegressor(), "region"), "y ~ a + b", data)
    new = NEW[:2].assign(region=["tiny", None])
    with pytest.warns(pe.PyensembleWarning, match="1 row.*missing or new"):
        predictions = model.predict(new)
    assert_allclose(predictions, KNeighborsRegressor().fit(X[NUMBERS], Y).predict(new[NUMBERS]))
    assert model.final_model.subset_table()["fell_back"].tolist() == [False, False, False, True]
    with pytest.raises(pe.FitError, match="tiny"):
        trained(pe.mapped("lm", "region", fallback="raise", min_samples=5), data=data)


def test_weights_reach_the_subsets():
    weights = np.resize([1.0, 5.0], len(X))
    model = trained(pe.mapped("lm", "region"), weights=weights)
    alone = pe.MappedRegressor(LinearRegression(), "region").fit(X, Y, weights)
    assert_allclose(model.predict(NEW), alone.predict(NEW))


@pytest.mark.filterwarnings("error")
def test_results_do_not_depend_on_workers_and_the_model_pickles():
    spec = pe.mapped("rf", "region", ntree=10, tune_length=2)
    one, two = (pe.train(X, Y, method=spec, tr_control=CV, rng=1, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.results, two.results, check_exact=True)
    assert_array_equal(pickle.loads(pickle.dumps(one)).predict(NEW), two.predict(NEW))


def test_a_mapped_estimator_is_a_method_too():
    estimator = pe.MappedRegressor(Ridge(), "region", n_jobs=2)
    model = pe.train(X, Y, method=estimator, tr_control=CV)
    assert_allclose(model.predict(NEW), estimator.fit(X, Y).predict(NEW))


def test_a_mapped_member_stacks_with_plain_ones():
    pe.set_seed(1)
    members = {"plain": "lm", "mapped": pe.mapped("lm", "region")}
    models = pe.caret_list("y ~ .", data=DATA, tr_control=CV, tune_list=members)
    assert_array_equal(*(model.folds.folds[0].held_out for model in models.values()))
    stack = pe.caret_stack(models, method="nnls")
    assert_allclose(stack.predict(NEW), lines_by(X["region"], NEW["region"]), atol=0.1)


@pytest.mark.parametrize(
    ("meta", "original_features"),
    [("nnls", None), ("nnls", ["region"]), ("greedy", None), ("lm", None), ("glm", ["region"])],
)
def test_a_mapped_meta_learner_weighs_members_by_region(meta, original_features):
    pe.set_seed(1)
    x = X.assign(region=X["region"] == "east")
    y = x["a"].where(x["region"], x["b"])
    members = {name: pe.caret_model_spec("lm", formula=f"~ {name} * region") for name in NUMBERS}
    models = pe.caret_list(x, y, tr_control=CV, tune_list=members)
    stack = pe.caret_stack(
        models, method=pe.mapped(meta, "region"), original_features=original_features
    )
    new = NEW.assign(region=NEW["region"] == "east")
    assert_allclose(stack.predict(new), new["a"].where(new["region"], new["b"]), atol=1e-6)


# A combiner keeps every class in Z; other meta-learners keep one column per member.
@pytest.mark.parametrize(("meta", "column"), [("nnls", "glm_up"), ("glm", "glm")])
def test_a_class_stack_can_be_mapped_by_a_column_of_z(meta, column):
    pe.set_seed(1)
    y = np.where(Y + np.resize([-2, 2], len(Y)) > 0, "up", "down")
    models = pe.caret_list(X, y, tr_control=CV, method_list=["glm", "knn"])
    stack = pe.caret_stack(models, method=pe.mapped(meta, pe.ColumnBins(column, [0.5])))
    z = stack.meta_features(NEW)
    low = (z[column] <= 0.5).to_numpy()
    learner = stack.ens_model.final_model.estimators_[0]
    assert learner.n_features_in_ == z.shape[1]
    assert_allclose(stack.predict(NEW)[low], learner.probabilities(z[low].to_numpy()))
    with pytest.raises(pe.DataError, match=f"Z has .*'{column}'"):
        pe.caret_stack(models, method=pe.mapped(meta, pe.ColumnBins("glm_yes", [0.5])))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pe.mapped("lm", {}), "at least one entry"),
        (lambda: pe.mapped("lm", ["region", None]), "dict of them"),
        (lambda: pe.mapped("lm", "region", fallback="no"), "fallback"),
        (lambda: pe.mapped(pe.mapped("lm", "a"), "region"), "mapped already"),
        (lambda: trained(pe.mapped("lm", "regoin")), "Did you mean 'region'"),
        (lambda: trained(pe.mapped("lm", "y")), "not among the predictors"),
        (lambda: trained(pe.mapped("lm", "region", mapping_columns=["a"])), "only for a function"),
        (lambda: trained(pe.mapped("lm", "region", ntree=5)), "Unknown argument 'ntree'"),
    ],
)
def test_mistakes_are_explained(make, message):
    with pytest.raises(pe.PyensembleError, match=message):
        make()
