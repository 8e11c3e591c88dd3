"""Plots of fitted models: each makes its tables here, and has `pyensemble.plots` draw them."""
