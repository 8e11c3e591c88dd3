"""What `$` takes from a fitted model or a result, by R's class of it."""

from r_compat.scripts.porting.calls import Call
from r_compat.scripts.porting.trace import STATSMODELS
from r_compat.scripts.porting.values import (
    ROWS,
    Kind,
    Untranslatable,
    Value,
    argument_name,
)

_LINEAR = {
    "coefficients": "{}.coef()",
    "fitted.values": "{}.predict()",
    "residuals": "{}.as_statsmodels().resid",
    "aic": "{}.as_statsmodels().aic",
    "deviance": "{}.as_statsmodels().deviance",
    "null.deviance": "{}.as_statsmodels().null_deviance",
    "df.residual": "{}.as_statsmodels().df_resid",
    "linear.predictors": "{}.predict(type='link')",
}
_SUMMARY = {
    "r.squared": "{}.r_squared",
    "adj.r.squared": "{}.adj_r_squared",
    "sigma": "{}.sigma",
    "coefficients": "{}.coefficients",
    "fstatistic": "{}.fstatistic",
}
_COLUMNS = "[column.name for column in {0}.features.columns]"
_DISCRIMINANT = {
    "prior": "pd.Series({0}.final_model.prior_, {0}.levels)",
    "counts": "pd.Series({0}.final_model.counts_, {0}.levels)",
    "means": f"pd.DataFrame({{0}}.final_model.means_, {{0}}.levels, {_COLUMNS})",
}
_BAGGED = {"err": "final_model.oob_error_"}

# A bare word stands for the attribute of that name.
MEMBERS: dict[str, dict[str, str]] = {
    "caretStack": {"models": "models", "ens_model": "ens_model", "error": "error"},
    "train": {
        "results": "results",
        "bestTune": "best_tune",
        "resample": "resample",
        "pred": "pred",
        "method": "method",
        "metric": "metric",
        "levels": "levels",
        "maximize": "maximize",
        "modelType": "'Classification' if {0}.levels else 'Regression'",
        "coefnames": _COLUMNS,
        "trainingData": (
            "{0}.training_predictors().assign(**{{'.outcome': {0}.dataset.observed()}})"
        ),
        # A Train answers for its final model: coef(), summary() and so on.
        "finalModel": "{}",
    },
    "confusionMatrix": {
        "table": "table",
        "overall": "overall",
        "byClass": "by_class",
        "positive": "positive",
    },
    "confusionMatrix.train": {"table": "table"},
    "resamples": {"values": "values", "models": "models", "metrics": "metrics"},
    "summary.resamples": {"statistics": "statistics"},
    "preProcess": {"mean": "mean", "std": "std", "rotation": "rotation", "numComp": "num_comp"},
    "rfe": {
        "optVariables": "opt_variables",
        "results": "results",
        "optsize": "opt_size",
        "bestSubset": "opt_size",
        "variables": "variables",
        "resample": "resample",
    },
    "sbf": {"optVariables": "opt_variables", "results": "results"},
    "roc": {name: name for name in ("auc", "thresholds", "sensitivities", "specificities")},
    "cv.glmnet": {
        "lambda.min": "lambda_min",
        "lambda.1se": "lambda_1se",
        "lambda": "lambda_",
        **{name: name for name in ("cvm", "cvsd", "nzero")},
    },
    "SuperLearner": {
        "coef": "coef",
        "cvRisk": "cv_risk",
        "Z": "z",
        "SL.predict": "sl_predict",
        "library.predict": "library_predict",
        "libraryNames": "library_names",
        "whichScreen": "which_screen",
        "errorsInCVLibrary": "errors_in_cv_library",
        "errorsInLibrary": "errors_in_library",
        "varNames": "var_names",
    },
    "CV.SuperLearner": {
        "coef": "coef",
        "SL.predict": "sl_predict",
        "discreteSL.predict": "discrete_sl_predict",
        "library.predict": "library_predict",
        "whichDiscreteSL": "which_discrete_sl",
        "libraryNames": "library_names",
        "Y": "y",
        "V": "v",
    },
    "summary.CV.SuperLearner": {"Table": "table"},
    "lift": {"data": "data"},
    "calibration": {"data": "data"},
    "lm": _LINEAR,
    "summary.lm": _SUMMARY,
    "summary.glm": _SUMMARY,
    "htest": {"p.value": "pvalue", "statistic": "statistic", "conf.int": "conf_int"},
    "summary.caretList": {"results": "results"},
    "summary.caretStack": {"imp": "importance", "results": "results"},
    "summary.multinom": {"coefficients": "coefficients", "standard.errors": "standard_errors"},
    "glmnet": {
        "lambdaOpt": "best_tune['lambda_']",
        "lambda": "final_model.path_.lambdas",
        "dev.ratio": "pd.Series({}.final_model.path_.explained)",
        "a0": "coef().iloc[0]",
        "df": "pd.Series({}.final_model.path_.n_nonzero())",
    },
    "gbm": {
        "n.trees": "final_model.n_trees_",
        "var.names": _COLUMNS,
        "train.error": "final_model.error_curve()['train']",
        "valid.error": "final_model.error_curve()['test']",
        "cv.error": "final_model.error_curve()['cv']",
    },
    "earth": {
        "coefficients": "coef()",
        **{name: f"final_model.{name}_" for name in ("rsq", "grsq", "gcv", "rss")},
    },
    "lda": {**_DISCRIMINANT, "scaling": "final_model.coefficients()"},
    "qda": _DISCRIMINANT,
    "regbagg": _BAGGED,
    "classbagg": _BAGGED,
    "rpart": {"cptable": "cp_table", "variable.importance": "{}.summary().variable_importance"},
    "randomForest": {
        "confusion": "final_model.confusion",
        "predicted": "{}.predict()",
        "votes": "pd.DataFrame({0}.final_model.oob_votes_, columns={0}.final_model.classes_)"
        "[list({0}.levels)]",
        "oob.times": "pd.Series({}.final_model.oob_times_)",
        "mtry": "final_model.mtry_",
        "ntree": "final_model.ntree_",
        "mse": "final_model.error_curve()['mse']",
        "rsq": "1 - {0}.final_model.error_curve()['mse'] / np.var({0}.dataset.observed())",
        "err.rate": "final_model.error_curve()",
    },
    "ranger": {
        "predictions": "{}.predict()",
        "prediction.error": "{}.final_model.oob_error_",
        "r.squared": "{}.final_model.oob_r_squared_",
        "variable.importance": f"pd.Series({{0}}.final_model.variable_importance_, {_COLUMNS})",
        "confusion.matrix": "pd.crosstab({0}.dataset.observed(), {0}.predict().array, "
        "dropna=False)",
        "num.trees": "final_model.num_trees_",
        "mtry": "final_model.mtry_",
        "min.node.size": "final_model.min_node_size_",
    },
    # Plain lists in R: predict.SuperLearner's, create.Learner's, findLinearCombos' and cvAUC's.
    "list": {
        "pred": "pred",
        "library.predict": "library_predict",
        "names": "names",
        "grid": "grid",
        "remove": "remove",
        "cvAUC": "cv_auc",
        "fold.AUC": "fold_auc",
        "se": "se",
        "ci": "ci",
    },
}

