"""Excel and OpenDocument workbooks, turned into text so that one reader finds every table."""

import csv
import zipfile
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from workbench.flow import InputError
from workbench.io.reading import check_size, decoding, naming, read_bytes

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
        rows = book.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    text = StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_spell, row) for row in rows)
    return sheet, text.getvalue()


def _open(content: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    if content.startswith(_ZIP_MAGIC):
        check_size(sum(member.file_size for member in zipfile.ZipFile(BytesIO(content)).infolist()))
    return CalamineWorkbook.from_filelike(BytesIO(content))


def _first_table(book: Any) -> str:
    """Skip hidden sheets, charts, and covers with a single column of notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    fallback = ""
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name)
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
