"""From a photograph to something that can be treated as a surface."""

import math
from typing import Annotated

import numpy as np
import xarray as xr

from workbench.flow import Field, InputError, Setting, step
from workbench.labs.surface.fields import as_floats, labelled, with_coordinates


def _span(percent: tuple[float, float], size: int, name: str) -> slice:
    """The pixels between two percentages: always at least one."""
    low, high = percent
    if low > high:
        raise InputError(f"{name} must go from low to high, not from {low:g} to {high:g}")
    start = min(math.floor(size * low / 100 + 0.5), size - 1)
    return slice(start, max(math.floor(size * high / 100 + 0.5), start + 1))


@step
def crop(
    image: Field,
    columns: Annotated[
        tuple[float, float], Setting(0, 100, step=1, units="%", help="The part to keep, from the left.")
    ] = (0, 100),
    rows: Annotated[
        tuple[float, float], Setting(0, 100, step=1, units="%", help="The part to keep, from the top.")
    ] = (0, 100),
) -> Field:
    """A rectangle of the image, in grey over (y, x). Each pixel keeps its coordinates.

    A profile has no rows, so only `columns` applies to it.
    """
    image = with_coordinates(image)
    if image.ndim == 1:
        part = image[_span(columns, image.size, "columns")]
    else:
        part = image[_span(rows, image.shape[0], "rows"), _span(columns, image.shape[1], "columns")]
    part = as_floats(part)
    return part.assign_attrs(labelled("grey level") | part.attrs)


@step
def grey_to_depth(
    image: Field,
    stray_light: Annotated[
        float,
        Setting(
            0.001,
            100,
            slider=(0.01, 10),
            log=True,
            help="Light added to every pixel, as a share of the mean grey. With less, dark pixels dominate.",
        ),
    ] = 0.5,
) -> Field:
    """Relative depth over (y, x), by the inverse-square law: darker is farther, and mean grey is at 1.

    depth = √((1 + s) / (grey / mean grey + s)), with the stray light s. This is our stand-in for the
    formula of Tang et al. (2019). Distance, reflectance and illuminance would only scale the result, so
    they are left out. It merely recolours the photo, whose contrast really comes from slope, and it is
    never a length. An image with negative values is first raised until its darkest pixel is 0.
    """
    image = with_coordinates(as_floats(image))
    grey = image.to_numpy()
    present = np.isfinite(grey)
    light = grey - grey.min(where=present, initial=0)
    light[~present] = np.nan
    mean = float(light.sum(where=present, dtype=float)) / (int(np.count_nonzero(present)) or 1)
    if mean == 0:  # wholly black, and so as flat as any other even grey
        light, mean = light + 1, 1.0
    # In place from here on: a photo may have 20 million pixels.
    light += stray_light * mean
    depth = np.sqrt(np.divide((1 + stray_light) * mean, light, out=light), out=light)
    return xr.DataArray(depth, image.coords, image.dims, "depth", labelled("relative depth"))
