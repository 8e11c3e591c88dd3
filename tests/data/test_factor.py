import pytest

import pyensemble as pe


@pytest.mark.parametrize(
    ("x", "arguments", "values", "levels"),
    [
        ([1, 2, 3], {"labels": ["b", "b", "a"]}, ["b", "b", "a"], ["b", "a"]),
        ([5, 2], {"labels": "L"}, ["L2", "L1"], ["L1", "L2"]),
        (["1", "2"], {"levels": [2, 1]}, [1, 2], [2, 1]),
        ([1.0, 0.0], {"levels": ["1", "0", "9"]}, ["1", "0"], ["1", "0", "9"]),
        ([True, False], {"levels": ["TRUE", "FALSE"], "labels": [1, 0]}, [1, 0], [1, 0]),
    ],
)
def test_levels_and_labels(x, arguments, values, levels):
    made = pe.factor(x, **arguments)
    assert (made.tolist(), made.cat.categories.tolist()) == (values, levels)


def test_an_ordered_factor_stays_ordered():
    made = pe.factor(["lo", "hi", None], ["lo", "mid", "hi"], ordered=True)
    again = pe.factor(made)
    assert (again.cat.ordered, again.cat.categories.tolist()) == (True, ["lo", "hi"])
    assert again.isna().tolist() == [False, False, True]


def test_a_value_outside_the_levels_is_missing_with_a_warning():
    with pytest.warns(pe.PyensembleWarning, match="only by case"):
        assert pe.factor(["a", "B"], ["a", "b"]).isna().tolist() == [False, True]


def test_levels_and_labels_must_fit():
    with pytest.raises(pe.ArgumentError, match="2 names for the 3 levels"):
        pe.factor([1, 2, 3], labels=["a", "b"])
    with pytest.raises(pe.ArgumentError, match="repeats 1"):
        pe.factor([1, 2], levels=[1, 1])
