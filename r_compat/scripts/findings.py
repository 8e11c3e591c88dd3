"""A row of the comparison of two scripts, and the verdict on one contrast."""

from typing import NamedTuple

from r_compat.scripts.differences import Contrast
from r_compat.scripts.recording import Leeway
from r_compat.validation.checks import EXACT, Check

# What is computed from accepted gaps, such as a stack or a coefficient, may magnify them this much.
_MAGNIFIED = 100


class Finding(NamedTuple):
    """A check, which comes after `step` of the port's calls. A line of 0 is no line."""

    check: Check
    step: float
    line: int
    r_line: int
    fix: str = ""


def judged(
    stage: str,
    model: str,
    what: str,
    found: Contrast,
    tolerance: float,
    leeway: Leeway | None = None,
    drifted: bool = False,
) -> Check:
    """`leeway` is that of the methods from which the values were computed, if they were."""
    check, difference = Check(stage, model, "match", found.gap, tolerance, what), found.of_substance
    if difference is None:
        if found.n_columns:
            return check
        return Check(stage, model, "not compared", detail=f"{what}, which has no plain form")
    only_numbers = all(one.aspect == "values" for one in found.differences if one.aspect != "names")
    if only_numbers and (drifted or (leeway and leeway.statistical)):
        methods = (
            ", ".join(leeway.statistical) if leeway and leeway.statistical else "an earlier fit"
        )
        reason = f"{what}, as {methods} does not repeat R's draws exactly"
        return Check(stage, model, "not compared", found.gap, detail=reason)
    if leeway and only_numbers and EXACT < tolerance < found.gap <= _MAGNIFIED * tolerance:
        detail = f"{what}: within {_MAGNIFIED} times the methods' tolerance"
        return check._replace(status="inherited", allowed=_MAGNIFIED * tolerance, detail=detail)
    return check._replace(status="fault", detail=difference.text)
