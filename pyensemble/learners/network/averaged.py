"""The average of several networks: caret's avNNet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pyensemble.core.arguments import flag, whole_number
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Design
from pyensemble.learners.network.base import ClassOutputs, HiddenLayer, NumericOutput
from pyensemble.learners.network.network import Cases, Network
from pyensemble.rng import RandomStream

_LARGEST_SEED = 100_000


@dataclass(kw_only=True, repr=False, eq=False)
class _Averaged(HiddenLayer):
    repeats: int = 5
    bag: bool = False
    seeds: Sequence[int] | None = None

    def check_settings(self, design: Design) -> None:
        super().check_settings(design)
        flag("bag", self.bag)
        repeats = whole_number("repeats", self.repeats, 1, _LARGEST_SEED)
        if self.seeds is not None and np.shape(self.seeds) != (repeats,):
            raise ArgumentError(
                f"seeds must be a list of {repeats} integers, one per repeat, not {self.seeds!r}."
            )

    def _fit_cases(self, cases: Cases, output: int, rng: RandomStream) -> None:
        seeds = self.seeds
        if seeds is None:
            seeds = (rng.positions(_LARGEST_SEED, self.repeats) + 1).tolist()
        self.networks_: list[Network] = []
        for seed in seeds:
            # R reseeds the caller's own stream, which later models then continue from.
            rng.reseed(seed)
            sample = _bootstrap(cases, rng) if self.bag else cases
            self.networks_.append(self._new_network(sample, output, rng))

    def outputs(self, x: FloatArray) -> FloatArray:
        total = self.networks_[0].outputs(x)
        for network in self.networks_[1:]:
            total += network.outputs(x)
        return total / len(self.networks_)


def _bootstrap(cases: Cases, rng: RandomStream) -> Cases:
    # Case weights go with their rows. caret leaves them in place, and so weighs the wrong rows.
    rows = rng.positions(len(cases.x), replace=True)
    return Cases(*(part[rows] for part in cases))


@dataclass(kw_only=True, repr=False, eq=False)
class AvNNetClassifier(_Averaged, ClassOutputs):
    """The average of networks from different starts, each with an output unit per class.

    Parameters
    ----------
    repeats : int
        The number of networks.
    bag : bool
        Whether each is fitted to a bootstrap sample.
    seeds : sequence of int, optional
        A seed for each; drawn by default.
    linout, entropy, softmax : bool
        Set one for linear outputs, cross-entropy or a softmax. By default, logistic outputs are
        fitted by least squares, and divided by their sum to give probabilities.
    size, decay, skip, rang, maxit, abstol, reltol, max_n_wts, random_state
        As in `NNetClassifier`.

    Attributes
    ----------
    networks_ : the fitted networks.
    """


@dataclass(kw_only=True, repr=False, eq=False)
class AvNNetRegressor(_Averaged, NumericOutput):
    """The average of regression networks from different starts.

    Parameters
    ----------
    repeats, bag, seeds
        As in `AvNNetClassifier`.
    linout, entropy, size, decay, skip, rang, maxit, abstol, reltol, max_n_wts, random_state
        As in `NNetRegressor`.

    Attributes
    ----------
    networks_ : the fitted networks.
    """
