"""Made-up metal surfaces whose statistics are known, and photographs of them."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import xarray as xr

from workbench.flow import Field, InputError, Setting, step

Finish = Literal["ground", "honed", "pitted", "blasted"]
Seed = Annotated[int, Setting(0, 2**32 - 1, slider=(0, 100), help="The same seed gives the same result.")]


def correlated_noise(
    random: np.random.Generator, shape: tuple[int, int], along: float, across: float, lay: float = 0.0
) -> np.ndarray:
    """Gaussian noise of deviation 1, blurred by `along` pixels in the direction `lay` and `across` it."""
    ky = 2 * np.pi * np.fft.fftfreq(shape[0])[:, None]
    kx = 2 * np.pi * np.fft.rfftfreq(shape[1])
    k_along = kx * np.cos(lay) + ky * np.sin(lay)
    k_across = ky * np.cos(lay) - kx * np.sin(lay)
    gain = np.exp(-((along * k_along) ** 2 + (across * k_across) ** 2) / 2)
    noise = np.fft.irfft2(np.fft.rfft2(random.standard_normal(shape)) * gain, shape)
    return (noise - noise.mean()) / noise.std()


def _scratches(random: np.random.Generator, shape: tuple[int, int], lay: float) -> np.ndarray:
    """Each grain of an abrasive cuts a long, narrow groove, and grains come in many sizes."""
    coarse = correlated_noise(random, shape, 60, 1.8, lay)
    fine = correlated_noise(random, shape, 22, 0.7, lay)
    return coarse + 0.55 * fine + 0.1 * correlated_noise(random, shape, 1.5, 0.7, lay)


def _ground(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return _scratches(random, shape, lay=np.pi / 2 + random.uniform(-0.12, 0.12))


def _honed(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    # The stone crosses its own track, and the deeper cut is the one that remains.
    half_angle = random.uniform(0.45, 0.7)
    cuts = [_scratches(random, shape, np.pi / 2 + sign * half_angle) for sign in (-1, 1)]
    crossed = np.minimum(*cuts)
    return np.where(crossed > 0, 0.4 * crossed, crossed)  # a last pass wears the peaks to plateaus


def _pitted(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    pits = np.maximum(correlated_noise(random, shape, 2.6, 2.6) - random.uniform(1.1, 1.6), 0)
    return 0.45 * _ground(random, shape) - 5 * pits


def _blasted(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    # Overlapping craters: round floors that meet in sharp ridges.
    craters = -np.abs(correlated_noise(random, shape, 2.4, 2.4))
    return craters + 0.55 * correlated_noise(random, shape, 1.3, 1.3)


_FINISHES: dict[str, Callable[[np.random.Generator, tuple[int, int]], np.ndarray]] = {
    "ground": _ground,
    "honed": _honed,
    "pitted": _pitted,
    "blasted": _blasted,
}


@step
def synthetic_surface(
    finish: Finish = "ground",
    sa: Annotated[
        float, Setting(1e-4, 1e3, slider=(0.05, 2), units="µm", label="Sa", help="The mean absolute height.")
    ] = 0.4,
    rows: Annotated[int, Setting(16, 8192, slider=(32, 1024), units="px", help="Points along y.")] = 256,
    columns: Annotated[int, Setting(16, 8192, slider=(32, 1024), units="px", help="Points along x.")] = 256,
    spacing: Annotated[
        float, Setting(1e-3, 1e3, slider=(0.5, 10), units="µm", help="The distance between points.")
    ] = 2.5,
    seed: Seed = 0,
) -> Field:
    """A random height map over (y, x), in µm, with mean 0 and exactly the given Sa = mean |z|.

    A ground finish is Gaussian (Ssk near 0, Sku near 3). Honed and pitted ones have Ssk below 0.
    """
    z = _FINISHES[finish](np.random.default_rng(seed), (rows, columns))
    z -= z.mean()
    z *= sa / np.abs(z).mean()
    coords = {
        name: (name, spacing * np.arange(size), {"units": "µm", "long_name": name})
        for name, size in (("y", rows), ("x", columns))
    }
    return xr.DataArray(z, coords, ("y", "x"), "height", {"units": "µm", "long_name": "height"})


@step
def photograph(
    height: Field,
    azimuth: Annotated[
        float, Setting(-360, 360, slider=(0, 360), units="°", help="Where the lamp stands, from the x axis.")
    ] = 20.0,
    elevation: Annotated[
        float, Setting(1, 90, slider=(10, 90), units="°", help="The lamp's angle above the surface.")
    ] = 45.0,
    exposure: Annotated[
        float, Setting(0, 10, slider=(0.1, 1), help="The grey of a flat patch, where 1 is white.")
    ] = 0.5,
    noise: Annotated[
        float, Setting(0, 1, slider=(0, 0.1), help="The deviation of the camera's noise.")
    ] = 0.015,
    seed: Seed = 0,
) -> Field:
    """Grey from 0 to 1 over (y, x), as a camera straight above sees a height map under one lamp.

    With the normal n, the lamp's direction l, and h halfway between l and the camera,
    grey ∝ 0.1 + 0.6 n·l + 0.5 (n·h)¹². So grey shows slope, not height. The coordinates must be
    in the heights' unit.
    """
    if height.ndim != 2 or min(height.shape) < 2:
        raise InputError(f"a photograph needs a height map over (y, x), not the shape {height.shape}")
    z = height.to_numpy().astype(float)
    slope_y, slope_x = np.gradient(z, *(height[dim].to_numpy() for dim in height.dims))
    normal = np.stack([-slope_x, -slope_y, np.ones_like(z)], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)

    a, e = np.radians([azimuth, elevation])
    lamp = np.array([np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)])
    up = np.array([0.0, 0.0, 1.0])
    halfway = (lamp + up) / np.linalg.norm(lamp + up)

    def shade(n: np.ndarray) -> np.ndarray:
        return 0.1 + 0.6 * np.maximum(n @ lamp, 0) + 0.5 * np.maximum(n @ halfway, 0) ** 12

    grey = exposure * shade(normal) / shade(up) + np.random.default_rng(seed).normal(0, noise, z.shape)
    attrs = {"units": "1", "long_name": "grey level"}
    return xr.DataArray(grey.clip(0, 1).astype(np.float32), height.coords, height.dims, "grey", attrs)
