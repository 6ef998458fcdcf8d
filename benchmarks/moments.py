"""Local moments against the same formula on OpenCV's box filters, and against brute force."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks.measure import Row, median_seconds
from workbench.labs.surface import local_moments

NAMES = ("mean", "deviation", "skewness", "kurtosis")


def with_opencv(z: np.ndarray, window: int) -> tuple[np.ndarray, ...]:
    """The usual way: box filters of z, z², z³ and z⁴."""
    z2 = z * z
    e1, e2, e3, e4 = (
        cv2.blur(power, (window, window), borderType=cv2.BORDER_REFLECT) for power in (z, z2, z2 * z, z2 * z2)
    )
    square = e1 * e1
    m2 = e2 - square
    m3 = e3 - e1 * (3 * e2 - 2 * square)
    m4 = e4 - e1 * (4 * e3 - e1 * (6 * e2 - 3 * square))
    deviation = np.sqrt(m2)
    return e1, deviation, m3 / (m2 * deviation), m4 / (m2 * m2)


def by_brute_force(z: np.ndarray, window: int) -> tuple[np.ndarray, ...]:
    """Every window on its own, straight from the definitions."""
    windows = sliding_window_view(np.pad(z, window // 2, mode="symmetric"), (window, window))
    d = windows - z[..., None, None]  # exactly 0 in a flat window
    offset = d.mean(axis=(2, 3))
    d -= offset[..., None, None]
    m2, m3, m4 = (np.mean(d**power, axis=(2, 3)) for power in (2, 3, 4))
    with np.errstate(invalid="ignore"):
        return z + offset, np.sqrt(m2), m3 / m2**1.5, m4 / m2**2


def hard_surfaces() -> dict[str, np.ndarray]:
    noise = np.random.default_rng(0).standard_normal((80, 96))
    tilt = 1e3 * np.arange(96) + 300 * np.arange(80)[:, None]
    saturated = 100 + 40 * noise
    saturated[10:60, 20:70] = 255
    saturated[30, 40] = 255 - 1e-6
    return {
        "a 1e6 offset": noise + 1e6,
        "a steep tilt": noise + tilt,
        "saturated patches": saturated,
        "all three": 1e6 + np.minimum(noise + tilt, 5e4),
    }


def _error(z: np.ndarray) -> float:
    found = local_moments(xr.DataArray(z), 15).to_dataarray().to_numpy()
    expected = np.array(by_brute_force(z, 15))
    return float(np.where(np.isnan(found) & np.isnan(expected), 0, np.abs(found - expected)).max())


def _memory(z: np.ndarray, window: int) -> float:
    tracemalloc.start()
    maps = local_moments(xr.DataArray(z), window)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / sum(maps[name].nbytes for name in NAMES)


def run() -> Iterator[Row]:
    for name, surface in hard_surfaces().items():
        error = _error(surface)
        yield Row(f"Local moments, error with {name}", f"{error:.1e}", "≤ 1e-4", error <= 1e-4)

    z = np.random.default_rng(0).random((2048, 2048))
    for window in (3, 15, 101, 301):
        ours = median_seconds(partial(local_moments, xr.DataArray(z), window))
        theirs = median_seconds(partial(with_opencv, z, window))
        measured = f"{ours / theirs:.2f} ({1000 * ours:.0f} ms against {1000 * theirs:.0f} ms)"
        yield Row(
            f"Local moments on 2048², window {window}, time / OpenCV's", measured, "≤ 0.5", ours <= theirs / 2
        )

    ratio = max(_memory(z.astype(dtype), window) for dtype in ("f4", "f8") for window in (3, 101, 1001))
    yield Row("Local moments on 2048², peak memory / output", f"{ratio:.2f}", "≤ 3", ratio <= 3)