# R names the members of these lists by their numbers.
_BY_FOLD = {
    "AllSL": ("all_sl", None),
    "folds": ("folds", ROWS),
    "validRows": ("valid_rows", ROWS),
}
_OF_RESULTS = {"coefficients": "params", "fitted.values": "fittedvalues"}
_FILTERS = ("ROC curve", "loess r-squared")
_IMPURITIES = ("MeanDecreaseGini", "IncNodePurity")
_KINDS: dict[str, Kind] = {
    "best_tune": "dict",
    "results": "frame",
    "statistics": "dict",
    "coef": "series",
    **dict.fromkeys(("names", "library_names", "opt_variables", "levels", "metrics"), "list"),
    **dict.fromkeys(
        ("thresholds", "sensitivities", "specificities", "remove", "cvm", "cvsd", "lambda_"),
        "array",
    ),
    **dict.fromkeys(("fold_auc", "ci", "final_model.path_.lambdas"), "array"),
    **dict.fromkeys(("conf_int", "var_names", _COLUMNS), "list"),
}


def member(call: Call, x: Value, name: str) -> Value:
    if x.type.is_a("caretList"):
        return Value(f"{x}[{name!r}]", "object")
    if x.type.is_a("randomForest") and name == "importance":
        return forest_importance(call, x)
    if x.type.is_a("varImp.train") and name == "importance":
        return in_r_order(x, x.parts.get("model"), x.type.variant)
    if x.type.variant == STATSMODELS and name in _OF_RESULTS:
        return Value(f"{x}.{_OF_RESULTS[name]}", "series")
    if "train" in x.parts and name == "tuneValue":
        return Value(f"{x}.best_tune", "dict", respelled=True)
    if "train" in x.parts and name == "xNames":
        return Value(_COLUMNS.format(x), "list")
    if "train" in x.parts and name == "k" and x.type.is_a("knn3", "knnreg"):
        return Value(f"{x}.best_tune['k']", "scalar", whole=True)
    if x.type.is_a("train") and name == "pred" and call.type.is_a("data.table"):
        return _by_row(x)
    if x.type.is_a("greedyMSE") and name == "model_weights":
        weights, rows = f"{x}.final_model.weights_", _COLUMNS.format(x)
        if call.type.dim[1] == 1:
            return Value(f"pd.Series({weights}.ravel(), {rows})", "series")
        return Value(f"pd.DataFrame({weights}, {rows}, {x}.levels)", "frame")
    if "classProbs" in x.type.names:
        return _setting(call, x, name)
    if x.type.is_a("train") and name == "control":
        return Value(f"{x}.control", "object", parts={"train": x})
    if x.type.is_a("glmnet") and name == "beta" and call.type.dim:
        return call.result(f"{x}.coef().iloc[1:]", "frame" if call.type.dim[1] > 1 else "series")
    if x.type.is_a("roc") and name == "ci":
        return area_interval(x)
    if x.type.is_a("glm") and name == "fitted.values":
        return call.result(f"{x}.as_statsmodels().fittedvalues", "series")
    if x.type.is_a("SuperLearner", "CV.SuperLearner") and name in _BY_FOLD:
        attribute, element = _BY_FOLD[name]
        code = f"{{str(n): each for n, each in enumerate({x}.{attribute}, 1)}}"
        return Value(code, "dict", element=element)
    for r_class in x.type.classes:
        if ours := MEMBERS.get(r_class, {}).get(name):
            break
    else:
        raise Untranslatable(f"`${name}` of a {' '.join(x.type.classes[:1])} object")
    if ours.count("{0}") > 1:  # A model that is fitted in the same line must be fitted once.
        x = call.scope.stored(x, "fit")
    made = call.result(ours.format(x) if "{" in ours else f"{x}.{ours}")
    if made.kind != "frame":
        made = made.having(kind=_KINDS.get(ours, made.kind))
    if ours == "best_tune":
        made = made.having(kind="dict")
    if name == "finalModel":
        return made.having(parts={"printout": Value(f"{x}.printout()", "object"), "train": x})
    if ours == "remove":
        made = made.having(code=f"np.array({made}, dtype=int)", kind="array")
    is_tuning = x.type.is_a("train") and name in ("results", "bestTune", "pred", "resample")
    return made.having(respelled=is_tuning, from_zero=name == "remove", whole=name == "remove")


