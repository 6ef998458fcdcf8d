"""Excel and OpenDocument workbooks, turned into text so that one reader finds every table."""

import csv
import re
import zipfile
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from workbench.flow import InputError
from workbench.io.reading import check_size, decoding, naming, read_bytes

MAX_CELLS = 50_000_000
_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\3\4", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_MAGIC, _OLD_EXCEL_MAGIC))


def sheet_names(path: str | Path) -> list[str]:
    """The sheets of a workbook. A text file has none."""
    with naming(Path(path).name):
        content = read_bytes(Path(path))
        with decoding("a workbook"):
            return _open(content).sheet_names if is_workbook(content) else []


def sheet_text(content: bytes, sheet: str) -> tuple[str, str]:
    """The name of a sheet and its cells as tab-separated text. "" is the first sheet with a table."""
    with decoding("a workbook"):
        book = _open(content)
        if sheet and sheet not in book.sheet_names:
            raise InputError(f"it has no sheet {sheet!r}; its sheets are: {', '.join(book.sheet_names)}")
        sheet = sheet or _first_table(book)
        rows = _rows(book, sheet)
    text = StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_spell, row) for row in rows)
    return sheet, text.getvalue()


def _open(content: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    if content.startswith(_ZIP_MAGIC):
        _check_extent(zipfile.ZipFile(BytesIO(content)))
    return CalamineWorkbook.from_filelike(BytesIO(content))


def _check_extent(archive: zipfile.ZipFile) -> None:
    """One stray cell far out makes calamine allocate every cell up to it, which can end the process."""
    check_size(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as sheet:
            corner = re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4000).decode("latin-1"))
        if corner:
            columns = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
            if columns * int(corner[2]) > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches to cell {corner[1]}{corner[2]}, and the limit is {MAX_CELLS:,} cells; "
                    "copy the table into a new workbook"
                )


def _rows(book: Any, name: str) -> list[list[Any]]:
    """A cell that is merged down a column, such as a specimen's name, counts for each of its rows."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _first_table(book: Any) -> str:
    """Skip hidden sheets, charts, and covers with a single column of notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    fallback = ""
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height > 1 and sheet.width > 1:
                return about.name
            fallback = fallback or (about.name if sheet.height else "")
    return fallback or book.sheet_names[0]


def _spell(cell: Any) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).splitlines())
    if cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    # A fourth decimal keeps 1.234 from ever being taken for thousands.
    text = repr(cell)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
