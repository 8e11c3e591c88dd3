import pytest

from r_compat.names import plain_labels, plain_names


def test_plain_names_stay_and_others_become_distinct():
    given = ["a b", "a_b", "a-b", "if", 3, "Sepal.Length", "NA_real_", ".outcome", "3"]
    expected = [
        "a_b_",
        "a_b",
        "a_b__",
        "Xif",
        "X3",
        "Sepal.Length",
        "XNA_real_",
        "X.outcome",
        "X3_",
    ]
    assert plain_names(given) == expected


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["R", "M"], ["R", "M"]),
        (["Yes", "no"], ["class2_Yes", "class1_no"]),
        ([2, 10], ["class2_2", "class1_10"]),
        ([False, True], ["class1_FALSE", "class2_TRUE"]),
        (["obs", "sim"], ["class1_obs", "class2_sim"]),
        (["B", "C"], ["class1_B", "class2_C"]),
    ],
)
def test_labels_sort_in_any_locale_as_they_do_here(classes, expected):
    assert plain_labels(classes, taken=["C"]) == expected
