"""kernlab's support vector machines."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray, IntArray
from pyensemble.learners.svm import SVMClassifier, SVMRegressor
from pyensemble.learners.svm.kernels import Kernel
from pyensemble.learners.svm.scaling import Scaling
from r_compat.importing.inputs import Input
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import class_positions, dimnames
from r_compat.importing.refusals import require_sound, require_within
from r_compat.rds.values import RValue

_TYPES = ("C-svc", "nu-svc", "C-bsvc", "eps-svr", "nu-svr", "eps-bsvr")
_KERNELS = {"rbfkernel": "rbfdot", "vanillakernel": "vanilladot", "polykernel": "polydot"}
_HIGHEST_DEGREE = 1000


def _svm(fit: RValue, setting: Setting) -> Any:
    vectors, rows = np.vstack(_by_machine(fit["xmatrix"])), _by_machine(fit["alphaindex"])
    setting.require_width(vectors.shape[1])
    n_classes, kernel = len(setting.classes or ()), _kernel(fit["kernelf"])
    require_sound(len(rows) == (n_classes * (n_classes - 1) // 2 or 1), "number of machines")
    sigmoids = [(s["A"].scalar(), s["B"].scalar()) for s in fit["prob.model"] if s["A"]]
    # Users have relied on R's probabilities, so kernlab's mistake with four classes is kept.
    coupling = {"prob_model": bool(sigmoids), "misorder_pairs": True} if n_classes else {}
    model = setting.learner(SVMRegressor, SVMClassifier, kernel=kernel.name, **coupling)
    model.kernel_, scaling = kernel, fit["scaling"]
    model.x_scaling_ = read_scaling(
        scaling["x.scale"], scaling["scaled"].numbers(), vectors.shape[1]
    )
    support, first = np.unique(np.concatenate(rows), return_index=True)
    model.support_vectors_, model.intercept_ = vectors[first], -fit["b"].numbers()
    model.dual_coef_ = np.zeros((len(support), len(rows)))
    for machine, (own, weights) in enumerate(zip(rows, _by_machine(fit["coef"]), strict=True)):
        model.dual_coef_[np.searchsorted(support, own), machine] = weights.ravel()
    if n_classes:
        require_sound(len(sigmoids) in (0, len(rows)), "probability model")
        model.sigmoids_ = np.array(sigmoids, float) if sigmoids else None
    else:
        model.y_scaling_ = read_scaling(scaling["y.scale"], np.ones(1), 1)
    return model


def _by_machine(slot: RValue) -> list[FloatArray]:
    return [part.numbers() for part in (slot if slot.kind == "list" else [slot])]


def _kernel(function: RValue) -> Kernel:
    name, given = _KERNELS[function.classes[0]], function.attr("kpar")
    if name == "polydot":
        degree = int(given["degree"].scalar())
        require_within(degree, _HIGHEST_DEGREE, "kernel", 1)
        return Kernel(name, float(given["scale"].scalar()), degree, float(given["offset"].scalar()))
    return Kernel(name, float(given["sigma"].scalar(1.0)))


def read_scaling(recorded: RValue, chosen: FloatArray, width: int) -> Scaling:
    scaling = Scaling(np.zeros(width), np.ones(width))
    if recorded:
        scaling.centre[chosen == 1] = recorded[0].numbers()
        scaling.spread[chosen == 1] = recorded[1].numbers()
    return scaling


def _blockers(fit: RValue) -> Iterator[str]:
    if (kind := fit["type"].scalar()) not in _TYPES:
        yield f"its machine is of type {kind}"
    if not fit["kernelf"].inherits(*_KERNELS):
        yield "its kernel is not radial, linear or polynomial"


def _inputs(fit: RValue) -> dict[str, Input]:
    first = fit["xmatrix"][0] if fit["xmatrix"].kind == "list" else fit["xmatrix"]
    return dict.fromkeys(dimnames(first, 1), Input())


def _kept(fit: RValue, setting: Setting) -> Kept:
    codes, y = fit["ymatrix"], None
    if setting.classes and codes.kind == "integer":
        y = class_positions(fit["lev"].texts(), setting.classes)[codes.integers() - 1]
    return Kept(len(codes) or None, y)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    support: IntArray = np.unique(np.concatenate(_by_machine(fit["alphaindex"]))).astype(np.int64)
    ours = learner.x_scaling_.apply(x[support - 1])
    yield Evidence("support vectors", ours, learner.support_vectors_, False)


IMPORTERS = [
    Importer(
        ("svmRadial", "svmRadialSigma", "svmRadialCost", "svmLinear", "svmPoly"),
        _svm,
        _blockers,
        _kept,
        _evidence,
        _inputs,
        counts=("degree",),
        needs_numbers=True,
    )
]
