"""Other people's code: what needs `trusted`, what can be left out, and what cannot be saved."""

import ast
import enum
import pickle
import sys
import threading
from collections import namedtuple
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, RepeatedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import Bunch

import pyensemble as pe
from pyensemble.methods import registry
from tests.storage import own_code
from tests.storage.specimens import (
    NUMBERS,
    SERIAL,
    assert_same_outputs,
    control,
    fitted,
    outputs,
    specimen,
    trained,
    training_rows,
)

OWN = "tests.storage.own_code"
Colour = enum.Enum("Colour", "RED BLUE")
Point = namedtuple("Point", "x y")


@dataclass(frozen=True, slots=True)
class Slotted:
    size: int


def demanded(path):
    """The list that the error tells the user to pass."""
    with pytest.raises(pe.StorageError, match="not trusted by default") as caught:
        pe.load(path)
    return ast.literal_eval(str(caught.value).partition("trusted=")[2].removesuffix("."))


def by_columns():
    numbers = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p))
    steps = make_column_transformer((OneHotEncoder(), ["bed"]), (numbers, pd.Index(NUMBERS)))
    return make_pipeline(steps, LogisticRegression())


def xgboost_classifier():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=2, n_jobs=1)


@pytest.mark.parametrize(
    "make",
    [
        by_columns,
        lambda: make_pipeline(
            make_column_transformer(("passthrough", make_column_selector(dtype_include=np.number))),
            LogisticRegression(),
        ),
        lambda: RandomForestClassifier(3),
        lambda: GradientBoostingClassifier(n_estimators=2),
        lambda: HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=3),
        lambda: CalibratedClassifierCV(LinearSVC(), cv=2),
        lambda: GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=2),
        xgboost_classifier,
    ],
)
def test_a_foreign_member_loads_with_the_names_that_the_error_lists(make, path):
    model = trained(make(), "binary", tr_control=control("binary", method="none"))
    pe.save(model, path)
    try:
        loaded = pe.load(path)
    except pe.StorageError:
        loaded = pe.load(path, trusted=demanded(path))
    assert_same_outputs(outputs(loaded), outputs(model))
    assert repr(loaded) == repr(model)


def test_scikit_learns_own_estimators_and_splitters_need_no_trust(reloaded):
    splitter = RepeatedKFold(n_splits=2, n_repeats=1, random_state=1)
    pipeline = make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p), LogisticRegression())
    model = trained(pipeline, "binary", tr_control=control("binary", method=splitter))
    loaded = reloaded(model)
    assert_same_outputs(outputs(loaded), outputs(model))
    assert loaded.control.method.get_n_splits() == 2


def test_one_error_lists_all_that_predicting_needs_and_no_more(path):
    settings = control(summary_function=own_code.worst_error)
    spec = pe.mapped(own_code.ShiftedMean(), own_code.long_petals)
    pe.save(trained(spec, tr_control=settings, metric="Worst", maximize=False), path)
    assert demanded(path) == [f"{OWN}.ShiftedMean", f"{OWN}.long_petals"]
    with pytest.raises(pe.StorageError, match=rf"trusted=\['{OWN}.long_petals'\]"):
        pe.load(path, trusted=[own_code.ShiftedMean])
    assert pe.load(path, trusted=[own_code.ShiftedMean, f"{OWN}.long_petals"]).metric == "Worst"


def test_a_module_is_imported_only_if_trusted(path, tmp_path, monkeypatch):
    (tmp_path / "users_mappings.py").write_text("def halves(rows):\n    return rows.iloc[:, 0] > 6")
    monkeypatch.syspath_prepend(tmp_path)
    pe.save(fitted(pe.MappedRegressor(Ridge(), __import__("users_mappings").halves)), path)
    del sys.modules["users_mappings"]
    assert demanded(path) == ["users_mappings.halves"]
    assert "users_mappings" not in sys.modules
    assert len(pe.load(path, trusted="users_mappings.halves").estimators_) == 2
    del sys.modules["users_mappings"].halves
    with pytest.raises(pe.StorageError, match=r"users_mappings\.halves, which cannot be imported"):
        pe.load(path, trusted=["users_mappings.halves"])
    del sys.modules["users_mappings"]


def test_users_own_kinds_of_value(path):
    values = [Colour.BLUE, Point(1, 2), Slotted(3), partial(own_code.worst_error, lev=1)]
    pe.save(pe.caret_model_spec("lm", values=values), path)
    assert len(demanded(path)) == 4
    found = pe.load(path, trusted=[Colour, Point, Slotted, own_code.worst_error])
    assert repr(found.arguments["values"]) == repr(values)


@pytest.mark.parametrize("trusted", [True, None, [Ridge()]])
def test_trust_cannot_be_given_wholesale(trusted, path):
    with pytest.raises(pe.ArgumentError, match="trusted must list classes, functions"):
        pe.load(path, trusted=trusted)


def test_a_controls_own_code_is_not_needed_to_predict_print_or_stack(reloaded):
    model = specimen("own-control")
    loaded = reloaded(model)
    for copy in (loaded, reloaded(loaded), pickle.loads(pickle.dumps(loaded))):
        assert_same_outputs(outputs(copy), outputs(model))
        assert (repr(copy), repr(copy.control)) == (repr(model), repr(model.control))
    stacks = [pe.caret_ensemble({"a": m, "b": m}, **SERIAL) for m in (loaded, model)]
    assert_same_outputs(*map(outputs, stacks))


