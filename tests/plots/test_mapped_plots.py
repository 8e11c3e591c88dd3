import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, max_error, r2_score, roc_auc_score

import pyensemble as pe
from pyensemble.plots.subsets import draw_gain_histograms
from tests.support.figures import marked_lines, row_names
from tests.support.regions import regions

X, Y = regions()
NEW, NEW_Y = regions(seed=1)
ONCE = pe.train_control("none", class_probs=True)


def scores_by_region(figure):
    axes = figure.axes[0]
    unmapped, mapped = (points[:, 0] for points in marked_lines(axes))
    names = [label.split()[2] for label in row_names(axes)]
    return dict(zip(names, zip(unmapped, mapped, strict=True), strict=True))


def test_histograms_count_all_results_and_the_significant_ones():
    results = pd.DataFrame(
        {
            "learner": ["svr", "svr", "svr", "tree"],
            "delta_r2": [0.5, 0.2, -3.0, 0.0],
            "pvalue": [0.01, 0.2, 0.04, 0.9],
        }
    )
    panels = draw_gain_histograms(results, 0.05).axes
    assert [sum(bar.get_height() for bar in panel.patches) for panel in panels] == [3, 2, 1, 0]


def test_an_estimator_shows_both_scores_of_its_largest_subsets():
    model = pe.MappedRegressor(Ridge(), "region", random_state=0).fit(X, Y)
    table = model.subset_table(X, Y)
    shown = table.nlargest(2, "size").sort_values("gain", ascending=False)
    for given in ([model, X, Y], [table]):
        scores = scores_by_region(pe.plot_subset_gains(*given, top=2))
        assert list(scores) == shown.index.tolist()
        assert_allclose(list(scores.values()), shown[["unmapped_score", "score"]])


@pytest.mark.parametrize(
    ("scoring", "name"),
    [(None, "R²"), (make_scorer(max_error, greater_is_better=False), "neg_max_error")],
)
def test_the_axis_names_a_tables_score(scoring, name):
    model = pe.MappedRegressor(Ridge(), "region").fit(X, Y)
    figure = pe.plot_subset_gains(model.subset_table(NEW, NEW_Y, scoring=scoring))
    assert figure.axes[0].get_xlabel() == f"Held-out {name}"


def test_a_mapped_method_is_compared_with_the_plain_one():
    both = [pe.train(X, Y, method=m, tr_control=ONCE) for m in ("lm", pe.mapped("lm", "region"))]
    scores = scores_by_region(pe.plot_subset_gains(both[1], NEW, NEW_Y))
    for region, rows in NEW.groupby("region", observed=True):
        assert_allclose(
            scores[region], [r2_score(NEW_Y[rows.index], m.predict(rows)) for m in both]
        )


def test_a_mapped_meta_learner_is_scored_by_its_probabilities():
    y, new_y = (
        (v + np.resize([-2, 2], len(v)) > 0).map({True: "up", False: "down"}) for v in (Y, NEW_Y)
    )
    models = pe.caret_list(X, y, method_list=["glm", "lda"], rng=1, n_jobs=1)
    both = [pe.caret_stack(models, method=m, rng=1) for m in ("lda", pe.mapped("lda", "region"))]
    scores = scores_by_region(pe.plot_subset_gains(both[1], NEW, new_y, scoring="roc_auc"))
    rows = NEW[NEW["region"] == "north"]
    expected = [roc_auc_score(new_y[rows.index], stack.predict(rows)["up"]) for stack in both]
    assert_allclose(scores["north"], expected)


def test_mistakes_are_explained():
    estimator = pe.MappedRegressor(Ridge(), "region").fit(X, Y)
    model, strict, plain = (
        pe.train(X, Y, method=method, tr_control=ONCE)
        for method in (pe.mapped("lm", "region"), pe.mapped("lm", "region", fallback="raise"), "lm")
    )
    for message, given in {
        r"subset_table\(X, y\)": [estimator.subset_table()],
        "pass newdata and y": [estimator],
        "was trained on": [model, X, Y],
        "no model of all rows": [strict, NEW, NEW_Y],
        "has no subsets": [plain, NEW, NEW_Y],
    }.items():
        with pytest.raises(pe.PyensembleError, match=message):
            pe.plot_subset_gains(*given)
