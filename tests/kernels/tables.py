"""Tables that are legal, but that a kernel's author may not have had in mind."""

import numpy as np
import pandas as pd

STEP = 2.0**-52
LARGEST = np.finfo(float).max
N_CLASSES = {"binary": 2, "multiclass": 3}


def _noise(random, n=60, p=4):
    return random.normal(size=(n, p))


def _factors(random, n, *n_levels):
    codes = [random.permutation(n) % k for k in n_levels]
    return pd.DataFrame({j: pd.Categorical([f"l{c}" for c in col]) for j, col in enumerate(codes)})


def _mixed(random):
    ordered = pd.Categorical(random.integers(4, size=60), range(6), ordered=True)
    rare = pd.Categorical(["common"] * 59 + ["rare"], ["unused", "common", "rare"])
    frame = _factors(random, 60, 2, 11)
    return frame.assign(
        ordered=ordered, rare=rare, flag=random.random(60) < 0.5, x=random.random(60)
    )


def _holes(random):
    frame = _mixed(random).drop(columns="flag").assign(z=1 + STEP * random.integers(4, size=60))
    frame = frame.mask(random.random(frame.shape) < 0.3)
    frame.iloc[0] = np.nan
    return frame.assign(single=[np.nan] * 59 + [1.0])


def _repeats(random):
    x = _noise(random, p=2)
    return np.column_stack([x[:, 0], x[:, 0], np.zeros(60), -x[:, 0], np.full(60, 0.1), x[:, 1]])


PREDICTORS = {
    "probabilities": lambda random: random.random((60, 6)),
    "two neighbouring doubles": lambda random: 1 + STEP * (np.arange(60)[:, None] >= [30, 20]),
    "many neighbouring doubles": lambda random: 1 + STEP * random.integers(12, size=(80, 5)),
    "sums of tenths": lambda random: random.random((2, 80, 2)).round(1).sum(axis=0),
    "huge": lambda random: _noise(random) * 1e160,
    "tiny": lambda random: _noise(random) * 1e-170,
    "largest": lambda random: random.uniform(-1, 1, (60, 3)) * LARGEST,
    "subnormal": lambda random: random.integers(-3, 4, (60, 3)) * 5e-324,
    "every magnitude": lambda random: _noise(random) * 10.0 ** random.integers(-300, 300, (60, 4)),
    "one outlier": lambda random: np.vstack([_noise(random, 59), np.full(4, 1e100)]),
    "constant and duplicate columns": _repeats,
    "all constant": lambda random: np.ones((40, 2)),
    "duplicate rows": lambda random: _noise(random, 3).repeat(20, axis=0),
    "one column": lambda random: _noise(random, 65, 1),
    "more columns than rows": lambda random: _noise(random, 12, 33),
    "one row per class": lambda random: _noise(random, 3),
    "every level distinct": lambda random: _factors(random, 14, 14, 2),
    "many levels": lambda random: _factors(random, 64, 53, 64).iloc[:, : random.integers(1, 3)],
    "rare and unused levels": _mixed,
    "holes": _holes,
    "long": lambda random: _noise(random, 400, 5).round(1),
}
NUMBERS = {
    "ordinary": lambda ranks: ranks / 7,
    "neighbouring": lambda ranks: 1 + STEP * (ranks // 8),
    "huge": lambda ranks: ranks * 1e160,
    "large": lambda ranks: ranks * 1e140,
    "small": lambda ranks: ranks * 1e-150,
    "tiny": lambda ranks: ranks * 1e-170,
    "one apart": lambda ranks: 1.0 * (ranks == 0),
}
WEIGHTS = {
    "mostly zero": lambda random, n: 1.0 * (random.permutation(n) % 3 == 0),
    "uneven": lambda random, n: 10.0 ** random.integers(-30, 30, n),
}


def hostile_table(kind, task, random):
    """(x, y, a description of y). The outcome follows the first column, to make it be split."""
    x = pd.DataFrame(PREDICTORS[kind](random)).add_prefix("x")
    if kind == "one row per class":
        x = x[: N_CLASSES.get(task, 2)]
    ranks = pd.factorize(x.iloc[:, 0], sort=True)[0].argsort(kind="stable").argsort()
    if task == "regression":
        shape = random.choice(list(NUMBERS)) if random.random() < 0.5 else "ordinary"
        return x, NUMBERS[shape](ranks), shape
    k = N_CLASSES[task]
    shape = random.choice(["separable", "noisy", "lone"])
    codes = np.minimum(ranks, k - 1) if shape == "lone" else ranks * k // len(x)
    if shape == "noisy":
        codes[::3] = random.permutation(codes[::3])
    return x, pd.Categorical.from_codes(codes, ["c", "a", "b"][:k]), shape
