"""R's model formulas. They are parsed and computed here, and never run as Python."""

from pyensemble.data.formula.parsed import Formula, parse_formula
from pyensemble.data.formula.terms import Terms

__all__ = ["Formula", "Terms", "parse_formula"]
