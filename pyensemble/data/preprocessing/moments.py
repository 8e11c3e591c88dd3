"""The old address of two functions of core/sums.py."""

from pyensemble.core.sums import column_means, column_sds

__all__ = ["column_means", "column_sds"]
