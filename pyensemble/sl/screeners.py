"""R's screeners, each of which flags the columns that its learners get. None uses weights."""

import math
from dataclasses import replace

import numpy as np
from scipy import special, stats

from pyensemble.core.arguments import choice, number, whole_number
from pyensemble.core.arrays import BoolArray, FloatArray
from pyensemble.core.departures import depart
from pyensemble.core.errors import DataError, warn
from pyensemble.sl.encodings import Encoding, refuse_factors
from pyensemble.sl.linear_wrappers import penalty_curve
from pyensemble.sl.tree_wrappers import grown_forest
from pyensemble.sl.wrapper_record import Case, Wrapper


def _everything(case: Case) -> BoolArray:
    return np.ones(case.n_given, dtype=bool)


def _best(scores: FloatArray, count: int) -> BoolArray:
    """The least scores. Tied ranks are averaged, so more than `count` may pass, or fewer."""
    return np.asarray(stats.rankdata(scores) <= count)


def _correlation_p_values(case: Case, method: str) -> FloatArray:
    refuse_factors(case.design)
    x, y = case.design.x, case.design.y
    varying, p_values = np.ptp(x, axis=0) > 0, np.ones(case.n_given)
    if choice("method", method, ("pearson", "spearman", "kendall")) != "pearson":
        p_values[varying] = [_rank_test(column, y, method) for column in x[:, varying].T]
        return p_values
    if not np.ptp(y):
        raise DataError("y is constant, so it has no correlations.")
    x, y = x[:, varying] - x[:, varying].mean(axis=0), y - y.mean()
    r = ((x * y[:, None]).sum(axis=0) / np.sqrt((x**2).sum(axis=0) * (y @ y))).clip(-1, 1)
    with np.errstate(divide="ignore"):
        t = np.abs(r) * np.sqrt((len(y) - 2) / (1 - r**2))
    p_values[varying] = 2 * special.stdtr(len(y) - 2, -t)
    return p_values


def _rank_test(x: FloatArray, y: FloatArray, method: str) -> float:
    if method == "spearman":
        return float(stats.spearmanr(x, y).pvalue)
    is_exact = len(y) < 50 and len(np.unique(x)) == len(np.unique(y)) == len(y)
    return float(stats.kendalltau(x, y, method="exact" if is_exact else "asymptotic").pvalue)


def _cor_p(
    case: Case, *, method: str = "pearson", min_pvalue: float = 0.1, minscreen: int = 2
) -> BoolArray:
    p_values = _correlation_p_values(case, method)
    passed = p_values <= number("minPvalue", min_pvalue, 0, 1)
    if passed.sum() >= whole_number("minscreen", minscreen, 0):
        return passed
    warn(f"Under {minscreen} columns reached p = {min_pvalue:g}, so the best {minscreen} pass.")
    return passed | _best(p_values, minscreen)


def _cor_rank(case: Case, *, method: str = "pearson", rank: int = 2) -> BoolArray:
    return _best(_correlation_p_values(case, method), whole_number("rank", rank))


def _t_test(case: Case, *, rank: int = 2) -> BoolArray:
    """The t-test with pooled variance is the test of correlation with the classes."""
    case.require_family("binomial")
    case.classes()
    return _cor_rank(case, rank=rank)


def _lasso(
    case: Case, *, alpha: float = 1, minscreen: int = 2, nfolds: int = 10, nlambda: int = 100
) -> BoolArray:
    encoding = Encoding.learn(case.design, _everything(case), "no intercept", drops_levels=False)
    # Unlike SL.glmnet, R's screener does not use the weights.
    coded = case._replace(design=replace(encoding.design(case.design), weights=None))
    curve = penalty_curve(coded, nfolds, "deviance", alpha=alpha, nlambda=nlambda)
    used = curve.path.slopes[:, 0] != 0
    passed = used[curve.best]
    if passed.sum() < whole_number("minscreen", minscreen, 0):
        warn(f"The lasso kept under {minscreen} columns, so a smaller penalty chooses them.")
        passed = used[(used.sum(axis=1) >= minscreen).argmax()]
    if len(passed) == case.n_given:
        return np.asarray(passed)
    depart("screened_factors")
    return np.bincount(encoding.sources(), passed, case.n_given) > 0


def _forest(
    case: Case,
    *,
    n_var: int = 10,
    ntree: int = 1000,
    mtry: int | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
) -> BoolArray:
    if mtry is None:  # R has the two families' defaults the wrong way round.
        mtry = max(case.n_given // 3, 1) if case.is_binomial else math.isqrt(case.n_given)
    forest = grown_forest(case, nodesize, mtry=mtry, ntree=ntree, maxnodes=maxnodes)
    return _best(-forest.impurity_importance_, whole_number("nVar", n_var))


SCREENERS = {
    "All": Wrapper(_everything),
    "screen.corP": Wrapper(_cor_p),
    "screen.corRank": Wrapper(_cor_rank),
    "screen.glmnet": Wrapper(_lasso),
    "screen.randomForest": Wrapper(_forest),
    "screen.ttest": Wrapper(_t_test),
}
