"""Heights among the arrays of a netCDF or MATLAB file, such as one that the workbench saved."""

import xarray as xr

from workbench.flow import InputError
from workbench.labs.surface.formats.scan import Scan
from workbench.labs.surface.lengths import micrometres_in


def read_arrays(data: xr.Dataset, chosen: str) -> Scan:
    arrays = {
        str(name): each for name, each in data.items() if each.ndim in (1, 2) and each.dtype.kind in "fiu"
    }
    if not arrays:
        raise InputError("it holds no profile and no map")
    if chosen not in arrays and (chosen or len(arrays) > 1):
        raise InputError(f"set column to the one that holds the heights: {', '.join(arrays)}")
    heights = arrays[chosen or next(iter(arrays))]
    z, z_unit = heights.to_numpy(), micrometres_in(heights.attrs.get("units", ""))
    axes = [
        heights[dim] for dim in heights.dims if dim in heights.coords and heights[dim].dtype.kind in "fiu"
    ]
    units = {micrometres_in(axis.attrs.get("units", "")) for axis in axes}
    if len(axes) < z.ndim or len(units) > 1:
        return Scan(z, z_unit)
    return Scan(z, z_unit, tuple(axis.to_numpy() for axis in axes), units.pop())
