"""The library: which learners are fitted, with which settings, behind which screeners."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pyensemble.core.aliases import Estimator
from pyensemble.core.arguments import choice, flag
from pyensemble.core.config import get_config
from pyensemble.core.errors import ArgumentError, did_you_mean, listing, warn
from pyensemble.core.printing import formatted_one
from pyensemble.data.contrasts import level_text
from pyensemble.learners import foreign
from pyensemble.sl.kernel_wrappers import KERNEL_WRAPPERS
from pyensemble.sl.linear_wrappers import LINEAR_WRAPPERS
from pyensemble.sl.own_learners import check_arguments, estimator_wrapper, function_wrapper
from pyensemble.sl.screeners import SCREENERS
from pyensemble.sl.spellings import respelled
from pyensemble.sl.tree_wrappers import TREE_WRAPPERS
from pyensemble.sl.wrapper_record import Wrapper

WRAPPERS = LINEAR_WRAPPERS | TREE_WRAPPERS | KERNEL_WRAPPERS
_BUILT_IN = WRAPPERS | SCREENERS


@dataclass(frozen=True, eq=False)
class Algorithm:
    """A learner or screener with its settings, as `learner` makes it.

    Attributes
    ----------
    name : what results call it.
    base : a wrapper's name, a scikit-learn estimator or a function.
    settings : the arguments that differ from the defaults.
    """

    name: str
    base: Any
    settings: dict[str, Any] = field(default_factory=dict)

    def wrapper(self, screens: bool = False) -> Wrapper:
        """The record that fits it, as a learner or as a screener."""
        if isinstance(self.base, str):
            return _BUILT_IN[self.base]
        if hasattr(self.base, "fit"):
            return estimator_wrapper(self.base)
        return function_wrapper(self.base, screens)


@dataclass(frozen=True, eq=False)
class CreatedLearners:
    """What `create_learner` returns. Put it in a library, or unpack its `names` there.

    Attributes
    ----------
    learners : an `Algorithm` for each row of `grid`.
    grid : the combinations of the tuned settings, or None.
    base_learner, params : as they were given.
    """

    learners: tuple[Algorithm, ...]
    grid: pd.DataFrame | None
    base_learner: Any
    params: dict[str, Any]

    @property
    def names(self) -> list[str]:
        """The learners' names, by which any later library can ask for them."""
        return [each.name for each in self.learners]

    def __iter__(self) -> Iterator[Algorithm]:
        return iter(self.learners)

    def __repr__(self) -> str:
        return f"CreatedLearners({self.names})"


Base: TypeAlias = str | Algorithm | Estimator | Callable[..., object]
LibraryLike: TypeAlias = Base | Iterable[Base | Sequence[Base] | CreatedLearners]

# As R defines functions in the caller's environment, so that a library can name them.
_created: dict[str, Algorithm] = {}


class Entry(NamedTuple):
    """One column of Z: a learner, and its screener's position among the library's."""

    learner: Algorithm
    screener: int


class Library(NamedTuple):
    entries: tuple[Entry, ...]
    screeners: tuple[Algorithm, ...]

    @property
    def names(self) -> list[str]:
        return [f"{e.learner.name}_{self.screeners[e.screener].name}" for e in self.entries]


def learner(base: Base, /, name: str | None = None, **settings: object) -> Algorithm:
    """A learner or screener with other settings, or under another name.

    Parameters
    ----------
    base : str, estimator or function
        A wrapper or screener, such as "SL.ranger"; any scikit-learn estimator; or a function like
        those in docs/super-learner.md.
    name : str, optional
        By default that of `base`.
    **settings
        Its arguments, in R's spelling or with underscores.

    Examples
    --------
    >>> pe.sl.learner("SL.glmnet", name="SL.ridge", alpha=0)
    Algorithm(name='SL.ridge', base='SL.glmnet', settings={'alpha': 0})
    """
    return _configured(_algorithm(base), name, settings, get_config()["as_r"])


def create_learner(
    base: Base,
    params: Mapping[str, object] | None = None,
    tune: Mapping[str, object] | None = None,
    *,
    name_prefix: str | None = None,
    detailed_names: bool = False,
) -> CreatedLearners:
    """A learner for each combination of settings, as R's `create.Learner`.

    Parameters
    ----------
    base : str, estimator or function
        As in `learner`.
    params : dict, optional
        Settings that they all share.
    tune : dict, optional
        The values to combine for each further setting; the first varies fastest.
    name_prefix : str, optional
        By default the name of `base`.
    detailed_names : bool
        Whether names end in the tuned values, rather than in a number.

    Examples
    --------
    >>> pe.sl.create_learner("SL.glmnet", tune={"alpha": [0, 0.5]}, detailed_names=True).names
    ['SL.glmnet_0', 'SL.glmnet_0.5']
    """
    original, as_r = _algorithm(base), get_config()["as_r"]
    shared, varied = _as_settings("params", params), _as_settings("tune", tune)
    if both := set(shared) & set(varied):
        raise ArgumentError(f"{listing(both)} is in both params and tune. Keep it in one.")
    values = [_as_values(name, given) for name, given in varied.items()]
    rows = [dict(zip(varied, row[::-1], strict=True)) for row in itertools.product(*values[::-1])]
    learners = []
    for number, row in enumerate(rows, 1):
        detailed = flag("detailed_names", detailed_names) and row
        ending = "_".join(map(_value_text, row.values())) if detailed else number
        name = f"{name_prefix or original.name}_{ending}"
        learners.append(_configured(original, name, shared | row, as_r))
    _register(learners)
    return CreatedLearners(tuple(learners), pd.DataFrame(rows) if varied else None, base, shared)


