"""What `fit` and the reading of models do apart from their numbers."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import pyensemble as pe
from tests.support.figures import legend_names, row_names

IRIS = pe.datasets.load_iris()
TWO = IRIS.iloc[50:].assign(Species=lambda d: d["Species"].cat.remove_unused_categories())
HOLES = IRIS.assign(**{"Sepal.Width": IRIS["Sepal.Width"].mask(IRIS.index < 3)})
CV = pe.train_control("cv", number=3)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "randomforest"}, "randomForest"),
        ({"method": "class"}, 'method="rpart"'),
        ({"method": "nnet"}, "no default for 'size'"),
        ({"method": "lda", "pre_process": "scale"}, "argument of pe.train"),
        ({"method": "rpart", "minspilt": 3}, "minsplit"),
        ({"method": "rpart", "xval": [1, 2]}, "a fold for each"),
        ({"method": "rpart", "subset": [-1]}, "positions from 0 to 99"),
        ({"method": "lda", "weights": "Sepal.Width"}, "cannot use case weights"),
        ({"method": "rpart", "weights": "w"}, "names no column"),
        ({"method": "glm"}, 'family="binomial"'),
    ],
)
def test_slips_are_named(arguments, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.fit("Species ~ .", TWO, **arguments)


def test_trees_refuse_interactions():
    with pytest.raises(pe.ArgumentError, match="no interactions"):
        pe.fit("Species ~ Sepal.Width * Petal.Width", IRIS, method="rpart")


def test_each_function_treats_missing_values_as_in_r():
    with pytest.warns(pe.PyensembleWarning, match="left out 3 of 150 rows.*Sepal.Width"):
        line = pe.fit("Sepal.Length ~ .", HOLES, method="lm")
    assert "3 observations deleted" in repr(line)
    assert list(line.predict().index) == list(range(3, 150))
    with pytest.warns(pe.PyensembleWarning, match="3 of 150 rows could not be predicted"):
        assert line.predict(HOLES, interval="confidence").isna().sum().tolist() == [3, 3, 3]
    assert len(pe.fit("Species ~ .", HOLES, method="rpart").predict()) == 150
    with pytest.raises(pe.DataError, match="refuses missing values"):
        pe.fit("Species ~ .", HOLES, method="rpart", na_action="fail")


def test_lm_drops_the_levels_that_no_row_has():
    line = pe.fit("Sepal.Length ~ Species", IRIS.iloc[50:], method="lm")
    assert list(line.coef().index) == ["(Intercept)", "Speciesvirginica"]


def test_abbreviations_need_the_switch():
    with pe.config_context(as_r=True):
        assert len(pe.fit("Species ~ .", IRIS, method="rpart", maxd=1).cp_table) == 2
    with pytest.raises(pe.PyensembleError, match="maxd"):
        pe.fit("Species ~ .", IRIS, method="rpart", maxd=1)


def test_unknown_types_and_options_are_refused():
    line = pe.fit("Sepal.Length ~ .", IRIS, method="lm")
    with pytest.raises(pe.ArgumentError, match="response"):
        line.predict(IRIS, "terms")
    with pytest.raises(pe.PyensembleError, match="interval"):
        line.predict(IRIS, intervall="confidence")
    with pytest.raises(pe.ArgumentError, match="no tree to prune"):
        line.prune(0.1)
    with pytest.raises(pe.ArgumentError, match="no coefficients"):
        pe.fit("Species ~ .", IRIS, method="rpart").coef()


def test_a_saved_fit_reads_and_joins_analyses(tmp_path):
    tree = pe.fit("Species ~ .", IRIS, method="rpart", rng=1)
    pe.save(tree, tmp_path / "tree.pyens")
    loaded = pe.load(tmp_path / "tree.pyens")
    assert repr(loaded.printcp()) == repr(tree.printcp())
    assert repr(loaded.summary()) == repr(tree.summary())
    assert "Petal.Width" in repr(pe.var_imp(loaded))


def test_a_glm_says_which_class_it_models():
    model = pe.train("Species ~ Petal.Width", TWO, method="glm", tr_control=CV, n_jobs=1)
    for shown in (model, model.summary(), model.printout()):
        assert "probability of 'virginica', not of 'versicolor'" in repr(shown)
    direct = pe.fit("Species ~ Petal.Width", TWO, method="glm", family="binomial")
    pd.testing.assert_series_equal(model.coef(), direct.coef())


def test_a_model_without_its_rows_still_has_a_summary():
    control = pe.train_control("none", return_data=False)
    model = pe.train("Sepal.Length ~ .", IRIS, method="lm", tr_control=control)
    assert "Multiple R-squared: 0.8673" in repr(model.summary())
    with pytest.raises(pe.ArgumentError, match="return_data"):
        model.as_statsmodels()


def test_a_stack_shows_its_meta_learner():
    pe.set_seed(1)
    models = pe.caret_list("Sepal.Length ~ .", IRIS, method_list=["lm", "knn"], n_jobs=1)
    linear = pe.caret_stack(models, method="lm", n_jobs=1)
    assert list(linear.coef().index) == ["(Intercept)", "lm", "knn"]
    tuned = pe.caret_stack(models, method="knn", tune_grid={"k": [7, 23]}, n_jobs=1)
    table = repr(tuned).partition("Meta-learner's tuning:")[2].split("\n\n")[1]
    assert [line.split()[0] for line in table.split("\n")] == ["k", "7", "23"]


def test_names_stay_text_in_a_notebook():
    data = IRIS.rename(columns={"Petal.Length": "<b>$x$"})
    markup = pe.fit("Species ~ .", data, method="rpart")._repr_html_()
    assert "&lt;b&gt;<span>$</span>x" in markup


def test_a_drawn_tree_has_every_branch_and_node():
    tree = pe.fit("Species ~ .", IRIS, method="rpart", rng=1)
    texts = [text.get_text() for text in tree.plot().axes[0].texts]
    assert len(texts) == 9
    assert {"Petal.Length\n< 2.45", "Petal.Width\n≥ 1.75", "virginica\n98%, n = 46"} <= set(texts)
    drawn = tree.plot("cp").axes[0].lines[0].get_ydata()
    assert list(drawn) == list(tree.cp_table["xerror"])


@pytest.mark.slow
def test_forests_paths_and_boosters_have_their_figures():
    forest = pe.fit("Species ~ .", IRIS, method="randomForest", ntree=20, rng=1)
    assert legend_names(forest.plot().axes[0]) == ["OOB", *IRIS["Species"].cat.categories]
    path = pe.fit(IRIS.iloc[:, 1:4], IRIS["Sepal.Length"], method="glmnet")
    assert sorted(legend_names(path.plot().axes[0])) == sorted(IRIS.columns[1:4])
    boosted = pe.fit("Sepal.Length ~ .", IRIS, method="gbm", distribution="gaussian", rng=1)
    axes = boosted.plot().axes[0]
    assert row_names(axes)[0] == "Petal.Length"
    assert np.isclose(sum(bar.get_width() for bar in axes.patches), 100)
