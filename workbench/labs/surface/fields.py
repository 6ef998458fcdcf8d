"""What the steps of this lab share: how a field is taken in, and how a result is labelled."""

import numpy as np
import xarray as xr

from workbench.io import to_grey


def as_floats(field: xr.DataArray) -> xr.DataArray:
    """A grey profile or map in float32 or float64, whichever holds it well. It may be `field` itself."""
    if field.ndim == 3:
        field = to_grey(field)
    small = field.dtype.itemsize <= (4 if field.dtype.kind == "f" else 1)
    return field.astype(np.float32 if small else np.float64, copy=False)


def units_of(field: xr.DataArray) -> str:
    return str(field.attrs.get("units") or "1")


def labelled(long_name: str, units: str = "1") -> dict[str, str]:
    return {"units": units, "long_name": long_name}


def with_coordinates(field: xr.DataArray) -> xr.DataArray:
    """The field, with pixel numbers along each dimension that has no coordinate."""
    bare = [dim for dim in field.dims[:2] if dim not in field.coords]
    return field.assign_coords(
        {dim: (dim, np.arange(field.sizes[dim]), labelled(str(dim), "px")) for dim in bare}
    )
