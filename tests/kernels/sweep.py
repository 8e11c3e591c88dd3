"""Feeds hostile tables to every method: `python -m tests.kernels.sweep [SEED] [METHOD ...]`.

Set NUMBA_BOUNDSCHECK=1, so that an index past the end of an array raises. A method may fit a table
or refuse it with one of our errors; anything else is a fault. Each case is printed before it runs,
so that the last line names the one that crashed.
"""

import faulthandler
import importlib
import pkgutil
import sys
import traceback
import warnings
import zlib
from dataclasses import replace

import numpy as np
from numba.extending import is_jitted

import pyensemble as pe
from pyensemble.core.errors import PyensembleError
from pyensemble.learners.forest import (
    RandomForestClassifier,
    RandomForestRegressor,
    RangerClassifier,
)
from pyensemble.methods.registry import BUILT_IN, get_method
from tests.kernels.tables import PREDICTORS, WEIGHTS, hostile_table

# Only ends a loop that would never end; compiling counts towards it.
PATIENCE_SECONDS = 900

_GBM = {"n_trees": 4, "shrinkage": 0.1, "n_minobsinnode": 1}
_RANGER = {"mtry": 1, "min_node_size": 1}
_FORESTS = [
    {"ntree": 4, "importance": True},
    {"ntree": 4, "nodesize": 1, "tune_grid": {"mtry": 33}},
    {"ntree": 4, "maxnodes": 3, "replace": False},
]
# Arguments that keep a fit short or lead into other branches. Other methods take their defaults.
VARIANTS = {
    "rf": _FORESTS,
    "parRF": _FORESTS[:1],
    "ranger": [
        {"num_trees": 4, "importance": "permutation"},
        {"num_trees": 4, "tune_grid": _RANGER | {"splitrule": "extratrees"}},
        {"num_trees": 4, "tune_grid": _RANGER | {"splitrule": "maxstat"}},
        {"num_trees": 4, "replace": False, "importance": "permutation", "min_bucket": 2},
        {"num_trees": 2, "respect_unordered_factors": "partition", "num_random_splits": 3},
    ],
    "gbm": [
        {"tune_grid": _GBM | {"interaction_depth": [1, 2, 49]}},
        {"tune_grid": _GBM | {"interaction_depth": 5}, "bag_fraction": 1},
        *(
            {
                "tune_grid": _GBM | {"interaction_depth": 3},
                "train_fraction": 0.9,
                "distribution": loss,
            }
            for loss in ("poisson", "laplace", {"name": "quantile", "alpha": 1})
        ),
    ],
    "glmnet": [{}, {"family": "poisson"}],
    "earth": [{}, {"tune_grid": {"nprune": [1, 30], "degree": 3}, "endspan": 1, "thresh": 0}],
    "rpart": [{}, {"tune_grid": {"cp": -1}, "control": {"minsplit": 0}}],
    "svmRadial": [{}, {"cache": 1e-4, "shrinking": False}],
    "treebag": [{"nbagg": 3}],
    "nnet": [{"maxit": 10}],
    "pcaNNet": [{"maxit": 10}],
    "avNNet": [{"maxit": 10, "repeats": 2}],
}


