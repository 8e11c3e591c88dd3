"""Fitted R models, brought over as pyensemble's own types."""

from r_compat.importing.objects import from_r

__all__ = ["from_r"]
