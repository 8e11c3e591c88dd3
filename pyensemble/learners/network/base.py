"""The settings and the training step that the network estimators share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pyensemble.core.arguments import flag, number, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError, warn
from pyensemble.data.design import Design, case_weights, outcome_matrix
from pyensemble.learners.base import Classifier, Regressor, Weighted
from pyensemble.learners.magnitudes import SizeLimits
from pyensemble.learners.network.bfgs import Stopping
from pyensemble.learners.network.network import Cases, Network, train_network
from pyensemble.learners.network.objective import ENTROPY, LINEAR, LOGISTIC, SOFTMAX, Architecture
from pyensemble.rng import RandomStream, Seed


@dataclass(kw_only=True, repr=False, eq=False)
class Descent(Weighted):
    """A learner whose weights are found by the variable-metric method."""

    size_limits: ClassVar[SizeLimits] = "overall"

    decay: float = 0.0
    maxit: int = 100
    max_n_wts: int = 1000
    abstol: float = 1e-4
    reltol: float = 1e-8

    def check_settings(self, design: Design) -> None:
        """Refuse settings that cannot work on this design."""
        self._stopping()
        number("decay", self.decay, 0)
        whole_number("max_n_wts", self.max_n_wts)

    def _stopping(self) -> Stopping:
        return Stopping(
            whole_number("maxit", self.maxit, 0, 2**31 - 1),
            number("abstol", self.abstol),
            number("reltol", self.reltol, 0),
        )

    def _refuse_too_many(self, n_weights: int) -> None:
        if n_weights > self.max_n_wts:
            raise ArgumentError(
                f"The network has {n_weights} weights, but max_n_wts is {int(self.max_n_wts)}. "
                "Raise max_n_wts; time and memory grow with the square of the number of weights."
            )

    def _train(self, shape: Architecture, cases: Cases, start: FloatArray) -> Network:
        return train_network(shape, cases, start, float(self.decay), self._stopping())


@dataclass(kw_only=True, repr=False, eq=False)
class HiddenLayer(Descent):
    """A learner made of networks that start from random weights."""

    size: int = 3
    skip: bool = False
    rang: float = 0.7
    random_state: Seed = None

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        number("rang", self.rang, 0)
        if whole_number("size", self.size, 0) + flag("skip", self.skip) == 0:
            raise ArgumentError("size=0 leaves no weights to fit unless skip=True.")
        self._output(design)

    def _output(self, design: Design) -> int:
        """The kind of output unit."""
        raise NotImplementedError

    def _fit(self, design: Design, rng: RandomStream) -> None:
        self.check_settings(design)
        output = self._output(design)
        _warn_of_unsuitable(output, design)
        self._fit_cases(self._cases(design), output, rng)

    def _cases(self, design: Design) -> Cases:
        return cases_of(design)

    def _fit_cases(self, cases: Cases, output: int, rng: RandomStream) -> None:
        self.network_ = self._new_network(cases, output, rng)

    def _new_network(self, cases: Cases, output: int, rng: RandomStream) -> Network:
        n_inputs, n_outputs = cases.x.shape[1], cases.targets.shape[1]
        shape = Architecture(n_inputs, int(self.size), n_outputs, output, bool(self.skip))
        self._refuse_too_many(shape.n_weights)
        return self._train(shape, cases, rng.runif(shape.n_weights, -self.rang, self.rang))

    def outputs(self, x: FloatArray) -> FloatArray:
        """The values of the output units, for rows encoded like the training design's."""
        return self.network_.outputs(x)


@dataclass(kw_only=True, repr=False, eq=False)
class NumericOutput(HiddenLayer, Regressor):
    """One output unit, fitted to a numeric outcome."""

    linout: bool = False
    entropy: bool = False

    def _output(self, design: Design) -> int:
        output = _chosen_output(linout=self.linout, entropy=self.entropy)
        if output == ENTROPY and _leaves_unit_interval(design):
            raise DataError("entropy=True needs an outcome between 0 and 1. Use linout=True.")
        return output

    def values(self, x: FloatArray) -> FloatArray:
        return self.outputs(x)[:, 0]


@dataclass(kw_only=True, repr=False, eq=False)
class ClassOutputs(HiddenLayer, Classifier):
    """An output unit per class, fitted by least squares unless told otherwise."""

    linout: bool = False
    entropy: bool = False
    softmax: bool = False

    def _output(self, design: Design) -> int:
        return _chosen_output(linout=self.linout, entropy=self.entropy, softmax=self.softmax)

    def probabilities(self, x: FloatArray) -> FloatArray:
        scores = self.outputs(x)
        # Where every unit is saturated at zero, nothing tells the classes apart.
        scores[~scores.any(axis=1)] = 1.0
        shares: FloatArray = scores / scores.sum(axis=1, keepdims=True)
        return shares


def cases_of(design: Design) -> Cases:
    """The design with a numeric target, or with an indicator per class."""
    return Cases(design.x, outcome_matrix(design), case_weights(design))


def likelihood_output(design: Design) -> int:
    """Two classes share one logistic unit; more have a softmax unit each."""
    return SOFTMAX if design.n_classes > 2 else ENTROPY


def likelihood_cases(design: Design) -> Cases:
    """The cases for `likelihood_output`, whose single unit stands for the second class."""
    cases = cases_of(design)
    return cases if design.n_classes > 2 else cases._replace(targets=cases.targets[:, -1:])


def likelihood_probabilities(outputs: FloatArray) -> FloatArray:
    return outputs if outputs.shape[1] > 1 else np.hstack([1 - outputs, outputs])


def _chosen_output(**switches: bool) -> int:
    chosen = [name for name, value in switches.items() if flag(name, value)]
    if len(chosen) > 1:
        raise ArgumentError(f"{' and '.join(chosen)} exclude each other; set only one to True.")
    kinds = {"linout": LINEAR, "entropy": ENTROPY, "softmax": SOFTMAX}
    return kinds[chosen[0]] if chosen else LOGISTIC


def _leaves_unit_interval(design: Design) -> bool:
    return bool(design.y.min() < 0 or design.y.max() > 1)


def _warn_of_unsuitable(output: int, design: Design) -> None:
    if design.classes and output == LINEAR:
        warn("With linout=True, the network's class probabilities can fall outside 0 to 1.")
    if not design.classes and output == LOGISTIC and _leaves_unit_interval(design):
        warn(
            "The outcome goes outside 0 to 1, but the network's logistic output cannot, so its "
            "predictions will be poor. You probably want linout=True."
        )
