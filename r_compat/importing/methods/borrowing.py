"""For a learner that R stores as it does another, such as bayesglm and glm."""

from types import ModuleType
from typing import Any

from r_compat.importing.methods.record import Importer


def importer_in(family: ModuleType, method: str) -> Importer:
    records: list[Importer] = family.IMPORTERS
    return next(record for record in records if method in record.methods)


def with_fit_of(relative: Any, learner: Any) -> Any:
    """`learner` with the fitted attributes of `relative`."""
    vars(learner).update({k: v for k, v in vars(relative).items() if k.endswith("_")})
    return learner
