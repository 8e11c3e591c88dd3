"""The Wine experiment on mapped ensembles, and the cost of 1,000 subsets.

python benchmarks/mapped_wine.py                       # the paper's mapping and the learned ones
python benchmarks/mapped_wine.py cultivar --out DIR    # also writes the results and the figure
python benchmarks/mapped_wine.py scaling
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits

import pyensemble as pe

PARTS = ("cultivar", "classifier", "clusters", "leaves", "scaling")
ROWS = (250_000, 500_000, 1_000_000, 2_000_000, 4_000_000)


def time_subsets(n_rows: int, n_subsets: int = 1000) -> dict[str, float]:
    """CPU seconds to fit and predict a linear model per level of a factor."""
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(n_rows, 10))).add_prefix("x")
    shop = random.integers(n_subsets, size=n_rows)
    y = x["x0"] * np.sin(shop) + random.normal(size=n_rows)
    x["shop"] = pd.Categorical(shop)
    start = time.process_time()
    model = pe.MappedRegressor(LinearRegression(), "shop", n_jobs=1).fit(x, y)
    fitted = time.process_time()
    model.predict(x)
    return {"rows": n_rows, "fit": fitted - start, "predict": time.process_time() - fitted}


def report_scaling() -> None:
    # Idle BLAS threads spin, which would count as CPU time; the first call pays for imports.
    with threadpool_limits(1):
        time_subsets(1000, 10)
        table = pd.DataFrame([time_subsets(n) for n in ROWS])
    seconds = table["fit"] + table["predict"]
    table["rows ratio"] = table["rows"] / table["rows"][0]
    table["time ratio"] = seconds / seconds[0]
    table["µs per added row"] = 1e6 * seconds.diff() / table["rows"].diff()
    print("1,000 subsets, CPU seconds", table.round(2).to_string(index=False), sep="\n\n")


def report_experiment(mapping: str, options: argparse.Namespace) -> None:
    run = pe.mapped_wine_experiment(
        mapping, learners=options.learners, random_state=options.seed, n_jobs=options.jobs
    )
    print(run, end="\n\n", flush=True)
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        run.results.to_csv(options.out / f"mapped-wine-{mapping}.csv", index=False)
        run.plot().savefig(options.out / f"mapped-wine-{mapping}.png", dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--learners", nargs="+", help="such as svr knn; all eight by default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="processes; every core by default")
    parser.add_argument("--out", type=Path, help="a folder for the tables and figures")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    for part in options.parts or PARTS:
        if part == "scaling":
            report_scaling()
        else:
            report_experiment(part, options)


if __name__ == "__main__":
    main()
