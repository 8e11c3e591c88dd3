import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import pyensemble as pe
from pyensemble.data.design import Column
from pyensemble.data.formula import parse_formula


@pytest.fixture
def data():
    columns = {"price": [0.0, 1, 2, 5], "k": [1, 2, 3, 1], "g": list("abab"), "y": [1, 2, 3, 4]}
    return pd.DataFrame(columns, index=list("wxyz"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y", "no '~'"),
        ("y ~ ", "ends too soon"),
        ("y ~ log(k", "ends too soon"),
        ("y ~ k ~ g", "unexpected '~'"),
        ("y ~ sale price", "backticks"),
        ("data$y ~ k", "data="),
        ("y ~ I(k = 1)", r"I\(\) takes 'x'"),
        ("y ~ prise", "Did you mean 'price'"),
        ("y ~ . - prise", "Did you mean 'price'"),
        ("Y ~ .", "Did you mean 'y'"),
        ("y ~ log(.)", "which the data lacks"),
        ("y ~ 1", "no predictors"),
        ("y ~ k - k", "no predictors"),
        ("y ~ 2 * k", r"inside I\(\)"),
        ("y ~ k^0.5", r"I\(x\^0.5\)"),
        ("y ~ k + (1 | g)", "random effects"),
        ("y ~ I(1)", "uses no column"),
        ("y ~ mean(k)", "one value per row"),
        ("y ~ I(0 < k < 2)", "chain comparisons"),
        ("y ~ np.log(k)", "Did you mean 'log'"),
        ("y ~ C(k)", "Did you mean 'factor'"),
        ("y ~ offset(k)", r"cannot call offset\(\)"),
        ("y ~ eval('k')", r"cannot call eval\(\)"),
        ("y ~ {k + 1}", "unexpected '{'"),
        ("y ~ log(k, bse = 2)", "'base'"),
        ("y ~ log(k, base = 2, base = 3)", "given twice"),
        ("y ~ log(g)", r"log\(g\).*gets labels"),
        ("y ~ I(g > 'a')", "no order"),
        ("y ~ I(k:price)", "To multiply"),
        ("y ~ I(k + c(1, 2))", "one number per row"),
        ("y ~ poly(k, 3)", "there are 3"),
        ("y ~ ns(k, 4)", "strictly between 1 and 3.*Lower df"),
        ("y ~ bs(price, df = 2)", "df must be a whole number from 3"),
        ("y ~ ns(price, knots = 'a')", "knots must be"),
        ("y ~ poly(k, 1.5)", "whole number"),
        ("y ~ factor(k, labels = c('a', 'b'))", "3 levels, but 2 labels"),
        ("y ~ factor(k, levels = 1:2)", "meets 3"),
        ("y ~ relevel(g, 'c')", "none of its levels"),
        (f"y ~ interaction({'k, ' * 8}k)", "19,683 combinations"),
        ("y ~ interaction(ifelse(k > 1, 'a', 'aa'), ifelse(k > 2, 'a', 'aa'), sep='')", "one name"),
        ("y ~ log(price)", r"log\(price\).* 1 of 4 rows, first where price = 0"),
        ("y ~ sqrt(k - 2)", "2 of 4 rows"),
        ("y ~ cut(k, c(1, 2, 3))", "undefined in 2 of 4 rows"),
        ("y ~ I(k * 1e200):I(price * 1e200)", "overflows"),
    ],
)
def test_a_faulty_formula_is_refused_with_its_cause(data, text, message):
    with pytest.raises(pe.PyensembleError, match=message):
        pe.model_matrix(text, data)


@pytest.mark.parametrize(
    "text",
    [
        "y ~ " + "x1 + " * 100_000 + "x1",
        "y ~ " + "(" * 60 + "x1" + ")" * 60,
        "y ~ " + "-" * 5000 + "x1",
        "y ~ .^2",
        "y ~ " + " * ".join(f"x{j}" for j in range(40)),
    ],
    ids=["length", "parentheses", "signs", "square", "product"],
)
def test_a_formula_past_the_limits_is_refused(text):
    with pytest.raises(pe.ArgumentError, match="limit"):
        parse_formula(text, ["y", *(f"x{j}" for j in range(5000))])


@pytest.mark.parametrize(
    "term",
    [
        "open(PATH, 'w')",
        "I(open(PATH, 'w'))",
        "__import__('pathlib').Path(PATH).touch()",
        "I((lambda: open(PATH, 'w'))())",
        "k.to_csv(PATH)",
        "`open`(PATH, 'w')",
        "base::file.create(PATH)",
    ],
)
def test_a_formula_is_never_run_as_python(data, tmp_path, term):
    term = term.replace("PATH", repr(str(tmp_path / "made")))
    for text in (f"y ~ k + {term}", f"{term} ~ k"):
        with pytest.raises(pe.ArgumentError, match=r"cannot call|unexpected"):
            pe.train(text, data, method="lm")
    assert list(tmp_path.iterdir()) == []


