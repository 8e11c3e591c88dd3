"""Generalised additive models with cubic smoothing splines, as R's gam package."""

from pyensemble.learners.additive.backfitting import GAMRegressor

__all__ = ["GAMRegressor"]
