"""Forests as R prints them. A figure that a model from an older file lacks is left out."""

from collections.abc import Mapping

import pandas as pd

from pyensemble.core.display import Block, Verbatim
from pyensemble.core.printing import formatted_one, frame_text


def class_forest(
    ntree: int, mtry: int, error: float, confusion: pd.DataFrame | None
) -> list[Block]:
    """randomForest's printout for classes."""
    facts = _sizes("classification", ntree, mtry) | {"OOB estimate of error rate": f"{error:.2%}"}
    tables = [] if confusion is None else [Verbatim(f"Confusion matrix:\n{frame_text(confusion)}")]
    return [listed_facts(facts), *tables]


def regression_forest(ntree: int, mtry: int, error: float, r_squared: float | None) -> list[Block]:
    """randomForest's printout for a numeric outcome."""
    facts = {
        "Mean of squared residuals": formatted_one(error),
        "% Var explained": None if r_squared is None else f"{100 * r_squared:.2f}",
    }
    return [listed_facts(_sizes("regression", ntree, mtry) | facts)]


def listed_facts(facts: Mapping[str, object]) -> Verbatim:
    """A line for each fact that is not None, with the values aligned."""
    known = {f"{name}:": value for name, value in facts.items() if value is not None}
    width = max(map(len, known))
    return Verbatim("\n".join(f"{name:<{width}} {value}" for name, value in known.items()))


def _sizes(kind: str, ntree: int, mtry: int) -> dict[str, object]:
    return {
        "Type of random forest": kind,
        "Number of trees": ntree,
        "No. of variables tried at each split": mtry,
    }
