"""A Gaussian low-pass filter that skips missing points and costs the same at any width."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np


def _gain(size: int, width: float) -> np.ndarray:
    """How much of each cosine along an axis of `size` points a Gaussian of deviation `width` lets through."""
    width = min(max(width, 0.01), 2.0 * size)  # a narrower one changes nothing, a wider one leaves the mean
    offsets = np.arange(-int(6 * width) - 1, int(6 * width) + 2)
    weights = np.exp(-((offsets / width) ** 2) / 2)
    # Mirrored at both ends, the data repeat every 2 · size points.
    kernel = np.bincount(offsets % (2 * size), weights / weights.sum(), minlength=2 * size)
    return np.fft.rfft(kernel).real[:size]


def low_passes(z: np.ndarray, widths: Iterable[Sequence[float]]) -> Iterator[np.ndarray]:
    """`z` blurred by each of `widths`, which give the Gaussian's deviation in points along each axis.

    With mirrored edges, blurring is a product in the cosine transform. Where points are missing, the
    weights of the others are rescaled to sum to 1, and the missing ones stay NaN.
    """
    from scipy import fft

    present = np.isfinite(z)
    complete = present.all()
    spectrum = fft.dctn(z if complete else np.where(present, z, 0), workers=-1)
    coverage = None if complete else fft.dctn(present.astype(z.dtype), workers=-1)

    def blur(transformed: np.ndarray, width: Sequence[float]) -> np.ndarray:
        damped = transformed.copy()
        for gain in np.ix_(*map(_gain, z.shape, width)):
            damped *= gain.astype(z.dtype)
        return fft.idctn(damped, overwrite_x=True, workers=-1)

    for width in widths:
        smooth = blur(spectrum, width)
        if coverage is not None:
            smooth /= np.where(present, blur(coverage, width), np.nan)
        yield smooth
