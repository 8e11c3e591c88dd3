"""Small public data sets, each as one DataFrame with its outcome last. Nothing is downloaded."""

from importlib.resources import files

import numpy as np
import pandas as pd

__all__ = ["load_diabetes", "load_iris", "load_sonar", "load_wine"]


def load_sonar() -> pd.DataFrame:
    """Sonar returns from a metal cylinder (M) or a rock (R), equal to R's `mlbench::Sonar`.

    Returns
    -------
    DataFrame of 208 rows: the energies `V1` to `V60`, and the Categorical `Class`.

    Notes
    -----
    Contributed by T. Sejnowski and R. P. Gorman to the UCI Machine Learning Repository as
    "Connectionist Bench (Sonar, Mines vs. Rocks)", under the CC BY 4.0 licence. The column names
    are those of R's mlbench package.

    Examples
    --------
    >>> pe.datasets.load_sonar()["Class"].value_counts().to_dict()
    {'M': 111, 'R': 97}
    """
    return _read_labelled("sonar.csv")


def load_iris() -> pd.DataFrame:
    """Measurements of three species of iris, equal to R's `iris`.

    Returns
    -------
    DataFrame of 150 rows: `Sepal.Length`, `Sepal.Width`, `Petal.Length` and `Petal.Width` in
    centimetres, and the Categorical `Species`.

    Notes
    -----
    Collected by E. Anderson (1935) and published by R. A. Fisher (1936). The UCI Machine Learning
    Repository offers it under the CC BY 4.0 licence.

    Examples
    --------
    >>> pe.datasets.load_iris().shape
    (150, 5)
    """
    return _read_labelled("iris.csv")


def load_wine() -> pd.DataFrame:
    """Chemical analyses of wines from three Italian cultivars.

    Returns
    -------
    DataFrame of 178 rows: 13 numeric attributes, and the Categorical `cultivar`. The names are
    scikit-learn's, but for `od280_od315`, which is shortened so that formulas can use it.

    Notes
    -----
    Measured by M. Forina and others. The UCI Machine Learning Repository offers it as "Wine", under
    the CC BY 4.0 licence. This reads the copy that scikit-learn installs.

    Examples
    --------
    >>> pe.datasets.load_wine()["cultivar"].value_counts(sort=False).to_dict()
    {'class_0': 59, 'class_1': 71, 'class_2': 48}
    """
    from sklearn import datasets

    wine = datasets.load_wine(as_frame=True)
    frame = wine.data.rename(columns={"od280/od315_of_diluted_wines": "od280_od315"})
    return frame.assign(cultivar=pd.Categorical.from_codes(wine.target, wine.target_names.tolist()))


def load_diabetes() -> pd.DataFrame:
    """The progression of diabetes over a year, with ten baseline measurements in their own units.

    Returns
    -------
    DataFrame of 442 rows: `age`, `sex` (1 or 2), `bmi`, `bp`, the serum measurements `s1` to `s6`,
    and the numeric outcome `target`.

    Notes
    -----
    From B. Efron, T. Hastie, I. Johnstone and R. Tibshirani, "Least Angle Regression" (2004). This
    reads the copy that scikit-learn (BSD 3-Clause) installs; the data states no licence of its own.

    Examples
    --------
    >>> pe.datasets.load_diabetes().loc[0, ["age", "bmi", "target"]].tolist()
    [59.0, 32.1, 151.0]
    """
    from sklearn import datasets

    return datasets.load_diabetes(as_frame=True, scaled=False).frame


def _read_labelled(name: str) -> pd.DataFrame:
    """A shipped table of numbers whose last column holds class labels."""
    with (files(__name__) / name).open(encoding="utf-8") as file:
        cells = np.loadtxt(file, delimiter=",", dtype=str)
    *predictors, outcome = cells[0].tolist()
    # NumPy rounds decimals correctly; pandas' default parser can differ from R in the last bit.
    frame = pd.DataFrame(cells[1:, :-1].astype(np.float64), columns=predictors)
    return frame.assign(**{outcome: pd.Categorical(cells[1:, -1].tolist())})
