"""Where the table is in a text: its separator, the lines above it, and its headings."""

import csv
import re
from collections import Counter
from typing import NamedTuple, TypeVar

from workbench.io.cells import MISSING, is_number, is_value, tidy
from workbench.io.names import is_unit

Item = TypeVar("Item")

SPACES = " "
_FILE_NAME = re.compile(r".+\.(png|jpe?g|tiff?|bmp|webp|heic)", re.IGNORECASE)

_HEADING_WORD = re.compile(
    r"(?:(?:sample|specimen|file|image|part|material|country|class|label|group|item|run)s?)?"
    r"[ _]?(?:name|id|no\.?)?",
    re.IGNORECASE,
)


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
        cells = [tidy(cell) for cell in cells if cell or separator != SPACES]
        if any(cells):
            rows.append(Row(line, cells))
        line = reader.line_num
    return rows


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most regular table. In a tie, commas are likelier to be decimal."""
    split = {mark: split_rows(lines, mark) for mark in ("\t", ";", "|", ",")}
    best = max(split, key=lambda mark: _regularity(split[mark]))
    words = split_rows(lines, SPACES)
    numbers_between_spaces = _numeric_share(words) if _regularity(words) else 0
    if not _regularity(split[best]):
        return SPACES if numbers_between_spaces else "\t"
    if best != ",":
        return best
    if _is_one_column_of_decimal_commas(split[","]):
        return ";"
    return SPACES if numbers_between_spaces == 1 and _numeric_share(split[","]) < 1 else ","


def _typical(rows: list[Item]) -> list[Item]:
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


def _is_one_column_of_decimal_commas(rows: list[Row]) -> bool:
    """One heading above lines such as 1,5. With two headings, or none, those are two columns."""
    if any(len(row.cells) > 1 and not is_number(",".join(row.cells)) for row in rows):
        return False
    return len(rows[0].cells) == 1 and not is_number(rows[0].cells[0])


def find_layout(rows: list[Row]) -> Layout:
    """Tell headings from data by the columns of values, in which a heading has words."""
    typical = _typical(rows)[:50]
    counts = Counter(place for row in typical for place in row.filled)
    used = {place for place, count in counts.items() if 2 * count > len(typical)} or set(counts)
    numeric = {place for place in counts if _holds_values([row.cell(place) for row in typical])}
    start = _start_of_values(rows, numeric, used) if numeric else _start_of_words(rows, used)
    while numeric and start > 0 and _is_flawed_data(rows[start - 1], rows[: start - 1], numeric, used):
        start -= 1
    if start + 1 < len(rows) and _heads_numbered_columns(rows[start], rows[start + 1 :], numeric):
        start += 1
    return Layout(*_headings(rows[:start], used), rows[start:])


def _heads_numbered_columns(row: Row, below: list[Row], numeric: set[int]) -> bool:
    """Headings such as `sample, 400, 410`, for wavelengths or years, look like data but for one word."""
    words = {place: row.cell(place) for place in row.filled - numeric}
    return bool(words) and all(
        _HEADING_WORD.fullmatch(word) and all(other.cell(place) != word for other in below)
        for place, word in words.items()
    )


def _is_flawed_data(row: Row, above: list[Row], numeric: set[int], used: set[int]) -> bool:
    """A first row with missing or mistyped values must not pass for the headings."""
    if _names_a_file(row) and _covers(row, used):
        return True
    headed = any(_covers(other, used) and not any(map(is_value, other.cells)) for other in above[-50:])
    if not headed or _is_units(row) or _is_comment(row):
        return False
    some_values = _covers(row, used) and any(is_value(row.cell(place)) for place in numeric)
    return some_values or _is_valueless(row, numeric)


def _holds_values(cells: list[str]) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return bool(present) and 2 * sum(map(is_value, present)) >= len(present)


def _is_valueless(row: Row, numeric: set[int]) -> bool:
    return bool(numeric) and all(row.cell(place) in MISSING for place in numeric)


def _covers(row: Row, used: set[int]) -> bool:
    """Whether the row is wide enough to name the columns. An index column often has no name."""
    named = len(row.filled & used) + (not row.cell(min(used)))
    return bool(row.filled & used) and named >= max(min(2, len(used)), len(used) / 2)


def _start_of_values(rows: list[Row], numeric: set[int], used: set[int]) -> int:
    """The first row of the longest table, because an instrument's preamble has small tables of its own."""
    checked = sorted(numeric)[:30]
    sizes: Counter[int] = Counter()
    start, previous, heading = -1, -1, None
    for place, row in enumerate(rows):
        cells = [cell for column in checked if (cell := row.cell(column)) not in MISSING]
        values = sum(map(is_value, cells))
        if (
            _is_comment(row)
            or not values
            or (values < len(cells) and (2 * values <= len(cells) or not is_value(cells[0])))
        ):
            continue
        names = _last_heading(rows[previous + 1 : place], numeric, used)
        # A lone row of words amid the data is a slip in it, and not the heading of a new table.
        apart = row.line - rows[previous].line > 2 or heading is None
        if start < 0 or (names and names != heading and apart):
            start, heading = place, names
        sizes[start] += 1
        previous = place
    return max(sizes, key=lambda start: (sizes[start], start), default=1)


def _last_heading(rows: list[Row], numeric: set[int], used: set[int]) -> list[str] | None:
    for row in reversed(rows):
        if _covers(row, used) and not _is_valueless(row, numeric) and not _names_a_file(row):
            return row.cells
    return None


def _start_of_words(rows: list[Row], used: set[int]) -> int:
    """With no values to go by, the data starts with the file names, or else below the first full row."""
    files = [_names_a_file(row) for row in rows]
    if all(_typical(files)):
        return files.index(True)
    full = (place for place, row in enumerate(rows) if row.filled >= used and not _is_remark(row))
    place = next(full, 0)
    return place if files[place] else place + 1


def _names_a_file(row: Row) -> bool:
    return any(map(_FILE_NAME.fullmatch, row.cells))


def _is_comment(row: Row) -> bool:
    return " ".join(row.cells).startswith("# ")


def _is_remark(row: Row) -> bool:
    return row.cells[0].endswith(":") or row.cells[0].startswith("# ")


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell not in MISSING]
    units = sum(is_unit(cell) or cell[0] + cell[-1] in ("()", "[]") for cell in cells)
    return 2 * units >= len(cells) and not any(map(is_value, cells))


def _headings(above: list[Row], used: set[int]) -> tuple[Row | None, Row | None, Row | None]:
    """The rows of groups, names and units, working up from the data."""
    units = None
    stacked = len(above) > 1 and above[-2].line == above[-1].line - 1
    if stacked and _is_units(above[-1]) and _covers(above[-2], used):
        *above, units = above
    # A comment can name the columns, but "# width: 5" does not.
    if not above or (_is_comment(above[-1]) and re.search("[:=]", "".join(above[-1].cells))):
        return None, None, units
    names = above[-1]
    # A title fills only the first cell, and a preamble stands apart or has colons.
    adjacent = [row for row in above[-2:-1] if row.line == names.line - 1 and not _is_remark(row)]
    groups = next((row for row in adjacent if row.filled != {min(used)}), None)
    if _covers(names, used) or (groups and names.filled | groups.filled >= used):
        return groups, names, units
    return None, None, units
