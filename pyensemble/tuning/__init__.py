"""Resampled tuning: plan seeded tasks, run them, select and refit."""
