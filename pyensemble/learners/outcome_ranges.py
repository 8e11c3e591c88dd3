"""What the losses for counts and for events ask of a numeric outcome."""

from pyensemble.core.errors import DataError
from pyensemble.data.design import Design, case_weights


def refuse_negative_counts(design: Design) -> None:
    """Refuse an outcome whose mean could have no logarithm."""
    if (design.y < 0).any():
        raise DataError(
            f'"poisson" models counts, but y goes down to {design.y.min():g}. Use "gaussian".'
        )
    if not design.y @ case_weights(design):
        raise DataError('"poisson" needs a count above zero, but every y of this fit is zero.')


def refuse_other_than_zero_and_one(design: Design, loss: str) -> None:
    """Refuse numbers that do not just say whether an event happened."""
    if set(design.y.tolist()) != {0, 1}:
        raise DataError(
            f'"{loss}" needs two classes, or both 0 and 1 and no other number, but y runs from '
            f"{design.y.min():g} to {design.y.max():g}. If those are classes, use pe.factor(y)."
        )
