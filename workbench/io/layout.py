"""Where the table is in a text: its separator, the lines above it, and its headings."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from workbench.io.cells import MISSING, is_number, is_value
from workbench.io.names import is_unit, split_units

SPACES = " "
_FILE_NAME = re.compile(r".+\.(png|jpe?g|tiff?|bmp|webp|heic)", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # Where the row starts, counting from 0.
    cells: list[str]

    @property
    def filled(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if cell}

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


class Layout(NamedTuple):
    """The rows that head the table, any of which may be absent, and the first rows of its data."""

    groups: Row | None
    names: Row | None
    units: Row | None
    data: list[Row]


def split_rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold anything."""
    if separator == SPACES:
        lines = [line.replace("\t", " ") for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, line = [], 0
    for cells in reader:
        cells = [cell.strip() for cell in cells if cell or separator != SPACES]
        if any(cells):
            rows.append(Row(line, cells))
        line = reader.line_num
    return rows


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most regular table. In a tie, commas are likelier to be decimal."""
    split = {mark: split_rows(lines, mark) for mark in ("\t", ";", "|", ",", SPACES)}
    regular = {mark: _regularity(rows) for mark, rows in split.items() if mark != SPACES}
    best = max(regular, key=lambda mark: regular[mark])
    if best == "," and _is_one_column_of_decimal_commas(split[","]):
        return ";"
    spaced = _numeric_share(split[SPACES]) if _regularity(split[SPACES]) else 0
    if not regular[best]:
        return SPACES if spaced else "\t"
    return (
        SPACES
        if best == "," and spaced == 1 and _numeric_share(split[","]) < 1 and _no_edge_commas(split[SPACES])
        else best
    )


def _typical(rows: list[Row]) -> list[Row]:
    """The later rows, which are clear of titles and preambles."""
    return rows[len(rows) // 2 :]


def _regularity(rows: list[Row]) -> float:
    if 2 * sum(len(row.cells) > 1 for row in _typical(rows)) < max(1, len(_typical(rows))):
        return 0
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return (widths.total() + max(widths.values())) / len(rows)


def _numeric_share(rows: list[Row]) -> float:
    cells = [cell for row in _typical(rows)[:20] for cell in row.cells if cell not in MISSING]
    return sum(map(is_number, cells)) / max(1, len(cells))


def _no_edge_commas(rows: list[Row]) -> bool:
    return not any(cell.endswith(",") for row in _typical(rows) for cell in row.cells)


def _is_one_column_of_decimal_commas(rows: list[Row]) -> bool:
    first, *others = rows
    single = len(first.cells) == 1 and all(
        is_number(",".join(row.cells)) or row.cells[0] in MISSING for row in others
    )
    return single and not any("." in row.cells[0] for row in others)


def find_layout(rows: list[Row]) -> Layout:
    """Tell headings from data by the columns of values, in which a heading has words."""
    typical = _typical(rows)[:50]
    counts = Counter(place for row in typical for place in row.filled)
    used = {place for place, count in counts.items() if 2 * count > len(typical)} or set(counts)
    numeric = {place for place in counts if _holds_values([row.cell(place) for row in typical])}
    start = _start_of_values(rows, numeric, used) if numeric else _start_of_words(rows, used)
    # Rows whose values are all missing look like neither, and belong to the data.
    while (
        start > 1
        and _is_valueless(rows[start - 1], numeric)
        and not _is_units(rows[start - 1])
        and _covers(rows[start - 2], used)
    ):
        start -= 1
    return Layout(*_headings(rows[:start], used), rows[start:])


def _holds_values(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return bool(present) and 2 * sum(map(is_value, present)) >= len(present)


def _is_valueless(row: Row, numeric: set[int]) -> bool:
    return bool(numeric) and all(row.cell(place) in MISSING for place in numeric)


def _covers(row: Row, used: set[int]) -> bool:
    """Whether the row is wide enough to name the columns. An index column often has no name."""
    return (
        len(row.filled & used) >= min(2, len(used))
        or (row.filled >= used - {min(used)} != set()
        and len(row.cells) > 1
        and not row.cell(min(used)))
    )


def _start_of_values(rows: list[Row], numeric: set[int], used: set[int]) -> int:
    """The first row of the longest table, because an instrument's preamble has small tables of its own."""
    checked = sorted(numeric)[:30]
    sizes: Counter[int] = Counter()
    start, previous, heading = -1, -1, None
    for place, row in enumerate(rows):
        cells = [cell for column in checked if (cell := row.cell(column)) not in MISSING]
        values = sum(map(is_value, cells))
        if not values or (values < len(cells) and (2 * values <= len(cells) or not is_value(cells[0]))):
            continue
        above = [row for row in rows[previous + 1 : place] if not _is_valueless(row, numeric)]
        names = next((row.cells for row in reversed(above) if _covers(row, used)), None)
        # A lone row of words amid the data is a slip in it, and not the heading of a new table.
        apart = row.line - rows[previous].line > 2 or heading is None
        if start < 0 or (names and names != heading and apart):
            start, heading = place, names
        sizes[start] += 1
        previous = place
    return max(sizes, key=lambda start: (sizes[start], start), default=1)


def _start_of_words(rows: list[Row], used: set[int]) -> int:
    """With no values to go by, the first full row is the heading, unless it looks like the others."""
    full = (
        place
        for place, row in enumerate(rows)
        if row.filled >= used and not row.cells[0].endswith(":") and not row.cells[0].startswith("# ")
    )
    place = next(full, 0)
    first, others = rows[place], [row for row in rows[place + 1 :] if row.cells != rows[place].cells]
    recurs = any(first.cell(column) == row.cell(column) for row in others for column in used)
    return place if any(map(_FILE_NAME.fullmatch, first.cells)) or (recurs and len(used) == 1) else place + 1


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell]
    units = sum(is_unit(cell) or not split_units(cell)[0] for cell in cells)
    return units > 0 and 2 * units >= sum(cell not in MISSING for cell in cells)


def _headings(above: list[Row], used: set[int]) -> tuple[Row | None, Row | None, Row | None]:
    above = list(above)
    units = None
    if (
        len(above) > 1
        and _is_units(above[-1])
        and _covers(above[-2], used)
        and len(above[-2].filled) >= len(above[-1].filled) - 1
    ):
        units = above.pop()
    if not above:
        return None, None, units
    names = above.pop()
    groups = above[-1] if above and above[-1].line == names.line - 1 else None
    # A title fills only the first cell.
    if groups and groups.filled == {min(used)} and len(used) > 1:
        groups = None
    if not _covers(names, used) and not (groups and names.filled | groups.filled >= used):
        return None, None, units
    return groups, names, units
