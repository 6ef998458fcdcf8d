"""Moments in a window around every pixel."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

import numpy as np
import xarray as xr

from workbench.flow import Field, InputError, Maps, Setting, step
from workbench.flow.kinds import as_field
from workbench.labs.surface.fields import as_floats, labelled, units_of, with_coordinates

Window = Annotated[
    int,
    Setting(3, 2001, step=2, slider=(3, 101), units="px", help="The side of the square around each pixel."),
]


def _mirrored(size: int, window: int) -> np.ndarray:
    """Indices along one axis, carried half a window past each end: … 1 0 | 0 1 2 | 2 1 …"""
    return np.pad(np.arange(size, dtype=np.uintp), window // 2, mode="symmetric")


def _sliding_moments(z: np.ndarray, window: int) -> np.ndarray:
    """The four moments, stacked as (4, y, x). Each thread fills its own rows."""
    from workbench.labs.surface import sliding  # Numba is slow to import

    z = np.ascontiguousarray(z).view()
    z.flags.writeable = False  # or Numba compiles once for writable arrays and again for the others
    rows, columns = (_mirrored(size, window) for size in z.shape)
    moments = np.empty((4, *z.shape), z.dtype)

    def fill(first: int, last: int) -> None:
        sliding.fill_rows(z, rows, columns, first, last, sliding.new_scratch(z.shape[1], window), moments)

    # However many cores there are, the threads' scratch space together stays below the result's size.
    affordable = moments.nbytes // sliding.new_scratch(z.shape[1], window).nbytes
    threads = max(1, min(os.cpu_count() or 1, affordable))
    cuts = [len(z) * part // threads for part in range(threads + 1)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, cuts[:-1], cuts[1:]))
    return moments


@step
def local_moments(height: Field, window: Window = 15) -> Maps:
    """Mean, deviation, skewness and kurtosis around every pixel, each in the input's shape.

    With mk = mean (z − mean z)ᵏ over the window: deviation = √m2, skewness = m3 / m2^1.5 and
    kurtosis = m4 / m2², so a Gaussian surface gives 3. A flat window has deviation 0 and NaN for the
    last two. Missing points are skipped. Past the edges the image is mirrored, as in SciPy's
    mode="reflect".
    """
    height = with_coordinates(as_floats(height))
    # A profile is a map of one row. Mirroring repeats that row, which changes no moment.
    moments = _sliding_moments(np.atleast_2d(height.to_numpy()), window).reshape(4, *height.shape)
    units = {"mean": units_of(height), "deviation": units_of(height), "skewness": "1", "kurtosis": "1"}
    maps = {
        name: (height.dims, values, labelled(f"local {name}", units[name]))
        for name, values in zip(units, moments, strict=True)
    }
    return xr.Dataset(maps, height.coords, {"window": window, "edges": "reflect"})


def window_values(height: xr.DataArray | np.ndarray, row: int, column: int, window: int = 15) -> np.ndarray:
    """The values behind one pixel of `local_moments`: mirrored at the edges, without missing points.

    `row` and `column` count from 0 in the array, whatever its coordinates. A profile has only row 0.
    """
    field = as_field(height)
    shape = (1, field.size) if field.ndim == 1 else field.shape[:2]
    if window < 1 or window % 2 == 0:
        raise InputError(f"window must be a positive odd number, not {window}")
    if not (0 <= row < shape[0] and 0 <= column < shape[1]):
        raise InputError(f"row {row}, column {column} lies outside the {shape[0]} × {shape[1]} pixels")
    rows = _mirrored(shape[0], window)[row : row + window].astype(int)
    columns = _mirrored(shape[1], window)[column : column + window].astype(int)
    values = as_floats(field[columns] if field.ndim == 1 else field[rows, columns]).to_numpy()
    return values[np.isfinite(values)]
