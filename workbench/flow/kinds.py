"""The kinds of data that pass between steps. An argument with a kind is a port."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow.errors import InputError


@dataclass(frozen=True)
class Kind:
    """Names what a port carries. `accept` converts what a caller passes, or raises InputError."""

    name: str
    accept: Callable[[Any], Any] = lambda value: value

    def admits(self, other: "Kind") -> bool:
        """Whether a port of this kind can be wired to a result of that kind."""
        return other.name in (self.name, "data", *_ALSO_ADMITS.get(self.name, ())) or self.name == "data"


# An image collection is a table of labels too.
_ALSO_ADMITS = {"table": ("images",)}


def dataset_with(*names: str, called: str) -> Callable[[Any], xr.Dataset]:
    """An `accept` for datasets that must hold the named variables or coordinates."""

    def accept(value: Any) -> xr.Dataset:
        if not isinstance(value, xr.Dataset):
            raise InputError(f"expected {called}, got {type(value).__name__}")
        if missing := [name for name in names if name not in value.variables]:
            raise InputError(f"expected {called}, but this dataset has no {', '.join(missing)}")
        return value

    return accept


def as_field(value: Any) -> xr.DataArray:
    """Numbers over (x), (y, x) or (y, x, channel), from a DataArray, a NumPy array or lists."""
    if isinstance(value, xr.Dataset):
        raise InputError(f"expected one array, got a dataset; choose one of {list(value.data_vars)}")
    try:
        values = np.asarray(value)
    except ValueError as error:
        raise InputError("expected an array, but its rows differ in length") from error
    if values.dtype.kind not in "fiub" or not 1 <= values.ndim <= 3 or values.size == 0:
        raise InputError(
            f"expected numbers over (x), (y, x) or (y, x, channel), got {values.dtype} "
            f"of shape {values.shape}"
        )
    if isinstance(value, xr.DataArray):
        return value
    if np.ma.is_masked(value):
        values = value.astype(float).filled(np.nan)
    return xr.DataArray(values, dims=("x",) if values.ndim == 1 else ("y", "x", "channel")[: values.ndim])


def as_table(value: Any) -> xr.Dataset:
    """Columns along one dimension, from a Dataset, a DataFrame or a dict of lists."""
    if isinstance(value, dict | pd.DataFrame):
        frame = pd.DataFrame(value)
        value = xr.Dataset({str(name): ("row", frame[name].to_numpy()) for name in frame})
    table = dataset_with(called="a table")(value)
    if len(table.sizes) != 1:
        raise InputError(f"a table has one dimension, but this dataset has {list(table.sizes)}")
    return table


Field = Annotated[xr.DataArray, Kind("field", as_field)]
Maps = Annotated[xr.Dataset, Kind("maps", dataset_with(called="a dataset of maps"))]
Table = Annotated[xr.Dataset, Kind("table", as_table)]
Data = Annotated[xr.Dataset, Kind("data", dataset_with(called="a dataset"))]
