"""Reading a fitted learner as R does: its coefficients, printout and summary.

A learner offers each by having the method of that name, and needs no base class for it:

- `coefficients(**options)`: R's `coef`. A Series with "(Intercept)" first, or a DataFrame.
- `printout()`: R's `print`, as a list of paragraphs and tables.
- `summary(**options)`: R's `summary`. A DataFrame or a `Displayed`; by default, the printout.
- `summary_of(design, **options)`: in its place, a summary that needs the training rows. It gets
  None if they were not kept.
- `error_curve()`: a DataFrame of errors, a row for each number of trees, which `plot` draws.
- `coefficient_path()`: a DataFrame of coefficients, a row for each penalty, which `plot` draws.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pyensemble.core.errors import UnknownArgumentError, did_you_mean, listing
from pyensemble.methods.user_grid import own_spelling


def called_with(
    function: Callable[..., Any], what: str, options: Mapping[str, object], *given: object
) -> Any:
    """`function(*given, **options)`, for a user's options in R's spelling or ours."""
    rest = list(inspect.signature(function).parameters.values())[len(given) :]
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in rest):
        return function(*given, **options)
    known = [parameter.name for parameter in rest]
    spelled = {}
    for name, value in options.items():
        if (own := own_spelling(name, known)) is None:
            raise UnknownArgumentError(
                f"{what} has no argument {name!r}.{did_you_mean(name, known)} For this model it "
                f"takes {listing(known) or 'no further arguments'}."
            )
        spelled[own] = value
    return function(*given, **spelled)
