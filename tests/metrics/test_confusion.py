import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyensemble as pe
from tests.support.r_values import load_case

STORED = load_case("metrics")
TWO = STORED["frames"]["two"]


@pytest.mark.parametrize("name", STORED["confusion"])
def test_every_statistic_equals_carets(r_case, name):
    r = r_case("metrics")["confusion"][name]
    frame = r_case("metrics")["frames"][r["data"]]
    ours = pe.confusion_matrix(frame["pred"], frame["obs"], **dict(r["arguments"] or {}))
    assert_array_equal(ours.table, r["table"])
    assert list(ours.overall.index) == list(r["overall"])
    assert_allclose(ours.overall, np.array(list(r["overall"].values()), float), rtol=1e-9)
    by_class = pd.DataFrame(ours.by_class.T).T
    assert list(by_class) == list(r["by_class"])
    assert_allclose(by_class, r["by_class"].astype(float), rtol=1e-12)


def test_labels_are_matched_by_name_whatever_their_order():
    reordered = TWO["pred"].cat.reorder_categories(["no", "yes"])
    ours = pe.confusion_matrix(reordered, TWO["obs"])
    assert ours.positive == "yes"
    assert_array_equal(ours.table, STORED["confusion"]["two"]["table"])


def test_incomplete_rows_are_left_out_with_a_warning():
    with pytest.warns(pe.PyensembleWarning, match="left out: 2"):
        result = pe.confusion_matrix(["a", None, "b", "a"], ["a", "a", "b", None])
    assert_array_equal(result.table, np.eye(2))


def test_zero_can_be_the_positive_class():
    result = pe.confusion_matrix([0, 0, 1], pd.Categorical([0, 1, 1], [1, 0]), positive=0)
    assert (result.positive, result.by_class["Precision"]) == (0, 0.5)


@pytest.mark.parametrize(
    ("pred", "obs", "settings", "message"),
    [
        (TWO["pred"][::-1], TWO["obs"], {}, "index of obs differs"),
        (TWO["pred"][1:], TWO["obs"], {}, "60 values"),
        (TWO[["yes", "no"]], TWO["obs"], {}, 'type="raw"'),
        (TWO["yes"], TWO["obs"], {}, 'type="raw"'),
        ([0.2, 0.7], [0, 1], {}, 'type="raw"'),
        (TWO["yes"], TWO["yes"], {}, "post_resample"),
        (["a", "a"], ["a", "a"], {}, "needs two classes"),
        ([None, None], ["a", "b"], {}, "No row has both"),
        (TWO["pred"], TWO["obs"], {"positive": "Yes"}, "Did you mean 'yes'"),
        (TWO["pred"], TWO["obs"], {"prevalence": 5}, "between 0 and 1"),
        (list("abc"), list("abc"), {"prevalence": 0.5}, "map each class"),
    ],
)
def test_bad_input_is_explained(pred, obs, settings, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.confusion_matrix(pred, obs, **settings)


def test_printing_follows_the_mode_and_keeps_labels_as_text():
    labels = ["<b>", "x", "x"]
    result = pe.confusion_matrix(labels, labels, mode="prec_recall")
    assert "Recall : 1.0000" in repr(result)
    assert "Sensitivity" not in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "Statistics by Class" in repr(pe.confusion_matrix(list("abc"), list("abb")))


def test_a_table_of_counts_stands_for_its_labels():
    ours = pe.confusion_matrix(pd.crosstab(TWO["pred"], TWO["obs"]))
    assert ours.positive == "yes"
    assert_array_equal(ours.table, STORED["confusion"]["two"]["table"])


def test_a_table_takes_rs_order_of_text_and_may_lack_a_row():
    ours = pe.confusion_matrix(pd.crosstab(pd.Series(["Yes"] * 3), pd.Series(["no", "Yes", "Yes"])))
    assert (ours.positive, ours.table.to_numpy().tolist()) == ("no", [[0, 0], [1, 2]])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TWO["pred"], "Pass pred and obs"),
        (TWO[["yes", "no"]], "rows with the same labels"),
        (pd.crosstab(TWO["pred"], TWO["obs"], margins=True), "no margins"),
        (pd.crosstab(TWO["pred"], TWO["obs"], normalize=True), "not shares"),
    ],
)
def test_what_is_no_table_of_counts_is_refused(table, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.confusion_matrix(table)


def test_text_names_a_numeric_class_as_in_r():
    result = pe.confusion_matrix([0, 0, 1], [0, 1, 1], positive="1")
    assert (result.positive, result.by_class["Sensitivity"]) == (1, 0.5)
