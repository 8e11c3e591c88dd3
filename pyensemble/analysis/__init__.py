"""Comparisons of fitted models: resampled scores, importance and tests."""
