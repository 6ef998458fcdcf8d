"""The four moment subgraphs of Tang et al. (2019), as we reconstruct them, and their means as features."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import xarray as xr

from workbench.flow import Field, Maps, Setting, Table, progress, step
from workbench.io import Images, load_image
from workbench.labs.surface.fields import as_floats, labelled, units_of, with_coordinates
from workbench.labs.surface.gaussian import low_passes

Scales = Annotated[
    tuple[float, ...],
    Setting(
        0,
        10_000,
        slider=(0, 32),
        units="px",
        help="Widths of Gaussian high-passes. Each keeps the detail finer than itself; 0 keeps everything.",
    ),
]
_FORMULAS = {"rugosity": "|d|", "deviation": "d²", "skewness": "(d/σ)³", "kurtosis": "(d/σ)⁴"}


def _mean(z: np.ndarray) -> float:
    """The mean of the points that are present. Sums of millions of points need float64."""
    present = np.isfinite(z)
    if present.all():
        return float(z.mean(dtype=float))
    return float(z.sum(where=present, dtype=float)) / np.count_nonzero(present) if present.any() else np.nan


def _centred(z: np.ndarray) -> np.ndarray:
    """z − mean z. Taking off one of the points first makes that exactly 0 for a flat surface."""
    present = np.isfinite(z)
    d = z - (z.flat[present.argmax()] if present.any() else 0)
    d[~present] = np.nan
    d -= _mean(d)
    return d


def _details(z: np.ndarray, scales: Sequence[float]) -> Iterator[np.ndarray]:
    """d at each scale: what a Gaussian blur of that width takes away, less its mean."""
    d = _centred(z)
    blurred = low_passes(d, [[scale] * d.ndim for scale in scales if scale > 0])
    for scale in scales:
        yield _centred(d - next(blurred)) if scale > 0 else d


def _fill_subgraphs(d: np.ndarray, maps: np.ndarray) -> None:
    """Write the four subgraphs of `d` into `maps`, without making copies of their size."""
    rugosity, deviation, skewness, kurtosis = maps
    np.abs(d, out=rugosity)  # |d|
    np.square(d, out=deviation)  # d²
    sigma = _mean(deviation) ** 0.5
    np.divide(d, sigma or np.nan, out=skewness)
    np.square(skewness, out=kurtosis)
    skewness *= kurtosis  # (d/σ)³
    kurtosis *= kurtosis  # (d/σ)⁴


@step
def moment_subgraphs(height: Field, scales: Scales = ()) -> Maps:
    """Each pixel's share of the first four moments: rugosity, deviation, skewness, kurtosis over (y, x).

    With d = z − mean z and σ its RMS, the maps are |d|, d², (d/σ)³ and (d/σ)⁴, so their means are Sa,
    Sq², Ssk and Sku. With `scales` they lie over (scale, y, x), and z is first high-passed at each
    scale. Missing points stay NaN, and so do the last two maps of a flat surface.
    """
    height = with_coordinates(as_floats(height))
    widths = list(dict.fromkeys(scales or [0.0]))
    maps = np.empty((4, len(widths), *height.shape), height.dtype)
    for index, d in enumerate(_details(height.to_numpy(), widths)):
        _fill_subgraphs(d, maps[:, index])

    unit = units_of(height)
    units = {"rugosity": unit, "deviation": "1" if unit == "1" else f"{unit}²"}
    variables = {
        name: (("scale", *height.dims), values, labelled(f"{name} {formula}", units.get(name, "1")))
        for (name, formula), values in zip(_FORMULAS.items(), maps, strict=True)
    }
    result = xr.Dataset(variables, height.coords)
    if not scales:
        return result.isel(scale=0)
    return result.assign_coords(scale=("scale", widths, labelled("high-pass width", "px")))


def _mean_subgraphs(z: np.ndarray, scales: Sequence[float]) -> list[float]:
    """The four means at the first scale, then at the second, and so on."""
    maps = np.empty((4, *z.shape), z.dtype)
    means = []
    for d in _details(z, scales):
        _fill_subgraphs(d, maps)
        means += [_mean(subgraph) for subgraph in maps]
    return means


@step
def moment_features(images: Images, scales: Scales = (0, 1, 2, 4, 8, 16)) -> Table:
    """Four numbers a scale for each image, along `sample`: the means of the subgraphs of its grey.

    The columns are `rugosity`, `deviation`, `skewness` and `kurtosis` at scale 0, and `rugosity at 2 px`
    and so on at the others. As in the subgraph, deviation is the mean of d²: a variance.
    """
    widths = list(dict.fromkeys(scales or [0.0]))
    names = [f"{name} at {scale:g} px" if scale else name for scale in widths for name in _FORMULAS]
    table = np.empty((images.sizes["sample"], len(names)))
    for index in progress.track(range(len(table)), "Measuring images"):
        table[index] = _mean_subgraphs(as_floats(load_image(images, index)).to_numpy(), widths)
    columns = {name: ("sample", table[:, index], labelled(name)) for index, name in enumerate(names)}
    return xr.Dataset(columns, {"sample": images["sample"].variable})
