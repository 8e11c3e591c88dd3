"""Every way in which pyensemble knowingly differs from R, one record each.

The switch, the warnings, `r_compat.validate` and the tables in docs/porting.md all read this. A
departure of one method needs no code of its own: tuning/as_r.py acts on its record.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple


class Circumstances(NamedTuple):
    """What decides whether a departure concerns a model. `grid` is the user's own, if any."""

    n_classes: int
    class_probs: bool
    weighted: bool
    sampling: object
    steps: Sequence[str]
    grid: Sequence[Mapping[str, Any]]
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Departure:
    """One difference from R. The texts are Markdown phrases without a full stop.

    Attributes
    ----------
    name : what `model.departures` lists. Saved files hold it, so it never changes.
    situation, in_r, here : when it arises, what R does, and what pyensemble does by default.
    as_r : what the switch does instead; empty if it changes nothing.
    methods, when : the methods and circumstances that it concerns, if not all.
    sign : words of the learner's own warning, which show that it is at work in a fit.
    certain : whether it is at work in every model that it concerns.
    r_arguments : the method's arguments that give R's numbers. The switch makes them defaults.
    r_ignores : the method's arguments, or "weights", that the switch keeps from the fit.
    r_fails : whether R's fit fails where the `sign` shows. Under the switch a resample's does too.
    """

    name: str
    situation: str
    in_r: str
    here: str
    as_r: str = ""
    methods: tuple[str, ...] = ()
    when: Callable[[Circumstances], bool] = lambda _: True
    sign: str = ""
    certain: bool = False
    r_arguments: Mapping[str, object] = field(default_factory=dict)
    r_ignores: tuple[str, ...] = ()
    r_fails: bool = False

    @property
    def told(self) -> str:
        """The departure as a sentence of plain text."""
        return f"{self.situation}: {self.here[0].lower()}{self.here[1:]}.".replace("`", "")


_SVMS = ("svmRadial", "svmLinear", "svmPoly", "svmRadialSigma", "svmRadialCost")

_followed = partial(Departure, as_r="As R")
_followed_warily = partial(Departure, as_r="As R, with a warning")
_failing = partial(Departure, as_r="That resample fails, with a warning", r_fails=True)

_OF_LISTS_AND_STACKS = (
    _followed_warily(
        "shared_folds",
        "A list whose control has no `index`",
        "Each model draws its own folds",
        "All models share the first one's folds",
    ),
    _followed_warily(
        "moved_index",
        "The members' `index` reused for a stack, when Z lacks some rows",
        "The positions count the rows of Z, so they name other rows",
        "The positions follow their rows",
    ),
    _followed_warily(
        "inherited_weights",
        "A stack of members with case weights",
        "The meta-learner is unweighted",
        "The meta-learner inherits the weights, unless `weights=False`",
    ),
    _followed_warily(
        "inherited_folds",
        "A stack of members with groups or time order",
        "The meta-learner's folds ignore them",
        "The meta-learner's folds keep them",
    ),
    _followed_warily(
        "greedy_classes",
        "The greedy combiner in `caret_stack`",
        "Loses the excluded class, and predicts badly",
        "Keeps every class",
    ),
    _followed_warily(
        "combiner_weights",
        "Case weights for the `greedy` or `nnls` combiner",
        "Ignored",
        "They count",
        methods=("greedy", "nnls"),
        when=lambda model: model.weighted,
        certain=True,
        r_ignores=("weights",),
    ),
    _followed(
        "normalized_nnls",
        '`method="nnls"` for a numeric outcome',
        "caret's coefficients need not sum to 1",
        "The weights sum to 1, as in SuperLearner, unless `normalize=False`",
        methods=("nnls",),
        when=lambda model: not model.n_classes,
        certain=True,
        r_arguments={"normalize": False},
    ),
    _followed_warily(
        "zero_weights",
        "A SuperLearner whose method gives every learner zero weight",
        "Predicts 0 for every row, with a warning",
        "The learner with the least risk is used alone",
    ),
    _followed_warily(
        "recombined_weights",
        "`sl.recombine` of a fit with `obs_weights`",
        "Forgets the weights",
        "The weights count, as they did in the fit",
    ),
    Departure(
        "screened_factors",
        "SuperLearner's `screen.glmnet` on a factor with several columns",
        "Its flags no longer line up with the columns, which stops the fit or picks the wrong ones",
        "A factor passes if any of its columns does",
    ),
    Departure(
        "rows_joined",
        "Members that held out different rows",
        "Z joins their predictions by position, or fails",
        "Z has the rows that all held out, joined by row",
    ),
    Departure(
        "rounded_members",
        "A forest or an SVM as meta-learner, when Z differs from R's in its last bits",
        "Those bits decide whether a tree can part two rows, and where the SVM's search stops",
        "They decide too, and can give another forest, or an SVM that is 1e-3 off",
    ),
    Departure(
        "other_rows",
        "Members of other rows, another row order or another outcome",
        "Joined by position",
        "Refused",
    ),
    Departure(
        "copies_together",
        "A stack with `aggregate_resamples=False`",
        "Not in caretEnsemble 4.0.1",
        "A row's repeats share a fold",
    ),
    Departure(
        "list_without_resampling",
        '`method="none"` in a list',
        "Can fail while the list is built",
        "The list works, but has no Z. Stack with `new_x` and `new_y`",
    ),
    Departure(
        "shared_argument",
        "A learner's argument given to `caret_list`",
        "Goes to every member, and some fail on it",
        "Goes to the members that accept it",
    ),
    Departure(
        "original_features", "`original_features`", "Only with new rows", "On the training rows too"
    ),
    Departure(
        "list_names", "Names in a list's tables", "Some use the method's name", "The list's names"
    ),
)

