"""R's fitted parameters in our own learners: all but the trees."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.errors import ArgumentError
from pyensemble.data.design import Column
from pyensemble.learners.combiners import GreedyClassifier, GreedyRegressor
from pyensemble.learners.discriminant import LDAClassifier
from pyensemble.learners.elastic_net import ElasticNetClassifier, ElasticNetRegressor
from pyensemble.learners.elastic_net.path import Path
from pyensemble.learners.families import parse_family
from pyensemble.learners.glm import GLMClassifier, GLMRegressor, LMRegressor
from pyensemble.learners.neighbours import KnnClassifier, KnnRegressor
from pyensemble.learners.network import NNetClassifier, NNetRegressor
from pyensemble.learners.network.network import Network
from pyensemble.learners.network.objective import ENTROPY, LINEAR, LOGISTIC, SOFTMAX, Architecture
from pyensemble.learners.svm import SVMClassifier, SVMRegressor
from pyensemble.learners.svm.kernels import Kernel
from pyensemble.learners.svm.scaling import Scaling
from pyensemble.methods.record import Candidate
from r_compat.importing.reading import Facts, integers, refuse

_GLMNET_FAMILIES = {"elnet": "gaussian", "lognet": "binomial", "multnet": "multinomial"}
_OTHER_GLMNETS = {
    "fishnet": "the family poisson",
    "glmnetfit": "a family object rather than a family's name",
    "relaxed": "relax = TRUE",
}
_SVM_TYPES = ("C-svc", "nu-svc", "C-bsvc", "eps-svr", "nu-svr", "eps-bsvr")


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


def import_lm(fit: Facts, setting: Setting) -> Any:
    model = setting.learner(LMRegressor, None)
    model.sigma_, model.r_squared_ = fit["sigma"], fit["r_squared"]
    return _with_coefficients(model, fit, setting, fit["sigma"] ** 2)


def import_glm(fit: Facts, setting: Setting) -> Any:
    try:
        family = parse_family(fit["family"], fit["link"])
    except ArgumentError:
        refuse(f"it has the family {fit['family']} with the link {fit['link']}")
    model = setting.learner(GLMRegressor, GLMClassifier, family=family.name, link=family.link)
    model.family_, model.link_ = family
    model.deviance_, model.null_deviance_ = fit["deviance"], fit["null_deviance"]
    model.aic_, model.df_null_ = fit["aic"] or np.nan, int(fit["n"]) - 1
    model.n_iter_, model.converged_ = fit["iterations"], fit["converged"]
    estimated = fit["pearson"] / fit["df_residual"] if fit["df_residual"] else np.nan
    return _with_coefficients(model, fit, setting, 1.0 if family.has_unit_dispersion else estimated)


def _with_coefficients(model: Any, fit: Facts, setting: Setting, dispersion: float) -> Any:
    if fit["has_offset"]:
        refuse("it has an offset")
    first = int(fit["has_intercept"])
    coefficients, errors = fit["coefficients"], fit["unscaled_errors"] * np.sqrt(dispersion)
    setting.require_width(len(coefficients) - first)
    model.rank_, model.df_residual_ = int(fit["rank"]), int(fit["df_residual"])
    model.dispersion_ = dispersion
    model.intercept_ = float(coefficients[0]) if first else 0.0
    model.intercept_se_ = float(errors[0]) if first else None
    model.coef_, model.coef_se_ = np.nan_to_num(coefficients[first:]), errors[first:]
    model.dropped_ = np.isnan(coefficients[first:])
    return model


def import_glmnet(fit: Facts, setting: Setting) -> Any:
    if fit["kind"] not in _GLMNET_FAMILIES:
        refuse(f"it has {_OTHER_GLMNETS.get(fit['kind'], 'an unknown family')}")
    if fit["has_offset"]:
        refuse("it has an offset")
    family, lambdas = _GLMNET_FAMILIES[fit["kind"]], fit["lambdas"]
    model = setting.learner(ElasticNetRegressor, ElasticNetClassifier, family=family)
    slopes = np.ascontiguousarray(np.array(fit["slopes"]).transpose(2, 0, 1))
    setting.require_width(slopes.shape[2])
    explained = np.full(len(lambdas), np.nan) if fit["explained"] is None else fit["explained"]
    model.path_ = Path(lambdas, slopes, fit["intercepts"].T.copy(), explained)
    slopes, intercepts = model.path_.at(model.lambda_)
    single = len(slopes) == 1
    model.coef_ = slopes[0] if single else slopes
    model.intercept_ = float(intercepts[0]) if single else intercepts
    return model


def import_lda(fit: Facts, setting: Setting) -> Any:
    setting.require_width(len(fit["scaling"]))
    model = setting.learner(None, LDAClassifier)
    model.prior_, model.counts_ = fit["prior"], integers(fit["counts"])
    model.means_, model.scaling_ = fit["means"], fit["scaling"]
    return model


def import_knn(fit: Facts, setting: Setting) -> Any:
    setting.require_width(fit["x"].shape[1])
    model = setting.learner(KnnRegressor, KnnClassifier)
    model.k_, model.x_ = min(int(fit["k"]), len(fit["y"])), fit["x"].T.copy()
    model.y_ = integers(fit["y"]) if setting.classes else fit["y"]
    return model


def import_nnet(fit: Facts, setting: Setting) -> Any:
    n_inputs, n_hidden, n_outputs = integers(fit["sizes"]).tolist()
    setting.require_width(n_inputs)
    kinds = {"softmax": SOFTMAX, "linout": LINEAR, "entropy": ENTROPY}
    output = next((kind for switch, kind in kinds.items() if fit[switch]), LOGISTIC)
    shape = Architecture(n_inputs, n_hidden, n_outputs, output)
    shape = shape._replace(skip=len(fit["weights"]) > shape.n_weights)
    switches = {} if setting.classes else {name: fit[name] for name in ("linout", "entropy")}
    model = setting.learner(NNetRegressor, NNetClassifier, skip=shape.skip, **switches)
    model.network_ = Network(shape, fit["weights"], fit["loss"], fit["converged"])
    return model


def import_svm(fit: Facts, setting: Setting) -> Any:
    if fit["type"] not in _SVM_TYPES:
        refuse(f"its machine is of type {fit['type']}")
    setting.require_width(fit["vectors"][0].shape[1])
    # Users have relied on R's probabilities, so kernlab's mistake with four classes is kept.
    coupling = {"prob_model": bool(fit["sigmoids"]), "misorder_pairs": True}
    model = setting.learner(SVMRegressor, SVMClassifier, **coupling if setting.classes else {})
    model.kernel_ = Kernel("rbfdot", float(fit["sigma"]))
    model.x_scaling_ = _scaling(fit["x_scaling"], fit["scaled"], len(setting.columns))
    support, first = np.unique(np.concatenate(fit["rows"]), return_index=True)
    model.support_vectors_ = np.vstack(fit["vectors"])[first]
    model.dual_coef_, model.intercept_ = np.zeros((len(support), len(fit["rows"]))), -fit["offsets"]
    for machine, rows in enumerate(fit["rows"]):
        model.dual_coef_[np.searchsorted(support, rows), machine] = fit["coefficients"][machine]
    if setting.classes:
        model.sigmoids_ = np.array(fit["sigmoids"]) if fit["sigmoids"] else None
    else:
        model.y_scaling_ = _scaling(fit["y_scaling"], np.ones(1), 1)
    return model


def _scaling(recorded: Any, chosen: Any, width: int) -> Scaling:
    scaling = Scaling(np.zeros(width), np.ones(width))
    if recorded:
        scaling.centre[chosen == 1], scaling.spread[chosen == 1] = recorded
    return scaling


def import_greedy(fit: Facts, setting: Setting) -> Any:
    setting.require_width(len(fit["weights"]))
    model = setting.learner(GreedyRegressor, GreedyClassifier)
    model.weights_, model.rmse_, model.n_iter_ = fit["weights"], fit["rmse"], int(fit["max_iter"])
    model.used_columns_ = np.any(fit["weights"] > 0, axis=1)
    return model
