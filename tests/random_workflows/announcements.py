"""The differences from R of which a user is told.

A warning announces nothing by merely being there. Each record ties one cause to the stages that it
can change, to the signs that it is at work, and to the words that tell the user. Where those are
the manual's or a parity note's, the record lapses if they are taken out.
"""

import functools
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pyensemble.core.departure_table import DEPARTURES
from tests.random_workflows.stages import Difference, methods_of
from tests.random_workflows.workflows import Workflow, comparable_methods

_DOCS = Path(__file__).parents[2] / "docs"
_R_REFUSES, _WE_REFUSE = ("only R refuses",), ("only we refuse",)
_NUMBERS = ("held-out predictions", "held-out labels", "scores", "best tune", "predictions")
_DRAWS = ("next random number", "random number after predicting")
_NETWORKS = ("nnet", "avNNet", "pcaNNet", "multinom")
_C50 = ("C5.0", "C5.0Tree", "C5.0Rules")
_FORESTS = ("rf", "parRF", "ranger")
_SVMS = DEPARTURES["svm_pairs"].methods


class Evidence(NamedTuple):
    """A difference, and each side's warnings and error."""

    workflow: Workflow
    difference: Difference
    we_said: list[str]
    r_said: list[str]

    def __str__(self):
        stage, position, detail, _ = self.difference
        model = "" if position is None else f" of {methods_of(self.workflow)[position].name}"
        lines = [f"First at {stage!r}{model}: {detail}"]
        lines += [f"We said: {text}" for text in self.we_said[-3:]]
        return "\n".join(lines + [f"R said: {text}" for text in self.r_said[-3:]])


class Announcement(NamedTuple):
    """`departure` names a row of the package's table; `listed` quotes the manual or a parity note.

    `we_say`, `r_says` and `shows` are patterns, the last for the difference's own description.
    """

    cause: str
    stages: tuple[str, ...]
    departure: str = ""
    listed: str = ""
    we_say: str = ""
    r_says: str = ""
    shows: str = ""
    largest_gap: float = math.inf
    methods: tuple[str, ...] = ()
    when: Callable[[Workflow], bool] = lambda workflow: True

    def explains(self, evidence):
        workflow, (stage, position, detail, gap), we_said, r_said = evidence
        suspects = [method.name for method in methods_of(workflow)]
        if position is not None:
            suspects = [suspects[position]]
        # Of a refusal, only the error itself counts.
        we_said = we_said[-1:] if stage in _WE_REFUSE else we_said
        r_said = r_said[-1:] if stage in _R_REFUSES else r_said
        # Where R has numbers, a departure that the switch undoes excuses nothing under it.
        is_undone = workflow.as_r and self.departure and DEPARTURES[self.departure].as_r
        return bool(
            stage in self.stages
            and not (is_undone and stage not in _R_REFUSES)
            and (not self.methods or set(self.methods) & set(suspects))
            and re.search(self.we_say, "\n".join(we_said))
            and re.search(self.r_says, "\n".join(r_said))
            and re.search(self.shows, detail)
            and gap <= self.largest_gap
            and self.when(workflow)
            and self.listed in published_text()
        )


@functools.cache
def published_text():
    pages = [(_DOCS / name).read_text(encoding="utf-8") for name in ("porting.md", "methods.md")]
    notes = [method.parity.note for method in comparable_methods().values()]
    return " ".join(" ".join([*pages, *notes]).split())


def _steps(workflow):
    return workflow.models[0].arguments.get("pre_process", ())


def _has(kind, workflow):
    return any(name.startswith(kind) for name in workflow.rows)


def _has_gaps(workflow):
    return workflow.rows.isna().any(axis=None) and workflow.shared.get("na_action") != "omit"


def _has_contrasts(workflow):
    return bool(workflow.formula) and _has("ordered", workflow)


def _has_compound_terms(workflow):
    return bool(re.search(r"[*(]", workflow.formula or ""))


def _has_machines_last_bits(workflow):
    return "pca" in _steps(workflow) or _has_contrasts(workflow)


def _has_factors(workflow):
    return _has(("factor", "ordered", "flag"), workflow)


