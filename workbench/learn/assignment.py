"""From a table of labels to targets and a split, with no leak between its parts."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError
from workbench.flow.settings import column_names
from workbench.learn import splits
from workbench.learn.splits import TEST, TRAINING, UNUSED, VALIDATION
from workbench.learn.targets import is_missing

NO_COLUMN = "(none)"
FEWEST_SAMPLES = 4
_GROUP_NAMES = ("specimen", "specimen id", "group", "group id")
_CLASS_NAMES = ("label", "class", "category")

TreatAs = Literal["automatic", "numbers", "classes"]


def columns_or_none(table: xr.Dataset) -> list[str]:
    return [NO_COLUMN, *column_names(table)]


def column(table: xr.Dataset, name: str) -> str:
    """The column that `name` means, whatever its letter case."""
    names = column_names(table)
    matches = [name] if name in names else [each for each in names if each.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(f"there is no column {name!r}; the columns are: {', '.join(names) or 'none'}")
    return matches[0]


def group_column(table: xr.Dataset, group: str) -> str | None:
    if group:
        return None if group == NO_COLUMN else column(table, group)
    return next(
        (name for name in column_names(table) if name.casefold().replace("_", " ") in _GROUP_NAMES), None
    )


def split_column(table: xr.Dataset, split: str) -> str | None:
    if split:
        return None if split == NO_COLUMN else column(table, split)
    names = column_names(table)
    named = (name for name in names if name.casefold() == "split")
    return next(named, None) or next((name for name in names if splits.names_parts(table[name].values)), None)


def target_columns(table: xr.Dataset, targets: Sequence[str], bookkeeping: Sequence[str | None]) -> list[str]:
    """The named columns or else `label`, or else the first that holds no group and no split."""
    if targets:
        return list(dict.fromkeys(column(table, name) for name in targets))
    candidates = [name for name in column_names(table) if name not in bookkeeping]
    if not candidates:
        raise InputError(
            "there are no labels; put the images in one folder a class, or give a table of labels"
        )
    return [next((name for name in candidates if name.casefold() == "label"), candidates[0])]


def holds_classes(labels: xr.DataArray, treat_as: TreatAs) -> bool:
    """Text is classes. So are whole numbers in a column called label, class or category."""
    if labels.dtype.kind in "mM":
        raise InputError(f"{labels.name} holds dates or times, which cannot be a target")
    if labels.dtype.kind not in "fiu":
        if treat_as == "numbers":
            raise InputError(f"{labels.name} holds text, such as {labels.values[0]!r}, and not numbers")
        return True
    whole = bool((labels.values[~is_missing(labels.values)] % 1 == 0).all())
    coded = whole and str(labels.name).casefold() in _CLASS_NAMES
    return treat_as == "classes" or (treat_as == "automatic" and coded)


def assign_parts(
    table: xr.Dataset,
    classes: dict[str, bool],
    together: Sequence[np.ndarray],
    split: str | None,
    test_share: float,
    validation_share: float,
    seed: int,
) -> np.ndarray:
    """Each sample's part. `classes` says for each target whether it holds classes.

    Samples that share a value in any array of `together` stay in one part. A given split is kept,
    and only a part that it lacks is drawn from its training samples.
    """
    ((dim, count),) = table.sizes.items()
    parts = splits.read_parts(table[split].values) if split else np.full(count, TRAINING, object)
    parts[np.any([is_missing(table[name].values) for name in classes], axis=0)] = UNUSED
    if (usable := int((parts == TRAINING).sum())) < FEWEST_SAMPLES:
        raise InputError(
            f"training needs {FEWEST_SAMPLES} samples with {' and '.join(classes)}, and has {usable}"
        )
    groups = splits.link_groups(count, together)
    if pair := splits.straddler(parts, groups):
        one, other = (f"{table[dim].values[sample]} in {parts[sample]}" for sample in pair)
        raise InputError(
            f"the column {split} puts {one} and {other}, but they are one specimen or one picture, so the "
            f"score would flatter the model; correct the table, or set group to {NO_COLUMN}"
        )
    first, as_classes = next(iter(classes.items()))
    labels = pd.Series(table[first].values)
    strata = pd.factorize(labels)[0] if as_classes else np.ceil(5 * labels.rank(pct=True).to_numpy())
    rng = np.random.default_rng(seed)
    for part, share in ((TEST, test_share), (VALIDATION, validation_share)):
        if part not in parts:
            parts = splits.hold_out(parts, part, share, groups, strata, rng)
    return parts
