"""One image as a labelled array: reading it, shrinking it, and making it grey or visible."""

from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Annotated

import numpy as np
import xarray as xr
from PIL import Image

from workbench.flow import Field, File, InputError, step
from workbench.flow.kinds import as_field
from workbench.io.pixels import decode_pixels, fitted_size, to_float
from workbench.io.reading import naming, read_bytes

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp"),
    *(".webp", ".heic", ".heif", ".gif", ".pgm", ".ppm"),
)
_CHANNELS = {2: ["grey", "alpha"], 3: ["red", "green", "blue"], 4: ["red", "green", "blue", "alpha"]}
_LUMA = (0.299, 0.587, 0.114)


@step
def read_image(path: Annotated[str | Path, File(suffixes=IMAGE_SUFFIXES)]) -> Field:
    """An upright image over (y, x) or (y, x, channel).

    Integer formats are scaled to 0-1 at their full depth, and floats keep their values.
    """
    path = Path(path)
    with naming(path.name):
        return as_image(decode_pixels(read_bytes(path)), path.name)


def as_image(pixels: np.ndarray, file: str) -> xr.DataArray:
    return xr.DataArray(
        to_float(pixels),
        dims=("y", "x", "channel")[: pixels.ndim],
        coords={"channel": _CHANNELS[pixels.shape[2]]} if pixels.ndim == 3 else None,
        name="image",
        attrs={"long_name": "Brightness", "units": "1", "file": PurePosixPath(file).name},
    )


def to_grey(image: xr.DataArray) -> xr.DataArray:
    """Brightness over (y, x): 0.299 red + 0.587 green + 0.114 blue. Alpha is ignored."""
    image = as_field(image)
    if image.ndim < 3:
        return image
    channel = "channel" if "channel" in image.dims else image.dims[-1]
    image = image.transpose(..., channel)
    first = image.isel({channel: 0}, drop=True)
    if image.sizes[channel] > 4:
        raise InputError(f"an image has at most 4 channels, but this array has {image.sizes[channel]}")
    if image.sizes[channel] < 3:
        return first
    weights = np.array(_LUMA, np.result_type(image.dtype, np.float32))
    return first.copy(deep=False, data=image.values[..., :3] @ weights)


def shrink(pixels: np.ndarray, longest: int) -> np.ndarray:
    """Average pixels so that the longer side is at most `longest`."""
    if longest < 1:
        raise InputError(f"an image cannot be shrunk to {longest} pixels")
    height, width = pixels.shape[:2]
    if max(height, width) <= longest:
        return pixels
    size = fitted_size(width, height, longest)
    # Pillow resizes floats one channel at a time, which also keeps alpha from tinting the others.
    planes = [
        Image.fromarray(to_float(plane).astype(np.float32, copy=False)).resize(size, Image.Resampling.BOX)
        for plane in np.moveaxis(np.atleast_3d(pixels), -1, 0)
    ]
    return np.dstack([np.asarray(plane) for plane in planes]) if pixels.ndim == 3 else np.array(planes[0])


def preview(pixels: np.ndarray, size: int) -> bytes:
    """A small JPEG. Heights, and 16-bit images that use little of their range, are stretched to be seen."""
    small = np.atleast_3d(to_float(shrink(pixels, size)))
    colour = small[..., : 3 if small.shape[2] >= 3 else 1]
    finite = colour[np.isfinite(colour)]
    if pixels.dtype != np.uint8 and finite.size:
        low, high = finite.min(), finite.max()
        if high > low and (low < 0 or high > 1 or high - low < 0.5):
            colour = (colour - low) / (high - low)
    if small.shape[2] in (2, 4):
        colour = 1 - small[..., -1:] * (1 - colour)  # What is transparent shows white.
    levels = np.rint(255 * np.nan_to_num(colour).clip(0, 1)).astype(np.uint8)
    jpeg = BytesIO()
    Image.fromarray(levels if levels.shape[2] == 3 else levels[..., 0]).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
