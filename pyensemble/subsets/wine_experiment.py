"""The experiment of "Mapped supervised learning" (Hernández and others, CEUR-WS vol. 3575)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyensemble.core.aliases import Estimator
from pyensemble.core.display import Block, Displayed
from pyensemble.core.errors import ArgumentError, collected_warnings, did_you_mean, listing
from pyensemble.datasets import load_wine
from pyensemble.rng import Seed
from pyensemble.subsets import MappedRegressor, PredictedClass, TreeLeaves
from pyensemble.subsets.five_by_two import paired_5x2cv, split_seed
from pyensemble.subsets.mappings import MappingLike
from pyensemble.tuning.workers.pool import Pool

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_R2 = 0.1
SIGNIFICANCE = 0.05


@dataclass(frozen=True, repr=False, eq=False)
class WineExperiment(Displayed):
    """The result of `mapped_wine_experiment`.

    Attributes
    ----------
    results : a row per learner and target, with `r2_mapped`, `r2_plain`, `delta_r2`, the paired t
        test's `pvalue`, the combined F test's `f_pvalue`, and `kept` (either R² reaches 0.1).
    mapping : the mapping, as text.
    """

    results: pd.DataFrame
    mapping: str

    @property
    def summary(self) -> pd.DataFrame:
        """By learner: the kept tasks, their mean Δr², and the significant gains and losses."""
        rows = self.results
        significant = rows["kept"] & (rows["pvalue"] < SIGNIFICANCE)
        marked = rows.assign(
            delta_r2=rows["delta_r2"].where(rows["kept"]),
            gain=significant & (rows["delta_r2"] > 0),
            loss=significant & (rows["delta_r2"] < 0),
        )
        return marked.groupby("learner", sort=False).agg(
            tasks=("kept", "sum"),
            mean_delta_r2=("delta_r2", "mean"),
            significant_gains=("gain", "sum"),
            significant_losses=("loss", "sum"),
        )

    def plot(
        self, *, main: str | None = None, xlab: str | None = None, ylab: str | None = None
    ) -> "Figure":
        """The paper's figure: histograms of Δr² by learner, for all kept tasks and for p < 0.05."""
        from pyensemble.plots.canvas import titled
        from pyensemble.plots.subsets import draw_gain_histograms

        figure = draw_gain_histograms(self.results[self.results["kept"]], SIGNIFICANCE)
        return titled(figure, None, main, xlab, ylab)

    def _blocks(self) -> Sequence[Block]:
        return [
            f"Wine, mapped by {self.mapping}",
            self.summary.round(3),
            f"Δr² is mapped minus plain, by 5x2cv. Significant: p < {SIGNIFICANCE} in the paired t "
            f"test.\nTasks on which both R² are under {LEAST_R2} are left out.",
        ]


def mapped_wine_experiment(
    mapping: MappingLike = "cultivar",
    *,
    learners: Sequence[str] | Mapping[str, Estimator] | None = None,
    targets: Sequence[str] | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> WineExperiment:
    """Repeat the experiment of the paper "Mapped supervised learning" (CEUR-WS vol. 3575).

    Each numeric attribute of the Wine data is the target in turn, with the others and the cultivar
    as predictors. Each learner, mapped and plain, is scored by R² in `paired_5x2cv`.

    Parameters
    ----------
    mapping : "cultivar", "classifier", "clusters", "leaves" or any mapping of `MappedRegressor`
        The paper's mapping, or one of three learned ones: a cross-fitted logistic regression on
        thirds of the outcome, three k-means clusters, or the leaves of a tree of depth 2.
    learners : list of str, or dict of name to regressor, optional
        Some of the paper's eight, which have scikit-learn's defaults: "linear", "svr", "knn",
        "tree", "random_forest", "extra_trees", "gradient_boosting" and "baseline". Or your own.
    targets : list of str, optional
        Some of the 13 attributes.
    random_state : int, optional
    n_jobs : int, optional
        Processes; None uses every core. The results do not depend on it.

    Returns
    -------
    WineExperiment, with `results`, `summary` and `plot()`.

    Examples
    --------
    >>> run = pe.mapped_wine_experiment(learners=["svr"], targets=["hue"])
    >>> int(run.summary.loc["svr", "significant_gains"])
    1
    """
    wine = load_wine()
    attributes = wine.columns.drop("cultivar").tolist()
    if not isinstance(learners, Mapping):
        known = _paper_learners()
        learners = {name: known[name] for name in _chosen("learners", learners, list(known))}
    description = " ".join(str(mapping).split())
    mapping = _learned_mappings().get(mapping, mapping) if isinstance(mapping, str) else mapping
    seed = split_seed(random_state)
    tasks = [
        (target, name, learner)
        for name, learner in learners.items()
        for target in _chosen("targets", targets, attributes)
    ]
    with Pool(n_jobs) as pool:
        results = pd.DataFrame(pool.map(_compare, tasks, shared=(wine, mapping, seed)))
    return WineExperiment(results, description)


def _compare(
    wine: pd.DataFrame, mapping: MappingLike, seed: int, task: tuple[str, str, Estimator]
) -> dict[str, Any]:
    target, name, learner = task
    mapped = MappedRegressor(learner, mapping, n_jobs=1)
    # Learned mappings leave the odd subset too small; falling back is part of what is measured.
    with collected_warnings():
        test = paired_5x2cv(
            mapped, learner, wine.drop(columns=target), wine[target], random_state=seed
        )
    r2_mapped, r2_plain = test.scores_a.mean(), test.scores_b.mean()
    return {
        "learner": name,
        "target": target,
        "r2_mapped": r2_mapped,
        "r2_plain": r2_plain,
        "delta_r2": test.difference,
        "pvalue": test.pvalue,
        "f_pvalue": test.f_pvalue,
        "kept": max(r2_mapped, r2_plain) >= LEAST_R2,
    }


def _chosen(what: str, names: Sequence[str] | None, known: list[str]) -> list[str]:
    chosen = known if names is None else [names] if isinstance(names, str) else list(names)
    unknown = [name for name in chosen if name not in known]
    if unknown or not chosen:
        hint = did_you_mean(unknown[0], known) if unknown else ""
        raise ArgumentError(f"{what} must be among {listing(known, 13)}, not {names!r}.{hint}")
    return chosen


def _paper_learners() -> dict[str, Any]:
    from sklearn import dummy, ensemble, linear_model, neighbors, svm, tree

    return {
        "linear": linear_model.LinearRegression(),
        "svr": svm.SVR(),
        "knn": neighbors.KNeighborsRegressor(),
        "tree": tree.DecisionTreeRegressor(),
        "random_forest": ensemble.RandomForestRegressor(),
        "extra_trees": ensemble.ExtraTreesRegressor(),
        "gradient_boosting": ensemble.GradientBoostingRegressor(),
        "baseline": dummy.DummyRegressor(),
    }


def _learned_mappings() -> dict[str, Any]:
    from sklearn.cluster import KMeans
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return {
        "classifier": PredictedClass(make_pipeline(StandardScaler(), LogisticRegression()), cv=5),
        "clusters": make_pipeline(StandardScaler(), KMeans(3, n_init=5)),
        "leaves": TreeLeaves(),
    }
