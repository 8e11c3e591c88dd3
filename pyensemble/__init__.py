"""R's caretEnsemble for Python: same script, same seed, same numbers, without R."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, which keeps `import pyensemble` quick.
_EXPORTS = {
    "errors": "PyensembleError PyensembleWarning DataError ArgumentError UnknownArgumentError "
    "FitError StorageError MissingDependencyError",
    "rng": "RandomStream set_seed runif rnorm sample",
    "data.formula.matrices": "DummyVars dummy_vars model_matrix",
    "data.preprocessing.standalone": "PreProcess pre_process near_zero_var find_correlation",
    "resampling.partitions": "create_data_partition create_folds create_multi_folds "
    "create_resample create_time_slices group_k_fold",
    "resampling.control": "TrainControl train_control default_control default_metric",
    "metrics.summaries": "default_summary two_class_summary multi_class_summary mn_log_loss "
    "pr_summary post_resample",
    "metrics.ranking": "col_auc roc_curve",
    "metrics.confusion": "ConfusionMatrix confusion_matrix",
    "metrics.delong": "DeLongTest auc_ci delong_test",
    "metrics.spread": "wtd_sd",
    "learners.mapped": "MappedRegressor MappedClassifier ColumnBins PredictedClass TreeLeaves",
    "methods.mapping": "mapped",
    "analysis.five_by_two": "paired_5x2cv",
    "analysis.wine_experiment": "mapped_wine_experiment",
    "methods.record": "Method Parity Prediction",
    "methods.grids": "expand_grid",
    "methods.registry": "register_method available_methods",
    "methods.spec": "ModelSpec caret_model_spec tune_check",
    "tuning.driver": "train",
    "tuning.fitted": "Train",
    "ensemble.lists": "CaretList caret_list as_caret_list",
    "ensemble.stacking": "caret_stack caret_ensemble",
    "ensemble.stack": "CaretStack",
    "ensemble.greedy": "greedy_mse greedy_mse_caret",
    "ensemble.super_learner": "SuperLearnerClassifier SuperLearnerRegressor",
    "analysis.nested_cv": "cv_super_learner",
    "analysis.importance": "var_imp permutation_importance",
    "analysis.figures.curves": "plot_roc plot_calibration",
    "analysis.figures.comparisons": "plot_correlations",
    "analysis.figures.contributions": "plot_weights plot_importance",
    "analysis.figures.diagnostics": "autoplot",
    "analysis.figures.subsets": "plot_subset_gains",
    "analysis.comparison": "Resamples resamples model_cor prediction_cor extract_metric",
    "storage.files": "save load",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
_PACKAGES = ("datasets", "learners")

__all__ = [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
