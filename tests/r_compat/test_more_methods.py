"""ranger, earth, C5.0, kknn and the relatives of lm, from files that R wrote."""

import numpy as np
import pytest

import pyensemble as pe
from pyensemble.core.errors import ArgumentError, PyensembleError
from r_compat.rds.values import RValue
from tests.r_compat.saved_models import expected, imported, new_rows, saved, without, workspace
from tests.support.r_models import predicted

FILES = ("ranger", "earth", "small", "c50", "kknn", "caret_2018")
NOT_PREDICTED = ("expected", "new", "votes", "refused")
MODELS = [
    (file, name)
    for file in FILES
    for name in workspace(file).names
    if not name.startswith(NOT_PREDICTED)
]
# These store nothing that the training rows could be compared with.
UNCHECKED = (("c50", "holed"), ("caret_2018", "glmnet"), ("caret_2018", "ranger_three"))


def assert_same(model, file, name):
    ours = predicted(model, new_rows(file))
    np.testing.assert_allclose(ours, expected(file, name), rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("ranger", "ordered"),
        ("earth", "earth_three"),
        ("small", "enet_y"),
        ("c50", "boosted"),
        ("kknn", "two"),
        ("caret_2018", "ranger_y"),
    ],
)
def test_predicts_as_r(file, name):
    assert_same(imported(saved(file, name)), file, name)


@pytest.mark.slow
@pytest.mark.parametrize(("file", "name"), MODELS)
def test_predicts_as_r_before_and_after_saving(file, name, tmp_path):
    if (file, name) in UNCHECKED:
        with pytest.warns(pe.PyensembleWarning, match="Nothing could be compared"):
            model = imported(saved(file, name))
    else:
        model = imported(saved(file, name))
        assert {check[1] for check in model.import_checks} & {"match", "consistent"}
    assert_same(model, file, name)
    pe.save(model, tmp_path / "model")
    assert_same(pe.load(tmp_path / "model"), file, name)
    assert str(model.printout()) and model.summary() is not None


def test_a_forest_of_votes_gives_rs_labels():
    labels = imported(saved("ranger", "votes")).predict(new_rows("ranger"))
    assert labels.tolist() == workspace("ranger")["expected"]["votes"].texts()


@pytest.mark.parametrize("name", ["regression", "probability", "xy"])
def test_ranger_without_caret(name):
    with pytest.warns(pe.PyensembleWarning, match="Nothing could be compared"):
        model = imported(saved("ranger_bare", name))
    assert_same(model, "ranger_bare", name)


def test_kknn_warns_of_ties_that_the_file_cannot_settle():
    model = saved("kknn", "refused_ties")
    without(model["finalModel"], "fitted.values")
    with pytest.warns(pe.PyensembleWarning, match="equally far away"):
        imported(model)


def test_pda_does_not_print_the_class_means_that_r_did_not_keep():
    assert "Group means" not in str(imported(saved("small", "pda_three")).printout())


@pytest.mark.parametrize(
    ("file", "name", "reason"),
    [
        ("earth", "refused_glm", "scale of the link"),
        ("small", "refused_family", "family Poisson"),
        ("c50", "refused_fuzzy", "fuzzyThreshold"),
        ("kknn", "refused_kernel", "kernel rank"),
        ("kknn", "refused_ordered", "ordered factor"),
        ("kknn", "refused_ties", "equally far away"),
    ],
)
def test_options_that_are_refused(file, name, reason):
    with pytest.raises(ArgumentError, match=reason):
        imported(saved(file, name))


def altered(file, name, path, value):
    """The model with the first number of one part of its learner replaced."""
    model = saved(file, name)
    part = model["finalModel"]
    for key in path:
        part = part[key]
    part.data = np.append(value, part.data[1:]).astype(part.data.dtype)
    return model


@pytest.mark.parametrize("value", [-1, 1e6])
@pytest.mark.parametrize(
    ("file", "name", "path"),
    [
        ("ranger", "ranger_y", ("forest", "child.nodeIDs", 0, 0)),
        ("ranger", "ranger_y", ("forest", "child.nodeIDs", 1, 1)),
        ("ranger", "ranger_y", ("forest", "split.varIDs", 2)),
        ("ranger", "ranger_two", ("forest", "class.values")),
        ("earth", "earth_y", ("selected.terms",)),
        ("small", "enet_y", ("allset",)),
        ("small", "glmboost_y", ("mstop", "environment", "xselect")),
    ],
)
def test_a_position_out_of_range_is_refused(file, name, path, value):
    with pytest.raises(ArgumentError, match="damaged"):
        imported(altered(file, name, path, value))


@pytest.mark.parametrize(
    ("file", "name", "path"),
    [
        ("ranger", "ranger_y", ("forest", "split.values", 0)),
        ("ranger", "partition", ("predictions",)),
        ("earth", "earth_two", ("glm.coefficients",)),
        ("small", "lasso_y", ("mu",)),
        ("kknn", "y", ("data", "a")),
        ("small", "rlm_y", ("coefficients",)),
        ("small", "lmStepAIC_y", ("coefficients",)),
        ("small", "pda_two", ("fit", "coefficients")),
        ("small", "glmboost_two", ("offset",)),
    ],
)
def test_the_check_notices_an_altered_number(file, name, path):
    with pytest.raises(PyensembleError, match="disagrees with what R stored"):
        imported(altered(file, name, path, 77))


@pytest.mark.parametrize(
    ("name", "old", "new", "error"),
    [
        ("tree_three", 'forks="3"', 'forks="9"', "damaged"),
        ("tree_three", 'att="a"', 'att="f"', "damaged"),
        ("tree_three", 'att="a"', 'att="absent"', "'absent'"),
        ("tree_three", 'freq="', 'freq="1,', "damaged"),
        ("tree_three", 'entries="1"', 'entries="2"', "damaged"),
        ("rules_three", 'conds="', 'conds="99999999', "damaged"),
        ("rules_three", 'cover="', 'cover="-', "damaged"),
        ("rules_three", 'cover="', 'cover="1', "disagrees"),
    ],
)
def test_altered_model_text_of_c50(name, old, new, error):
    model = saved("c50", name)
    text: RValue = model["finalModel"][name.partition("_")[0]]
    assert old in text.data[0]
    text.data = [text.data[0].replace(old, new, 1)]
    with pytest.raises(PyensembleError, match=error):
        imported(model)
