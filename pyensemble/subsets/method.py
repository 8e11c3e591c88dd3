"""Any method as a mapped ensemble: `pe.mapped`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyensemble.core.errors import ArgumentError, listing
from pyensemble.data.design import Design
from pyensemble.methods.record import Candidate, Context, FitGroup, Method, Parity
from pyensemble.methods.spec import MethodLike, ModelSpec, caret_model_spec
from pyensemble.methods.user_grid import grid_rows
from pyensemble.subsets import mappings, routing
from pyensemble.subsets.subset_models import (
    SubsetModels,
    fit_subset_models,
    only_columns,
    predict_subset_models,
    predictors_of,
    shared_by_subsets,
)

# Parameters with a single default, which a grid of mappings need not repeat.
_DEFAULTS: dict[str, Candidate] = {"lm": {"intercept": True}}


def mapped(
    method: MethodLike,
    mapping: mappings.MappingLike | Mapping[str, mappings.MappingLike],
    *,
    fallback: mappings.FallbackName = "global",
    min_samples: int = 2,
    mapping_columns: Sequence[Hashable] | None = None,
    **train_args: object,
) -> ModelSpec:
    """Describe a method that is fitted to each subset of the rows separately.

    The result serves as the `method` of `train`, as a member of `caret_list`, and as the `method`
    of `caret_stack`, whose weights then differ by region. All subsets share one tuning candidate.

    Parameters
    ----------
    method : str, Method, ModelSpec or scikit-learn estimator
    mapping : any mapping of `MappedRegressor`, or a dict of them
        Columns go by name, and are read from the raw data even if the formula leaves them out. A
        list combines its entries. A dict, from a name of your choice to a mapping, makes `mapping`
        a tuning parameter, as does a `mapping` column in `tune_grid`. None is the unmapped method.
    fallback : {"global", "raise"}
    min_samples : int
        As for `MappedRegressor`.
    mapping_columns : list of str, optional
        The raw columns that a function or a learned mapping sees. By default it sees what the
        method does: the predictors after formula and preprocessing, or a stack's Z.
    **train_args
        As for `caret_model_spec`.

    Examples
    --------
    >>> pe.set_seed(1)
    >>> spec = pe.mapped("lm", {"plain": None, "by cultivar": "cultivar"})
    >>> model = pe.train("hue ~ alcohol", data=pe.datasets.load_wine(), method=spec)
    >>> model.best_tune
    {'mapping': 'by cultivar'}
    >>> model.final_model.subset_table()["size"].tolist()
    [59, 71, 48]
    """
    spec = caret_model_spec(method, **train_args)
    arguments = dict(spec.arguments)
    named = dict(mapping) if isinstance(mapping, Mapping) else {}
    if isinstance(mapping, Mapping) and not (named and all(isinstance(n, str) for n in named)):
        raise ArgumentError("A dict of mappings needs at least one entry, each under a text name.")
    choices, tuned = list(named) or [mapping], bool(named)
    if arguments.get("tune_grid") is not None:
        rows = grid_rows(arguments.pop("tune_grid"))
        if list(rows[0]) == ["mapping"]:
            choices, tuned = [row["mapping"] for row in rows], True
        elif tuned and "mapping" not in rows[0]:
            arguments["tune_grid"] = [{**row, "mapping": name} for name in named for row in rows]
        else:
            arguments["tune_grid"] = rows
    columns = [mapping_columns] if isinstance(mapping_columns, str) else mapping_columns
    record = mapped_method(
        spec.method, choices, named, tuned, fallback, min_samples, list(columns or ())
    )
    return ModelSpec(record, arguments)


def mapped_method(
    method: Method,
    choices: Sequence[Any],
    named: Mapping[str, Any],
    tuned: bool,
    fallback: str,
    min_samples: int,
    mapping_columns: Sequence[Hashable],
) -> Method:
    """The record behind `mapped`. `choices` are mappings, or their names in `named`."""
    made_from: dict[Hashable, Any] = {
        "method": method,
        "choices": list(choices),
        "named": dict(named),
        "tuned": tuned,
        "fallback": fallback,
        "min_samples": min_samples,
        "mapping_columns": list(mapping_columns),
    }
    if method.keeps_columns:
        raise ArgumentError(
            f"{method.name!r} is mapped already. To combine two mappings, pass them in one list."
        )
    rules = routing.fallback_rules(fallback, min_samples)
    wrapper = _Wrapper(method, tuple(choices), dict(named), tuned, rules, tuple(mapping_columns))
    for option in choices:
        mappings.parts_of(wrapper.mapping(option))
    required = [name for name in method.parameters if name not in wrapper.defaults]
    return replace(
        method,
        name=f"mapped_{method.name}",
        label=f"{method.label}, mapped{'' if tuned else _by_columns(choices[0])}",
        fit=wrapper.fit,
        predict=wrapper.predict,
        parameters=(*required, "mapping") if tuned else tuple(required),
        optional_parameters=method.optional_parameters | {"mapping", *wrapper.defaults},
        grid=wrapper.grid,
        random_grid=wrapper.random_grid,
        fit_groups=wrapper.fit_groups,
        simplest_first=wrapper.simplicity
        if callable(method.simplest_first)
        else method.simplest_first,
        check=wrapper.check,
        importance=None,
        keeps_columns=wrapper.keeps_columns,
        parity=Parity(),
        made_from=("mapped", made_from),
    )


def _by_columns(mapping: Any) -> str:
    columns = mappings.named_columns(mapping)
    is_complete = columns and len(columns) == len(mappings.parts_of(mapping))
    return f" by {listing(columns)}" if is_complete else ""


@dataclass(frozen=True, eq=False)
class _Wrapper:
    """The inner method's functions, made to deal with mappings and carried columns."""

    inner: Method
    choices: tuple[Any, ...]
    named: dict[str, Any]
    tuned: bool
    fallback: routing.Fallback
    mapping_columns: tuple[Hashable, ...]

    @property
    def defaults(self) -> Candidate:
        return _DEFAULTS.get(self.inner.name, {})

    def mapping(self, option: Any) -> Any:
        """The mapping that a grid's cell stands for."""
        if isinstance(option, float):  # A frame turns None into NaN, and whole numbers with it.
            return None if np.isnan(option) else int(option) if option.is_integer() else option
        return self.named.get(option, option) if isinstance(option, str) else option

    def keeps_columns(self, grid: Sequence[Candidate] | None) -> list[Hashable]:
        options = (
            [row["mapping"] for row in grid] if grid and "mapping" in grid[0] else self.choices
        )
        used = [self.mapping(option) for option in options]
        parts = [part for mapping in used for part in mappings.parts_of(mapping)]
        if self.mapping_columns and not any(callable(p) or mappings.is_learned(p) for p in parts):
            raise ArgumentError("mapping_columns is only for a function or a learned mapping.")
        keys = [name for mapping in used for name in mappings.named_columns(mapping)]
        return list(dict.fromkeys([*keys, *self.mapping_columns]))

    def check(self, design: Design, arguments: Mapping[str, Any]) -> None:
        if self.inner.check:
            self.inner.check(only_columns(design, predictors_of(design)), arguments)

    def grid(self, design: Design, length: int, context: Context) -> list[Candidate]:
        return self._crossed(self.inner.grid(self._grid_design(design), length, context))

    def random_grid(self, design: Design, length: int, context: Context) -> list[Candidate]:
        draw = self.inner.random_grid or self.inner.grid
        grid = self._crossed(draw(self._grid_design(design), length, context))
        return [grid[row] for row in context.rng.positions(len(grid))] if self.tuned else grid

    def fit_groups(self, grid: Sequence[Candidate]) -> list[FitGroup]:
        """The inner method's groups, within each mapping."""
        by_mapping: dict[str | int, list[int]] = {}
        for row, candidate in enumerate(grid):
            option = candidate.get("mapping")
            by_mapping.setdefault(option if isinstance(option, str) else id(option), []).append(row)
        return [
            FitGroup(grid[rows[0]] | group.fitted, [rows[i] for i in group.rows])
            for rows in by_mapping.values()
            for group in self.inner.fit_groups([self._own(grid[row]) for row in rows])
        ]

    def simplicity(self, candidate: Candidate) -> Any:
        assert callable(self.inner.simplest_first)
        return self.inner.simplest_first(self._own(candidate))

    def fit(self, design: Design, candidate: Candidate, context: Context) -> SubsetModels:
        mapping = self.mapping(candidate.get("mapping", self.choices[0]))
        return fit_subset_models(
            self.inner,
            mapping,
            self.mapping_columns,
            self.fallback,
            design,
            self._own(candidate),
            context,
        )

    def predict(
        self, model: SubsetModels, x: Any, candidates: Sequence[Candidate], *rest: Any
    ) -> Any:
        return predict_subset_models(self.inner, model, x, [*map(self._own, candidates)], *rest)

    def _own(self, candidate: Candidate) -> Candidate:
        """The candidate as the inner method knows it."""
        return self.defaults | {name: v for name, v in candidate.items() if name != "mapping"}

    def _crossed(self, grid: Sequence[Candidate]) -> list[Candidate]:
        own = [{name: v for name, v in row.items() if name not in self.defaults} for row in grid]
        if not self.tuned:
            return own
        return [{**row, "mapping": option} for option in self.choices for row in own]

    def _grid_design(self, design: Design) -> Design:
        """Without the key's own columns, so that a count such as `mtry` suits the subsets."""
        used = [self.mapping(option) for option in self.choices]
        keys = [part for m in used for part in mappings.parts_of(m) if mappings.is_column(part)]
        return only_columns(design, shared_by_subsets(self.inner, design, keys))