def _has_whole_factors(workflow):
    return not workflow.formula and _has_factors(workflow)


ANNOUNCEMENTS = (
    Announcement(
        "nb passes over missing values",
        _R_REFUSES + _NUMBERS,
        departure="nb_missing",
        r_says="missing values",
        methods=("nb",),
        when=_has_gaps,
    ),
    Announcement(
        "a constant column under pca",
        _R_REFUSES + _NUMBERS,
        departure="constant_component",
        r_says="cannot rescale a constant/zero column",
    ),
    Announcement(
        "glmnet takes a single predictor",
        _R_REFUSES + _NUMBERS,
        departure="glmnet_one_column",
        r_says="matrix with 2 or more columns",
        methods=("glmnet",),
    ),
    Announcement(
        "lda and qda drop constant or collinear columns",
        _R_REFUSES + _NUMBERS,
        departure="constant_within_classes",
        r_says="constant within groups|rank deficiency",
        methods=("lda", "qda"),
    ),
    Announcement(
        "kernlab miscombines four classes",
        _NUMBERS,
        departure="svm_pairs",
        methods=_SVMS,
        when=lambda w: w.control.get("class_probs") and w.rows["y"].nunique() >= 4,
    ),
    Announcement(
        "an unconverged network magnifies last bits",
        _NUMBERS + _DRAWS,
        listed="so it can drift from R's after principal components",
        methods=_NETWORKS,
        when=_has_machines_last_bits,
    ),
    Announcement(
        "a forest notices the machine's signs and last bits",
        _NUMBERS + _DRAWS,
        listed="Random forests notice both, and gbm the second",
        methods=("rf", "parRF"),
        when=_has_machines_last_bits,
    ),
    Announcement(
        "gbm notices the last bits of contrasts",
        _NUMBERS,
        listed="Random forests notice both, and gbm the second",
        methods=("gbm",),
        when=_has_contrasts,
    ),
    Announcement(
        "weights for a method without them",
        _WE_REFUSE,
        departure="ignored_weights",
        we_say="case weights",
        when=lambda w: w.weights and not all(m.method.takes_weights for m in w.models),
    ),
    Announcement(
        "case weights follow their rows through sampling",
        _R_REFUSES + _NUMBERS,
        departure="sampled_weights",
        when=lambda w: w.weights and "sampling" in w.control,
    ),
    Announcement(
        "ROSE keeps the levels' order",
        _R_REFUSES + _NUMBERS + _DRAWS,
        departure="rose_levels",
        we_say="rose_levels",
    ),
    Announcement(
        "ROSE on equal classes",
        _R_REFUSES + _NUMBERS + _DRAWS,
        departure="rose_ties",
        we_say="rose_ties",
    ),
    Announcement(
        "ROSE on incomplete rows",
        _WE_REFUSE,
        departure="rose_gaps",
        we_say="makes new rows out of complete ones",
    ),
    Announcement(
        "ROSE on columns that R's cannot take",
        _R_REFUSES,
        departure="rose_columns",
        when=lambda w: w.control.get("sampling") == "rose" and _has(("ordered", "flag"), w),
    ),
    Announcement(
        "ROSE keeps a formula's computed terms",
        _R_REFUSES + _NUMBERS + _DRAWS,
        departure="rose_terms",
        we_say="rose_terms",
    ),
    Announcement(
        "the meta-learner keeps time order",
        ("folds of the stack",),
        departure="inherited_folds",
        when=lambda w: w.control["method"] == "timeslice",
    ),
    Announcement(
        "the metric is undefined for every candidate",
        _R_REFUSES,
        we_say="is undefined in every resample",
        r_says="missing values in resampled performance|could not be determined",
    ),
    Announcement(
        "a candidate that fails on both sides is passed over",
        _R_REFUSES + _NUMBERS,
        departure="failed_candidates",
        we_say="failed and were passed over",
        r_says=r"(fit|predictions|task \d+) failed|(warned:|model.) Error in",
    ),
    Announcement(
        "every candidate fails in some resample",
        _WE_REFUSE,
        departure="failed_candidates",
        we_say=r"in resample \w+",
        r_says="(fit|predictions) failed",
    ),
    Announcement(
        "pls has more components than the rank",
        _R_REFUSES + _NUMBERS,
        we_say="(pls|pcr) has room for only",
        methods=("pls", "pcr"),
    ),
    Announcement(
        "pls takes a single predictor",
        _R_REFUSES,
        departure="pls_one_column",
        r_says="wrong sign in 'by' argument",
        methods=("pls", "pcr"),
    ),
    Announcement(
        "a random search of pcr takes a single predictor",
        _R_REFUSES,
        departure="pls_one_column",
        r_says="Invalid number of components",
        methods=("pls", "pcr"),
        when=lambda w: w.rows.shape[1] - (w.formula or "").count(" - ") == 2,
    ),
    Announcement(
        "pls classifies with factors in x",
        _R_REFUSES,
        departure="pls_factors",
        methods=("pls",),
        when=lambda w: w.task != "regression" and _has_whole_factors(w),
    ),
    Announcement(
        "caret loses pcaNNet's components after pca",
        _R_REFUSES + _NUMBERS + _DRAWS,
        departure="lost_components",
        we_say="named like its own components",
        methods=("pcaNNet",),
    ),
    Announcement(
        "a list with nb predicts rows that have factors",
        _R_REFUSES,
        departure="nb_factors",
        r_says="(specified with different|fitted with) type|newdata should be a numeric vector"
        "|non-numeric argument to binary operator|incorrect number of dimensions",
        methods=("nb",),
        when=lambda w: w.is_list and _has_factors(w),
    ),
    Announcement(
        "nb takes any term of a formula",
        _R_REFUSES,
        departure="nb_formula",
        r_says="Not all variable names used in object",
        methods=("nb",),
        when=lambda w: _has_compound_terms(w) or _has_contrasts(w),
    ),
    Announcement(
        "naive Bayes takes a class with one value of a predictor",
        _R_REFUSES + _NUMBERS,
        we_say="fewer than two values of .*differ from R's",
        methods=("nb", "naive_bayes"),
    ),
    Announcement(
        "knnImpute fills a row without any number",
        _R_REFUSES + _NUMBERS,
        departure="imputed_empty_row",
        r_says="cannot impute when all predictors are missing",
    ),
    Announcement(
        "steps that need two columns are skipped",
        _R_REFUSES,
        we_say="Preprocessing skips .*predictor is numeric",
        r_says="argument is of length zero",
    ),
    Announcement(
        "a kernel density is rounding noise",
        _NUMBERS,
        listed="Far from a class's values its kernel density is rounding noise",
        shows=r"[:,] (1|[\d.]+e-[1-9]\d) (here|in R)",
        methods=("nb", "naive_bayes"),
    ),
    Announcement(
        "pls loses digits on columns of unlike spread",
        _NUMBERS,
        listed="Unscaled columns whose spreads differ by thousands",
        largest_gap=1e-7,
        methods=("pls",),
        when=lambda w: _has("large", w),
    ),
    Announcement(
        "corr keeps a single column",
        _R_REFUSES,
        departure="corr_one_column",
        r_says="only one variable given",
    ),
    Announcement(
        "gbm takes True/False columns",
        _R_REFUSES,
        departure="gbm_logical",
        r_says="is not of type numeric, ordered, or factor",
        methods=("gbm",),
    ),
    Announcement(
        "ranger's mtry is cut to the number of predictors",
        _R_REFUSES + _NUMBERS,
        departure="ranger_mtry",
        we_say=r"mtry=\d+ lies outside",
        r_says="Error in ranger",
        methods=("ranger",),
    ),
    Announcement(
        "missing values for a method without them",
        _WE_REFUSE,
        listed="Other methods need an imputation in `pre_process`",
        we_say="cannot take missing values",
        when=_has_gaps,
    ),
    Announcement(
        "pcaNNet and multiclass gbm take a single predictor",
        _R_REFUSES,
        departure="one_column",
        r_says=r"opt_len.*argument is of length zero|nTrain.*incorrect number of dimensions",
        methods=("pcaNNet", "gbm"),
    ),
    Announcement(
        "gaps in a subtracted column drop no rows",
        ("folds", "grid", "seeds", *_NUMBERS, *_DRAWS),
        departure="subtracted_gaps",
        we_say="subtracted_gaps",
    ),
    Announcement(
        "a resample without a class is fitted",
        _R_REFUSES + _NUMBERS,
        departure="absent_class",
        we_say="absent_class",
    ),
    Announcement(
        "the lasso drops a constant column",
        _R_REFUSES + _NUMBERS,
        departure="constant_in_lasso",
        r_says="columns of x have zero variance",
    ),
    Announcement(
        "scaled pls drops a constant column",
        _R_REFUSES + _NUMBERS,
        departure="constant_in_scaled_pls",
        we_say="constant columns cannot be scaled",
        methods=("pls", "pcr"),
    ),
    Announcement(
        "rlm drops collinear columns",
        _R_REFUSES + _NUMBERS,
        departure="singular_rlm",
        r_says="'x' is singular",
    ),
    Announcement(
        "the lasso takes one predictor, or factors",
        _R_REFUSES,
        departure="lasso_inputs",
        r_says="subscript out of bounds|requires numeric/complex",
        methods=("lasso", "ridge", "enet"),
    ),
    Announcement(
        "rounding picks between earth's equally probable classes",
        ("held-out labels",),
        listed="Rounding also picks between equally probable classes",
        methods=("earth", "gcvEarth"),
    ),
    Announcement(
        "rounding picks between equally probable classes of earth in a list",
        ("scores",),
        listed="Rounding also picks between equally probable classes",
        shows="equally probable",
        methods=("earth", "gcvEarth"),
    ),
    Announcement(
        "rounding orders equal probabilities for the ROC curve",
        ("scores",),
        departure="rounded_ranks",
        shows="rounding reranks its own",
        largest_gap=0.02,
        when=lambda w: w.control["summary_function"] == "two_class_summary",
    ),
    Announcement(
        "a forest as meta-learner notices its members' last bits",
        _NUMBERS + _DRAWS,
        departure="rounded_members",
        shows="rounding reranks a member's",
        methods=_FORESTS,
        when=lambda w: w.stack and w.stack.method.name in _FORESTS,
    ),
    Announcement(
        "an SVM as meta-learner notices its members' last bits",
        _NUMBERS,
        departure="rounded_members",
        largest_gap=1e-3,
        methods=_SVMS,
        when=lambda w: w.stack and not any(model.method.name in _SVMS for model in w.models),
    ),
    Announcement(
        "C5.0 winnows with weights",
        _NUMBERS,
        departure="winnowed_weights",
        we_say="winnowed_weights",
        methods=_C50,
    ),
    Announcement(
        "treebag predicts a row without any predictor",
        _NUMBERS,
        departure="treebag_empty_row",
        r_says="not a multiple of vector length",
        methods=("treebag",),
    ),
    Announcement(
        "earth refuses weights",
        _WE_REFUSE,
        listed="| earth | Case weights,",
        we_say="'(gcvE|e)arth' cannot use case weights",
    ),
    Announcement(
        "pda refuses weights",
        _WE_REFUSE,
        listed="Case weights are refused; R applies them to only a part of the fit",
        we_say="'pda' cannot use case weights",
    ),
    Announcement(
        "pca follows corr down to one column",
        _R_REFUSES,
        departure="pca_one_column",
        r_says="subscript out of bounds",
        when=lambda w: {"pca", "corr"} <= set(_steps(w)),
    ),
    Announcement(
        "tolerance takes a best score of zero",
        _R_REFUSES,
        departure="tolerance_of_zero",
        r_says="final tuning parameters could not be determined$",
        when=lambda w: (
            w.control.get("selection_function") == "tolerance"
            and w.shared["metric"] in ("Kappa", "Sens")
        ),
    ),
    Announcement(
        "svmLinear and svmPoly lose digits on large, unscaled columns",
        _NUMBERS,
        listed="A linear or polynomial kernel on large, unscaled columns loses digits",
        we_say="from scaling any column",
        largest_gap=1e-6,
        methods=("svmLinear", "svmPoly"),
        when=lambda w: _has("large", w),
    ),
    Announcement(
        "an SVM takes classes of one or two rows",
        _R_REFUSES + _NUMBERS,
        departure="svm_tiny_classes",
        r_says=r"test vector does not match model|indexes\[\[j\]\]",
        methods=_SVMS,
        when=lambda w: w.task != "regression" and w.rows["y"].value_counts().min() <= 10,
    ),
    Announcement(
        "earth's terms separate the classes",
        _NUMBERS,
        listed="Where the terms separate the classes",
        we_say="fitted probabilities of 0 or 1|did not converge",
        methods=("earth", "gcvEarth"),
    ),
    Announcement(
        "C5.0 takes True/False columns",
        _R_REFUSES,
        departure="c50_logical",
        r_says="logical",
        methods=_C50,
        when=lambda w: not w.formula and _has("flag", w),
    ),
    Announcement(
        "a weighted C5.0 predicts after a formula",
        _R_REFUSES,
        departure="c50_weights",
        r_says="invalid 'length' argument",
        methods=_C50,
        when=lambda w: w.weights and w.formula,
    ),
    Announcement(
        "pls gives probabilities for repeated rows",
        _R_REFUSES,
        departure="pls_optimism",
        r_says="duplicate 'row.names'",
        methods=("pls",),
        when=lambda w: w.formula and w.control["method"] == "optimism_boot",
    ),
    Announcement(
        "pda pools collinear columns",
        _R_REFUSES + _NUMBERS,
        listed="constant or collinear columns can leave R with no probabilities",
        r_says=r"lambda=0(\.0*)?(e\+00)? Error in mindist|model.*Error in mindist"
        "|^R stopped: NAs are not allowed in subscripted",
        methods=("pda",),
    ),
    Announcement(
        "pda loses digits on the squares of large columns",
        _NUMBERS,
        listed="Columns whose sizes differ by millions cost digits",
        largest_gap=1e-7,
        methods=("pda",),
        when=lambda w: "I(large" in (w.formula or ""),
    ),
    Announcement(
        "rpart2 takes a tree without a split",
        _R_REFUSES,
        departure="unsplit_rpart2",
        r_says="need at least two non-NA values to interpolate",
        methods=("rpart2",),
    ),
    Announcement(
        "a stack's rows lack a class",
        _R_REFUSES,
        departure="empty_level",
        we_say="levels without any rows",
        r_says="levels in the outcome has no data",
    ),
    Announcement(
        "rlm takes any term of a formula",
        _R_REFUSES + _NUMBERS,
        departure="rlm_formula",
        r_says="mf, xvars.*undefined columns selected",
        methods=("rlm",),
        when=_has_compound_terms,
    ),
    Announcement(
        "rounding picks between equally good candidates",
        ("best tune, by rounding",),
        departure="rounded_ties",
    ),
    Announcement(
        "the lasso loses digits on nearly collinear columns",
        _NUMBERS,
        listed="Nearly collinear columns cost digits",
        largest_gap=1e-5,
        methods=("lasso", "ridge", "enet"),
        when=lambda w: _has("large0", w) and _has("twin", w),
    ),
    Announcement(
        "BoxCox meets a value that is not positive",
        _WE_REFUSE + _R_REFUSES + _NUMBERS,
        departure="box_cox_domain",
        we_say="BoxCox was fitted to positive values",
    ),
    Announcement(
        "avNNet's weights follow the bagged rows",
        _NUMBERS,
        departure="bagged_weights",
        methods=("avNNet",),
        # Only a random search tries bag=True.
        when=lambda w: w.weights and w.control.get("search") == "random",
    ),
    Announcement(
        "factors in x become dummies",
        _R_REFUSES + _NUMBERS + ("grid",),
        departure="factors_to_dummies",
        when=lambda w: _has_whole_factors(w) and not all(m.method.takes_factors for m in w.models),
    ),
)


def announced_cause(evidence):
    """The cause of a difference if the user is told of it, or else None."""
    return next((known.cause for known in ANNOUNCEMENTS if known.explains(evidence)), None)
