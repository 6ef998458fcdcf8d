"""Tables as people and instruments save them.

The first lines show the layout. pandas' C parser then reads the rest, and only the columns that
are not plain numbers get a closer look.
"""

import csv
import re
from collections import Counter
from io import BytesIO
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import xarray as xr

from workbench.flow import File, InputError, Table, step
from workbench.io.cells import MISSING, BadCell, decimal_marks, interpret, is_doubtful, is_value
from workbench.io.layout import SPACES, Layout, Row, find_layout, find_separator, split_rows
from workbench.io.names import split_units, unique_names
from workbench.io.reading import decode_text, naming, read_bytes
from workbench.io.sheets import is_workbook, sheet_text

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 300_000
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


@step
def read_table(path: Annotated[str | Path, File(suffixes=TABLE_SUFFIXES)], sheet: str = "") -> Table:
    """A CSV, text or spreadsheet table along `row`, with one variable a column.

    A heading such as "Ra (µm)" gives the variable `Ra` with those `units`. Lines above and below
    the table are kept in the attribute `notes`. With no `sheet`, the first that holds a table is read.
    """
    with naming(Path(path).name):
        return parse_table(read_bytes(Path(path)), sheet)


def parse_table(content: bytes, sheet: str = "") -> xr.Dataset:
    try:
        if is_workbook(content):
            sheet, text = sheet_text(content, sheet)
            return _parse_text(text, "\t").assign_attrs(sheet=sheet)
        return _parse_text(decode_text(content), "")
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"its rows cannot be told apart; look for an unclosed quote ({error})") from error


def _parse_text(text: str, separator: str) -> xr.Dataset:
    text = _tidy_text(text)
    if declared := re.match(r'"?sep=([,;|:\t])"?[^\n]*', text):  # Excel's own way to name the separator.
        separator, text = declared[1], text[declared.end() :]
    lines = _first_lines(text)
    separator = separator or find_separator(lines[:200] + lines[200:][-200:])
    rows = split_rows(lines, separator)
    if not rows:
        raise InputError("it holds no table")
    layout = find_layout(rows)
    if not layout.data:
        raise InputError("it has headings, but no rows below them")
    start = layout.data[0].line
    body, footer = _cut_footer(text.split("\n", start)[-1], layout, separator)
    table = _read_body(_without_asides(body, lines, layout, separator), layout, separator)
    top = (layout.names or layout.data[0]).line
    notes = [line.strip(f"{separator} ") for line in lines[:top] + footer]
    return table.assign_attrs(notes="\n".join(filter(None, notes))) if any(notes) else table


def _tidy_text(text: str) -> str:
    text = text.rstrip("\0\x1a")
    if len(re.findall(r"[\0-\x08\x0e-\x19]", text[:4000])) > 2 + len(text[:4000]) / 50:
        raise InputError("it is not text or a workbook; save it as CSV (UTF-8) or .xlsx")
    text = text.replace("\0", "")  # Instruments pad their texts with these.
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if (count := text.count("\n")) > MAX_ROWS:
        raise InputError(f"it has {count:,} lines; the limit is {MAX_ROWS:,}")
    return text


def _first_lines(text: str) -> list[str]:
    lines: list[str] = []
    position = 0
    while (
        position < len(text)
        and len(lines) < _SAMPLE_LINES
        and (position < _SAMPLE_CHARACTERS or len(lines) < 20)
    ):
        end = text.find("\n", position)
        end = len(text) if end < 0 else end
        lines.append(text[position:end])
        position = end + 1
    return lines


def _cut_footer(body: str, layout: Layout, separator: str) -> tuple[str, list[str]]:
    """Split off the remarks and totals below the last row."""
    lines = body.rsplit("\n", 30)
    end = len(lines)
    while end > 1 and _is_footer(lines[end - 1], layout.data[0], separator):
        end -= 1
    return "\n".join(lines[:end]), lines[end:]


def _is_footer(line: str, first_row: Row, separator: str) -> bool:
    cells = [cell for row in split_rows([line], separator) for cell in row.cells if cell]
    if not cells or line.startswith("```"):
        return True
    if len(first_row.filled) == 1 or line.count('"') % 2 or cells[0] in MISSING or is_value(cells[0]):
        return False
    if _TOTAL.fullmatch(cells[0]):
        return any(map(is_value, cells))
    # A lone name may be a row with no values, unless it is a sentence or stands where a number should.
    for_a_number = is_value(first_row.cells[0])
    if separator == SPACES:
        return for_a_number and 2 * sum(map(is_value, cells)) < len(cells)
    return len(cells) == 1 and (for_a_number or cells[0].count(" ") > 1 or ": " in cells[0])


def _without_asides(body: str, lines: list[str], layout: Layout, separator: str) -> str:
    """Blank out comments, and the headings that come again where files were joined."""
    if "\n#" in body:
        body = re.sub(rf"\n#(?: .*|[^{re.escape(separator)}\n]*)(?=\n|$)", "\n", body)
    for heading in (layout.groups, layout.names, layout.units):
        if heading and len(heading.cells) > 1:
            body = body.replace(f"\n{lines[heading.line]}\n", "\n\n")
    return body


def _read_body(body: str, layout: Layout, separator: str) -> xr.Dataset:
    sample = split_rows(_first_lines(body), separator)
    marks = decimal_marks({cell for row in sample for cell in row.cells[:100]})
    # A row of bare separators is no row. One that says NaN is, or a profile's later points would shift.
    body = re.sub(rf'\n[{re.escape(separator)}" \t]+(?=\n|$)', "\n", body)
    frame = _read_frame(body, sample, layout, separator, marks)
    blank = frame.isna()
    headings = _headings(layout, len(frame.columns), separator)
    columns = {}
    for place in frame:
        if blank[place].all() and not headings[place][1]:
            continue
        try:
            if separator == "," and layout.names and place >= len(layout.names.cells):
                raise BadCell(
                    "", "is beyond the last heading; add one, or put quotes round values that hold commas"
                )
            if pd.api.types.is_numeric_dtype(frame[place]):
                columns[place] = frame[place].to_numpy(), ""
            else:
                columns[place] = interpret(frame[place].astype("str"), marks, separator)
        except BadCell as bad:
            raise InputError(_complaint(bad, place, body, layout, separator)) from None
    return _named(columns, headings)


