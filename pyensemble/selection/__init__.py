"""Feature selection inside the resamples: caret's `rfe` and `sbf`."""
