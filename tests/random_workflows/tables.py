"""Small random tables, with the blemishes that real ones have."""

import numpy as np
import pandas as pd

NEW_ROWS = 8

_NUMBERS = {
    "smooth": lambda rng, n: rng.normal(size=n).round(4),
    "tied": lambda rng, n: rng.normal(size=n).round(1),
    "sum": lambda rng, n: rng.random(n).round(1) + rng.random(n).round(1),
    "skewed": lambda rng, n: (rng.lognormal(size=n) + 0.01).round(3),
    "large": lambda rng, n: rng.normal(50_000, 9_000, n).round(),
    "count": lambda rng, n: rng.poisson(3, n).astype(float),
}
_AWKWARD = {
    "binary": lambda rng, n: (rng.random(n) < 0.4).astype(float),
    "rare": lambda rng, n: (rng.random(n) < 0.06).astype(float),
    "constant": lambda rng, n: np.ones(n),
}
_LABELS = ("yes", "no", "maybe", "never")


def pick(rng, options):
    options = list(options)
    return options[rng.integers(len(options))]


def draw_table(rng, task, factors, missing):
    """Predictors named after their kind, then y. The last `NEW_ROWS` rows are for predicting."""
    n = int(rng.integers(72, 130) if rng.random() < 0.75 else rng.integers(25, 72)) + NEW_ROWS
    kinds = [pick(rng, _NUMBERS) for _ in range(pick(rng, (1, 2, 2, 3, 3, 4, 5, 7)))]
    kinds += [pick(rng, _AWKWARD)] if rng.random() < 0.2 else []
    makers = _NUMBERS | _AWKWARD
    rows = pd.DataFrame({f"{kind}{j}": makers[kind](rng, n) for j, kind in enumerate(kinds)})
    if rng.random() < 0.12:
        rows["twin"] = rows.iloc[:, 0] + rng.normal(size=n).round(2) * pick(rng, (0, 0.1, 0.1))
    for j in range(pick(rng, (1, 1, 2)) if factors else 0):
        kind = pick(rng, ("factor", "factor", "factor", "ordered", "flag"))
        rows[f"{kind}{j}"] = _grouping(rng, n, kind)
    y = _outcome(rng, rows, task)
    if missing:
        gappy = [name for name in rows if not name.startswith("flag")]
        for name in {pick(rng, gappy) for _ in range(2)}:
            rows.loc[rng.choice(n - NEW_ROWS, rng.integers(1, 6), replace=False), name] = np.nan
    return rows.assign(y=y)


def _grouping(rng, n, kind):
    if kind == "flag":
        return rng.random(n) < 0.4
    levels = [str(level) for level in rng.permutation(list("abcde"))[: rng.integers(2, 6)]]
    codes = rng.permutation(np.arange(n) % len(levels))
    return pd.Categorical.from_codes(codes, levels, ordered=kind == "ordered")


def _outcome(rng, rows, task):
    ranks = rows.apply(lambda column: pd.factorize(column, sort=True)[0]).to_numpy(float)
    signal = (ranks / np.maximum(ranks.std(axis=0), 1)) @ rng.normal(size=rows.shape[1])
    signal = (signal - signal.mean()) / signal.std() + rng.normal(size=len(rows))
    if task == "regression":
        return (signal + pick(rng, (0, 10))).round(pick(rng, (0, 1, 4)))
    count = 2 if task == "binary" else pick(rng, (3, 3, 4))
    shares = np.cumsum(rng.uniform(1, 3, count))
    codes = np.searchsorted(np.quantile(signal, shares[:-1] / shares[-1]), signal)
    return pd.Categorical.from_codes(codes, [str(x) for x in rng.permutation(_LABELS[:count])])
