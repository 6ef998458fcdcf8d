"""From a table of labels to targets and a split, with no leak between its parts."""

import re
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
_COUNTER = re.compile(r"column_1|unnamed: 0|index|id|no\.?|#|row_2", re.IGNORECASE)
_CLASS_NAMES = ("label", "class", "category")

TreatAs = Literal["automatic", "numbers", "classes"]


def columns_or_none(table: xr.Dataset) -> list[str]:
    return [NO_COLUMN, *column_names(table)]


def column(table: xr.Dataset, name: str) -> str:
    """The column that `name` means: in any letter case, or as its heading was before reading."""
    names = column_names(table)

    def spellings(each: str) -> list[str]:
        units = table[each].attrs.get("units", "")
        return [
            word.casefold()
            for word in (each, each.removesuffix("_label"), f"{each} ({units})", f"{each} [{units}]")
        ]

    matches = [name] if name in names else [each for each in names if name.casefold() in spellings(each)]
    if len(matches) != 1:
        raise InputError(f"there is no column {name!r}; the columns are: {', '.join(names) or 'none'}")
    return matches[0]


def group_column(table: xr.Dataset, group: str, targets: Sequence[str] = ()) -> str | None:
    if group:
        return None if group == NO_COLUMN else column(table, group)
    predicted = [column(table, name) for name in targets]
    names = [name for name in column_names(table) if name not in predicted]
    return next((name for name in names if name.casefold().replace("_", " ") in _GROUP_NAMES), None)


def split_column(table: xr.Dataset, split: str) -> str | None:
    if split:
        return None if split == NO_COLUMN else column(table, split)
    names = column_names(table)
    named = (name for name in names if name.casefold() == "split")
    return next(named, None) or next((name for name in names if splits.names_parts(table[name].values)), None)


def _counts_rows(values: xr.DataArray) -> bool:
    return values.dtype.kind in "iu" and _COUNTER.fullmatch(str(values.name)) is not None


def target_columns(table: xr.Dataset, targets: Sequence[str], bookkeeping: Sequence[str | None]) -> list[str]:
    """The named columns or else `label`, or else the first that is no group, split or row number."""
    if targets:
        return list(dict.fromkeys(column(table, name) for name in targets))
    candidates = [
        name for name in column_names(table) if name not in bookkeeping and not _counts_rows(table[name])
    ]
    if not candidates:
        raise InputError(
            "there are no labels; put the images in one folder a class, or give a table of labels"
        )
    return [next((name for name in candidates if name.casefold() == "label"), candidates[0])]


def holds_classes(labels: xr.DataArray, treat_as: TreatAs) -> bool:
    """Text is classes. So are whole numbers that repeat in a column called label, class or category."""
    if labels.dtype.kind in "mM":
        raise InputError(f"{labels.name} holds dates or times, which cannot be a target")
    if treat_as == "classes":
        return True
    given = pd.Series(labels.values[~is_missing(labels.values)])
    named_as_classes = treat_as == "automatic" and str(labels.name).casefold() in _CLASS_NAMES
    if labels.dtype.kind in "fiu":
        return named_as_classes and bool((given % 1 == 0).all()) and 2 * given.nunique() <= len(given)
    words = given[pd.to_numeric(given.astype(str), errors="coerce").isna()]
    mostly_numbers = 4 * len(words) < len(given) and not named_as_classes
    if len(words) and (treat_as == "numbers" or mostly_numbers):
        raise InputError(
            f"{labels.name} holds text, such as {words.iloc[0]!r}, where numbers are expected; "
            "correct or empty those cells, or treat the targets as classes"
        )
    if treat_as == "numbers":
        raise InputError(f"{labels.name} was read as text, as folder names are; give numbers in a table")
    return True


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
    ((dim, count),) = table[next(iter(classes))].sizes.items()
    parts = splits.read_parts(table[split].values) if split else np.full(count, TRAINING, object)
    parts[np.any([is_missing(table[name].values) for name in classes], axis=0)] = UNUSED
    if (usable := int((parts == TRAINING).sum())) < FEWEST_SAMPLES:
        raise InputError(
            f"training needs {FEWEST_SAMPLES} samples with {' and '.join(classes)}, and has {usable}"
            + (f" that the column {split} gives to training" if split else "")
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
    kept = [pd.factorize(table[name].values)[0] for name in classes if classes[name]]
    rng = np.random.default_rng(seed)
    for part, share in ((TEST, test_share), (VALIDATION, validation_share)):
        if part not in parts:
            parts = splits.hold_out(parts, part, share, groups, strata, kept, rng)
    return parts