def list_wrappers(what: Literal["both", "SL", "screen"] = "both") -> list[str]:
    """The names of the built-in learners ("SL"), screeners ("screen") or both.

    Examples
    --------
    >>> pe.sl.list_wrappers("screen")[:3]
    ['All', 'screen.corP', 'screen.corRank']
    """
    learners, screeners = sorted(WRAPPERS, key=str.lower), list(SCREENERS)
    lists = {"both": learners + screeners, "SL": learners, "screen": screeners}
    return lists[choice("what", what, lists)]


def read_library(given: Any) -> Library:
    """R's rule: each entry is a learner, or a list of a learner and its screeners."""
    if isinstance(given, Mapping):
        given = [learner(base, name=str(name)) for name, base in given.items()]
    if isinstance(given, set):
        raise ArgumentError("sl_library must be a list: its order decides the random numbers.")
    entries: list[Entry] = []
    screeners: dict[str, Algorithm] = {}
    for item in given if _is_list(given) or isinstance(given, CreatedLearners) else [given]:
        first, *rest = item if _is_list(item) and len(item) else [item]
        own = [_screener(base, screeners) for base in rest or ["All"]]
        for base in first if isinstance(first, CreatedLearners) else [first]:
            entries += [Entry(_learner(base), position) for position in own]
    if not entries:
        raise ArgumentError(
            'sl_library is empty. Name some learners, such as ["SL.mean", "SL.glm"].'
        )
    library = Library(tuple(entries), tuple(screeners.values()))
    names = pd.Index(library.names)
    if names.has_duplicates:
        warn(
            f"The library has {listing(names[names.duplicated()].unique())} more than once. Tell "
            "them apart with sl.learner(..., name=) or create_learner(..., name_prefix=)."
        )
    return library


def _is_list(given: object) -> bool:
    return isinstance(given, list | tuple | np.ndarray | pd.Index | pd.Series)


def _learner(base: Any) -> Algorithm:
    found = _algorithm(base)
    if isinstance(found.base, str) and found.base in SCREENERS:
        raise ArgumentError(
            f'{found.name} is a screener. Put it in a list after its learner: ["SL.glm", '
            f'"{found.name}"], inside sl_library.'
        )
    return _checked(found)


def _screener(base: Any, known: dict[str, Algorithm]) -> int:
    """The screener's position in `known`, which it joins at its first mention."""
    found = _algorithm(base)
    if hasattr(found.base, "fit") or (isinstance(found.base, str) and found.base in WRAPPERS):
        raise ArgumentError(
            f"{found.name} is a learner, but an inner list holds one learner and then its "
            "screeners. To add several learners, unpack them: [..., *learners]."
        )
    if _differ(known.setdefault(found.name, _checked(found)), found):
        raise ArgumentError(
            f"Two screeners are called {found.name}. Name one with sl.learner(..., name=)."
        )
    return list(known).index(found.name)


def _checked(found: Algorithm) -> Algorithm:
    if callable(found.base) and not hasattr(found.base, "fit"):
        check_arguments(found.base, found.settings, found.name)
    else:
        found.wrapper()
    return found


def _algorithm(base: Any) -> Algorithm:
    if isinstance(base, Algorithm):
        return base
    if isinstance(base, str):
        if base in _BUILT_IN:
            return Algorithm(str(base), str(base))
        if base in _created:
            return _created[base]
        hint = did_you_mean(base if "." in base else f"SL.{base}", [*_BUILT_IN, *_created])
        raise ArgumentError(
            f"There is no wrapper {base!r}.{hint} pe.sl.list_wrappers() names those built in; for "
            "any other, pass a scikit-learn estimator or a function itself."
        )
    if isinstance(base, type):
        raise ArgumentError(f"Pass an instance, {base.__name__}(), instead of the class.")
    if hasattr(base, "fit"):
        return Algorithm(type(foreign.last_step(base)).__name__, foreign.unfitted_copy(base))
    if callable(base):
        return Algorithm(getattr(base, "__name__", "function"), base)
    raise ArgumentError(
        f"A learner is a wrapper's name, a scikit-learn estimator or a function, not {base!r}."
    )


def _configured(
    original: Algorithm, name: str | None, settings: Mapping[str, Any], as_r: bool
) -> Algorithm:
    if isinstance(original.base, str):
        wrapper = original.wrapper()
        known = [*wrapper.defaults, *wrapper.passed_on, *wrapper.idle]
        found = respelled(settings, known, original.base, as_r)
        settings = {key: value for key, value in found.items() if key not in wrapper.idle}
    elif hasattr(original.base, "fit"):
        settings = respelled(settings, list(original.base.get_params()), original.name, False)
    return replace(original, name=name or original.name, settings={**original.settings, **settings})


def _register(learners: Sequence[Algorithm]) -> None:
    if replaced := [new.name for new in learners if _differ(_created.get(new.name, new), new)]:
        warn(
            f"{listing(replaced)} had other settings, and as in R now means the new learner. To "
            "keep both, give create_learner a name_prefix."
        )
    _created.update({new.name: new for new in learners})


def _differ(one: Algorithm, other: Algorithm) -> bool:
    return repr(one) != repr(other)


def _as_settings(name: str, given: object) -> dict[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise ArgumentError(f"{name} must be a dict of settings, not {given!r}.")
    return dict(given or {})


def _as_values(name: str, given: Any) -> list[Any]:
    values = list(given) if _is_list(given) or isinstance(given, range) else [given]
    if not values:
        raise ArgumentError(f"tune has no values for {name}.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _value_text(value: Any) -> str:
    if isinstance(value, float):
        return formatted_one(value, 15)
    return "NULL" if value is None else level_text(value)