_OF_TUNING = (
    _followed_warily(
        "computed_metric",
        "A `metric` that the summary lacks",
        "Tunes by the summary's first score",
        "The metric is computed and tuned by; an unknown one is refused",
    ),
    _followed_warily(
        "own_metric", "A metric of your own", "Assumed to be maximised", "Needs `maximize=`"
    ),
    _followed_warily(
        "failed_candidates",
        "A candidate fails in some resamples",
        "It is scored on the others, and can win",
        "It is passed over; if none is left, the error names model, resample and cause",
    ),
    _followed_warily(
        "ignored_weights",
        "Weights for a method without them",
        "The fit ignores them; even `treebag`'s trees do",
        "An error; `weights=False` in that member's spec leaves them out",
        # Not every method that refuses weights: R does use them for earth and pda.
        methods=(
            *("rf", "parRF", "treebag", "null", "lda", "qda", "pls", "pcr", "knn", "kknn", "nb"),
            *("naive_bayes", "lasso", "ridge", "enet", *_SVMS),
        ),
        r_ignores=("weights",),
    ),
    Departure(
        "stray_arguments",
        "An abbreviated or unknown argument",
        "Completed if unique; otherwise most learners ignore it",
        "An error",
        as_r="Completed where R completes it, or else ignored with a warning",
    ),
    _followed_warily(
        "scheme_case",
        'A scheme in other letter case, such as `"CV"` or `"loocv"`',
        "`number` defaults to 25, and each left-out row is scored alone",
        "It means the same as in its usual spelling",
    ),
    Departure(
        "sampled_weights",
        "Case weights with `sampling`",
        "The weights do not follow the sampled rows, so most fits fail",
        "The weights follow their rows",
        when=lambda model: model.weighted and model.sampling is not None,
        certain=True,
    ),
    Departure(
        "rose_levels",
        '`sampling="rose"` when the first class is the rarer',
        "The levels swap, which reverses the predictions of `glm` and others",
        "The levels keep their order",
    ),
    Departure(
        "rose_ties",
        '`sampling="rose"` on equally large classes',
        "The fit fails",
        "The first class counts as the larger",
    ),
    Departure(
        "rose_columns",
        '`sampling="rose"` with an ordered factor or a True/False column',
        "The fit fails",
        "The column is copied",
    ),
    Departure(
        "rose_terms",
        '`sampling="rose"` with terms such as `log(x)` or `a:b`',
        "The terms are dropped unannounced, or the fit fails",
        "A term stays, and gets noise like any number",
    ),
    Departure(
        "rose_gaps",
        '`sampling="rose"` with missing predictors',
        "Incomplete rows are dropped unannounced",
        "Refused",
    ),
    _followed_warily(
        "ranked_classes",
        "`rfe` ranking by AUC, with four or more classes",
        "Some classes get the AUCs of other pairs of classes",
        "Each class gets its best AUC against another class",
    ),
    Departure(
        "filtered_as_text",
        "`sbf` with lmSBF on x and y, when x has a factor",
        "The final filter takes every number for a category, unlike the resamples' filters",
        "The final filter is the resamples' one",
    ),
    Departure(
        "constant_filtered",
        "A constant column in `sbf` for classes",
        "Its p-value is rounding noise, and may pass",
        "It never passes",
    ),
    _failing(
        "absent_class",
        "A training fold lacks a class",
        "The fit fails for `rf`, `qda`, `glmnet` and naive Bayes",
        "That class gets probability 0, with a warning; `pls` and `avNNet` leave it some, as in R",
        methods=("rf", "parRF", "qda", "glmnet", "nb", "naive_bayes"),
        sign="has no training rows of class",
    ),
    Departure(
        "rounded_ties",
        "Candidates whose scores differ only by rounding, as Rsquared does for proportional "
        "predictions",
        "The last bits choose",
        "The last bits choose too, and can choose another",
    ),
    Departure(
        "rounded_ranks",
        "ROC, when rows' probabilities differ only by rounding",
        "The last bits order those rows",
        "The last bits order them too, and can give a slightly different area",
    ),
    Departure(
        "tolerance_of_zero", '`"tolerance"` when the best score is 0', "Error", "The best is chosen"
    ),
    Departure(
        "text_in_grid",
        "Text in a `tune_grid`",
        "`expand.grid` ranks it as given and `data.frame` alphabetically, which settles ties",
        "It ranks as given",
    ),
    Departure(
        "out_of_bag_extras",
        '`"oob"` with `save_predictions`, with `"oneSE"`, or for `treebag` without `keep_x`',
        "Error",
        "Tuned; there are no held-out predictions",
    ),
)

