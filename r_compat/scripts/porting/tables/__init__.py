"""The R functions that have a translation, in a table for each topic."""
