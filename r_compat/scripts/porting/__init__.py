"""Translating an R script into Python, from a recorded run of it."""
