"""Every way in which pyensemble knowingly differs from R, one record each.

The switch, the warnings, `r_compat.validate` and the table in docs/porting.md all read this.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Departure:
    """One difference from R. The texts are Markdown phrases without a full stop.

    Attributes
    ----------
    name : what `model.departures` lists. Saved files hold it, so it never changes.
    situation, in_r, here : when it arises, what R does, and what pyensemble does by default.
    as_r : what the switch does instead; empty if it changes nothing.
    methods : the methods that it concerns, if not all.
    r_arguments : arguments of those methods that give R's numbers. The switch makes them defaults.
    """

    name: str
    situation: str
    in_r: str
    here: str
    as_r: str = ""
    methods: tuple[str, ...] = ()
    r_arguments: Mapping[str, object] = field(default_factory=dict)

    @property
    def told(self) -> str:
        """The departure as a sentence of plain text."""
        return f"{self.situation}: {self.here[0].lower()}{self.here[1:]}.".replace("`", "")


_ROWS = (
    Departure(
        "shared_folds",
        "A list whose control has no `index`",
        "Each model draws its own folds",
        "All models share the first one's folds",
        as_r="As R, with a warning",
    ),
)

DEPARTURES: Mapping[str, Departure] = {row.name: row for row in _ROWS}
