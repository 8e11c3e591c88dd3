"""caret's method names as records: grids, submodels, order and parity with R."""
