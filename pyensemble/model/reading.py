"""Reading a fitted learner as R does: its coefficients, printout and summary.

A learner offers each by having the method of that name, and needs no base class for it:

- `coefficients(**options)`: R's `coef`. A Series with "(Intercept)" first, or a DataFrame.
- `printout()`: R's `print`, as a list of paragraphs and tables.
- `summary(**options)`: R's `summary`. A DataFrame or a `Displayed`; by default, the printout.
- `error_curve()`: a DataFrame of errors, a row for each number of trees, which `plot` draws.
- `coefficient_path()`: a DataFrame of coefficients, a row for each penalty, which `plot` draws.
"""
