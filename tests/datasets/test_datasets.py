import pandas as pd
import pytest

from pyensemble import datasets


@pytest.mark.parametrize(("name", "outcome"), [("sonar", "Class"), ("iris", "Species")])
def test_equal_to_r_in_every_bit(r_case, name, outcome):
    expected = r_case("data")[name].rename(columns={"y": outcome})
    loaded = getattr(datasets, f"load_{name}")()
    pd.testing.assert_frame_equal(
        loaded, expected, check_exact=True, check_column_type=False, check_categorical=False
    )
    assert list(loaded[outcome].cat.categories) == list(expected[outcome].cat.categories)


def test_wine_has_13_attributes_that_formulas_can_name_and_a_cultivar():
    wine = datasets.load_wine()
    assert wine.select_dtypes("float").shape == (178, 13)
    assert all(name.isidentifier() for name in wine.columns)
    assert wine["cultivar"].value_counts(sort=False).tolist() == [59, 71, 48]


def test_diabetes_is_in_its_own_units():
    diabetes = datasets.load_diabetes()
    assert diabetes.shape == (442, 11)
    assert (diabetes["age"].min(), diabetes["age"].max()) == (19, 79)


@pytest.mark.parametrize("name", datasets.__all__)
def test_editing_a_data_set_leaves_the_next_one_whole(name):
    load = getattr(datasets, name)
    first = load()
    first.iloc[0, 0] = -1.0
    assert load().iloc[0, 0] > 0
