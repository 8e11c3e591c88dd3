"""What holds for all plots."""

import itertools
import pickle

import matplotlib
import nbformat
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from nbclient import NotebookClient
from sklearn.naive_bayes import GaussianNB

import pyensemble as pe
from pyensemble.plots.canvas import short_names

pytestmark = pytest.mark.slow

# Typesetting this raises, so a figure that can be drawn has left it alone.
MATHS = r"$\no^$"
NAMES = [MATHS, "_first", "long " * 9 + "one" + " long" * 9, "long " * 9 + "two" + " long" * 9]

ONE_PANEL = {
    "profile": lambda s, x, **ax: s.models[MATHS].plot(**ax),
    "scores": lambda s, x, **ax: s.plot(**ax),
    "box": lambda s, x, **ax: pe.resamples(s.models).plot("box", "ROC", differences=True, **ax),
    "scatter": lambda s, x, **ax: pe.resamples(s.models).plot("scatter", **ax),
    "correlations": lambda s, x, **ax: pe.plot_correlations(s, x, **ax),
    "roc": lambda s, x, **ax: pe.plot_roc(s, x, **ax),
    "calibration": lambda s, x, **ax: pe.plot_calibration(s, **ax),
    "weights": lambda s, x, **ax: pe.plot_weights(s, **ax),
    "importance": lambda s, x, **ax: pe.plot_importance(s, x, **ax),
    "gains": lambda s, x, **ax: pe.plot_subset_gains(
        pe.MappedClassifier(GaussianNB(), MATHS).fit(x.iloc[:, :2], x["y"]),
        x.iloc[:, :2],
        x["y"],
        **ax,
    ),
}
MANY_PANELS = {
    "splom": lambda s, x: pe.resamples(s.models[:3]).plot("splom"),
    "autoplot": lambda s, x: pe.autoplot(s, xvars=[MATHS], show_class_id=1),
}


@pytest.fixture(scope="module")
def awkward(sonar):
    data = sonar[["V11"]].assign(
        **{MATHS: (sonar["V36"] > 0.3).map({True: MATHS, False: "_b"}).astype("category")},
        y=sonar["Class"].cat.rename_categories([MATHS, "_rock"]),
    )
    tuned = pe.mapped("glm", {MATHS: None, "_by": MATHS})
    members = dict(zip(NAMES, [tuned, "lda", "glm", "rpart"], strict=True))
    models = pe.caret_list(data.iloc[:, :2], data["y"], tune_list=members, rng=1, n_jobs=1)
    return pe.caret_ensemble(models, rng=1, n_jobs=1), data


def laid_out(figure):
    figure.draw_without_rendering()
    return figure


def touches(texts):
    boxes = [text.get_window_extent() for text in texts]
    return any(a.overlaps(b) for a, b in itertools.pairwise(boxes))


@pytest.mark.parametrize("name", [*ONE_PANEL, *MANY_PANELS])
@pytest.mark.filterwarnings("error")
def test_names_stay_text_on_the_page_and_no_global_state_moves(awkward, name):
    settings = dict(matplotlib.rcParams)
    pe.set_seed(1)
    figure = laid_out((ONE_PANEL | MANY_PANELS)[name](*awkward))
    assert pe.runif(1) == pe.runif(1, rng=1)
    assert dict(matplotlib.rcParams) == settings
    assert any(MATHS in text.get_text() for text in figure.findobj(Text))
    page, content = figure.bbox_inches.padded(0.02), figure.get_tightbbox()
    assert page.contains(*content.min) and page.contains(*content.max)


@pytest.mark.parametrize("name", ONE_PANEL)
def test_a_plot_goes_into_the_given_axes(awkward, name):
    figure = pyplot.figure()
    ax = figure.subfigures(1, 2)[1].subplots()
    assert ONE_PANEL[name](*awkward, ax=ax) is figure
    assert ax.has_data()
    assert pyplot.get_fignums() == [figure.number]


def test_legends_keep_names_that_start_with_an_underscore(awkward):
    figure = pickle.loads(pickle.dumps(pe.plot_calibration(awkward[0])))
    assert figure.axes[0].get_legend().get_texts()[1].get_text() == "_first"


@pytest.mark.parametrize("own_axes", [False, True])
def test_many_names_do_not_collide(regression, own_axes):
    many = pe.as_caret_list({f"model {k}": regression.models["lm"] for k in range(40)})
    figure = laid_out(many.plot(ax=pyplot.subplot() if own_axes else None))
    assert not touches(figure.axes[0].get_yticklabels())


def test_shortened_names_stay_distinct():
    one, two, *twins = short_names([*NAMES[2:], "a\nb", "a b"])
    assert "one" in one and "two" in two and max(len(one), len(two)) <= 32
    assert twins == ["a b [1]", "a b [2]"]


@pytest.mark.slow
def test_a_notebook_shows_each_figure_once(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    setup = "import pandas as pd\nfrom pyensemble.plots.contributions import draw_bars\n"
    draw = "draw_bars(pd.DataFrame([1.0]), 'x'"
    cells = [
        f"{setup}{draw})",
        f"figure = {draw})",
        f"import matplotlib.pyplot as plt\n{draw}, plt.subplot())",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, kernel_name="python3").execute()
    shown = [["image/png" in out.get("data", ()) for out in c.outputs] for c in notebook.cells]
    assert [sum(images) for images in shown] == [1, 1, 1]
