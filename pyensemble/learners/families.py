"""R's `family` objects: statsmodels' distributions and links, under R's names and bounds."""

import functools
import re
from typing import Any, NamedTuple

import numpy as np

from pyensemble.core.arguments import choice
from pyensemble.core.arrays import FloatArray
from pyensemble.core.errors import ArgumentError, DataError

EPSILON = float(np.finfo(float).eps)

# Beyond this, R's logit link gives a probability one rounding step away from 0 or 1.
_LOGIT_LIMIT = 30
_LINKS = {
    "logit": "Logit",
    "probit": "Probit",
    "cauchit": "Cauchy",
    "cloglog": "CLogLog",
    "log": "Log",
    "identity": "Identity",
    "inverse": "InversePower",
    "sqrt": "Sqrt",
    "1/mu^2": "InverseSquared",
}
_PROBABILITY_LINKS = ("logit", "probit", "cauchit", "cloglog")
_FAMILIES = {  # statsmodels' class, and the default link
    "binomial": ("Binomial", "logit"),
    "quasibinomial": ("Binomial", "logit"),
    "gaussian": ("Gaussian", "identity"),
    "poisson": ("Poisson", "log"),
    "quasipoisson": ("Poisson", "log"),
    "Gamma": ("Gamma", "inverse"),
    "inverse.gaussian": ("InverseGaussian", "1/mu^2"),
}
_CALL = re.compile(r"""\s*([\w.]+)\s*\(\s*(?:link\s*=\s*)?(['"]?)([\w/^]*)\2\s*\)\s*""")


class Family(NamedTuple):
    """A distribution and a link, by their R names."""

    name: str
    link: str

    @property
    def kind(self) -> str:
        """The distribution whose variance and deviance it has."""
        return self.name.removeprefix("quasi")

    @property
    def has_unit_dispersion(self) -> bool:
        return self.name in ("binomial", "poisson")

    def distribution(self) -> Any:
        """The statsmodels family, for its variance, deviance and likelihood."""
        return _statsmodels_object("family", _FAMILIES[self.name][0])

    def variance(self, mean: FloatArray) -> FloatArray:
        """The outcome's variance at unit dispersion."""
        variance: FloatArray = self.distribution().variance(mean)
        return variance

    def deviance(self, y: FloatArray, mean: FloatArray, weights: FloatArray) -> float:
        return float(self.distribution().deviance(y, mean, weights))

    def linear(self, mean: FloatArray) -> FloatArray:
        """The link function."""
        return np.asarray(self.link_function()(mean), dtype=np.float64)

    def mean(self, linear: FloatArray) -> FloatArray:
        """The inverse link, kept off the ends of its range as in R."""
        if self.link == "identity":
            return linear
        if self.link == "logit":
            # Separated fits are steered by the last bits of 1 - mean, so this is R's very formula.
            odds = np.exp(linear.clip(-_LOGIT_LIMIT, _LOGIT_LIMIT))
            odds[linear < -_LOGIT_LIMIT] = EPSILON
            odds[linear > _LOGIT_LIMIT] = 1 / EPSILON
            return odds / (1 + odds)
        with np.errstate(all="ignore"):
            mean: FloatArray = self.link_function().inverse(linear)
        if self.link in _PROBABILITY_LINKS:
            return mean.clip(EPSILON, 1 - EPSILON)
        return np.maximum(mean, EPSILON) if self.link == "log" else mean

    def slope(self, linear: FloatArray) -> FloatArray:
        """The derivative of `mean`."""
        slope: FloatArray = self.link_function().inverse_deriv(linear)
        if self.link == "logit":
            return np.where(np.abs(linear) > _LOGIT_LIMIT, EPSILON, slope)
        # fmax also replaces the NaN that an overflow far out in a tail leaves.
        return np.fmax(slope, EPSILON) if self.link in (*_PROBABILITY_LINKS, "log") else slope

    def allows(self, linear: FloatArray, mean: FloatArray) -> bool:
        """Whether these fitted values lie within the link's and the distribution's ranges."""
        valid = np.isfinite(linear) & np.isfinite(mean)
        if self.link in ("sqrt", "1/mu^2"):
            valid &= linear > 0
        if self.kind != "gaussian":
            valid &= mean > 0
        if self.kind == "binomial":
            valid &= mean < 1
        return bool(valid.all())

    def starting_mean(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        """Where R's iterations start."""
        if self.kind == "binomial":
            return (weights * y + 0.5) / (weights + 1)
        return y + 0.1 if self.kind == "poisson" else y

    def check_outcome(self, y: FloatArray) -> None:
        """Refuse outcomes that the distribution cannot produce, or the link cannot start from."""
        if self.kind == "binomial":
            wrong, needed = (y < 0) | (y > 1), "from 0 to 1"
        elif self.kind == "poisson":
            wrong, needed = y < 0, "of at least 0"
        elif self.kind != "gaussian" or self.link in ("log", "sqrt", "1/mu^2"):
            wrong, needed = y <= 0, "above 0"
        else:
            wrong, needed = (y == 0) & (self.link == "inverse"), "other than 0"
        if wrong.any():
            raise DataError(
                f"family {self.name!r} with link {self.link!r} needs outcomes {needed}, but y "
                f"holds {y[wrong][0]:g}. Choose another family or link, or transform y."
            )

    def link_function(self) -> Any:
        """The statsmodels link."""
        return _statsmodels_object("links", _LINKS[self.link])


@functools.cache
def _statsmodels_object(module: str, name: str) -> Any:
    """statsmodels is slow to import, and its families are slow to make."""
    from statsmodels.genmod import families

    return getattr(getattr(families, module), name)()


def parse_family(family: Any, link: Any = None) -> Family:
    """Read a family as R users write it: "poisson", "binomial(link='probit')", "Gamma(log)"."""
    call = _CALL.fullmatch(family) if isinstance(family, str) else None
    name = choice("family", call[1] if call else family, _FAMILIES)
    written = call[3] if call else ""
    if written and link not in (None, written):
        raise ArgumentError(f"family={family!r} and link={link!r} disagree; give only one link.")
    chosen = (written or _FAMILIES[name][1]) if link is None else link
    binomial = name.endswith("binomial")
    options = [option for option in _LINKS if binomial or option not in _PROBABILITY_LINKS]
    return Family(name, choice(f"The link of family {name!r}", chosen, options))
