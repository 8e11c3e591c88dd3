import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn.linear_model import Ridge

import pyensemble as pe
from pyensemble.plots.mapped import plot_gain_histograms, plot_subset_gains
from tests.support.regions import regions


@pytest.fixture(autouse=True)
def _without_windows():
    pyplot.switch_backend("Agg")
    yield
    pyplot.close("all")


def test_histograms_count_all_results_and_the_significant_ones():
    results = pd.DataFrame(
        {
            "learner": ["svr", "svr", "svr", "tree"],
            "delta_r2": [0.5, 0.2, -3.0, 0.0],
            "pvalue": [0.01, 0.2, 0.04, 0.9],
        }
    )
    panels = plot_gain_histograms(results).axes
    assert [sum(bar.get_height() for bar in panel.patches) for panel in panels] == [3, 2, 1, 0]


def test_subset_gains_show_both_scores_of_the_largest_subsets_and_keep_labels_as_text():
    x, y = regions()
    x["region"] = x["region"].cat.rename_categories(lambda name: f"$\\{name}$")
    table = pe.MappedRegressor(Ridge(), "region", random_state=0).fit(x, y).subset_table(x, y)
    figure = plot_subset_gains(table, most=2)
    figure.canvas.draw()
    shown = table.nlargest(2, "size").sort_values("gain")
    _, unmapped, mapped = figure.axes[0].collections
    assert mapped.get_offsets()[:, 0].tolist() == shown["score"].tolist()
    assert unmapped.get_offsets()[:, 0].tolist() == shown["unmapped_score"].tolist()


def test_a_table_without_scores_is_refused():
    table = pe.MappedRegressor(Ridge(), "region").fit(*regions()).subset_table()
    with pytest.raises(pe.DataError, match=r"subset_table\(X, y\)"):
        plot_subset_gains(table)
