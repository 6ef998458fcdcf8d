"""Who trains, who validates and who tests. Samples that belong together stay together."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from workbench.flow import InputError

TRAINING, VALIDATION, TEST, UNUSED = "training", "validation", "test", "unused"

_SPELLINGS = {
    TRAINING: ("train", "training"),
    VALIDATION: ("val", "valid", "validation", "dev"),
    TEST: ("test", "testing", "holdout"),
}
_PART_OF = {spelling: part for part, spellings in _SPELLINGS.items() for spelling in spellings}


def _words(column: np.ndarray) -> pd.Series:
    """Cells as comparable text, since "A1" and "a1 " name one specimen. A blank cell is missing."""
    words = pd.Series(column).astype("string").str.strip().str.casefold()
    return words.where(words != "")


def names_parts(column: np.ndarray) -> bool:
    """Whether a column holds only words such as train and test, and train among them."""
    words = _words(column).dropna()
    return bool(words.isin(_SPELLINGS[TRAINING]).any() and words.isin(_PART_OF).all())


def read_parts(column: np.ndarray) -> np.ndarray:
    """A given split in our own words. A blank cell leaves the sample unused."""
    words = _words(column)
    if len(unknown := words.dropna()[lambda word: ~word.isin(_PART_OF)]):
        raise InputError(f"a split column holds train, validation or test, not {unknown.iloc[0]!r}")
    return words.map(_PART_OF).fillna(UNUSED).to_numpy(dtype=object)


def link_groups(count: int, columns: Sequence[np.ndarray]) -> np.ndarray:
    """A group number for each sample. Samples that share a value in any column share a group."""
    samples = np.arange(count)
    partners = [samples]
    for column in columns:
        codes = pd.factorize(_words(column))[0]
        first = pd.Series(samples).groupby(codes).transform("first").to_numpy()
        partners.append(np.where(codes < 0, samples, first))
    ends = np.tile(samples, len(partners)), np.concatenate(partners)
    return connected_components(coo_array((np.ones(len(ends[0])), ends), shape=(count, count)))[1]


def straddler(parts: np.ndarray, groups: np.ndarray) -> tuple[int, int] | None:
    """Two samples of one group that lie in different parts, if there are any."""
    first_seen: dict[int, int] = {}
    for sample in np.flatnonzero(parts != UNUSED):
        first = first_seen.setdefault(groups[sample], int(sample))
        if parts[first] != parts[sample]:
            return first, int(sample)
    return None


def hold_out(
    parts: np.ndarray,
    into: str,
    share: float,
    groups: np.ndarray,
    strata: np.ndarray,
    classes: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """Move about `share` of the training samples `into` another part, in whole groups.

    Groups are shuffled within their stratum and then taken at even intervals, so that each class,
    or each range of a number, is held out in proportion. The last training group of a class stays.
    """
    training = np.flatnonzero(parts == TRAINING)
    members = [training[rows] for rows in pd.Series(training).groupby(groups[training]).indices.values()]
    order = np.lexsort((rng.random(len(members)), [strata[rows[0]] for rows in members]))

    def census(rows: np.ndarray) -> Counter[Any]:
        return Counter(
            [None, *((target, label) for target, labels in enumerate(classes) for label in set(labels[rows]))]
        )

    # How many training groups there are in all, and with each class.
    remaining: Counter[Any] = Counter()
    for rows in members:
        remaining.update(census(rows))
    parts = parts.copy()

    def take(rows: np.ndarray) -> bool:
        if spared := all(remaining[key] > 1 for key in census(rows)):
            remaining.subtract(census(rows))
            parts[rows] = into
        return spared

    owed = rng.uniform(-0.5, 0.5)
    for rows in (members[group] for group in order):
        owed += share * len(rows)
        if owed >= len(rows) / 2 and take(rows):
            owed -= len(rows)
    if share and into not in parts:
        # Too few samples for the share to add up to a group, so take the smallest that can be spared.
        for rows in sorted((members[group] for group in rng.permutation(order)), key=len):
            if take(rows):
                break
    return parts
