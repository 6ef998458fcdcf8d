"""Measured heights from an instrument's file, in µm."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import xarray as xr

from workbench.flow import Field, File, InputError, Setting, step
from workbench.io import TABLE_SUFFIXES, read_dataset, sheet_names
from workbench.io.reading import decode_text, decoding, naming, read_bytes
from workbench.io.sheets import is_workbook, sheet_text
from workbench.io.tables import parse_table
from workbench.labs.surface.fields import labelled
from workbench.labs.surface.formats.arrays import read_arrays
from workbench.labs.surface.formats.columns import read_columns
from workbench.labs.surface.formats.matrix import read_matrix
from workbench.labs.surface.formats.mitutoyo import read_mitutoyo
from workbench.labs.surface.formats.scan import Scan, evenly
from workbench.labs.surface.formats.tiff import read_tiff
from workbench.labs.surface.formats.x3p import read_x3p
from workbench.labs.surface.lengths import micrometres_in

HEIGHT_SUFFIXES = (".x3p", ".tif", ".tiff", ".asc", ".xyz", ".nc", ".mat", *TABLE_SUFFIXES)
Units = Literal["from the file", "m", "mm", "µm", "nm", "in", "µin"]


def _scan(path: Path, column: str) -> Scan:
    content = read_bytes(path)
    if path.suffix.lower() == ".x3p":
        with decoding("an X3P file"):
            return read_x3p(path)
    if path.suffix.lower() in (".tif", ".tiff"):
        with decoding("a TIFF file"):
            return read_tiff(path)
    with decoding("a height file"):
        text = sheet_text(content, "")[1] if is_workbook(content) else decode_text(content)
        if "DATA" in sheet_names(path) and (scan := read_mitutoyo(sheet_text(content, "DATA")[1])):
            return scan
        matrix = None if column or "\0" in text else read_matrix(text)
    return matrix or read_columns(parse_table(content), column)


def _heights(scan: Scan, units: Units) -> np.ndarray:
    unit = scan.z_unit or micrometres_in(units)
    if unit is None:
        raise InputError("it does not say in what unit its heights are; set height_units")
    # Some instruments mark a missing point with the largest number that they can store.
    z = np.where(np.abs(scan.z.astype(float)) < 1e30, scan.z, np.nan)
    if (count := np.isfinite(z).sum()) < 3:
        raise InputError(f"it holds {count} measured points, which is too few")
    return z.astype(np.result_type(z, np.float32)) * unit


def _positions(scan: Scan, units: Units, spacing: float | None) -> tuple[np.ndarray, ...]:
    unit = scan.position_unit or micrometres_in(units)
    if scan.positions and unit:
        return tuple(axis * unit for axis in scan.positions)
    if even := evenly(scan.z.shape, *[spacing or 0] * scan.z.ndim):
        return even
    if scan.positions:
        raise InputError("it does not say in what unit its positions are; set position_units")
    raise InputError("it does not say how far apart its points are; set spacing, in µm")


@step
def read_heights(
    path: Annotated[str | Path, File(suffixes=HEIGHT_SUFFIXES)],
    height_units: Annotated[Units, Setting(help="Used only if the file gives no unit.")] = "from the file",
    position_units: Annotated[
        Units, Setting(help="Used only if the file gives positions without a unit.")
    ] = "from the file",
    spacing: Annotated[
        float | None,
        Setting(
            1e-6,
            1e6,
            slider=(0.01, 100),
            log=True,
            units="µm",
            help="The distance between points. Used only if the file does not give it.",
        ),
    ] = None,
    column: Annotated[str, Setting(help="The column of heights, if a table has several.")] = "",
) -> Field:
    """A profile over (x) or a map over (y, x), with heights and positions in µm and NaN where missing.

    It reads text matrices, CSV and Excel tables, Mitutoyo workbooks, float TIFF and X3P. What the file
    says of its units comes first, then the settings. Nothing is guessed: if neither says, it is an error.
    """
    path = Path(path)
    saved = read_dataset(path) if path.suffix.lower() in (".nc", ".mat") else None
    with naming(path.name):
        scan = _scan(path, column) if saved is None else read_arrays(saved, column)
        z, positions = _heights(scan, height_units), _positions(scan, position_units, spacing)
        if any(np.ptp(axis) == 0 for axis in positions):
            raise InputError("its positions do not change along an axis")
        if z.ndim == 1 and not (np.all(np.diff(positions[0]) >= 0) or np.all(np.diff(positions[0]) <= 0)):
            raise InputError("its positions go back and forth; it must hold one trace, with x before z")
    dims = ("y", "x")[-z.ndim :]
    coords = {dim: (dim, axis, labelled(dim, "µm")) for dim, axis in zip(dims, positions, strict=True)}
    heights = xr.DataArray(z, coords, dims, "height", labelled("height", "µm") | {"file": path.name})
    return heights.assign_attrs(filtered_at=scan.filtered_at) if scan.filtered_at else heights
