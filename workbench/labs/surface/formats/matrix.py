"""A map written as text: a line for each row of heights, below an optional header.

This is not left to `read_table`, because here a value's place is its meaning, and a row of missing
points is no less a row.
"""

import re

import numpy as np

from workbench.flow import InputError
from workbench.io.cells import MISSING, is_number
from workbench.io.layout import Row, find_separator, split_rows
from workbench.labs.surface.formats import header
from workbench.labs.surface.formats.scan import Scan

_NARROWEST = 4  # x, y and z make three columns
_WIDEST_TABLE = 12
_NO_HEIGHT = MISSING | {"BAD", "Bad", "***"}


def _is_data(row: Row) -> bool:
    """Whether the row is numbers, but for a slip or two that deserve a complaint."""
    cells = [cell for cell in row.cells if cell][:20]
    words = sum(not (is_number(cell) or cell in _NO_HEIGHT) for cell in cells)
    return len(row.cells) >= _NARROWEST and 4 * words <= len(cells) and not cells[0].startswith("# ")


def _block(rows: list[Row]) -> list[Row]:
    """The rows without comments or closing remarks. A last line that was cut short stays, to be noticed."""
    rows = [row for row in rows if _is_data(row) or not row.cells[0].startswith("#")]
    last = max(place for place, row in enumerate(rows) if _is_data(row) or is_number(row.cells[0]))
    return rows[: last + 1]


def _numbers(row: Row, decimal_comma: bool) -> np.ndarray:
    values = []
    for place, cell in enumerate(row.cells, 1):
        try:
            spelled = (cell.replace(",", ".") if decimal_comma else cell).replace("−", "-")
            values.append(np.nan if cell in _NO_HEIGHT else float(spelled))
        except ValueError:
            raise InputError(f"line {row.line + 1}, column {place}: {cell!r} is not a number") from None
    return np.array(values)


def _heights(rows: list[Row]) -> np.ndarray:
    width = len(rows[len(rows) // 2].cells)
    if odd := next((row for row in rows if len(row.cells) != width), None):
        raise InputError(f"line {odd.line + 1} has {len(odd.cells)} values, but the others have {width}")
    decimal_comma = not any("." in "".join(row.cells) for row in rows)
    z = np.array([_numbers(row, decimal_comma) for row in rows])
    # Wholly empty columns at the sides come from an indent or a trailing separator.
    used = [place for place in range(width) if any(row.cells[place] for row in rows)]
    return z[:, used[0] : used[-1] + 1]


def _has_axes(z: np.ndarray) -> bool:
    """Whether the first row and column are positions, as in a spreadsheet with an empty corner."""
    axes = z[0, 1:], z[1:, 0]
    return bool(np.isnan(z[0, 0])) and all(len(axis) > 2 and (np.diff(axis) > 0).all() for axis in axes)


def _names_columns(row: Row, width: int) -> bool:
    return len(row.filled) >= width - 1 and not re.search("[:=]", "".join(row.cells))


def read_matrix(text: str) -> Scan | None:
    """The map, or None if the text is a table of a few columns instead."""
    lines = text.splitlines()
    sample = [line for line in lines[len(lines) // 2 :] if line.strip()][:10]
    rows = split_rows(lines, find_separator(sample)) if sample else []
    places = [place for place, row in enumerate(rows) if _is_data(row)]
    data = [rows[place] for place in places]
    width = max((len(row.filled) for row in data), default=0)
    if width < _NARROWEST or len(data) < 2:
        return None
    names = rows[places[0] - 1] if places[0] and _names_columns(rows[places[0] - 1], width) else None
    if names and width <= _WIDEST_TABLE:
        return None
    z = _heights(_block(rows[places[0] :]))

    above = "\n".join(lines[: data[0].line])
    axes = None
    if _has_axes(z):
        axes, z = (z[1:, 0], z[0, 1:]), z[1:, 1:]
    elif names and not names.cells[0] and data[0].cells[0]:
        z = z[:, 1:]  # row numbers, under an empty heading
    if (shape := header.announced_shape(above)) and shape != z.shape:
        raise InputError(f"it announces {shape[0]} × {shape[1]} points, but holds {len(z)} × {z.shape[1]}")
    stated = header.positions(above, z.shape)
    return Scan(z, header.height_unit(above), stated or axes, 1.0 if stated else None)
