"""Pearson's and Spearman's coefficients for many columns at once, where NaN means missing.

Both give the coefficients between the rows `first` and the rows `second` of `values`, which lies over
(column, sample). Each pair uses the samples that both have.
"""

import numpy as np
import pandas as pd

from workbench.flow import progress


def _unit_deviations(x: np.ndarray, used: np.ndarray) -> np.ndarray:
    """(x − mean x) / |x − mean x| over the used samples of each row, and 0 elsewhere. NaN if constant."""
    # Taking off one of the values first makes a constant row exactly 0, not rounding noise.
    d = np.where(used, x - np.take_along_axis(x, used.argmax(axis=1)[:, None], axis=1), 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        d -= used * (d.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True))
        d /= np.sqrt(np.vecdot(d, d))[:, None]
    return d


class _Ranker:
    """Ranks each row among any subset of its samples, after sorting it only once."""

    def __init__(self, values: np.ndarray) -> None:
        self.order = values.argsort(axis=1)
        rows = list(zip(np.take_along_axis(values, self.order, axis=1), values, strict=True))
        self.smaller = np.array([np.searchsorted(ordered, row, "left") for ordered, row in rows])
        self.not_larger = np.array([np.searchsorted(ordered, row, "right") for ordered, row in rows])

    def ranks(self, rows: np.ndarray, used: np.ndarray) -> np.ndarray:
        """Rank − ½ = (used values below + used values not above) / 2, which gives ties their mean."""
        before = np.zeros((len(used), used.shape[1] + 1), np.int32)
        np.cumsum(_gather(used, self.order[rows]), axis=1, out=before[:, 1:])
        return (_gather(before, self.smaller[rows]) + _gather(before, self.not_larger[rows])) / 2


def _gather(x: np.ndarray, places: np.ndarray) -> np.ndarray:
    """x[i, places[i, j]], by flat indices for speed. One row of places serves all."""
    return x.take(places + x.shape[1] * np.arange(len(x))[:, None])


def pearson(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """r = Σ dx dy / √(Σ dx² Σ dy²), with d the deviation from the mean."""
    present = np.isfinite(values)
    if not present.all():
        return pd.DataFrame(values.T).corr().to_numpy()[np.ix_(first, second)]
    d = _unit_deviations(values, present)
    return (d[first] @ d[second].T).clip(-1, 1)


def spearman(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's r of the ranks. Where there are gaps, pandas would sort again for every pair."""
    present = np.isfinite(values)
    ranker = _Ranker(values)

    def deviations(rows: np.ndarray, used: np.ndarray) -> np.ndarray:
        return _unit_deviations(ranker.ranks(rows, used), used)

    # One product settles every pair of columns that lack the same samples, which is usually all of them.
    r = deviations(first, present[first]) @ deviations(second, present[second]).T
    gaps = np.unique(np.packbits(present, axis=1), axis=0, return_inverse=True)[1].ravel()
    pending = gaps[first, None] != gaps[second]
    symmetric = np.array_equal(first, second)
    if symmetric:
        pending = np.triu(pending)
    for i in progress.track(np.flatnonzero(pending.any(axis=1)).tolist(), "Ranking columns with gaps"):
        partners = second[pending[i]]
        both = present[first[i]] & present[partners]
        r[i, pending[i]] = np.vecdot(deviations(first[[i]], both), deviations(partners, both))
    return (np.where(pending.T, r.T, r) if symmetric else r).clip(-1, 1)
