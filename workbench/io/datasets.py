"""Saving and opening whole datasets, in the format that the file's suffix names."""

from pathlib import Path
from typing import Annotated

import xarray as xr

from workbench.flow import Data, File, InputError, atomic, step
from workbench.flow.netcdf import open_netcdf, save_netcdf
from workbench.io.matlab import parse_mat, write_mat
from workbench.io.reading import naming, read_bytes
from workbench.io.tables import TABLE_SUFFIXES, read_table
from workbench.io.wide import write_csv

_NETCDF_SUFFIXES = (".nc", ".nc4", ".cdf")
DATASET_SUFFIXES = (*_NETCDF_SUFFIXES, ".mat", *TABLE_SUFFIXES)


def save(data: xr.Dataset | xr.DataArray, path: str | Path) -> None:
    """Write .nc, which reopens identical, .csv for spreadsheets, or .mat for MATLAB."""
    path = Path(path)
    suffix = path.suffix.lower()
    if not isinstance(data, xr.Dataset | xr.DataArray):
        raise InputError(f"{path.name}: only xarray data can be saved, not a {type(data).__name__}")
    if suffix not in (".nc", ".csv", ".mat"):
        raise InputError(f"{path.name}: the name must end in .nc, .csv or .mat")
    if suffix == ".nc":
        save_netcdf(data, path)
        return
    with atomic(path) as scratch:
        (write_csv if suffix == ".csv" else write_mat)(_as_dataset(data), scratch)


@step
def read_dataset(path: Annotated[str | Path, File(suffixes=DATASET_SUFFIXES)], sheet: str = "") -> Data:
    """The dataset in a netCDF file, a MATLAB file or a table. `sheet` chooses within a workbook."""
    path = Path(path)
    if path.suffix.lower() in _NETCDF_SUFFIXES:
        return _as_dataset(open_netcdf(path))
    if path.suffix.lower() == ".mat":
        with naming(path.name):
            return parse_mat(read_bytes(path))
    return read_table(path, sheet)


def _as_dataset(data: xr.Dataset | xr.DataArray) -> xr.Dataset:
    if isinstance(data, xr.Dataset):
        return data
    return data.to_dataset(name="value" if data.name is None or data.name in data.coords else data.name)
