"""The record that tells `from_r` everything about one of R's learners."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.data.design import Column
from pyensemble.methods.record import Candidate
from r_compat.importing.inputs import Input, term_inputs
from r_compat.importing.refusals import refuse
from r_compat.rds.values import RValue


class Setting(NamedTuple):
    """What the learner was fitted to, and the tuning parameters that it was given."""

    columns: tuple[Column, ...]
    classes: tuple[Hashable, ...] | None
    tune: Candidate

    def learner(self, regressor: Any, classifier: Any, **arguments: Any) -> Any:
        """The learner for this task, knowing its columns and classes but not yet its parameters."""
        learner = (classifier if self.classes else regressor)(**self.tune | arguments)
        learner.columns_, learner.n_features_in_ = self.columns, len(self.columns)
        learner.schema_ = None
        if self.classes:
            learner.classes_ = learner.levels_ = np.array(self.classes, dtype=object)
        return learner

    def require_width(self, width: int) -> None:
        if width != len(self.columns):
            refuse(
                f"its learner coded the predictors as {width} columns, where R's default "
                f"contrasts give {len(self.columns)}. Fit it with a formula"
            )


class Kept(NamedTuple):
    """What R's learner kept of the rows that it was fitted to. Anything may be unknown.

    Attributes
    ----------
    n_rows : their number.
    y : their outcome, with classes as positions from 0.
    x : their predictors, in the form that our learner takes.
    """

    n_rows: int | None = None
    y: FloatArray | None = None
    x: FloatArray | None = None


class Evidence(NamedTuple):
    """Numbers that R stored, and the same as the import computes them.

    `is_direct` says that they are predictions. Others, such as class means, are only consistent
    with a right import. `size` is that of their intermediate results, if those can be far larger.
    """

    what: str
    ours: Any
    theirs: Any
    is_direct: bool = True
    size: float = 1.0


class Called(NamedTuple):
    """What `train` would have recorded of a bare model.

    Attributes
    ----------
    classes, tune : as in `Setting`.
    names : the learner's columns.
    prediction : the arguments under which R's `predict` and ours give the same numbers.
    """

    classes: tuple[Hashable, ...] | None
    tune: Candidate
    names: list[str]
    prediction: Mapping[str, Any]


class Bare(NamedTuple):
    """A model that R's `function`, of `package`, fitted without caret. Its class has that name."""

    function: str
    package: str
    called: Callable[[RValue], Called]


def _inputs_by_terms(fit: RValue) -> dict[str, Input]:
    return term_inputs(fit["terms"], fit["xlevels"])


@dataclass(frozen=True)
class Importer:
    """Its functions take R's fitted learner, caret's `finalModel`, as `fit`.

    Attributes
    ----------
    methods : the names of the methods that share this learner.
    learner : `(fit, setting)` returns our learner. The file may be damaged, so it must vouch for
        every position that a kernel will use, by `require_within`.
    blockers : the reasons for refusing this fit, where they need no `Setting`.
    kept : `(fit, setting)`.
    evidence : `(fit, learner, x, y)` for the rows of the final fit; `y` may be None.
    inputs : the learner's own record of its columns. Any that it leaves out are numbers.
    counts : the tuning parameters that are whole numbers.
    defaults : the values of those that old versions of caret did not have.
    needs_numbers : whether R turns a data frame into a matrix, which one factor makes text.
    takes_sparse : whether R reads a sparse matrix as it does the same numbers written out.
    bare : how to read the learner outside `train`; it becomes the first of `methods`.
    """

    methods: tuple[str, ...]
    learner: Callable[[RValue, Setting], Any]
    blockers: Callable[[RValue], Iterable[str]] = lambda fit: ()
    kept: Callable[[RValue, Setting], Kept] = lambda fit, setting: Kept()
    evidence: Callable[[RValue, Any, FloatArray, FloatArray | None], Iterable[Evidence]] = (
        lambda fit, learner, x, y: ()
    )
    inputs: Callable[[RValue], dict[str, Input]] = _inputs_by_terms
    counts: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    needs_numbers: bool = False
    takes_sparse: bool = True
    bare: Bare | None = None
