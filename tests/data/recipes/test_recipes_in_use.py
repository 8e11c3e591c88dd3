"""Recipes, transformers and new levels, as a user meets them."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

import pyensemble as pe
from pyensemble.core.errors import collected_warnings
from pyensemble.model import fit, new_rows

pytestmark = pytest.mark.filterwarnings("ignore:.*Left out of the fit")
CV = pe.train_control("cv", 3, save_predictions="final")
QUICK = {"tr_control": CV, "n_jobs": 1, "rng": 1}


@pytest.fixture
def cars():
    rng = np.random.default_rng(0)
    make = rng.choice(["audi", "fiat", "kia", "seat"], 60, p=[0.4, 0.3, 0.25, 0.05])
    age, km = rng.uniform(1, 9, 60), rng.uniform(1, 20, 60)
    price = 30 - age - km / 3 + 5 * (make == "audi") + rng.normal(size=60)
    return pd.DataFrame({"make": make, "age": age, "km": km, "price": price})


@pytest.fixture
def next_month(cars):
    return (
        cars.head(6).drop(columns="price").assign(make=["audi", "tata", None, "kia", "byd", "tata"])
    )


def tolerant(cars):
    steps = pe.recipe("price ~ .", cars).step_novel("make").step_impute_mode("make")
    return steps.step_other("make", threshold=0.1).step_dummy("make")


def with_lm(x, data, **arguments):
    return pe.train(x, data, method="lm", **(QUICK | arguments))


# Recipes


def test_an_empty_recipe_on_numbers_is_a_formula(cars):
    plain = with_lm("price ~ age + km", cars)
    assert_frame_equal(with_lm(pe.recipe("price ~ age + km", cars), cars).results, plain.results)


def test_identifiers_and_dates_that_step_rm_takes_are_never_read(cars):
    wide = cars.assign(id=[f"c{k}" for k in range(60)], sold=pd.Timestamp("2020-01-01"))
    model = with_lm(tolerant(wide).step_rm("id", "sold"), wide)
    assert_series_equal(model.predict(cars), with_lm(tolerant(cars), cars).predict(cars))


@pytest.mark.parametrize("first", ["unknown", "novel"])
def test_new_and_missing_labels_get_their_levels_in_either_order(cars, next_month, first):
    steps = pe.recipe("price ~ .", cars)
    for name in (first, {"unknown": "novel", "novel": "unknown"}[first]):
        steps = getattr(steps, f"step_{name}")("make")
    baked = pe.bake(pe.prep(steps), next_month)
    assert baked["make"].tolist() == ["audi", "new", "unknown", "kia", "new", "new"]
    assert "price" not in baked
    assert with_lm(steps.step_dummy("make"), cars).predict(next_month).notna().all()


def test_a_new_label_that_a_file_turned_into_a_number_is_still_new(cars):
    model = with_lm(tolerant(cars), cars)
    assert_series_equal(model.predict(cars.assign(make=500)), model.predict(cars.assign(make="x")))


def test_a_label_that_no_step_places_is_named(cars, next_month):
    steps = pe.recipe("price ~ .", cars).step_dummy("make")
    with pytest.warns(pe.PyensembleWarning, match="in 3 of 6 rows: 'tata', 'byd'"):
        assert steps.prep().bake(next_month)["make_kia"].isna().sum() == 4
    cars["make"] = pe.factor(cars["make"])
    with pytest.raises(pe.DataError, match=r"'tata', 'byd'.*unseen='missing'.*step_novel"):
        with_lm(steps, cars).predict(next_month)


def test_members_have_the_calls_recipe_or_their_own(cars, next_month):
    own = pe.recipe("price ~ age + km", cars).step_pca("age", "km", num_comp=1)
    members = {
        "shared": "lm",
        "own": pe.caret_model_spec("lm", recipe=own),
        "plain": pe.caret_model_spec("lm", columns=["km"]),
    }
    models = pe.caret_list(tolerant(cars), data=cars, tune_list=members, **QUICK)
    names = {name: model.coef().index[1:].tolist() for name, model in models.items()}
    assert names == {
        "shared": ["age", "km", "make_fiat", "make_kia", "make_other"],
        "own": ["PC1"],
        "plain": ["km"],
    }
    assert pe.var_imp(models["own"], scale=False).index.tolist() == ["PC1"]
    assert list(models["own"].recipe.bake(next_month)) == ["PC1"]
    stack = pe.caret_stack(models, method="nnls", n_jobs=1, rng=1)
    assert stack.predict(next_month).notna().all()


def test_a_recipe_written_again_finds_its_cached_fits(cars, tmp_path):
    first = with_lm(tolerant(cars), cars, cache_dir=tmp_path)
    entries = sorted(tmp_path.rglob("*"))
    assert_frame_equal(with_lm(tolerant(cars), cars, cache_dir=tmp_path).results, first.results)
    assert sorted(tmp_path.rglob("*")) == entries
    with_lm(tolerant(cars).step_log("km"), cars, cache_dir=tmp_path)
    assert len(list(tmp_path.rglob("*"))) == 2 * len(entries)


@pytest.mark.slow
def test_worker_processes_give_the_same_model(cars):
    arguments = QUICK | {"method": LinearRegression(), "pre_process": PCA(3)}
    alone = pe.train(tolerant(cars), cars, **arguments)
    shared = pe.train(tolerant(cars), cars, **(arguments | {"n_jobs": 2}))
    assert_frame_equal(shared.pred, alone.pred)


@pytest.mark.slow
def test_a_saved_model_scores_new_and_missing_labels_in_a_fresh_process(cars, next_month, tmp_path):
    model = with_lm(tolerant(cars), cars)
    pe.save(model, tmp_path / "model.pe")
    next_month.to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import pandas as pd, pyensemble as pe, sys\n"
        "print(*pe.load(sys.argv[1] + '/model.pe').predict(pd.read_csv(sys.argv[1] + '/new.csv')))"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, check=True)
    scored = np.array(done.stdout.split(), float)
    assert np.isfinite(scored).all()
    assert_allclose(scored, model.predict(next_month))


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_center("agee"), "Step 1 .*step_center.*'agee'.*'age'"),
        (lambda r: r.step_center(pe.all_predictors()), "takes numbers, unlike 'make'"),
        (lambda r: r.step_dummy("age"), "takes factors or text, unlike 'age'"),
        (lambda r: r.step_normalize(pe.all_numeric()), r"uses the outcome.*-all_outcomes\(\)"),
        (lambda r: r.step_impute_knn("age", impute_with="price"), "uses the outcome"),
        (lambda r: r.step_rm("price"), "uses the outcome"),
        (lambda r: r.step_dummy("make", skip=True), "Leave skip out"),
        (lambda r: r.step_novel("make", new_level="kia"), "already has the level 'kia'"),
        (lambda r: r.step_log("age", offset=-5), r"leaves some in 'age'"),
        (lambda r: r.step_zv(pe.all_predictors), r"Call it: all_predictors\(\)"),
        (lambda r: r.step_other("make", 0.1), "settings go by keyword"),
        (lambda r: r.step_other("make", treshold=0.1), "no argument 'treshold'"),
        (lambda r: r.prep(), "before prep"),
    ],
)
def test_a_faulty_recipe_is_refused_before_any_fit(cars, add, message):
    with pytest.raises(pe.PyensembleError, match=message):
        with_lm(add(pe.recipe("price ~ .", cars)), cars)


def test_a_recipes_formula_only_lists_columns(cars):
    with pytest.raises(pe.ArgumentError, match="step_rm"):
        pe.recipe("price ~ . - km", cars)
    odd = cars.rename(columns={"km": "km (+/-)"})
    assert pe.recipe("price ~ `km (+/-)` + .", odd).summary()["variable"][0] == "km (+/-)"


def test_carets_steps_beside_a_recipe_are_refused_or_as_in_r_ignored(cars):
    with pytest.raises(pe.ArgumentError, match="R ignores pre_process"):
        with_lm(tolerant(cars), cars, pre_process="scale")
    with pe.config_context(as_r=True), pytest.warns(pe.PyensembleWarning, match="ignored"):
        model = with_lm(tolerant(cars), cars, pre_process="scale")
    assert_series_equal(model.coef(), with_lm(tolerant(cars), cars).coef())


def test_printouts_name_each_steps_columns(cars):
    steps = tolerant(cars).step_zv(pe.all_numeric(), -pe.all_outcomes())
    assert "Zero variance filter: all_numeric(), -all_outcomes()" in str(steps)
    assert "Pooling of rare levels: 'make'" in str(steps.prep())


# Transformers


@pytest.mark.parametrize(
    "steps",
    [
        [SelectKBest(f_regression, k=1)],
        [StandardScaler(), PCA(1)],
        [make_pipeline(StandardScaler(), SelectKBest(f_regression, k=1))],
    ],
)
def test_held_out_predictions_are_those_of_scikit_learns_pipeline(cars, steps):
    x, y = cars[["age", "km"]], cars["price"]
    model = with_lm(x, y, pre_process=steps)
    folds = [(fold.train, fold.held_out) for fold in model.folds.folds]
    expected = cross_val_predict(make_pipeline(*steps, LinearRegression()), x, y, cv=folds)
    assert_allclose(model.pred["pred"].sort_index(), expected)


def test_selection_from_pure_noise_scores_by_chance():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(80, 5000)), np.resize(["a", "b"], 80)
    arguments = QUICK | {"method": "lda", "tr_control": pe.train_control("cv", 10)}
    inside = pe.train(x, y, pre_process=SelectKBest(k=20), **arguments)
    before = pe.train(SelectKBest(k=20).fit_transform(x, y), y, **arguments)
    assert 0.35 < inside.results["Accuracy"][0] < 0.65
    assert before.results["Accuracy"][0] > 0.85


def test_the_list_runs_in_its_order_and_the_grid_sees_what_is_left(cars):
    cars.loc[::9, "age"] = np.nan
    select = SelectKBest(f_regression, k=3)
    with pytest.raises(pe.DataError, match=r"SelectKBest cannot take missing.*'age' \(7\)"):
        with_lm("price ~ .", cars, pre_process=[select, "medianImpute"])
    for imputer in ("medianImpute", SimpleImputer()):
        model = pe.train("price ~ .", cars, ntree=5, pre_process=[imputer, select], **QUICK)
        assert model.results["mtry"].tolist() == [2, 3]
        assert model.transformers[-1].get_support().sum() == 3
        assert model.predict(cars).notna().all()
    assert not hasattr(select, "scores_")


def test_carets_steps_may_still_come_from_a_generator(cars):
    assert with_lm("price ~ .", cars, pre_process=iter(["center"])).steps == ("center",)


def test_an_encoder_applies_its_own_rule_to_new_levels(cars, next_month):
    x, y = cars.drop(columns="price"), cars["price"]
    for encoder in (OneHotEncoder(handle_unknown="ignore"), TargetEncoder()):
        by_column = make_column_transformer((encoder, ["make"]), remainder="passthrough")
        model = with_lm(x, y, pre_process=by_column)
        assert model.predict(next_month.dropna()).notna().all()


def test_a_row_that_a_transformer_cannot_take_stays_missing(cars):
    model = pe.train(
        "price ~ .", cars, method="rpart", tune_grid={"cp": 0}, pre_process=PCA(2), **QUICK
    )
    with pytest.warns(pe.PyensembleWarning, match="1 of 3 rows could not be predicted"):
        made = model.predict(cars.head(3).assign(km=[1, np.nan, 2]))
    assert made.isna().tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("given", "message"),
    [(PCA, "instance"), (LinearRegression(), "no scikit-learn transformer"), (PCA(9), "PCA, in")],
)
def test_what_cannot_preprocess_is_refused(cars, given, message):
    with pytest.raises(pe.PyensembleError, match=message):
        with_lm("price ~ .", cars, pre_process=given)


# New levels


def test_unseen_levels_are_missing_values_to_models_lists_and_stacks(cars, next_month, monkeypatch):
    monkeypatch.setattr(new_rows, "_CHUNK_ROWS", 4)
    new = next_month.dropna()
    blanked = new.assign(make=new["make"].where(new["make"].isin(cars["make"])))
    tree = pe.caret_model_spec("rpart", tune_grid={"cp": 0})
    models = pe.caret_list("price ~ .", cars, method_list=["lm", tree], **QUICK)
    stacking = {"method": "lm", "n_jobs": 1, "rng": 1}
    for model in (
        *models.values(),
        models,
        pe.caret_stack(models, **stacking),
        pe.caret_stack(models, original_features=["make"], **stacking),
        pe.fit("price ~ .", data=cars, method="lm"),
    ):
        with pytest.warns(pe.PyensembleWarning) as caught:
            made = model.predict(new, unseen="missing")
        assert len(caught) == 1
        assert "'tata', 'byd' in 'make' (3 of 5 rows)" in str(caught[0].message)
        with collected_warnings():
            assert made.equals(model.predict(blanked))
        assert pd.DataFrame(made).iloc[[0, 2]].notna().all(axis=None)
    with pytest.warns(pe.PyensembleWarning, match="'tata'"):
        band = pe.caret_stack(models, **stacking).predict(new, se=True, unseen="missing")
    assert band["lwr"].notna().tolist() == [True, False, True, False, False]
    with pytest.raises(pe.ArgumentError, match="unseen"):
        models.predict(new, unseen="drop")


def test_cross_val_score_gives_a_number_where_a_fold_has_a_new_level(cars):
    cars.loc[0, "make"] = "tata"
    model = pe.SuperLearnerRegressor(
        ["lm", "null"], cv=3, n_jobs=1, random_state=1, unseen="missing"
    )
    with pytest.warns(pe.PyensembleWarning, match="'tata' in 'make'.*commonest level"):
        scores = cross_val_score(model, cars.drop(columns="price"), cars["price"], cv=KFold(3))
    assert (scores > 0.5).all()


@pytest.mark.parametrize("as_formula", [True, False])
def test_memory_follows_the_width_of_the_dummies(monkeypatch, as_formula):
    codes = pd.Categorical(np.arange(600) % 300)
    data = pd.DataFrame({"code": codes, "y": np.sqrt(np.arange(600))})
    given = ("y ~ .", data) if as_formula else (data[["code"]], data["y"])
    model = with_lm(*given, tr_control=pe.train_control("none"))
    many = data.sample(10_000, replace=True, random_state=0)
    whole = model.predict(many)
    monkeypatch.setattr(fit, "_CELLS_AT_ONCE", 100_000)
    tracemalloc.start()
    batched = model.predict(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_series_equal(batched, whole)
    assert peak < 10_000 * 300 * 8 / 4
