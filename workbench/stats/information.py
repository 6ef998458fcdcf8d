"""Mutual information between columns, which also sees relations that are not monotonic."""

import numpy as np

from workbench.flow import progress
from workbench.stats.columns import MOST_CLASSES

_NEIGHBOURS = 3


def _prepared(x: np.ndarray) -> tuple[np.ndarray, bool]:
    """Class numbers if a few values repeat, and otherwise normal scores. The flag says which."""
    from scipy import special, stats

    distinct, classes = np.unique(x, return_inverse=True)
    if len(distinct) <= min(MOST_CLASSES, max(2, len(x) // _NEIGHBOURS)):
        return classes, True
    # A monotonic change keeps the information, and this one stops outliers from stretching the distances.
    return special.ndtri(stats.rankdata(x) / (len(x) + 1)), False


def _nats(x: np.ndarray, y: np.ndarray, seed: int) -> float:
    """I(x; y): counted for two sets of classes, and otherwise estimated from nearest neighbours."""
    from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

    (x, x_is_classes), (y, y_is_classes) = _prepared(x), _prepared(y)
    estimate = mutual_info_classif if y_is_classes else mutual_info_regression
    return estimate(
        x[:, None], y, discrete_features=x_is_classes, n_neighbors=_NEIGHBOURS, random_state=seed
    )[0]


def information_coefficients(
    values: np.ndarray, first: np.ndarray, second: np.ndarray, seed: int
) -> np.ndarray:
    """Linfoot's √(1 − exp(−2 I)) between the rows `first` and the rows `second` of (column, sample).

    It runs from 0 to 1, and equals |r| for a Gaussian pair. The root magnifies the estimate's noise
    near 0: with 120 samples, one unrelated pair in twenty scores above 0.4.
    """
    found = np.full((len(values), len(values)), np.nan)
    pairs = sorted({(min(i, j), max(i, j)) for i in first.tolist() for j in second.tolist()})
    for i, j in progress.track(pairs, "Estimating mutual information"):
        both = np.isfinite(values[i]) & np.isfinite(values[j])
        x, y = values[i, both], values[j, both]
        if len(x) > _NEIGHBOURS and np.ptp(x) > 0 and np.ptp(y) > 0:
            found[i, j] = found[j, i] = 1 if i == j else np.sqrt(1 - np.exp(-2 * _nats(x, y, seed)))
    return found[np.ix_(first, second)]
