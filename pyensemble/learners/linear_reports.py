"""What R prints of `lm` and `glm`, and the same fits as statsmodels' results."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import lapack

from pyensemble.core.arrays import FloatArray
from pyensemble.core.display import Block, Report, Verbatim
from pyensemble.core.printing import (
    coefficients_text,
    formatted,
    formatted_one,
    frame_text,
    p_value_text,
    table_text,
)
from pyensemble.data.design import Design, case_weights
from pyensemble.learners.families import Family

_QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")


def coefficient_block(coefficients: pd.Series | pd.DataFrame, title: str = "Coefficients") -> Block:
    table = coefficients.to_frame("") if isinstance(coefficients, pd.Series) else coefficients
    return Verbatim(f"{title}:\n{frame_text(table).lstrip(chr(10))}")


def lm_summary(model: Any, design: Design | None) -> Report:
    """R's `summary.lm`. The residuals' quartiles need the training `design`."""
    has_intercept, residual = model.intercept_se_ is not None, model.df_residual_
    explained, share = model.rank_ - has_intercept, np.float64(model.r_squared_)
    with np.errstate(all="ignore"):
        adjusted = 1 - (1 - share) * (explained + residual) / residual
        statistic = share / explained / ((1 - share) / residual)
    p_value = special.fdtrc(explained, residual, statistic)
    lines = [
        f"Residual standard error: {model.sigma_:.4g} on {residual} degrees of freedom",
        f"Multiple R-squared: {share:.4g}, Adjusted R-squared: {adjusted:.4g}",
        f"F-statistic: {statistic:.4g} on {explained} and {residual} DF, "
        f"p-value: {p_value_text(p_value)}",
    ]
    residuals = [] if design is None else [_residual_block(model, design)]
    return Report(
        [*residuals, _table_block(model), "\n".join(lines)],
        coefficients=model.summary(),
        sigma=model.sigma_,
        r_squared=float(share),
        adj_r_squared=float(adjusted),
        fstatistic=pd.Series({"value": statistic, "numdf": explained, "dendf": residual}),
        df_residual=residual,
    )


def glm_summary(model: Any, notes: list[str]) -> Report:
    """R's `summary.glm`."""
    dispersion = (
        f"(Dispersion parameter for {model.family_} family taken to be "
        f"{formatted_one(model.dispersion_)})"
    )
    iterations = f"Number of Fisher Scoring iterations: {model.n_iter_}"
    return Report(
        [*notes, _table_block(model), dispersion, deviance_block(model), iterations],
        coefficients=model.summary(),
        dispersion=model.dispersion_,
        deviance=model.deviance_,
        null_deviance=model.null_deviance_,
        df_residual=model.df_residual_,
        df_null=model.df_null_,
        aic=model.aic_,
        iter=model.n_iter_,
    )


def deviance_block(model: Any) -> Block:
    null, residual = formatted([model.null_deviance_, model.deviance_], 5)
    return Verbatim(
        f"    Null deviance: {null}  on {model.df_null_}  degrees of freedom\n"
        f"Residual deviance: {residual}  on {model.df_residual_}  degrees of freedom\n"
        f"AIC: {formatted_one(model.aic_, 5)}"
    )


def _table_block(model: Any) -> Block:
    count = int(model.dropped_.sum())
    note = f" ({count} not defined because of singularities)" if count else ""
    return Verbatim(f"Coefficients:{note}\n{coefficients_text(model.summary())}")


def _residual_block(model: Any, design: Design) -> Block:
    residuals = (design.y - model.values(design.x)) * np.sqrt(case_weights(design))
    quartiles = np.quantile(residuals, np.linspace(0, 1, 5))
    # As in R, they are rounded to the largest one's fifth digit.
    decimals = 5 - round(np.log10(np.abs(quartiles).max() or 1))
    texts = formatted(quartiles.round(max(decimals, 0)), 4)
    table = table_text({name: [text] for name, text in zip(_QUARTILES, texts, strict=True)}, [""])
    return Verbatim(f"{'' if design.weights is None else 'Weighted '}Residuals:\n{table}")


def unscaled_covariance(model: Any) -> FloatArray:
    """That of the coefficients that were not dropped, at unit dispersion."""
    inverse: FloatArray = lapack.dtrtri(model.triangle_)[0]
    return inverse @ inverse.T


def kept_columns(model: Any, x: FloatArray) -> FloatArray:
    """The model matrix that `unscaled_covariance` goes with."""
    kept = x[:, ~model.dropped_]
    return kept if model.intercept_se_ is None else np.column_stack([np.ones(len(x)), kept])


def statsmodels_results(model: Any, design: Design, index: pd.Index, name: Hashable) -> Any:
    """The fit as statsmodels' results. Like R, they leave out rows of weight zero."""
    from pyensemble.learners.statsmodels_results import glm_results, lm_results

    weights, coefficients = case_weights(design), model.coefficients().dropna()
    rows = weights > 0
    x = pd.DataFrame(kept_columns(model, design.x), index, coefficients.index.map(str))[rows]
    y = pd.Series(design.y, index, np.float64, name="y" if name is None else str(name))[rows]
    if not hasattr(model, "family_"):
        return lm_results(y, x, None if design.weights is None else weights[rows])
    family = Family(model.family_, model.link_)
    return glm_results(y, x, weights[rows], family, model, unscaled_covariance(model))
