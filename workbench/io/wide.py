"""A dataset as CSV: one row for each step along its main dimension, and the rest spread over columns."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError
from workbench.io.names import unique_names

MAX_COLUMNS = 16_384  # As many as a spreadsheet opens.
_ROW_DIMS = ("time", "sample", "row", "epoch", "y")


def write_csv(data: xr.Dataset, path: Path) -> None:
    """Variables without the main dimension repeat on every row, so that none is lost."""
    along = _row_dim(data)
    height = data.sizes.get(along, 1)
    names = [name for name in data.coords if name == along or name not in data.dims] + list(data.data_vars)
    names.sort(key=lambda name: name != along)
    width = sum(np.prod([size for dim, size in data[name].sizes.items() if dim != along]) for name in names)
    if width > MAX_COLUMNS:
        raise InputError(f"as CSV this would have {width:,.0f} columns; save it as .nc or .mat")
    columns = [column for name in names for column in _columns(data, name, along)]
    titles = unique_names(_harmless(title) for title, _ in columns)
    cells = (np.broadcast_to(_harmless_values(values), height) for _, values in columns)
    # The byte-order mark makes Excel read µ correctly.
    pd.DataFrame(dict(zip(titles, cells, strict=True))).to_csv(
        path, index=False, encoding="utf-8-sig", na_rep="NaN" if len(titles) == 1 else ""
    )


def _row_dim(data: xr.Dataset) -> Hashable:
    filled = [dim for dim in data.dims if data.sizes[dim]] or list(data.dims)
    longest = max(filled, key=lambda dim: data.sizes[dim], default=None)
    return next((dim for dim in _ROW_DIMS if dim in filled), longest)


def _columns(data: xr.Dataset, name: Hashable, along: Hashable) -> list[tuple[str, np.ndarray]]:
    variable = data.variables[name]
    across = [dim for dim in variable.dims if dim != along]
    values = variable.transpose(*across, ...).values
    labels = [data[dim].values for dim in across]
    units = variable.attrs.get("units", "")
    suffix = f" ({units})" if units not in ("", "1", None) else ""
    columns = []
    for position in np.ndindex(*values.shape[: len(across)]):
        words = [name, *(label[place] for label, place in zip(labels, position, strict=True))]
        columns.append((" ".join(map(str, words)) + suffix, values[(*position, ...)]))
    return columns


def _harmless(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _harmless_values(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "OUS":
        return values
    return np.fromiter(map(_harmless, values.ravel().tolist()), object, values.size)