class Sweep:
    def __init__(self, seed):
        self.seed, self.faults, self.case = seed, [], ""

    def begin(self, case):
        self.case = case
        print(case, flush=True)
        faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True)

    def watched(self, function):
        """`train` outlives a failed resample, so errors are noted on their way to it."""

        def call(*arguments):
            try:
                return function(*arguments)
            except PyensembleError:
                raise
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                self.faults.append(f"{self.case}: {error!r} at {place.filename}:{place.lineno}")
                raise

        return call

    def method(self, name):
        method = get_method(name)
        method = replace(method, fit=self.watched(method.fit), predict=self.watched(method.predict))
        for arguments in VARIANTS.get(name, [{}]):
            fitted = [
                self.table(method, kind, task, arguments)
                for kind in PREDICTORS
                for task in method.tasks
            ]
            print(f"{name} {arguments} fitted {sum(fitted)} of {len(fitted)} tables")
            if not any(fitted):
                self.faults.append(f"{name} {arguments} refused every table, so was not tested.")

    def table(self, method, kind, task, arguments):
        """Whether the method fitted it. A case's draws do not depend on the other cases."""
        case = f"{method.name} {arguments}, {kind}, {task}"
        random = np.random.default_rng([self.seed, zlib.crc32(case.encode())])
        x, y, shape = hostile_table(kind, task, random)
        weighting = random.choice([*WEIGHTS, "no", "no"]) if method.takes_weights else "no"
        weights = WEIGHTS[weighting](random, len(x)) if weighting in WEIGHTS else None
        self.begin(f"{case}, {shape} outcome, {weighting} weights")
        classes = task != "regression" and method.has_probabilities
        control = pe.train_control("boot", 1, class_probs=classes)
        settings = {"tr_control": control, "weights": weights, "n_jobs": 1, "rng": self.seed}
        grid = {} if "tune_grid" in arguments else {"tune_length": 1}

        def fit_and_predict():
            if method.combines_members:
                members = pe.caret_list(x, y, method_list=["rpart", "null"], **settings)
                model = pe.caret_stack(members, method=method, n_jobs=1, rng=1, tr_control=control)
            else:
                model = pe.train(x, y, method=method, **settings, **grid, **arguments)
            for rows in (
                x[:1],
                x.apply(lambda column: column.sample(frac=1, random_state=random).array),
            ):
                model.predict(rows, type="prob" if classes else "raw", rng=1)

        try:
            self.watched(fit_and_predict)()
        except Exception:
            return False
        return True

    def beyond_the_methods(self):
        """What small tables through `train` do not reach."""
        random = np.random.default_rng(self.seed)
        self.begin("forests whose nodes hold a few of very many ranks")
        x = random.normal(size=(20_000, 2))
        RandomForestRegressor(2, sampsize=100, random_state=1).fit(x, x[:, 0])
        RandomForestClassifier(2, sampsize=100, random_state=1).fit(x, x[:, 0] > 0)
        self.begin("ranger's tied votes")
        RangerClassifier(num_trees=2, random_state=1).fit(x[:60], x[60:120, 0] > 0).predict(x[:200])
        self.begin("draws at the edges of the generator's block")
        for kind in ("Rejection", "Rounding"):
            stream = pe.RandomStream(self.seed, sample_kind=kind)
            for n in (1, 2, 623, 624, 625, 65_537):
                stream.runif(n), stream.positions(n), stream.positions(n, 0)
                stream.positions(n, 3, replace=True)


def kernels():
    """Every compiled function in the package that Python can call, by its full name."""
    found = {}
    for module in pkgutil.walk_packages(pe.__path__, "pyensemble."):
        if module.name == "pyensemble.__main__":
            continue
        for value in vars(importlib.import_module(module.name)).values():
            if is_jitted(value) and not value.targetoptions.get("no_cpython_wrapper"):
                found[f"{value.__module__}.{value.__name__}"] = value
    return found


def checks_bounds():
    from pyensemble.rng.twister import fill_from_seed

    try:
        fill_from_seed(np.zeros(1000, np.uint32)[:10], 1)
    except IndexError:
        return True
    return False


def main(seed="1", *names):
    faulthandler.enable()
    warnings.simplefilter("ignore")
    if not checks_bounds():
        return "Bounds are not being checked. Set NUMBA_BOUNDSCHECK=1."
    sweep = Sweep(int(seed))
    for name in names or BUILT_IN:
        sweep.method(name)
    if not names:
        sweep.beyond_the_methods()
        unreached = [name for name, kernel in kernels().items() if not kernel.signatures]
        sweep.faults += [f"{name} was never reached; add a case for it." for name in unreached]
    return "\n".join(dict.fromkeys(sweep.faults)) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
