"""Heights in the columns of a table: z alone, x and z, or x, y and z on a grid."""

import re

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import InputError
from workbench.labs.surface.formats import header
from workbench.labs.surface.formats.scan import Scan
from workbench.labs.surface.lengths import micrometres_in

_ROLES = {
    "x": "x|lateral|distance|position|length",
    "y": "y",
    "z": "z|heights?|raw|primary|profile|roughness",
}


def _words(column: xr.DataArray) -> list[str]:
    return re.findall(r"[^\W\d_]+", str(column.name).lower()) or [""]


def _unit(column: xr.DataArray) -> float | None:
    """From `z (µm)`, `z_um` or `Raw Micrometer`."""
    return micrometres_in(column.attrs.get("units") or _words(column)[-1])


def _roles(table: xr.Dataset, chosen: str) -> list[xr.DataArray]:
    """The columns as [z], [x, z] or [x, y, z]: by their names, or failing that by their order."""
    numeric = {str(name): table[name] for name in table if table[name].dtype.kind in "fiu"}
    if not numeric:
        raise InputError("it has no column of numbers")
    if chosen and chosen not in numeric:
        raise InputError(f"it has no column of numbers called {chosen!r}, only {', '.join(numeric)}")
    for name in set(map(str, table)) - set(numeric):
        if re.fullmatch("x|y|z", _words(table[name])[0]):
            raise InputError(f"its column {name!r} holds something other than plain numbers")
    x, y, z = (
        [name for name in numeric if name != chosen and re.fullmatch(pattern, _words(numeric[name])[0])]
        for pattern in _ROLES.values()
    )
    z = [chosen] if chosen else z
    others = [name for name in numeric if name not in z]
    if len(z) == 1 and (len(x) == 1 or len(others) <= 1):
        names = (x + y[:1] if x else others) + z
    elif len(numeric) <= 3 and not z and (len(numeric) > 1 or not x):
        names = x + [name for name in numeric if name not in x]
    elif len(numeric) == 1:
        raise InputError(f"it has positions in {x[0]!r}, but no column of heights")
    elif chosen:
        names = [others[0], chosen]
    else:
        raise InputError(f"set column to the one that holds the heights: {', '.join(numeric)}")
    return [numeric[name] for name in names]


def _on_grid(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Points that the file leaves out are missing."""
    xs, ys = np.unique(x), np.unique(y)
    if xs.size * ys.size > 4 * z.size or pd.MultiIndex.from_arrays([x, y]).has_duplicates:
        raise InputError("its three columns are not x, y and z on a grid; set column to the heights' name")
    grid = np.full((ys.size, xs.size), np.nan)
    grid[np.searchsorted(ys, y), np.searchsorted(xs, x)] = z
    return (grid, (ys, xs)) if ys.size > 1 else (grid[0], (xs,))


def read_columns(table: xr.Dataset, chosen: str) -> Scan:
    *axes, heights = _roles(table, chosen)
    notes = table.attrs.get("notes", "")
    z, z_unit = heights.to_numpy().astype(float), _unit(heights) or header.height_unit(notes)
    if not axes:
        return Scan(z, z_unit, header.positions(notes, z.shape), 1.0)
    units = {_unit(axis) for axis in axes}
    if len(units) > 1:
        raise InputError("x and y must have the same unit")
    places = np.array(axes, float)
    placed = np.isfinite(places).all(axis=0)
    if len(axes) == 1:
        return Scan(z[placed], z_unit, (places[0, placed],), units.pop())
    grid, positions = _on_grid(places[0, placed], places[1, placed], z[placed])
    return Scan(grid, z_unit, positions, units.pop())
