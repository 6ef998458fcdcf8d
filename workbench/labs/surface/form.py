"""Levelling: the least-squares fit and removal of a surface's overall form."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import xarray as xr
from numpy.polynomial.polynomial import polyvander

from workbench.flow import Field, Setting, step
from workbench.labs.surface.fields import as_floats, labelled, units_of, with_coordinates

Form = Annotated[
    Literal["none", "mean", "plane", "quadratic"],
    Setting(help="The shape to fit and subtract. For a profile, a plane is a straight line."),
]
_DEGREES = {"mean": 0, "plane": 1, "quadratic": 2}


def _bands(z: np.ndarray) -> Iterator[slice]:
    """Runs of rows that are small enough to copy as float64."""
    rows = max(1, 2**16 // z.shape[1])
    return (slice(start, start + rows) for start in range(0, len(z), rows))


def _positions(coordinate: xr.DataArray) -> np.ndarray:
    """The coordinate scaled to ±1, where powers stay well apart."""
    x = coordinate.to_numpy().astype(float)
    return (x - (x.max() + x.min()) / 2) / (np.ptp(x) / 2 or 1)


def _fit(z: np.ndarray, offset: float, y: np.ndarray, x: np.ndarray, degree: int) -> np.ndarray:
    """c such that z − offset ≈ Σ c[i, j] yⁱ xʲ over i + j ≤ degree.

    The normal equations need only Σ yⁱ xʲ and Σ z yⁱ xʲ over the points present. Both are products
    Yᵀ · image · X, so no matrix with a row for every pixel is built.
    """
    ys, xs = polyvander(y, 2 * degree), polyvander(x, 2 * degree)
    weights, loads = np.zeros((2, 2 * degree + 1, 2 * degree + 1))
    for band in _bands(z):
        present = np.isfinite(z[band])
        weights += ys[band].T @ (present.astype(float) @ xs)
        loads += ys[band].T @ (np.where(present, z[band].astype(float) - offset, 0) @ xs)
    i, j = np.array([(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]).T
    c = np.zeros((degree + 1, degree + 1))
    c[i, j] = np.linalg.lstsq(weights[i[:, None] + i, j[:, None] + j], loads[i, j])[0]
    return c


def _without_form(z: np.ndarray, y: np.ndarray, x: np.ndarray, degree: int) -> np.ndarray:
    present = np.isfinite(z)
    if not present.any():
        return np.full_like(z, np.nan)
    offset = float(z.flat[present.argmax()])  # any point will do to keep a large offset out of the sums
    c = _fit(z, offset, y, x, degree)
    ys, xs = polyvander(y, degree), polyvander(x, degree)
    residual = np.empty_like(z)
    for band in _bands(z):
        residual[band] = (z[band].astype(float) - offset) - ys[band] @ c @ xs.T
    residual[~present] = np.nan

    # A perfect plane leaves only rounding errors, whose skewness and kurtosis would look like results.
    largest = max(z.max(where=present, initial=0), -z.min(where=present, initial=0))
    rounding = largest * max(np.finfo(z.dtype).eps, 1e-14)
    if max(np.nanmax(residual), -np.nanmin(residual)) <= rounding:
        residual[present] = 0
    return residual


@step
def level(height: Field, form: Form = "plane") -> Field:
    """The map (y, x) or profile (x) less its least-squares form. Missing points stay missing.

    The form is Σ cᵢⱼ yⁱ xʲ, with i + j up to 0 (mean), 1 (plane) or 2 (quadratic).
    """
    height = with_coordinates(as_floats(height))
    name = str(height.attrs.get("long_name", "height"))
    if form == "none":
        return height.assign_attrs(labelled(name, units_of(height)))
    y = _positions(height[height.dims[0]]) if height.ndim == 2 else np.zeros(1)
    x = _positions(height[height.dims[-1]])
    residual = _without_form(np.atleast_2d(height.to_numpy()), y, x, _DEGREES[form])
    levelled = height.copy(deep=False, data=residual.reshape(height.shape))
    return levelled.assign_attrs(labelled(f"levelled {name.removeprefix('levelled ')}", units_of(height)))
