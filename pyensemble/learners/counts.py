"""What a Poisson loss asks of its outcome."""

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