def _read_frame(
    body: str, sample: list[Row], layout: Layout, separator: str, marks: set[str]
) -> pd.DataFrame:
    """Every column, as numbers where it has only plain ones and as text otherwise."""
    width = max(len(row.cells) for row in [*sample, *filter(None, [layout.names])])
    if width > MAX_COLUMNS:
        raise InputError(f"it has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    decimal = "," if marks == {","} and separator != "," else "."
    columns = [{row.cell(place) for row in sample} - MISSING for place in range(width)]
    plain = {place for place, cells in enumerate(columns) if _are_plain(cells, decimal)}
    if separator == ";" and not marks:
        plain = {place for place in plain if not any(map(is_doubtful, columns[place]))}
    whole = {place for place in plain if _is_whole(place, sample)}
    if whole and any(re.search(rf'{re.escape(start)}"?0[0-9]', body) for start in ("\n", separator)):
        plain -= whole  # Somewhere there is an 007, and any of these may hold it.
    places = range(width + 1)  # One more, to see whether any later row is too long.
    try:
        return pd.read_csv(
            BytesIO(body.encode()),
            sep=r"\s+" if separator == SPACES else separator,
            names=places,
            index_col=False,
            dtype={place: object for place in places if place not in plain},
            decimal=decimal,
            keep_default_na=False,
            na_values={place: MISSING if place in plain else {""} for place in places},
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if found := re.search(r"in line (\d+), saw (\d+)", str(error)):
            line = layout.data[0].line + int(found[1])
            raise InputError(
                f"line {line} has {found[2]} values, but the table has {width} columns"
            ) from None
        raise


def _are_plain(cells: set[str], decimal: str) -> bool:
    """Numbers that pandas reads by itself, and no identifiers: no leading zero, and no 16 digits."""
    plain = re.compile(rf"[-+]?(?!0[0-9]+$|[0-9]{{16}})[0-9]+([{decimal}][0-9]*)?([eE][-+]?[0-9]+)?")
    return bool(cells) and all(map(plain.fullmatch, cells))


def _is_whole(place: int, sample: list[Row]) -> bool:
    return all(row.cell(place).lstrip("+-").isdigit() or not row.cell(place) for row in sample)


def _complaint(bad: BadCell, place: int, body: str, layout: Layout, separator: str) -> str:
    lines = body.split("\n")
    suspects = [line if bad.value in line else "" for line in lines]
    rows = (
        row for row in split_rows(suspects, separator) if row.cell(place) and bad.value in row.cell(place)
    )
    row = min(rows, key=lambda row: bool(bad.value) and row.cell(place) != bad.value, default=None)
    if row is None:
        return f"column {place + 1}: {bad.value!r} {bad.advice}"
    return f"line {layout.data[0].line + row.line + 1}, column {place + 1}: {row.cell(place)!r} {bad.advice}"


def _headings(layout: Layout, width: int, separator: str) -> list[tuple[str, str, str]]:
    """The group, title and units above each column."""
    groups, names, units = (_heading_cells(row, width, separator) for row in layout[:3])
    headings, group = [], ""
    for above, title, unit in zip(groups, names, units, strict=True):
        group = above or group  # A merged cell has its text only in its first column.
        unit = unit[1:-1].strip() if unit[:1] + unit[-1:] in ("()", "[]") else unit
        unit = "" if unit in MISSING or unit == title else unit
        headings.append((group, title, unit) if title else ("", above, unit))
    return headings


def _heading_cells(row: Row | None, width: int, separator: str) -> list[str]:
    cells = [" ".join(cell.split()) for cell in row.cells] if row else []
    if cells and cells[0].startswith(("# ", "% ")):
        cells[0] = cells[0][2:]
    if separator == SPACES and row:
        # "# x (mm) z (µm)" has five words for two columns.
        words = [cell for cell in cells if cell not in ("#", "%")]
        cells = []
        for word in words:
            if cells and word[0] in "([" and cells[-1][-1] not in ")]":
                cells[-1] += f" {word}"
            else:
                cells.append(word)
    return (cells + [""] * width)[:width]


def _named(columns: dict[int, tuple[np.ndarray, str]], headings: list[tuple[str, str, str]]) -> xr.Dataset:
    described = []
    for number, (place, (values, cell_units)) in enumerate(columns.items(), 1):
        group, title, row_units = headings[place]
        title = title or f"column_{number}"
        name, units = split_units(title) if values.dtype.kind in "fiu" else (title, "")
        units = "" if units == "-" else units
        described.append((group, title, name or title, units or row_units or cell_units, values))
    names = Counter(name for _, _, name, _, _ in described)
    titles = Counter(title for _, title, _, _, _ in described)
    # As short as stays distinct: "Ra", else "Ra (left)", else "Before Ra".
    wanted = [
        name if names[name] == 1 else title if titles[title] == 1 else f"{group} {name}".strip()
        for group, title, name, _, _ in described
    ]
    variables = {}
    for name, (*_, units, values) in zip(unique_names(wanted, taken=["row"]), described, strict=True):
        variables[name] = xr.Variable(
            "row", values, {"long_name": name} | ({"units": units} if units else {})
        )
    return xr.Dataset(variables)
