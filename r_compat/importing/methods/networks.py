"""nnet, and the methods made from it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyensemble.core.arrays import FloatArray
from pyensemble.learners import network
from pyensemble.learners.network.network import Network
from pyensemble.learners.network.objective import ENTROPY, LINEAR, LOGISTIC, SOFTMAX, Architecture
from r_compat.importing.methods.record import Evidence, Importer, Kept, Setting
from r_compat.importing.parts import dimnames, squeezed_name
from r_compat.importing.refusals import refuse, require_sound
from r_compat.rds.values import RValue


def _network(fit: RValue) -> Network:
    n_inputs, n_hidden, n_outputs = fit["n"].integers().tolist()
    output = next((kind for kind, is_on in _switches(fit).items() if is_on), LOGISTIC)
    shape, weights = Architecture(n_inputs, n_hidden, n_outputs, output), fit["wts"].numbers()
    shape = shape._replace(skip=len(weights) > shape.n_weights)
    is_sound = min(n_inputs, n_hidden, n_outputs - 1) >= 0 and weights.shape == (shape.n_weights,)
    require_sound(is_sound, "weights")
    return Network(shape, weights, fit["value"].scalar(np.nan), fit["convergence"].scalar() == 0)


def _switches(fit: RValue) -> dict[int, bool]:
    return {
        SOFTMAX: bool(fit["softmax"].scalar()),
        LINEAR: fit["nsunits"].scalar() < fit["nunits"].scalar(),
        ENTROPY: bool(fit["entropy"].scalar()),
    }


def _learner(setting: Setting, kinds: tuple[Any, Any], shape: Architecture, **more: Any) -> Any:
    if not setting.classes:
        more |= {"linout": shape.output == LINEAR, "entropy": shape.output == ENTROPY}
    return setting.learner(*kinds, skip=shape.skip, **more)


def _nnet(fit: RValue, setting: Setting) -> Any:
    fitted = _network(fit)
    setting.require_width(fitted.shape.n_inputs)
    model = _learner(setting, (network.NNetRegressor, network.NNetClassifier), fitted.shape)
    model.network_ = fitted
    return model


def _averaged(fit: RValue, setting: Setting) -> Any:
    networks = [_network(one) for one in fit["model"]]
    for one in networks:
        setting.require_width(one.shape.n_inputs)
    kinds = network.AvNNetRegressor, network.AvNNetClassifier
    model = _learner(setting, kinds, networks[0].shape, repeats=len(networks))
    model.networks_ = networks
    return model


def _on_components(fit: RValue, setting: Setting) -> Any:
    if fit["model"]["n"].integers()[:1].tolist() == [0]:
        refuse("its network has no inputs, as happens in R after pca; train it again without pca")
    fitted, pca = _network(fit["model"]), fit["pc"]
    kinds = network.PCANNetRegressor, network.PCANNetClassifier
    model = _learner(setting, kinds, fitted.shape, thresh=pca["thresh"].scalar())
    position = {squeezed_name(column.name): j for j, column in enumerate(setting.columns)}
    names = dimnames(pca["rotation"], 0)
    model.varying_ = np.array([position[squeezed_name(name)] for name in names], np.int64)
    model.centre_, model.spread_ = (
        np.array([pca[part][name].scalar() for name in names], float) for part in ("mean", "std")
    )
    model.rotation_, model.network_ = pca["rotation"].numbers(), fitted
    require_sound(model.rotation_.shape[1] == fitted.shape.n_inputs, "principal components")
    return model


def _multinom(fit: RValue, setting: Setting) -> Any:
    """R has an input for the intercept, and holds the biases and the first class's weights at 0."""
    fitted, model = _network(fit), setting.learner(None, network.MultinomClassifier)
    n_inputs, n_outputs = fitted.shape.n_inputs - 1, fitted.shape.n_outputs
    setting.require_width(n_inputs)
    has_baseline = n_outputs > 1
    shape = Architecture(n_inputs, 0, n_outputs, fitted.shape.output, True, has_baseline)
    weights = fitted.weights.reshape(n_outputs, n_inputs + 2)[int(has_baseline) :, 1:]
    model.network_ = fitted._replace(shape=shape, weights=weights.flatten())
    return model


def _kept(fit: RValue, setting: Setting) -> Kept:
    return Kept(fit["fitted.values"].shape[0] or None)


def _evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if fit["fitted.values"]:
        yield Evidence("fitted values", learner.network_.outputs(x), fit["fitted.values"].numbers())


def _averaged_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    theirs = [one["fitted.values"].numbers() for one in fit["model"]]
    if not all(map(len, theirs)):
        return
    ours = [one.outputs(x) for one in learner.networks_]
    if fit["bag"].scalar():
        # The rows of each bag are not kept, so each fitted value is compared with our nearest.
        theirs = [values[:, 0] for values in theirs]
        ours = [_nearest(made[:, 0], own) for made, own in zip(ours, theirs, strict=True)]
    yield Evidence("fitted values of every network", np.concatenate(ours), np.concatenate(theirs))


def _nearest(pool: FloatArray, wanted: FloatArray) -> FloatArray:
    pool = np.sort(pool)
    return np.asarray(pool[np.searchsorted((pool[1:] + pool[:-1]) / 2, wanted)])


def _component_evidence(fit: RValue, learner: Any, x: FloatArray, y: Any) -> Iterator[Evidence]:
    if theirs := fit["model"]["fitted.values"]:
        yield Evidence("fitted values", learner.outputs(x), theirs.numbers())


IMPORTERS = [
    Importer(("nnet",), _nnet, kept=_kept, evidence=_evidence, counts=("size",)),
    Importer(("multinom",), _multinom, kept=_kept, evidence=_evidence),
    Importer(
        ("avNNet",),
        _averaged,
        kept=lambda fit, setting: _kept(fit["model"][0], setting),
        evidence=_averaged_evidence,
        counts=("size",),
    ),
    Importer(
        ("pcaNNet",),
        _on_components,
        kept=lambda fit, setting: _kept(fit["model"], setting),
        evidence=_component_evidence,
        counts=("size",),
    ),
]
