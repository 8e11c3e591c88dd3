"""Why an object cannot be imported. Reasons are gathered, so that one error can name them all."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from pyensemble.core.errors import ArgumentError
from r_compat.rds.files import DAMAGE


class UnsupportedError(ArgumentError):
    """Carries the reasons for a refusal up to where the model's name is known."""


def refuse(*reasons: str) -> NoReturn:
    raise UnsupportedError(*reasons)


def require_sound(is_sound: Any, part: str) -> None:
    """Kernels check no bounds, so whatever they will use as a position must pass through here."""
    if not np.all(is_sound):
        refuse(f"it is damaged, in its {part}")


def require_within(positions: Any, stop: Any, part: str, start: Any = 0) -> None:
    require_sound((positions >= start) & (positions < stop), part)


def unknown_layout(error: Exception) -> str:
    detail = f"{type(error).__name__}: {str(error)[:200].rstrip('.')}"
    return f"it is damaged, or laid out in a way that from_r does not know ({detail})"


class Blockers:
    """The reasons found so far."""

    def __init__(self) -> None:
        self.reasons: list[str] = []

    @contextmanager
    def gathering(self, subject: str | None = None) -> Iterator[None]:
        """A refusal ends this block only. With a `subject`, its reasons become one sentence."""
        try:
            with np.errstate(all="ignore"):
                yield
            return
        except UnsupportedError as error:
            reasons = list(error.args)
        except (*DAMAGE, MemoryError) as error:
            reasons = [unknown_layout(error)]
        self.reasons += [f"{subject}: {'; '.join(reasons)}"] if subject else reasons

    def refuse_if_any(self) -> None:
        if self.reasons:
            refuse(*dict.fromkeys(self.reasons))
