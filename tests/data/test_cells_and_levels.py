"""Cells and levels as files and other programs really deliver them."""

import io
import unicodedata

import numpy as np
import pandas as pd
import pytest

import pyensemble as pe
from pyensemble.model import new_rows
from tests.awkward import kit


def with_levels(labels):
    x, y = kit.table()
    return x.assign(site=pd.Categorical(np.resize(np.array(labels, object), kit.N), labels)), y


def through_csv(frame, **options):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)), **options).set_axis(frame.index)


def with_cell(values, cell):
    return values.astype(object).where(np.arange(len(values)) != 7, cell)


def with_gaps(x, column):
    return x.assign(**{column: x[column].mask(np.arange(len(x)) % 10 == 1)})


@pytest.mark.parametrize("step", ["medianImpute", "knnImpute"])
def test_an_imputed_factor_gets_rs_numbers_and_a_warning(r_case, step):
    expected = r_case("imputed_factors")
    rows = pd.DataFrame(expected["rows"]).replace({"g": {"gap": None}})
    with pytest.warns(pe.PyensembleWarning, match="factor 'g' has missing values.*fillna"):
        model = kit.train("y ~ .", rows, pre_process=step, tr_control=pe.train_control("none"))
    with pytest.warns(pe.PyensembleWarning, match="factor 'g' has missing values.*first level"):
        np.testing.assert_allclose(model.predict(rows), expected[step], rtol=1e-9)
    remedied = rows.assign(g=rows["g"].astype("string").fillna("unknown"))
    with kit.warned() as messages:
        model = kit.train("y ~ .", remedied, pre_process=step, tr_control=pe.train_control("none"))
        model.predict(remedied)
    assert messages == []


def test_a_stack_warns_once_of_an_imputed_factor_whatever_the_chunks(monkeypatch):
    x, y = kit.table()
    stack = kit.fit("stack", x, y, formula=True, pre_process="medianImpute")
    monkeypatch.setattr(new_rows, "_CHUNK_ROWS", 20)
    with kit.warned() as messages:
        stack.predict(with_gaps(x, "age"))
        stack.predict(with_gaps(x, "site"))
    assert [message[:36] for message in messages] == ["The factor 'site' has missing values"]


def test_a_factor_that_the_formula_makes_is_named_too():
    x, y = kit.table()
    model = kit.train("y ~ age + cut(dose, 3)", x.assign(y=y), pre_process="medianImpute")
    with pytest.warns(pe.PyensembleWarning, match=r"factor 'cut\(dose, 3\)' has missing"):
        model.predict(with_gaps(x, "dose"))


def test_an_unseen_level_is_refused_with_the_ways_out():
    with pytest.raises(pe.DataError, match="Recode these values to one of its levels") as caught:
        kit.fitted("train").predict(kit.table()[0].assign(site="south"))
    assert "unseen='missing'" in str(caught.value)
    assert "step_novel" in str(caught.value)


@pytest.mark.parametrize("level", ["None", "NA", "", "N/A", "null"])
def test_a_level_that_read_csv_loses_is_named(level):
    x, y = with_levels(["east", "north", level])
    model = kit.train(x, y)
    with kit.warned() as messages:
        model.predict(through_csv(x))
    assert f"'site' of newdata has missing values but not the level {level!r}" in messages[0]
    kit.assert_same(model.predict(through_csv(x, keep_default_na=False)), model.predict(x))
    with kit.warned() as messages:
        model.predict(with_gaps(x, "site"))
    assert not any("read_csv" in message for message in messages)


@pytest.mark.parametrize("cell", ["#DIV/0!", "-", " "])
def test_a_stray_cell_among_numbers_is_quoted_with_a_remedy_that_works(cell):
    x, y = kit.table()
    spoiled = x.assign(dose=with_cell(x["dose"], cell))
    remedy = f"na_values=[{cell!r}]"
    with kit.warned() as messages:
        pe.model_matrix("~ dose", through_csv(spoiled))
    assert [remedy in message for message in messages] == [True]
    for refused in (
        lambda: kit.train(spoiled, y),
        lambda: kit.train(x, with_cell(y, cell)),
        lambda: kit.train(x, y, weights=through_csv(spoiled)["dose"]),
        lambda: kit.fitted("train").predict(through_csv(spoiled)),
        lambda: kit.fitted("train").predict(spoiled.iloc[[7]]),
        lambda: pe.post_resample(y, through_csv(spoiled)["dose"]),
        lambda: pe.model_matrix("~ .", {"a": [*map(str, range(10_001)), cell]}),
    ):
        with pytest.raises(pe.DataError) as caught:
            refused()
        assert remedy in str(caught.value)
    assert through_csv(spoiled, na_values=[cell])["dose"].dtype == float


def test_a_stray_cell_in_the_outcome_is_quoted():
    x, y = kit.table()
    with kit.warned() as messages, pytest.raises(pe.DataError):
        kit.train(x, with_cell(y, "-").astype(str), method="lm")
    assert "treated as classes. Among its numbers it has '-'" in messages[0]


@pytest.mark.parametrize("kind", kit.KINDS)
def test_only_gaps_in_columns_in_use_are_blamed(kind):
    new = with_gaps(kit.table()[0], "age").assign(notes=None, y=np.nan)
    with pytest.warns(pe.PyensembleWarning, match=r"missing values in 'age'\. "):
        kit.fitted(kind).predict(new)


def test_omitted_rows_are_counted_under_the_outcomes_own_name():
    x, price = kit.table()
    rows = with_gaps(x.assign(price=price, y=x["dose"], notes=None), "price")
    with pytest.warns(pe.PyensembleWarning, match=r"missing in 'price' \(6\)\.$"):
        kit.train("price ~ age + y", rows, na_action="omit")


@pytest.mark.parametrize(
    ("trained", "given"),
    [
        (["4", "6", "8"], [4, 6, 8]),
        (["4", "6", "8"], [4.0, 6.0, 8.0]),
        (["4.0", "06", "x"], [4, 6, "x"]),
        ([4, 6, 8], ["4", "6.0", " 8"]),
        ([0.1, 0.2], np.array([0.1, 0.2], np.float32)),
        (["FALSE", "TRUE"], [False, True]),
        ([False, True], ["False", "TRUE"]),
        (["é", "ñ"], [unicodedata.normalize("NFD", text) for text in "éñ"]),
        (["a ", "b", "c"], ["a", " b", "c\u00a0"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*spaces around them")
def test_another_spelling_of_a_level_is_matched(trained, given):
    x, y = with_levels(trained)
    model = kit.train(x, y)
    site = pd.Series(given).take(np.arange(kit.N) % len(given)).set_axis(x.index)
    kit.assert_same(model.predict(x.assign(site=site)), model.predict(x))


@pytest.mark.parametrize(
    ("trained", "given", "cause"),
    [
        (["01", "1"], 1, "1 could be any of '01', '1'"),
        (["1.1", "1.2"], "1.10", "'1.10' and '1.1' are one number, but different text"),
        (["east", "west"], "East", "'East' differs from 'east' only by case"),
        (["9007199254740993", "2"], 9007199254740992, r"'2'\. Recode"),
    ],
)
def test_a_spelling_that_may_be_another_level_is_refused_with_the_cause(trained, given, cause):
    x, y = with_levels(trained)
    with pytest.raises(pe.DataError, match=cause):
        kit.train(x, y).predict(x.assign(site=given))


def test_training_warns_of_accents_spelled_in_two_ways():
    with pytest.warns(pe.PyensembleWarning, match="accents of 'é' in two ways"):
        kit.train(*with_levels(["é", "e\u0301"]))
