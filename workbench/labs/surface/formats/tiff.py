"""A map as a TIFF of floats. Units come only from ImageJ's metadata: a print resolution is no spacing."""

from pathlib import Path

import numpy as np

from workbench.flow import InputError
from workbench.io.reading import check_size
from workbench.labs.surface.formats.scan import Scan, evenly
from workbench.labs.surface.lengths import micrometres_in


def _unit(metadata: dict[str, str], key: str) -> float | None:
    return micrometres_in(str(metadata.get(key)).replace("\\u00B5", "µ"))  # ImageJ writes only ASCII


def read_tiff(path: Path) -> Scan:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page, metadata = tiff.pages.first, tiff.imagej_metadata or {}
        if page.dtype is None or page.dtype.kind != "f" or page.ndim != 2:
            raise InputError(
                f"it holds {page.dtype} of shape {page.shape}, not one plane of floating-point heights"
            )
        check_size(page.nbytes)
        z = page.asarray()
        if "GDAL_NODATA" in page.tags:
            z = np.where(z == z.dtype.type(page.tags["GDAL_NODATA"].value), np.nan, z)
        unit = _unit(metadata, "unit")
        per_x, per_y = page.resolution
    return Scan(z, _unit(metadata, "vunit"), evenly(z.shape, 1 / per_y, 1 / per_x) if unit else None, unit)
