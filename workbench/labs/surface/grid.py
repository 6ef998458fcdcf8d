"""Measured heights on the even, ascending grid in µm that a filter needs."""

import numpy as np
import xarray as xr

from workbench.flow import InputError
from workbench.labs.surface.fields import as_floats, labelled, units_of, with_coordinates
from workbench.labs.surface.lengths import micrometres_in


def in_micrometres(heights: xr.DataArray) -> xr.DataArray:
    """Heights and positions in µm wherever they have a unit of length, with positions ascending."""
    heights = with_coordinates(as_floats(heights))
    if (factor := micrometres_in(units_of(heights))) not in (None, 1):
        heights = heights.copy(deep=False, data=heights.to_numpy() * factor)
    heights = heights.assign_attrs(units="µm" if factor else units_of(heights))
    for dim in heights.dims:
        if factor := micrometres_in(units_of(heights[dim])):
            positions = heights[dim].to_numpy() * factor
            heights = heights.assign_coords({dim: (dim, positions, labelled(str(dim), "µm"))})
        if not heights.indexes[dim].is_monotonic_increasing:
            heights = heights.sortby(dim)
    return heights


def spacing(positions: xr.DataArray) -> float:
    return float(np.ptp(positions.to_numpy())) / (positions.size - 1)


def is_even(positions: xr.DataArray) -> bool:
    """Whether the points are evenly spaced, allowing for files that round their positions."""
    x = positions.to_numpy()
    return bool(np.abs(x - np.linspace(x[0], x[-1], x.size)).max() <= spacing(positions))


def resampled(profile: xr.DataArray) -> xr.DataArray:
    """An uneven profile, interpolated at its usual spacing. Gaps become missing points, not ramps."""
    (dim,) = profile.dims
    x = profile[dim].to_numpy().astype(float)
    steps = np.diff(np.unique(x))
    count = round((x[-1] - x[0]) / np.median(steps)) + 1
    if count > 100 * x.size:
        raise InputError(
            f"the profile is mostly one gap, of {steps.max():g}; set start and end around one part"
        )
    even, step = np.linspace(x[0], x[-1], count, retstep=True)
    z = np.interp(even, x, profile.to_numpy())
    after = np.searchsorted(x, even).clip(1, x.size - 1)
    z[np.minimum(even - x[after - 1], x[after] - even) > 0.75 * step] = np.nan
    return xr.DataArray(z, {dim: (dim, even, profile[dim].attrs)}, [dim], profile.name, profile.attrs)
