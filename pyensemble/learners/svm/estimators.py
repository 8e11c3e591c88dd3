"""The support vector classifier and regressor."""

import itertools
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if

from pyensemble.core.aliases import TableLike
from pyensemble.core.arguments import choice, flag, number, positive, whole_number
from pyensemble.core.arrays import BoolArray, FloatArray, IntArray
from pyensemble.core.display import Block, Verbatim
from pyensemble.core.errors import ArgumentError, DataError, listing, warn
from pyensemble.data.design import Design
from pyensemble.data.preprocessing import filters
from pyensemble.learners.base import Classifier, Labels, Learner, Regressor, most_probable_or_refuse
from pyensemble.learners.svm.calibration import couple, fit_sigmoid, held_out_decisions
from pyensemble.learners.svm.kernels import KERNEL_NAMES, Kernel, sigma_range
from pyensemble.learners.svm.scaling import Scaling, columns_to_scale, standardising
from pyensemble.learners.svm.solver import Machine, ScaledRows, Solver
from pyensemble.rng import RandomStream, Seed

_BLOCK_CELLS = 2**20


@dataclass(kw_only=True, repr=False, eq=False)
class _SVM(Learner):
    """What both machines share. Predictions read only the fitted arrays, never the solver."""

    size_limits = "each column"

    kernel: str = "rbfdot"
    C: float = 1.0
    sigma: float | None = None
    degree: int = 1
    scale: float = 1.0
    offset: float = 1.0
    scaled: bool | Sequence[bool] = True
    tol: float = 1e-3
    shrinking: bool = True
    cache: float = 200.0
    random_state: Seed = None

    def check_settings(self, design: Design) -> None:
        """Refuse settings that cannot work on this design."""
        choice("kernel", self.kernel, KERNEL_NAMES)
        for name in ("C", "tol", "cache"):
            positive(name, getattr(self, name))
        flag("shrinking", self.shrinking)
        columns_to_scale(self.scaled, len(design.columns))

    def _columns_to_scale(self, design: Design) -> BoolArray:
        chosen = columns_to_scale(self.scaled, len(design.columns))
        constant = np.flatnonzero(chosen & filters.constant(design.x))
        if not len(constant):
            return chosen
        warn(
            f"Constant columns ({listing(design.columns[j].name for j in constant)}) stop the "
            "support vector machine from scaling any column, as in R. Remove them, for example "
            "with pre_process='zv'."
        )
        return np.zeros_like(chosen)

    def _prepare(self, design: Design, chosen: BoolArray, rng: RandomStream) -> Solver:
        """Settle the scaling and the kernel, and return the solver for the scaled rows."""

        def scale() -> tuple[Scaling, ScaledRows]:
            scaling = standardising(design.x, chosen)
            return scaling, ScaledRows(scaling.apply(design.x))

        # Fits write to the kernel's store, so threads must not share one.
        key = "svm rows", chosen.tobytes(), threading.get_ident()
        self.x_scaling_, rows = design.shared(key, scale)
        self.kernel_ = self._kernel(rows.x, rng)
        settings = float(self.C), float(self.tol), bool(self.shrinking)
        return Solver(rows.x, self.kernel_, rows.gram(self.kernel_, self.cache), *settings)

    def _kernel(self, x: FloatArray, rng: RandomStream) -> Kernel:
        name = choice("kernel", self.kernel, KERNEL_NAMES)
        if name == "vanilladot":
            return Kernel(name)
        if name == "polydot":
            degree, offset = whole_number("degree", self.degree), number("offset", self.offset)
            return Kernel(name, positive("scale", self.scale), degree, offset)
        if self.sigma is None:
            return Kernel(name, sum(sigma_range(x, rng, scaled=False)) / 2)
        return Kernel(name, positive("sigma", self.sigma))

    def _keep(self, x: FloatArray, machines: Sequence[Machine]) -> None:
        """Store the machines over one shared set of support vectors."""
        support = np.unique(np.concatenate([machine.support for machine in machines]))
        self.support_vectors_ = x[support]
        self.dual_coef_ = np.zeros((len(support), len(machines)))
        for column, machine in zip(self.dual_coef_.T, machines, strict=True):
            column[np.searchsorted(support, machine.support)] = machine.coefficients
        self.intercept_ = np.array([machine.intercept for machine in machines])

    def decisions(self, x: FloatArray) -> FloatArray:
        """Each machine's decision, for rows encoded like the training design's."""
        return self._by_block(x, np.asarray)

    def _printout(self, kind: str, *particulars: str) -> list[Block]:
        lines = [
            f"SV type: {kind}",
            f"Parameters: {', '.join([*particulars, f'cost C = {self.C:g}'])}",
            self.kernel_.described(),
            f"Number of Support Vectors: {len(self.support_vectors_)}",
        ]
        return [Verbatim("\n".join(lines))]

    def _by_block(
        self, x: FloatArray, finish: Callable[[FloatArray], NDArray[Any]]
    ) -> NDArray[Any]:
        """`finish(decisions)` for all rows, a block at a time so that memory stays bounded."""
        block = max(1, _BLOCK_CELLS // (x.shape[1] + 4 * len(self.intercept_)))
        starts = range(0, max(len(x), 1), block)
        return np.concatenate([finish(self._decisions(x[at : at + block])) for at in starts])

    def _decisions(self, x: FloatArray) -> FloatArray:
        scaled = self.x_scaling_.apply(x)
        sums = self.kernel_.weighted_sums(scaled, self.support_vectors_, self.dual_coef_)
        return sums + self.intercept_


@dataclass(kw_only=True, repr=False, eq=False)
class SVMRegressor(_SVM, Regressor):
    """Epsilon support vector regression, as kernlab's `ksvm`.

    Parameters
    ----------
    epsilon : float
        Errors up to this size cost nothing. It applies to the outcome after scaling.
    kernel, C, sigma, degree, scale, offset, tol, shrinking, cache, random_state
        As in `SVMClassifier`.
    scaled : bool or sequence of bool
        As in `SVMClassifier`. The outcome is standardised whenever any predictor is.

    Attributes
    ----------
    kernel_, x_scaling_, support_vectors_, dual_coef_, intercept_
        As in `SVMClassifier`, with one machine.
    y_scaling_ : the outcome's centre and spread.

    Examples
    --------
    >>> from pyensemble.learners.svm import SVMRegressor
    >>> x = np.arange(20.0).reshape(-1, 1)
    >>> SVMRegressor(kernel="vanilladot", epsilon=0).fit(x, 3 * x[:, 0]).predict([[7.0]]).round()
    array([21.])
    """

    epsilon: float = 0.1

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        number("epsilon", self.epsilon, 0)

    def _fit(self, design: Design, rng: RandomStream) -> None:
        if len(design.y) < 2:
            raise DataError("A support vector machine needs at least 2 rows, but got 1 sample.")
        self.check_settings(design)
        chosen = self._columns_to_scale(design)
        solver = self._prepare(design, chosen, rng)
        y = design.y[:, None]
        self.y_scaling_ = standardising(y, chosen.any() & ~filters.constant(y))
        self._keep(solver.x, [solver.regress(self.y_scaling_.apply(design.y), self.epsilon)])

    def values(self, x: FloatArray) -> FloatArray:
        return self._by_block(x, self.y_scaling_.undo)[:, 0]

    def printout(self) -> list[Block]:
        """What R prints about the machine."""
        return self._printout("eps-svr (regression)", f"epsilon = {self.epsilon:g}")


@dataclass(kw_only=True, repr=False, eq=False)
class SVMClassifier(_SVM, Classifier):
    """A support vector classifier with one machine per pair of classes, as kernlab's `ksvm`.

    Parameters
    ----------
    kernel : {"rbfdot", "vanilladot", "polydot"}
        exp(-sigma |u - v|²), u·v, or (scale u·v + offset)^degree.
    C : float
        The cost of violating the margin.
    sigma : float, optional
        By default it is estimated from distances between randomly drawn rows.
    degree, scale, offset : int, float, float
    prob_model : bool
        Whether to calibrate probabilities on three random folds. If so, `predict` gives the most
        probable class; otherwise the pairs vote, and there is no `predict_proba`.
    misorder_pairs : bool
        With four or more classes, kernlab credits some pairs' results to the wrong classes, which
        spoils its probabilities. True repeats that mistake, for comparison with R.
    class_weights : mapping of class to float, optional
        Multiplies `C` for the rows of each class named.
    scaled : bool or sequence of bool
        Which columns to standardise. If one of them is constant, none is.
    tol, shrinking, cache : float, bool, float
        The solver's stopping tolerance, its shrinking heuristic, and its memory in megabytes.
    random_state : int or RandomStream, optional

    Attributes
    ----------
    kernel_ : the kernel with its parameters.
    x_scaling_ : each column's centre and spread.
    support_vectors_ : array of shape (vectors, columns), scaled.
    dual_coef_, intercept_ : arrays of shape (vectors, pairs) and (pairs,)
        Pairs run (0, 1), (0, 2), ..., (1, 2), ...; a positive decision favours the later class.
    sigmoids_ : array of shape (pairs, 2), or None
        A and B, which give the later class the probability 1 / (1 + exp(A * decision + B)).

    Examples
    --------
    >>> from pyensemble.learners.svm import SVMClassifier
    >>> x, y = np.arange(20.0).reshape(-1, 1), ["low"] * 10 + ["high"] * 10
    >>> SVMClassifier(sigma=1).fit(x, y).predict([[2.0], [17.0]]).tolist()
    ['low', 'high']
    """

    prob_model: bool = False
    misorder_pairs: bool = False
    class_weights: Mapping[Hashable, float] | None = None

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        flag("prob_model", self.prob_model)
        flag("misorder_pairs", self.misorder_pairs)
        _class_costs(self.class_weights, design.classes or ())

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.check_settings(design)
        if design.n_classes < 2:
            raise DataError("A support vector classifier needs rows of at least two classes.")
        solver = self._prepare(design, self._columns_to_scale(design), rng)
        class_costs = _class_costs(self.class_weights, design.classes or ())
        machines, sigmoids = [], []
        for first, second in itertools.combinations(range(design.n_classes), 2):
            rows = np.flatnonzero((design.y == first) | (design.y == second))
            pair = rows, design.y[rows] == second, class_costs[[first, second]]
            machines.append(solver.separate(*pair))
            if self.prob_model:
                sigmoids.append(fit_sigmoid(held_out_decisions(solver, *pair, rng), pair[1]))
        self._keep(solver.x, machines)
        self.sigmoids_ = np.array(sigmoids) if self.prob_model else None

    def probabilities(self, x: FloatArray) -> FloatArray:
        sigmoids = self.sigmoids_
        if sigmoids is None:
            raise ArgumentError(
                "This support vector machine was fitted without probabilities. Fit it again under "
                "train_control(class_probs=True), or with prob_model=True if it stands alone."
            )
        n_classes, misorder = len(self.classes_), self.misorder_pairs
        return self._by_block(x, lambda decisions: couple(decisions, sigmoids, n_classes, misorder))

    def positions(self, x: FloatArray) -> IntArray:
        """Where each row's predicted class stands in `levels_`."""
        if self.sigmoids_ is None:
            return self.most_voted(x)
        return np.argmax(self.probabilities(x), axis=1)

    def most_voted(self, x: FloatArray) -> IntArray:
        """Where the class that wins most of its pairs stands in `levels_`."""
        return self._by_block(x, self._winners)

    def printout(self) -> list[Block]:
        """What R prints about the machines."""
        calibrated = [] if self.sigmoids_ is None else ["Probability model included."]
        return [*self._printout("C-svc (classification)"), *calibrated]

    def _winners(self, decisions: FloatArray) -> IntArray:
        one_vote = np.eye(len(self.classes_))
        first, second = np.triu_indices(len(one_vote), 1)
        votes = (decisions < 0) @ one_vote[first] + (decisions > 0) @ one_vote[second]
        return np.argmax(votes, axis=1)

    def predict(self, X: TableLike) -> Labels:
        """Predict the class; the first one where several tie."""
        x = self._matrix(X)
        best = (
            self.positions(x)
            if self.sigmoids_ is None
            else most_probable_or_refuse(self.probabilities(x))
        )
        labels: Labels = self.levels_[best]
        return labels

    @available_if(lambda self: self.prob_model)
    def predict_proba(self, X: TableLike) -> FloatArray:
        """Predict class probabilities, in the order of `classes_`. Needs `prob_model=True`."""
        return super().predict_proba(X)


def _class_costs(class_weights: Any, classes: Sequence[Hashable]) -> FloatArray:
    if class_weights is None:
        return np.ones(len(classes))
    if not hasattr(class_weights, "items"):
        raise ArgumentError(
            f"class_weights must map classes to weights, as in {{{classes[0]!r}: 2}}, not be "
            f"{class_weights!r}."
        )
    weights = dict(class_weights.items())
    if unknown := [label for label in weights if label not in classes]:
        raise ArgumentError(
            f"class_weights names {listing(unknown)}, but the classes are {listing(classes)}."
        )
    return np.array([positive(f"class_weights[{c!r}]", weights.get(c, 1.0)) for c in classes])