def test_reusing_a_control_without_its_code_says_what_to_trust(reloaded):
    model = specimen("own-control")
    with pytest.raises(pe.PyensembleError, match=rf"trusted=\['{OWN}.worst_error'\]"):
        trained("lm", tr_control=reloaded(model).control)
    restored = reloaded(model, own_code.TRUSTED).control
    assert restored.summary_function is own_code.worst_error
    assert "Worst" in trained("lm", tr_control=restored, metric="Worst", maximize=False).results


def test_a_lambda_in_a_control_is_left_out(reloaded):
    weights = np.ones(3)
    summary = partial(lambda w, data, lev=None, model=None: {"RMSE": w.sum()}, weights)
    model = trained("lm", tr_control=control(summary_function=summary), weights=np.ones(50))
    loaded = reloaded(model)
    assert_same_outputs(outputs(loaded), outputs(model))
    assert repr(loaded.control) == repr(model.control)
    with pytest.raises(pe.StorageError, match="Pass a new control"):
        loaded.control.summary_function(None)


def test_a_lambda_mapping_is_refused_by_its_member_and_with_the_fix(path):
    bent = trained(pe.mapped("lm", lambda rows: rows["Petal.Length"] > 4))
    with pytest.raises(pe.StorageError, match=r"A lambda .* top level of a module.*\['bent'\]"):
        pe.save(pe.as_caret_list({"plain": trained("lm"), "bent": bent}), path)
    assert not path.exists()


def test_a_bound_method_needs_trust_in_itself_and_in_its_class(path):
    pe.save(pe.caret_model_spec("lm", value=own_code.Halves().get_n_splits), path)
    assert demanded(path) == [f"{OWN}.Halves", f"{OWN}.Halves.get_n_splits"]
    assert pe.load(path, trusted=demanded(path)).arguments["value"]() == 2


def test_our_classes_are_never_left_to_skops_which_would_record_their_modules(path):
    with pytest.raises(pe.StorageError, match="holds a pyensemble object"):
        pe.save(pe.caret_model_spec("lm", value=Bunch(bins=pe.ColumnBins("a"))), path)


def test_a_local_class_a_lock_and_a_cycle_are_refused(path):
    class Local:
        pass

    cycle = []
    cycle.append(cycle)
    reasons = {"Local, defined inside": Local(), "lock is not plain": threading.Lock()}
    for reason, value in {**reasons, "contains itself": cycle}.items():
        with pytest.raises(pe.StorageError, match=rf"{reason}.*model\.arguments\['value'\]"):
            pe.save(pe.caret_model_spec("lm", value=value), path)


def test_a_registered_method_must_be_registered_again(path, monkeypatch):
    pe.register_method(own_code.MEDIAN)
    pe.save(trained("saved_median"), path)
    monkeypatch.setattr(registry, "_registered", {})
    with pytest.raises(pe.StorageError, match=r"'saved_median'\. Call pe\.register_method"):
        pe.load(path)
    pe.register_method(own_code.MEDIAN)
    assert pe.load(path).predict().iloc[0] == training_rows()["Sepal.Width"].median()


def test_a_registered_estimator_need_not_be(path, monkeypatch):
    pe.register_method(Ridge(), name="my_ridge", tune_grid={"alpha": [1.0, 9.0]})
    model = trained("my_ridge")
    pe.save(model, path)
    monkeypatch.setattr(registry, "_registered", {})
    assert repr(pe.load(path)) == repr(model)


@pytest.mark.parametrize("name", ["unregistered", "lm"])
def test_a_method_that_could_not_be_found_again_is_refused(name, path):
    with pytest.raises(pe.StorageError, match=rf"'{name}' is your own.*register_method"):
        pe.save(trained(replace(own_code.MEDIAN, name=name)), path)


def test_a_parameter_that_an_older_library_lacked_takes_its_default(reloaded):
    older = Ridge(alpha=2.0)
    del older.positive
    assert reloaded(older).get_params() == Ridge(alpha=2.0).get_params()


def test_tree_leaves_route_as_the_tree_did_without_holding_it(reloaded):
    generator = np.random.default_rng(1)
    x, new = generator.normal(size=(2, 200, 3)).round(1)
    y = x[:, 0] * x[:, 1] + x[:, 2]
    x[::7, 2] = new[::5, 2] = new[::9, 0] = np.nan
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=10, random_state=0).fit(x, y)
    new[1, tree.tree_.feature[0]] = tree.tree_.threshold[0]
    model = trained(pe.mapped("lm", pe.TreeLeaves(1)))
    leaves = reloaded(model).final_model.router.keys[0].model
    np.testing.assert_array_equal(type(leaves).of(tree.tree_).apply(new), tree.apply(new))


def test_a_selector_loads_with_its_score_function(reloaded):
    from sklearn.feature_selection import SelectKBest, f_regression

    selector = SelectKBest(f_regression, k=1).fit([[0, 1], [1, 0], [2, 2], [4, 0]], [0, 1, 2, 3])
    assert reloaded(selector).score_func is f_regression