def _by_row(model: Value) -> Value:
    """caretList keeps only the best candidate's held-out predictions, averaged for each row."""
    best = f"(d[list({model}.best_tune)] == pd.Series({model}.best_tune)).all(axis=1)"
    usual = "lambda v: v.mean() if v.dtype.kind == 'f' else v.mode()[0]"
    code = f"{model}.pred.loc[lambda d: {best}].groupby('row_index', as_index=False).agg({usual})"
    return Value(code, "frame", respelled=True)


def _setting(call: Call, control: Value, name: str) -> Value:
    """R fills in a fitted model's control with what it drew, and ours keeps that beside it."""
    model = control.parts.get("train")
    if model and name == "seeds":
        return Value(f"[*{model}.seeds, np.array([{model}.final_seed])]", "list")
    if name in ("index", "indexOut"):
        part = "train" if name == "index" else "held_out"
        drawn = f"{{fold.name: fold.{part} for fold in {model}.folds.folds}}" if model else ""
        return Value(
            drawn or f"{control}.{argument_name(name)}", "dict" if model else "list", element=ROWS
        )
    return call.result(f"{control}.{argument_name(name)}")


def in_r_order(importance: Value, model: Value | None, measure: str) -> Value:
    """Ours has the most important first. R's is in an order that depends on the measure."""
    table = f"pd.DataFrame({importance})"
    if model is None or measure in ("earth", "C5.0"):
        return Value(table, "frame")
    if measure == "treebag":
        return Value(f"{table}.sort_index(key=pe.factor)", "frame")
    columns = "schema.columns" if measure in _FILTERS else "columns"
    names = f"pd.Index(column.name for column in {model}.features.{columns})"
    table += f".sort_index(key={names}.get_indexer)"
    if measure.startswith("rpart"):  # Those that were used, by name, and then the others.
        used = "d[d['Overall'] > 0].sort_index(key=pe.factor)"
        table += f".pipe(lambda d: pd.concat([{used}, d[d['Overall'] == 0]]))"
    return Value(table, "frame")


def forest_importance(call: Call, forest: Value) -> Value:
    """importance() divides the permutation importances by their errors; `$importance` does not."""
    names, model = list(call.type.names), f"{forest}.final_model"
    columns = []
    if names[0] not in _IMPURITIES:
        errors = f"{model}.permutation_importance_se_"
        scaled = call.name != "$" and call.option("scale", True)
        losses = f"{model}.permutation_importance_"
        losses = f"({losses} / np.where({errors} > 0, {errors}, 1))" if scaled else losses
        columns.append(losses if len(names) > 1 else f"{losses}[:, -1]")
    if names[-1] in _IMPURITIES:
        columns.append(f"{model}.impurity_importance_")
    rows = _COLUMNS.format(forest)
    return Value(f"pd.DataFrame(np.c_[{', '.join(columns)}], {rows}, {names!r})", "frame")


def oriented(curve: Value) -> str:
    """A ROC curve's scores, turned so that high ones speak for its `events`."""
    return f"np.r_[{curve}.controls, {curve}.cases] * (1 if {curve}.direction == '<' else -1)"


def events(curve: Value) -> str:
    return f"np.repeat([0, 1], [len({curve}.controls), len({curve}.cases)])"


def area_interval(curve: Value) -> Value:
    """pROC's lower end, area and upper end."""
    table = f"pe.auc_ci({oriented(curve)}, {events(curve)}, 1)"
    return Value(f"{table}[['lwr', 'auc', 'upr']].to_numpy()[0]", "array")
