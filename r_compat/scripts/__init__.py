"""Runs an R script and its port, records their modelling calls, and compares the two."""
