"""e1071's support vector machines, which only SuperLearner's SL.svm fits."""

import numpy as np

from pyensemble.learners.libsvm import LibsvmProbability, LibsvmRegression
from pyensemble.learners.svm.kernels import Kernel
from pyensemble.sl.kernel_wrappers import SupportVectors
from r_compat.importing.methods.kernels import read_scaling
from r_compat.importing.refusals import refuse, require_sound, require_within
from r_compat.rds.values import RValue

# e1071 stores its choices as their positions among the arguments' values.
_KERNELS = {0: "vanilladot", 1: "polydot", 2: "rbfdot"}
_CLASS_TYPES, _REGRESSION_TYPES = (0, 1), (3, 4)
_HIGHEST_DEGREE = 1000


def import_libsvm(fit: RValue) -> LibsvmRegression | LibsvmProbability:
    vectors, weights = fit["SV"].numbers(), fit["coefs"].numbers().ravel()
    require_sound(len(vectors) == len(weights), "support vectors")
    machine = SupportVectors(_kernel(fit), vectors, weights, -float(fit["rho"].scalar()))
    x_scaling = read_scaling(fit["x.scale"], fit["scaled"].numbers(), vectors.shape[1])
    if fit["type"].scalar() in _REGRESSION_TYPES:
        return LibsvmRegression(machine, x_scaling, read_scaling(fit["y.scale"], np.ones(1), 1))
    is_binary = fit["type"].scalar() in _CLASS_TYPES and fit["levels"].texts() == ["0", "1"]
    if not (is_binary and fit["compprob"].scalar()):
        refuse("it does not give the probability of the outcome 1")
    # libsvm's decisions favour the class that it met first, and scikit-learn's the other.
    machine = machine._replace(weights=-weights, intercept=-machine.intercept)
    sigmoid = np.array([fit["probA"].scalar(), fit["probB"].scalar()], float)
    return LibsvmProbability(machine, x_scaling, sigmoid, int(fit["labels"].scalar() == 2))


def _kernel(fit: RValue) -> Kernel:
    if fit["kernel"].scalar() not in _KERNELS:
        refuse("its kernel is not radial, linear or polynomial")
    degree = int(fit["degree"].scalar())
    require_within(degree, _HIGHEST_DEGREE, "kernel")
    name = _KERNELS[fit["kernel"].scalar()]
    return Kernel(name, float(fit["gamma"].scalar()), degree, float(fit["coef0"].scalar()))
