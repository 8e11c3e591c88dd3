"""Naive Bayes, from the packages klaR and naivebayes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners.bayes import Likelihoods, NaiveBayesClassifier, NbClassifier
from pyensemble.learners.density import POINTS
from r_compat.importing.inputs import Input, table_inputs
from r_compat.importing.methods.record import Importer, Kept, Setting
from r_compat.importing.parts import dimnames, outcome_numbers, table_columns, table_numbers
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import RValue


def _naive_bayes(kind: type, fit: RValue, setting: Setting) -> Any:
    """klaR's tables have a row per class, and naivebayes' a column."""
    model, tables = setting.learner(None, kind), fit["tables"]
    setting.require_width(len(tables))
    model.prior_ = (fit["apriori"] or fit["prior"]).numbers()
    require_sound(model.prior_.shape == (len(model.classes_),), "prior")
    model.likelihoods_ = learned = _blank(setting, any(table.kind == "list" for table in tables))
    for j, (column, table) in enumerate(zip(setting.columns, tables, strict=True)):
        if table.kind == "list" and not column.levels:
            _copy_densities(table, learned, j)
            continue
        by_class, labels = table.numbers(), dimnames(table, 1)
        if kind is NaiveBayesClassifier:
            by_class, labels = by_class.T, dimnames(table, 0)
        if column.levels:
            names = ["FALSE", "TRUE"] if column.is_logical else list(column.levels)
            if labels != names:
                refuse(f"its table of {column.name!r} is not by that column's levels")
            learned.level_shares[:, j, : len(names)] = by_class
        else:
            require_sound(not learned.densities.size, "tables")
            learned.means[:, j], learned.sds[:, j] = by_class.T
    return model


def _blank(setting: Setting, has_densities: bool) -> Likelihoods:
    n_levels = np.array([len(column.levels or ()) for column in setting.columns], np.int64)
    shape = (len(setting.classes or ()), len(n_levels))
    smoothed = shape if has_densities else (0, 0)
    shares, moments = np.zeros((*shape, n_levels.max())), (np.zeros(shape), np.zeros(shape))
    limits, densities = np.zeros((*smoothed, 2)), np.zeros((*smoothed, POINTS))
    return Likelihoods(n_levels, shares, *moments, limits, densities)


def _copy_densities(table: RValue, learned: Likelihoods, j: int) -> None:
    require_sound(len(table) == len(learned.means), "densities")
    for k, density in enumerate(table):
        points, heights = density["x"].numbers(), density["y"].numbers()
        if len(points) != POINTS:
            refuse(f"its densities are not on {POINTS} points")
        # The kernel finds a value's place among the points by dividing by their span.
        require_sound(1e-9 * abs(points[0]) < points[-1] - points[0] < np.inf, "densities")
        learned.limits[k, j], learned.densities[k, j] = points[[0, -1]], heights
        # R keeps no moments beside a density. These are the density's own, and only printed.
        mean = np.average(points, weights=heights)
        variance = np.average((points - mean) ** 2, weights=heights) - density["bw"].scalar() ** 2
        learned.means[k, j], learned.sds[k, j] = mean, np.sqrt(max(variance, 0))


def _blockers(fit: RValue) -> Iterator[str]:
    if fit["usepoisson"].scalar():
        yield "it was fitted with usepoisson = TRUE"


def _rows(fit: RValue) -> RValue:
    return fit["x"] or fit["data"]["x"]


def _inputs(fit: RValue) -> dict[str, Input]:
    columns = table_columns(_rows(fit))
    return table_inputs(columns, columns)


def _kept(fit: RValue, setting: Setting) -> Kept:
    x: FloatArray | None = table_numbers(_rows(fit))
    y = outcome_numbers(fit["data"]["y"], setting.classes)
    return Kept(None if x is None else len(x), y, x)


_importer = partial(
    Importer, blockers=_blockers, kept=_kept, inputs=_inputs, defaults={"adjust": 1.0}
)
IMPORTERS = [
    _importer(("nb",), partial(_naive_bayes, NbClassifier)),
    _importer(("naive_bayes",), partial(_naive_bayes, NaiveBayesClassifier)),
]
