"""R's .rds and .RData files, read without R. Nothing in them is evaluated."""

from r_compat.rds.loading import load_rdata, read_rds
from r_compat.rds.values import RValue

__all__ = ["RValue", "load_rdata", "read_rds"]
