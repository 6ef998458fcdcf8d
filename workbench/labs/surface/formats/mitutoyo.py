"""The workbook of a Mitutoyo Surftest: conditions in column B of the sheet DATA, the profile in E and F."""

import re

import numpy as np

from workbench.flow import InputError
from workbench.io.layout import split_rows
from workbench.labs.surface.formats.scan import Scan


def read_mitutoyo(sheet: str) -> Scan | None:
    """The profile in the sheet DATA, given as tab-separated text, or None if it is another kind of sheet."""
    rows = split_rows(sheet.splitlines(), "\t")
    conditions = dict(row.cell(1).partition(" ")[::2] for row in rows[:40])
    if not {"CUT", "CUV"} <= conditions.keys():
        return None
    cutoff = re.fullmatch(r"\s*(\d+(?:[.,]\d+)?) ?mm", conditions["CUT"])
    if not cutoff:
        raise InputError(
            f"its cut-off, {conditions['CUT']!r}, is not in mm; export the profile in metric units"
        )
    x, z = np.array([[row.cell(4), row.cell(5) or "nan"] for row in rows if row.cell(4)], float).T
    is_roughness = conditions["CUV"].strip() == "R"  # and not the unfiltered profile P
    return Scan(z, 1.0, (x,), 1000.0, float(cutoff[1].replace(",", ".")) if is_roughness else None)