_OF_METHODS = (
    _followed_warily(
        "loose_tree_limits",
        "`minsplit` and the like, passed loose to `rpart` or `rpart2`",
        "They are ignored unless they are in `control`",
        "They apply",
        methods=("rpart", "rpart2"),
        sign="R's train ignores rpart's limits",
        r_ignores=("minsplit", "minbucket", "maxdepth", "cp", "maxcompete", "maxsurrogate"),
    ),
    _followed_warily(
        "svm_pairs",
        "SVM probabilities with four or more classes",
        "kernlab combines the pairs of classes in the wrong order",
        "The pairs are combined correctly, unless `misorder_pairs=True`",
        methods=_SVMS,
        when=lambda model: (
            model.n_classes >= 4 and bool(model.class_probs or model.arguments.get("prob_model"))
        ),
        certain=True,
        r_arguments={"misorder_pairs": True},
    ),
    _followed_warily(
        "poisson_submodels",
        '`glmnet` with `family="poisson"` and several lambdas',
        "Only each alpha's largest lambda is scored as counts, the rest by their logarithms, so "
        "the largest wins",
        "Every lambda is scored as counts",
        methods=("glmnet",),
        when=lambda model: model.arguments.get("family") == "poisson",
        r_arguments={"log_submodels": True},
    ),
    _followed(
        "forest_ties",
        "Tied votes in `rf`, when it predicts again before anything else draws",
        "The draws continue from the last prediction's, so tied rows can change class",
        "The same rows get the same classes, unless `continue_ties=True`",
        methods=("rf", "parRF"),
        when=lambda case: case.n_classes > 0,
        r_arguments={"continue_ties": True},
    ),
    _failing(
        "constant_within_classes",
        "Constant or collinear columns in `lda` and `qda`",
        "The fit fails",
        "They are dropped, with a warning",
        methods=("lda", "qda"),
        sign="a combination of earlier columns within",
    ),
    _failing(
        "constant_in_lasso",
        "A constant column in `lasso`, `ridge` and `enet`",
        "The fit fails",
        "It is dropped, with a warning",
        methods=("lasso", "ridge", "enet"),
        sign="being constant or a combination",
    ),
    _failing(
        "constant_in_scaled_pls",
        "A constant column in `pls` or `pcr`, with `scale=True`",
        "The fit fails",
        "It is dropped, with a warning",
        methods=("pls", "pcr"),
        sign="constant columns cannot be scaled",
    ),
    _failing(
        "singular_rlm",
        "Constant or collinear columns in `rlm`",
        "The fit fails",
        "They are dropped, with a warning",
        methods=("rlm",),
        sign="being constant or a combination",
    ),
    _failing(
        "ranger_mtry",
        "`ranger` with an `mtry` above the number of predictors",
        "The fit fails",
        "All predictors are tried, with a warning",
        methods=("ranger",),
        when=lambda model: all(row["mtry"] != 0 for row in model.grid),
        sign=", the number of predictors; used",
    ),
    Departure(
        "lasso_inputs",
        "`lasso`, `ridge` and `enet` with one predictor, or with factors in `x`",
        "The fit fails",
        "They work; factors become contrasts",
    ),
    Departure(
        "earth_link_scale",
        "`earth` with `glm` and a numeric outcome, in `train`",
        "Scored on the link scale",
        "An error; `fit` takes it",
    ),
    Departure(
        "svm_class_weights",
        "An SVM with `class_weights` and probabilities",
        "Inverts those of two classes that are not in alphabetical order, and fails with three",
        "Each class gets its own probability",
    ),
    Departure(
        "svm_tiny_classes",
        "SVM probabilities, when classes have only one or two training rows",
        "The fit can fail",
        "Fitted",
    ),
    Departure(
        "lost_components",
        '`pcaNNet` after `"pca"`',
        "The network has no inputs",
        "The network gets its components",
        methods=("pcaNNet",),
        sign="named like its own components",
    ),
    Departure(
        "forest_strata",
        "A forest's `strata`",
        "A resample gets the strata of other rows",
        "Each resample is stratified by its own classes",
        methods=("rf", "parRF"),
        sign="stratified by its own classes",
    ),
    Departure(
        "winnowed_weights",
        "C5.0 with case weights and `winnow`, which the default grid tries",
        "Winnowing scales the weights by the mean of those in the session's last C5.0 fit",
        "They are scaled by their own mean",
        methods=("C5.0", "C5.0Tree", "C5.0Rules"),
        sign="winnows with the case weights",
    ),
    Departure(
        "bagged_weights",
        "`avNNet` with `bag=True` and weights",
        "The weights do not follow the bagged rows",
        "The weights follow their rows",
        methods=("avNNet",),
        when=lambda model: model.weighted and any(row["bag"] for row in model.grid),
        certain=True,
    ),
    Departure(
        "single_value_density",
        "Naive Bayes, when a class has fewer than two values of a predictor",
        "Fails, or ignores the predictor for that class alone",
        "A single value is a constant, and a predictor without any is left out",
        methods=("nb", "naive_bayes"),
        sign="Some class has fewer than two values",
    ),
    Departure("nb_missing", "`nb`, missing predictors", "The fit fails", "They are passed over"),
    Departure(
        "nb_formula",
        "`nb` after a formula with interactions, calls or ordered factors",
        "Error",
        "Fitted",
    ),
    Departure("nb_factors", "A list with `nb`, and new rows with factors", "Error", "Predicted"),
    Departure("glmnet_one_column", "`glmnet` with a single predictor", "Error", "Fitted"),
    Departure(
        "one_column", "`pcaNNet` or a multiclass `gbm` with a single predictor", "Error", "Fitted"
    ),
    Departure("gbm_logical", "`gbm` with a True/False column in x/y", "Error", "Fitted"),
    Departure("c50_logical", "C5.0 with a True/False column in x/y", "Error", "Fitted"),
    Departure(
        "c50_weights", "C5.0 with case weights, after a formula", "Cannot predict", "Predicted"
    ),
    Departure(
        "pls_optimism",
        '`pls` with class probabilities under `"optimism_boot"`, after a formula',
        "Error",
        "Tuned",
    ),
    Departure(
        "unsplit_rpart2", "`rpart2`, when a resample's tree has no split", "Error", "It predicts"
    ),
    Departure("rlm_formula", "`rlm` after a formula with interactions or calls", "Error", "Fitted"),
    Departure(
        "pls_one_column",
        "`pls` or `pcr` with a single predictor",
        "The default grid, or a random one, can fail",
        "Fitted with one component",
    ),
    Departure(
        "pls_factors", "`pls` for classes, with factors in x/y", "Error", "Expanded to dummies"
    ),
    Departure(
        "treebag_empty_row",
        "`treebag`, a new row without any predictor",
        "The row is dropped, and later rows get their neighbours' votes",
        "Every row gets its own prediction",
    ),
    Departure(
        "extreme_sizes",
        "A tree method, and an outcome whose sums cannot be squared (beyond 1e154, or a range "
        "under 1e-154), or rpart's weights outside 1e-90 to 1e90",
        "Returns a model that has learned nothing",
        "Refused",
    ),
    Departure(
        "xgboost_3",
        "`xgbTree`",
        "caret 7.0-1 fails on xgboost 3",
        "It runs, with caret's grid and xgboost's numbers",
    ),
)

