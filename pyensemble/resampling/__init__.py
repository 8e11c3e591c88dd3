"""Partitions of the rows, and the control that describes them."""
