"""scikit-learn 1.6 runs a few of its checks on data that R's learners cannot fit uniquely."""

import sklearn

_TOO_FEW_ROWS = "a class has fewer rows than there are columns, which qda refuses"
_FAILURES = {
    "QDAClassifier": dict.fromkeys(
        ["check_n_features_in_after_fitting", "check_dtype_object"], _TOO_FEW_ROWS
    ),
    "GLMClassifier": {
        "check_sample_weight_equivalence_on_dense_data": "the classes separate in many ways"
    },
}


def failing_on_old_data(estimator):
    is_old = sklearn.__version__.startswith("1.6.")
    return _FAILURES.get(type(estimator).__name__, {}) if is_old else {}
