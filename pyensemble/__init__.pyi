from . import datasets, learners, sl
from .analysis.comparison import Resamples, extract_metric, model_cor, prediction_cor, resamples
from .analysis.importance import permutation_importance, var_imp
from .analysis.linear_combos import LinearCombos, find_linear_combos
from .analysis.nested_cv import NestedScores, cv_super_learner
from .analysis.paired_scores import ModelComparison, compare_models
from .analysis.penalty_choice import CVGlmnet, cv_glmnet
from .analysis.performance import ResampledConfusion, confusion_matrix, get_train_perf
from .analysis.probability_tables import Calibration, Lift, calibration, calibration_scores, lift
from .analysis.roc import Roc, auc, coords, roc
from .analysis.thresholds import choose_threshold, thresholder
from .core.config import config_context, get_config, set_config
from .core.departures import DepartureWarning
from .core.errors import (
    ArgumentError,
    DataError,
    FitError,
    MissingDependencyError,
    PyensembleError,
    PyensembleWarning,
    StorageError,
    UnknownArgumentError,
)
from .data.files.reading import read_csv
from .data.formula.matrices import DummyVars, dummy_vars, model_matrix
from .data.names import make_names
from .data.outcome import factor
from .data.preprocessing.standalone import PreProcess, find_correlation, near_zero_var, pre_process
from .data.recipes.prepared import PreparedRecipe, bake, juice
from .data.recipes.recipe import Recipe, prep, recipe
from .data.recipes.selectors import (
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_of,
    all_outcomes,
    all_predictors,
    any_of,
    contains,
    ends_with,
    everything,
    matches,
    starts_with,
)
from .data.simulation import two_class_sim
from .ensemble.greedy import greedy_mse, greedy_mse_caret
from .ensemble.lists import CaretList, as_caret_list, caret_list
from .ensemble.stack import CaretStack
from .ensemble.stacking import caret_ensemble, caret_stack
from .ensemble.super_learner import SuperLearnerClassifier, SuperLearnerRegressor
from .methods.grids import expand_grid
from .methods.record import Method, Parity, Prediction
from .methods.registry import available_methods, register_method
from .methods.spec import ModelSpec, caret_model_spec, tune_check
from .metrics.confusion import ConfusionMatrix
from .metrics.cv_auc import CVAuc, cv_auc
from .metrics.delong import DeLongTest, auc_ci, delong_test
from .metrics.measures import (
    f_meas,
    mae,
    neg_pred_value,
    pos_pred_value,
    precision,
    r2,
    recall,
    rmse,
    sensitivity,
    specificity,
)
from .metrics.ranking import col_auc, pr_curve, roc_curve
from .metrics.spread import wtd_sd
from .metrics.summaries import (
    brier_summary,
    default_summary,
    mn_log_loss,
    multi_class_summary,
    post_resample,
    pr_summary,
    two_class_summary,
)
from .model.adjusted import CalibratedModel, ThresholdedModel, calibrate
from .model.direct_fit import DirectFit
from .model.train import Train
from .plots.comparisons import densityplot, plot_correlations
from .plots.contributions import plot_importance, plot_weights
from .plots.curves import plot_calibration, plot_precision_recall, plot_roc
from .plots.diagnostics import autoplot
from .plots.feature_groups import plot_variable_importance
from .plots.predictors import feature_plot
from .plots.subsets import plot_subset_gains
from .resampling.balance import down_sample, up_sample
from .resampling.control import TrainControl, default_control, default_metric, train_control
from .resampling.partitions import (
    create_data_partition,
    create_folds,
    create_multi_folds,
    create_resample,
    create_time_slices,
    group_k_fold,
)
from .resampling.splits import InitialSplit, initial_split, sample_split, testing, training
from .rng import RandomStream, rnorm, runif, sample, set_seed
from .selection.controls import RfeControl, SbfControl, rfe_control, sbf_control
from .selection.elimination import rfe
from .selection.filtering import sbf
from .selection.functions import (
    RfeFunctions,
    SbfFunctions,
    pick_size_best,
    pick_size_tolerance,
    rfe_functions,
    sbf_functions,
)
from .selection.results import Rfe, Sbf
from .storage.files import load, save
from .subsets import (
    ColumnBins,
    MappedClassifier,
    MappedRegressor,
    PredictedClass,
    TreeLeaves,
)
from .subsets.five_by_two import paired_5x2cv
from .subsets.method import mapped
from .subsets.wine_experiment import mapped_wine_experiment
from .tuning.direct import fit
from .tuning.driver import train

