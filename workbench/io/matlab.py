"""MATLAB files. Each variable is an array of its own, and the struct `neuroservo` describes them."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from workbench.flow import InputError
from workbench.io.names import unique_names
from workbench.io.reading import decoding

_ABOUT = "neuroservo"
_KEYWORDS = (
    *("break", "case", "catch", "classdef", "continue", "else", "elseif", "end", "for", "function"),
    *("global", "if", "otherwise", "parfor", "persistent", "return", "spmd", "switch", "try", "while"),
)


def write_mat(data: xr.Dataset, path: Path) -> None:
    """In MATLAB, `neuroservo.units.angle` and `neuroservo.dims.angle` explain the array `angle`."""
    from scipy.io import savemat

    keys = unique_names((_matlab_name(str(name)) for name in data.variables), taken=[_ABOUT, *_KEYWORDS])
    arrays, units, dims, layout = {}, {}, {}, {}
    for key, (name, variable) in zip(keys, data.variables.items(), strict=True):
        if variable.nbytes >= 2**31:
            raise InputError(f"{name} is larger than the 2 GB that a .mat file allows; save it as .nc")
        values = np.asarray(variable.values)
        arrays[key] = _matlab_values(values)
        units[key] = str(variable.attrs.get("units", ""))
        dims[key] = ", ".join(map(str, variable.dims))
        layout[key] = {
            "name": str(name),
            "sizes": {str(dim): size for dim, size in variable.sizes.items()},
            "dtype": values.dtype.str,
            "coordinate": name in data.coords,
            "attrs": _simple(variable.attrs),
        }
    about = {
        "units": units,
        "dims": dims,
        "layout": json.dumps({"variables": layout, "attrs": _simple(data.attrs)}),
    }
    savemat(path, arrays | {_ABOUT: about}, oned_as="column", long_field_names=True)


def parse_mat(content: bytes) -> xr.Dataset:
    """What `write_mat` wrote, or the numeric arrays of any other file."""
    from scipy.io import loadmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("it is in MATLAB's 7.3 format; save it again with save(..., '-v7')")
    with decoding("a MATLAB file"):
        arrays = loadmat(BytesIO(content))
        if _ABOUT in arrays:
            return _own_dataset(arrays, json.loads(arrays[_ABOUT]["layout"].item().item()))
    return _foreign_dataset(arrays)


def _matlab_name(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    # MATLAB allows 63 characters; a few are left to number duplicates.
    return (name if name[:1].isalpha() else f"x{name}")[:56]


def _simple(attrs: dict[Any, Any]) -> dict[str, Any]:
    plain = {
        str(name): value.item() if isinstance(value, np.generic) else value for name, value in attrs.items()
    }
    return {name: value for name, value in plain.items() if isinstance(value, str | int | float)}


def _matlab_values(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s")
    if values.dtype.kind in "biufc":
        return values
    # Text and dates become cell arrays, since a character matrix would pad them with spaces.
    cells = values.astype(str) if values.dtype.kind == "M" else values
    texts = ["" if cell is None or cell != cell else str(cell) for cell in cells.ravel().tolist()]
    return np.array(texts, object).reshape(values.shape)


def _own_dataset(arrays: dict[str, Any], layout: dict[str, Any]) -> xr.Dataset:
    variables = {}
    for key, about in layout["variables"].items():
        values, dtype = arrays[key], np.dtype(about["dtype"])
        if values.dtype == object:
            values = np.array(["".join(cell.ravel()) for cell in values.ravel()], object)
        if dtype.kind == "m":
            values = np.rint(values * (np.timedelta64(1, "s") / np.ones((), dtype)))
        values = values.astype(dtype).reshape(list(about["sizes"].values()))
        variables[about["name"]] = xr.Variable(list(about["sizes"]), values, about["attrs"])
    coords = [about["name"] for about in layout["variables"].values() if about["coordinate"]]
    return xr.Dataset(variables, attrs=layout["attrs"]).set_coords(coords)


def _numeric_arrays(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if not isinstance(value, np.ndarray):
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _numeric_arrays(f"{name}.{field}", value[field].item())
    elif value.dtype.kind in "biufc" and value.size:
        yield name, value.squeeze()


def _foreign_dataset(arrays: dict[str, Any]) -> xr.Dataset:
    found = dict(
        pair for name, value in arrays.items() if name[0] != "_" for pair in _numeric_arrays(name, value)
    )
    if not found:
        raise InputError("it holds no numeric arrays")
    # MATLAB names no dimensions. The longest is taken to run along the rows of a table.
    rows = max((size for values in found.values() for size in values.shape), default=0)
    variables = {}
    for name, values in zip(unique_names(found, taken=["row"]), found.values(), strict=True):
        dims = [f"{name}_dim_{axis}" for axis in range(values.ndim)]
        if rows in values.shape:
            dims[values.shape.index(rows)] = "row"
        variables[name] = xr.Variable(dims, values)
    return xr.Dataset(variables)
