"""Statistics of a table of counts, with predicted classes in rows and observed ones in columns."""

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.core.sums import r_sum, ratio


def count_table(pred: IntArray, obs: IntArray, n_classes: int) -> IntArray:
    """Count pairs of class positions, leaving out those with a missing one (-1)."""
    cells = (pred * n_classes + obs)[(pred >= 0) & (obs >= 0)]
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def accuracy_and_kappa(table: IntArray) -> tuple[float, float]:
    total = table.sum()
    if not total:
        return np.nan, np.nan
    accuracy = float(table.trace() / total)
    # Shares are multiplied, not counts: that is how R rounds.
    by_chance = float(r_sum((table.sum(axis=1) / total) * (table.sum(axis=0) / total)))
    return accuracy, (accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan


def class_statistics(
    table: IntArray, prevalence: FloatArray | None = None
) -> dict[str, FloatArray]:
    """caret's statistics of each class against all the others."""
    total, hits = table.sum(), table.diagonal()
    called, present = table.sum(axis=1), table.sum(axis=0)
    sensitivity, precision = ratio(hits, present), ratio(hits, called)
    specificity = ratio(total - present - called + hits, total - present)
    share = ratio(present, total) if prevalence is None else prevalence
    found, cleared = sensitivity * share, specificity * (1 - share)
    return {
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        "Pos Pred Value": ratio(found, found + (1 - specificity) * (1 - share)),
        "Neg Pred Value": ratio(cleared, (1 - sensitivity) * share + cleared),
        "Precision": precision,
        "Recall": sensitivity,
        "F1": ratio(2 * precision * sensitivity, precision + sensitivity),
        "Prevalence": share,
        "Detection Rate": ratio(hits, total),
        "Detection Prevalence": ratio(called, total),
        "Balanced Accuracy": (sensitivity + specificity) / 2,
    }
