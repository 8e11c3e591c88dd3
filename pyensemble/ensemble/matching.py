"""Whether models were fitted to the same rows, so that their predictions can be joined."""

from collections.abc import Mapping

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import DataError
from pyensemble.data.dataset import Dataset
from pyensemble.model.train import Train


def require_same_rows(models: Mapping[str, Train], advice: str) -> None:
    """Refuse models of other rows, another row order or another outcome.

    A regression and a classification of the same rows may stand together.
    """
    first_name, first = next(iter(models.items()))
    by_kind: dict[bool, tuple[str, Train]] = {}
    for name, model in models.items():
        peer_name, peer = by_kind.setdefault(model.levels is None, (name, model))
        other, fault = first_name, _row_difference(first, model)
        if fault is None and not _same_outcome(peer.dataset, model.dataset):
            other, fault = peer_name, "different outcomes, or rows in a different order"
        if fault:
            raise DataError(f"Models {other!r} and {name!r} were fitted to {fault}. {advice}")


def _row_difference(first: Train, second: Train) -> str | None:
    a, b = first.dataset, second.dataset
    if len(a) != len(b):
        return f"different rows ({len(a)} and {len(b)})"
    labelled = not any(np.array_equal(data.index, np.arange(len(a))) for data in (a, b))
    # Columns of Z are named after models, so two of one name need not hold the same values.
    comparable = not (first.is_meta_learner or second.is_meta_learner)
    if (labelled and not a.index.equals(b.index)) or (comparable and _predictors_disagree(a, b)):
        return "different rows, or rows in a different order"
    return None


def _same_outcome(a: Dataset, b: Dataset) -> bool:
    if a.outcome is b.outcome:
        return True
    # A model from R may know the outcome only of the rows that it held out.
    left, right = a.observed(), b.observed()
    known = left.notna().to_numpy() & right.notna().to_numpy()
    return bool(left[known].tolist() == right[known].tolist())


def _predictors_disagree(a: Dataset, b: Dataset) -> bool:
    """Judged by ranks, so that rescaling or imputing a copy of the data does not count."""
    if a.x is None or b.x is None or a.x is b.x:
        return False
    position = {name: j for j, name in enumerate(b.schema.names)}
    verdicts = []
    for i, column in enumerate(a.schema.columns):
        j = position.get(column.name)
        if j is None or column != b.schema.columns[j]:
            continue
        left, right = a.x[:, i], b.x[:, j]
        if np.array_equal(left, right, equal_nan=True):
            verdicts.append(False)
        elif np.array_equal(np.sort(left), np.sort(right), equal_nan=True):
            return True
        elif isinstance(column.name, str):  # Unnamed columns need not be the same variable.
            verdicts.append(not _same_ranks(left, right))
    return 2 * sum(verdicts) > len(verdicts)


def _same_ranks(left: FloatArray, right: FloatArray) -> bool:
    known = ~(np.isnan(left) | np.isnan(right))
    steps = np.diff(right[known][np.lexsort((right[known], left[known]))])
    return bool((steps >= 0).all())
