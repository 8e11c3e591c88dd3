"""A mapped model without its mapping, which is what it has to beat."""

from dataclasses import replace
from typing import Any

from pyensemble.model.interface import Model
from pyensemble.model.train import Train
from pyensemble.subsets.subset_models import SubsetModels


def is_mapped(model: Model) -> bool:
    """Whether its method, or for a stack its meta-learner's, is `pe.mapped`."""
    inner = model.unadjusted()
    trained = getattr(inner, "ens_model", inner)
    return isinstance(trained, Train) and isinstance(trained.fit.model, SubsetModels)


def without_mapping(model: Model) -> Model:
    """A copy in which the model of all rows predicts every subset. It is for predicting only."""
    tuned = model.tuned
    plain = replace(tuned, fit=replace(tuned.fit, model=tuned.fit.model.unmapped()))
    stack: Any = model
    twin: Model = replace(stack, ens_model=plain) if model.members() else plain
    return twin
