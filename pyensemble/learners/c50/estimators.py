"""R's C5.0 as a scikit-learn estimator."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from pyensemble.core.aliases import TableLike
from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.display import Block, Report, Verbatim
from pyensemble.core.errors import DataError, listing
from pyensemble.data.design import Design
from pyensemble.learners.base import Classifier, Labels, Weighted
from pyensemble.learners.c50.describing import rules_text, tree_text
from pyensemble.learners.c50.grower import Grower, by_predictor
from pyensemble.learners.c50.rules import RuleSet
from pyensemble.learners.c50.settings import checked_settings
from pyensemble.learners.c50.tree import best_classes
from pyensemble.learners.c50.trials import run_trials
from pyensemble.learners.c50.winnowing import winnow
from pyensemble.rng import RandomStream

_LARGEST = float(np.finfo(np.float32).max) / 2
_SMALLEST = float(np.finfo(np.float32).smallest_normal)
_MOST_LEVELS = 2000


class C50Classifier(Classifier, Weighted):
    """Quinlan's C5.0, as in R's `C50`: a tree or a rule set, optionally boosted.

    It takes factors, case weights and missing values. As in R, predictors are held in single
    precision, and a row of weight zero counts as a row of average weight.

    Parameters
    ----------
    trials : int
        The boosting iterations, at most 100.
    rules : bool
        Whether each tree is turned into a rule set.
    winnow : bool
        Whether unhelpful predictors are set aside first.
    cf : float
        The confidence factor. Smaller values prune more.
    min_cases : int
        The weight that at least two branches of a test must have.
    no_global_pruning : bool
        Whether to skip the last stage of pruning.
    early_stopping : bool
        Whether boosting stops at a trial that is too inaccurate.

    Attributes
    ----------
    members_ : each trial's tree or rule set, as arrays. There may be fewer than `trials`.
    winnowed_ : for each predictor, whether it was set aside.
    feature_importances_ : the percentage of training rows whose prediction uses each predictor.

    Examples
    --------
    >>> from pyensemble.learners.c50 import C50Classifier
    >>> x = np.arange(40.0)[:, None]
    >>> C50Classifier().fit(x, np.repeat(["low", "high"], 20)).predict([[3.0], [30.0]]).tolist()
    ['low', 'high']
    """

    takes_factors = True
    takes_missing = True

    def __init__(
        self,
        *,
        trials: int = 1,
        rules: bool = False,
        winnow: bool = False,
        cf: float = 0.25,
        min_cases: int = 2,
        no_global_pruning: bool = False,
        early_stopping: bool = True,
    ) -> None:
        self.trials = trials
        self.rules = rules
        self.winnow = winnow
        self.cf = cf
        self.min_cases = min_cases
        self.no_global_pruning = no_global_pruning
        self.early_stopping = early_stopping

    def _fit(self, design: Design, rng: RandomStream) -> None:
        settings = checked_settings(vars(self))
        check_predictors(design)
        grower = Grower(design, settings)
        if settings.winnow:
            winnow(grower)
        members, self.feature_importances_ = run_trials(grower)
        self.members_ = [member.as_written() for member in members]
        self.winnowed_ = ~grower.allowed

    def staged(self, x: FloatArray, trials: Sequence[int]) -> list[tuple[IntArray, FloatArray]]:
        """Class positions and probabilities from the first so many trials, or all there are."""
        stages = [min(count, len(self.members_)) for count in trials]
        predictors, rows = by_predictor(x), np.arange(len(x))
        votes, found = np.zeros((len(x), len(self.levels_)), np.float32), {}
        for stage, member in enumerate(self.members_[: max(stages)], start=1):
            labels, confidence, scores = member.classify(predictors)
            votes[rows, labels] += confidence
            if stage in stages:
                if stage > 1:
                    labels, scores = (
                        best_classes(votes, self.members_[0].default),
                        votes.astype(float),
                    )
                found[stage] = labels, scores / scores.sum(axis=1, keepdims=True)
        return [found[stage] for stage in stages]

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.staged(x, [len(self.members_)])[0][1]

    def predict(self, X: TableLike) -> Labels:
        """Predict the class. Without boosting it need not be the most probable one, as in R."""
        check_is_fitted(self)
        labels: Labels = self.levels_[self.staged(self._matrix(X), [len(self.members_)])[0][0]]
        return labels

    def printout(self) -> list[Block]:
        """What R prints: the kind of model and its size."""
        sizes = [member.size for member in self.members_]
        what = "number of rules" if self.rules else "tree size"
        lines = [f"Number of predictors: {len(self.columns_)}"]
        if self.trials > 1:
            lines.append(f"Number of boosting iterations: {len(sizes)} of {self.trials} requested")
            what = f"average {what}"
        lines.append(f"{what.capitalize()}: {round(float(np.mean(sizes)), 1):g}")
        title = "Rule-Based Model" if self.rules else "Classification Tree"
        return [title, Verbatim("\n".join(lines))]

    def summary_of(self, design: Design | None) -> Report:
        """R's `summary`: each tree or rule set, its `sizes`, training `confusion` and `usage`."""
        blocks, classes, confusion = self.printout(), self.levels_.tolist(), None
        for trial, member in enumerate(self.members_):
            if len(self.members_) > 1:
                blocks.append(f"Trial {trial}:")
            if isinstance(member, RuleSet):
                blocks.append(Verbatim(rules_text(member, self.columns_, classes)))
            else:
                blocks.append(Verbatim(tree_text(member, self.columns_, classes)))
        if design is not None:
            counts = np.zeros((len(classes), len(classes)), np.int64)
            np.add.at(counts, (design.y, self.staged(design.x, [len(self.members_)])[0][0]), 1)
            confusion = pd.DataFrame(counts, classes, classes)
            n_wrong = counts.sum() - counts.trace()
            blocks.append(f"Training errors: {n_wrong} of {counts.sum()}. Rows are true classes.")
            blocks.append(confusion)
        usage = pd.Series(self.feature_importances_, [column.name for column in self.columns_])
        usage = usage[usage > 0].sort_values(ascending=False, kind="stable")
        blocks.append(usage.to_frame("Attribute usage (%)"))
        sizes = [member.size for member in self.members_]
        return Report(blocks, sizes=sizes, confusion=confusion, usage=usage)


def check_predictors(design: Design) -> None:
    """Refuse numbers that single precision cannot hold, and factors too large to group."""
    sizes = np.fmax.reduce(np.abs(design.x), axis=0, initial=0.0)
    for size, wrong in (("large", sizes > _LARGEST), ("small", (sizes > 0) & (sizes < _SMALLEST))):
        if names := [design.columns[j].name for j in np.flatnonzero(wrong).tolist()]:
            raise DataError(
                f"The values of {listing(names)} are too {size} for C5.0, which works in single "
                "precision. Multiply them by a power of ten that brings them nearer to 1."
            )
    unordered = [column for column in design.columns if not column.ordered]
    if names := [c.name for c in unordered if len(c.levels or ()) > _MOST_LEVELS]:
        raise DataError(
            f"C5.0 groups at most {_MOST_LEVELS} levels of a factor, but {listing(names)} has "
            "more. Drop it if it is an identifier, or pool its rare levels."
        )
