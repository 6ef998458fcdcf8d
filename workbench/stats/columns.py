"""A table's columns as numbers, ready to be compared."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError

MOST_CLASSES = 12


class Column(NamedTuple):
    values: np.ndarray
    units: str


def _holds_numbers(cells: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(cells, skipna=True)
    return kind in ("floating", "integer", "mixed-integer-float", "boolean")


def _indicators(name: str, cells: pd.Series) -> dict[str, Column]:
    """One 0/1 column for each class, or none if the cells are names, dates or free text."""
    if cells.dtype.kind in "mMc":
        return {}
    text = cells.astype("string").fillna("").str.strip().to_numpy(dtype=str)
    known = text != ""
    classes = np.unique(text[known])
    if len(classes) > MOST_CLASSES or len(classes) == known.sum():
        return {}
    return {f"{name} = {each}": Column(np.where(known, text == each, np.nan), "1") for each in classes}


def numeric_columns(table: xr.Dataset) -> tuple[dict[str, Column], list[str]]:
    """The columns as floats, with NaN where a value is missing, and the names of those left out."""
    columns, left_out = {}, []
    for name, variable in table.data_vars.items():
        cells = pd.Series(variable.to_numpy().ravel())
        if variable.ndim == 1 and _holds_numbers(cells):
            values = cells.to_numpy(dtype=float, na_value=np.nan)
            units = str(variable.attrs.get("units", ""))
            columns[str(name)] = Column(np.where(np.isfinite(values), values, np.nan), units)
        elif variable.ndim == 1 and (classes := _indicators(str(name), cells)):
            columns |= classes
        else:
            left_out.append(str(name))
    return columns, left_out


def matched_rows(table: xr.Dataset, other: xr.Dataset) -> tuple[xr.Dataset, xr.Dataset]:
    """The rows that two tables share: by name where both name them, and otherwise in order."""
    (dim,), (other_dim,) = table.sizes, other.sizes
    names, other_names = table.get_index(dim), other.get_index(other_dim)
    named = dim == other_dim and dim in table.indexes and dim in other.indexes
    if not named or names.equals(other_names):
        if len(names) != len(other_names):
            raise InputError(
                f"the tables have {len(names)} and {len(other_names)} rows, and no names to match them by"
            )
        return table, other
    if not (names.is_unique and other_names.is_unique):
        raise InputError(f"the tables cannot be matched, because a {dim} name appears twice")
    shared = names[names.isin(other_names)]
    if shared.empty:
        raise InputError(f"the tables have no {dim} in common")
    return table.isel({dim: names.get_indexer(shared)}), other.isel({dim: other_names.get_indexer(shared)})