_OF_DATA = (
    _failing(
        "constant_component",
        'A constant column under `"pca"`',
        "The fit fails",
        "It gets no weight, with a warning",
        when=lambda model: "pca" in model.steps,
        sign="'scale' cannot rescale the constant",
    ),
    Departure(
        "predict_by_name",
        "`predict`",
        "Can match columns by position and drop incomplete rows; a stack refuses `type=`",
        "Matches by name, returns a row for every row, and accepts `type=`",
    ),
    _followed(
        "empty_rows",
        "A file with rows of nothing but separators, or with empty columns that have no name",
        "`read.csv` keeps them, as missing values",
        "`read_csv` leaves them out",
    ),
    Departure("class_labels", "Class labels", "Must be valid names", "Can be anything"),
    Departure("empty_level", "An outcome level without rows", "Error", "Dropped with a warning"),
    Departure(
        "missing_under_formula",
        "Missing predictors under a formula",
        "Error by default",
        "Left to the method or to `pre_process`, as for x/y",
    ),
    _followed(
        "subtracted_gaps",
        '`na_action="omit"`, and gaps in a column that the formula subtracts',
        "Those rows are dropped",
        "Those rows are kept",
    ),
    Departure(
        "index_after_omission",
        'An `index` for the whole table, when `na_action="omit"` drops rows',
        "Error",
        "The positions follow their rows",
    ),
    Departure(
        "omitted_by_column",
        '`na_action="omit"` with a term such as `is.na(a)`',
        "Drops a row only if a term is missing",
        "Drops it if any column in use is missing",
    ),
    Departure(
        "factors_to_dummies",
        "Factors in x/y, for a method that takes only numbers",
        "Often fails",
        "Expanded to dummies",
    ),
    Departure("dates", "A date column", "Used as a day count", "An error shows the conversion"),
    Departure(
        "label_order",
        "Text labels",
        "Sorted by the machine's locale",
        'Always sorted as in an English locale: "no", "Yes"',
    ),
    Departure(
        "learned_terms",
        "`mean(x)`, `cut(x, 3)` and the like in a formula",
        "Computed afresh from new rows",
        "Learned from the training rows",
    ),
    Departure(
        "yeo_johnson_matrix",
        '`"YeoJohnson"` on a plain matrix',
        "Does nothing",
        "Transforms arrays as it does frames. After a formula it does nothing, as in R, but warns",
    ),
    Departure(
        "box_cox_domain",
        '`"BoxCox"`, when held-out or new rows have a value that is not positive',
        "It becomes NaN or infinite, with a warning, and goes on to the model",
        "Refused, so that resample fails",
    ),
    Departure("pca_one_column", '`"pca"` when `"corr"` leaves a single column', "Error", "Fitted"),
    Departure("corr_one_column", '`"corr"` with a single numeric column', "Error", "Keeps it"),
    Departure(
        "imputed_empty_row",
        '`"knnImpute"`, a row without any number',
        "Error",
        "Gets the means of the complete rows",
    ),
    _followed_warily(
        "lift_counts",
        "`lift` of several models",
        "`events` and `n` are multiplied by the number of models",
        "They are the true counts",
    ),
    Departure(
        "filter_classes",
        "`var_imp`'s filter, with four or more classes",
        "Some classes get the AUCs of other pairs of classes",
        "Each class gets its best AUC against another class",
    ),
    Departure(
        "filter_formula",
        "`var_imp`'s filter under a formula",
        "Scores every column that the formula names, against the untransformed outcome, "
        "incomplete rows included",
        "Scores the columns, outcome and rows that the model was fitted to",
    ),
)

DEPARTURES: Mapping[str, Departure] = {
    row.name: row for row in (*_OF_LISTS_AND_STACKS, *_OF_TUNING, *_OF_METHODS, *_OF_DATA)
}