__version__: str

__all__ = [
    "ArgumentError",
    "CVAuc",
    "CVGlmnet",
    "CalibratedModel",
    "Calibration",
    "CaretList",
    "CaretStack",
    "ColumnBins",
    "ConfusionMatrix",
    "DataError",
    "DeLongTest",
    "DepartureWarning",
    "DirectFit",
    "DummyVars",
    "FitError",
    "InitialSplit",
    "Lift",
    "LinearCombos",
    "MappedClassifier",
    "MappedRegressor",
    "Method",
    "MissingDependencyError",
    "ModelComparison",
    "ModelSpec",
    "NestedScores",
    "Parity",
    "PreProcess",
    "PredictedClass",
    "Prediction",
    "PreparedRecipe",
    "PyensembleError",
    "PyensembleWarning",
    "RandomStream",
    "Recipe",
    "ResampledConfusion",
    "Resamples",
    "Rfe",
    "RfeControl",
    "RfeFunctions",
    "Roc",
    "Sbf",
    "SbfControl",
    "SbfFunctions",
    "StorageError",
    "SuperLearnerClassifier",
    "SuperLearnerRegressor",
    "ThresholdedModel",
    "Train",
    "TrainControl",
    "TreeLeaves",
    "UnknownArgumentError",
    "all_nominal",
    "all_nominal_predictors",
    "all_numeric",
    "all_numeric_predictors",
    "all_of",
    "all_outcomes",
    "all_predictors",
    "any_of",
    "as_caret_list",
    "auc",
    "auc_ci",
    "autoplot",
    "available_methods",
    "bake",
    "brier_summary",
    "calibrate",
    "calibration",
    "calibration_scores",
    "caret_ensemble",
    "caret_list",
    "caret_model_spec",
    "caret_stack",
    "choose_threshold",
    "col_auc",
    "compare_models",
    "config_context",
    "confusion_matrix",
    "contains",
    "coords",
    "create_data_partition",
    "create_folds",
    "create_multi_folds",
    "create_resample",
    "create_time_slices",
    "cv_auc",
    "cv_glmnet",
    "cv_super_learner",
    "datasets",
    "default_control",
    "default_metric",
    "default_summary",
    "delong_test",
    "densityplot",
    "down_sample",
    "dummy_vars",
    "ends_with",
    "everything",
    "expand_grid",
    "extract_metric",
    "f_meas",
    "factor",
    "feature_plot",
    "find_correlation",
    "find_linear_combos",
    "fit",
    "get_config",
    "get_train_perf",
    "greedy_mse",
    "greedy_mse_caret",
    "group_k_fold",
    "initial_split",
    "juice",
    "learners",
    "lift",
    "load",
    "mae",
    "make_names",
    "mapped",
    "mapped_wine_experiment",
    "matches",
    "mn_log_loss",
    "model_cor",
    "model_matrix",
    "multi_class_summary",
    "near_zero_var",
    "neg_pred_value",
    "paired_5x2cv",
    "permutation_importance",
    "pick_size_best",
    "pick_size_tolerance",
    "plot_calibration",
    "plot_correlations",
    "plot_importance",
    "plot_precision_recall",
    "plot_roc",
    "plot_subset_gains",
    "plot_variable_importance",
    "plot_weights",
    "pos_pred_value",
    "post_resample",
    "pr_curve",
    "pr_summary",
    "pre_process",
    "precision",
    "prediction_cor",
    "prep",
    "r2",
    "read_csv",
    "recall",
    "recipe",
    "register_method",
    "resamples",
    "rfe",
    "rfe_control",
    "rfe_functions",
    "rmse",
    "rnorm",
    "roc",
    "roc_curve",
    "runif",
    "sample",
    "sample_split",
    "save",
    "sbf",
    "sbf_control",
    "sbf_functions",
    "sensitivity",
    "set_config",
    "set_seed",
    "sl",
    "specificity",
    "starts_with",
    "testing",
    "thresholder",
    "train",
    "train_control",
    "training",
    "tune_check",
    "two_class_sim",
    "two_class_summary",
    "up_sample",
    "var_imp",
    "wtd_sd",
]
