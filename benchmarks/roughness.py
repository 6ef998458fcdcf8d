"""Roughness parameters against the instruments' own printouts, in the reference data."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Row, reference_data
from workbench.labs.surface import read_heights, roughness
from workbench.labs.surface.parameters import LONG_NAMES

# The conditions that reference.csv states for each file. The workbook states its own.
_UNLEVELLED = {"form": "mean", "gaussian_filter": False}
SETTINGS: dict[str, dict[str, Any]] = {
    "mitutoyo_2_profile.csv": {"form": "none", "gaussian_filter": False, "cutoff": 2.5},
    "mitutoyo_2_mock.xlsx": {},
    "dektak-1.csv": {"form": "plane", "gaussian_filter": False, "start": 468, "end": 733},
    "matrix-3.txt": _UNLEVELLED,
    "matrix-4.txt": _UNLEVELLED,
    "x3p-2.x3p": _UNLEVELLED,
}


def _compare(file: str, reference: dict[str, str], found: float) -> Row:
    what = f"{file}: {reference['parameter']}"
    printed = reference["value"]
    if file.startswith("mitutoyo"):
        digits = len(printed.partition(".")[2])
        return Row(what, f"{found:.{digits + 2}f}", f"rounds to {printed}", f"{found:.{digits}f}" == printed)
    expected = float(printed) * (1e6 if reference["unit"] == "m" else 1)
    deviation, allowed = abs(found / expected - 1), 2e-3 if file.startswith("dektak") else 1e-6
    return Row(f"{what}, relative deviation", f"{deviation:.1e}", f"≤ {allowed:g}", deviation <= allowed)


def comparisons(folder: Path) -> Iterator[Row]:
    with (folder / "reference.csv").open(encoding="utf-8") as table:
        references = [row for row in csv.DictReader(table) if row["parameter"] in LONG_NAMES]
    for file, settings in SETTINGS.items():
        result = roughness(read_heights(folder / file), **settings)
        for reference in references:
            if reference["file"] == file.replace("mock.xlsx", "profile.csv"):
                yield _compare(file, reference, float(result[reference["parameter"]]))


def run() -> Iterator[Row]:
    if folder := reference_data():
        yield from comparisons(folder / "topography-contactengineering")
    else:
        yield Row("Roughness against instruments", "skipped: NEUROSERVO_REFERENCE_DATA is not set")