def test_an_interaction_of_large_factors_is_refused():
    columns = tuple(Column(name, tuple(range(1000))) for name in "ab")
    with pytest.raises(pe.DataError, match="limit"):
        parse_formula("~ a:b", "ab").fit(np.zeros((3, 2)), columns)


def test_thousands_of_columns_work_as_a_dot_or_written_out():
    names = [f"x{j}" for j in range(5000)]
    x = np.arange(10_000.0).reshape(2, -1)
    for text in ("y ~ .", "y ~ " + " + ".join(names)):
        terms = parse_formula(text, ["y", *names]).fit(x, tuple(map(Column, names)))
        assert_array_equal(terms.transform(x), x)


def test_a_power_beyond_the_number_of_terms_changes_nothing(data):
    assert list(pe.model_matrix("~ (k + price)^1e9 - 1", data)) == ["k", "price", "k:price"]


def test_predictors_are_the_columns_in_use_in_the_data_order():
    formula = parse_formula("log(y / w) ~ c + . - b", ["a", "y", "b", "c", "w"])
    assert (formula.predictors, formula.response_names) == (["a", "c"], ["y", "w"])


def test_integer_column_names_are_matched_as_text():
    frame = pd.DataFrame([[1.0, 2, 3], [4, 5, 6]])
    formula = parse_formula("`2` ~ .", list(frame))
    assert formula.predictors == [0, 1]
    assert list(formula.response(frame)) == [3, 6]
    with pytest.warns(pe.PyensembleWarning, match="write `1`"):
        parse_formula("`2` ~ . - 1", list(frame))
    with pytest.raises(pe.ArgumentError, match="backticks: `2`"):
        parse_formula("2 ~ .", list(frame))


def test_only_duplicate_names_that_are_used_are_refused():
    assert parse_formula("y ~ a", ["y", "a", 1, "1"]).predictors == ["a"]
    with pytest.raises(pe.DataError, match="duplicate column names: '1'"):
        parse_formula("y ~ .", ["y", "a", 1, "1"])


def test_a_column_takes_precedence_over_a_constant_of_its_name():
    frame = pd.DataFrame({"T": [10.0, 20], "pi": [1.0, 2]})
    assert_array_equal(pe.model_matrix("~ I(T + pi) - 1", frame), [[11], [22]])


def test_the_outcome_keeps_its_index_and_its_missing_values(data):
    data["y"] = pd.array([1, None, 0, 1], dtype="Int64")
    plain, classes, test = (
        parse_formula(f"{left} ~ k", list(data)).response(data)
        for left in ("y", "factor(y)", "y > 0")
    )
    pd.testing.assert_series_equal(plain, data["y"])
    assert list(classes.cat.categories) == [0, 1]
    assert list(test.dropna()) == [True, False, True]
    assert list(classes.index[classes.isna()]) == list(test.index[test.isna()]) == ["x"]


def test_a_level_that_training_lacked_is_named(data):
    encoding = pe.dummy_vars("~ factor(k)", data)
    with pytest.raises(pe.DataError, match=r"factor\(k\).*meets 7, but its levels are 1, 2, 3"):
        encoding.predict(data.assign(k=7))


def test_summaries_come_from_the_training_rows(data):
    encoding = pe.dummy_vars("~ I(price - mean(price)) + as.numeric(factor(k))", data)
    assert_array_equal(encoding.predict(data.loc[["y"]]), [[0, 3]])


def test_a_summary_of_missing_values_needs_na_rm(data):
    data.loc["w", "price"] = np.nan
    with pytest.raises(pe.DataError, match=r"na\.rm = TRUE"):
        pe.model_matrix("~ I(k - min(price))", data)
    assert list(pe.model_matrix("~ I(k - min(price, na.rm = TRUE))", data).iloc[:, 1]) == [
        0,
        1,
        2,
        0,
    ]


def test_a_factor_with_one_level_adds_no_column(data):
    with pytest.warns(pe.PyensembleWarning, match="'g'.*one level"):
        assert list(pe.model_matrix("y ~ k + g", data.assign(g="a"))) == ["(Intercept)", "k"]


def test_comparing_a_factor_with_a_level_that_it_lacks_warns(data):
    with pytest.warns(pe.PyensembleWarning, match="'A' is none of the levels 'a', 'b'"):
        pe.model_matrix("~ I(g == 'A')", data)


def test_the_outcome_on_the_right_is_dropped_with_a_warning(data):
    with pytest.warns(pe.PyensembleWarning, match="dropped"):
        assert parse_formula("y ~ y + k", list(data)).predictors == ["k"]
