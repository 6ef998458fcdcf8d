"""What a column of text means: numbers in any country's spelling, dates, yes or no, or just text."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from workbench.io.names import is_unit

_NO_VALUE = ["na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "none", "missing", "nd", "n.d."]
_SHEET_ERRORS = ["#N/A", "#NV", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"]
MISSING = frozenset(
    ["", "-", "--", "---", "–", "—", "?", ".", "NaN", "NaT", *_SHEET_ERRORS]
    + [spell(word) for word in _NO_VALUE for spell in (str.lower, str.upper, str.title)]
)

_MOST_CLASSES = 200
_WORDS = re.compile(r"(?i:yes|no|ok|ng|bad|low)|(?=.{4})[^\W\d_][\w -]*")
_GROUPING = " '’"
_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"


def _number_pattern(mark: str, other: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_GROUPING}][0-9]{{3}})+)"
    return rf"[-+−–]?(?:(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}|(?i:inf|infinity))"


_WITH_POINT = re.compile(_number_pattern(".", ","))
_WITH_COMMA = re.compile(_number_pattern(",", "."))
_NUMBER = re.compile(f"{_WITH_POINT.pattern}|{_WITH_COMMA.pattern}")
_QUANTITY = re.compile(rf"([$€£]?)\s*({_NUMBER.pattern})(\s*)([^\d\s.,].*)?")
# Only fractions, since (3) may be a footnote.
_LEDGER_NEGATIVE = re.compile(r"\(([0-9][0-9.,]*[.,][0-9]+)\)|([0-9][0-9.,]*[.,][0-9]+)-")
_EITHER_WAY = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{20,}")
_CLOCK = r"(?:[T ]\s*\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[-+]\d\d:?\d\d))?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_CLOCK}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|(?<=/)\d\d){_CLOCK}")
_NAMED_MONTH = re.compile(rf"(?:\d\d?[- ]{_MONTH}[- ]|{_MONTH} \d\d?,? )(?:\d{{4}}|\d\d){_CLOCK}")

# No-break spaces, and the full-width letters and digits of East Asian keyboards.
_LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    map(ord, "\u00a0\u202f\u2009\u3000"), ord(" ")
)


class BadCell(Exception):
    """One value cannot be read for certain. Whoever holds the file finds its line."""

    def __init__(self, value: str, advice: str) -> None:
        super().__init__(value, advice)
        self.value, self.advice = value, advice


def tidy(cell: str) -> str:
    """One spelling for texts that look the same, so that they do not become two classes."""
    cell = (cell if cell.isascii() else unicodedata.normalize("NFC", cell).translate(_LOOKALIKES)).strip()
    if cell.endswith((")", "-")) and (negative := _LEDGER_NEGATIVE.fullmatch(cell)):
        return f"-{negative[1] or negative[2]}"
    return cell


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a quantity or a date, which a heading seldom is."""
    return is_number(cell) or _is_date(cell) or _quantity(cell) is not None


def is_doubtful(cell: str) -> bool:
    """Whether the cell is like 1.234, which is about one in some countries and a thousand in others."""
    return _EITHER_WAY.fullmatch(cell) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: 1,5 and 1.234,5 prove a comma, and 1,234 nothing."""
    marks = set()
    for cell in cells:
        point, comma = _WITH_POINT.fullmatch(cell), _WITH_COMMA.fullmatch(cell)
        if bool(point) != bool(comma):
            marks.add("." if point else ",")
    return marks


def interpret(cells: pd.Series, marks: set[str], separator: str) -> tuple[np.ndarray, str]:
    """A column's values, and the units if every cell carries them. `marks` are the whole table's."""
    # Long columns mostly repeat themselves, so each distinct text is read once.
    codes, distinct = pd.factorize(cells.fillna(""))
    texts = np.array([tidy(text) for text in distinct.tolist()], object)
    filled = np.array([text not in MISSING for text in texts], bool)
    values, units = _typed(texts[filled].tolist(), marks, separator)
    if values is None or (not filled.all() and values.dtype.kind == "i" and abs(values).max() > 2**53):
        return _one_spelling(np.array([_unguarded(text) for text in texts], object), codes)[codes], ""
    if not filled.all():
        dates = values.dtype.kind == "M"
        padded = np.full(len(texts), "NaT" if dates else np.nan, values.dtype if dates else float)
        padded[filled] = values
        values = padded
    return values[codes], units


def _one_spelling(texts: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """In a column of classes, `Brass` and `brass` are one, spelt the commoner way.

    Case can be the very point of a symbol (`a` and `A`, `mPa` and `MPa`), so only words are merged.
    """
    if len(texts) > _MOST_CLASSES:
        return texts
    usual: dict[str, str] = {}
    counts = pd.Series(np.bincount(codes)).groupby(texts, sort=False).sum()
    for text in counts.sort_values(ascending=False, kind="stable").index:
        usual.setdefault(text.casefold(), text)
    return np.array([usual[text.casefold()] if _WORDS.fullmatch(text) else text for text in texts], object)


def _unguarded(text: str) -> str:
    """Spreadsheets, and `save`, put an apostrophe before text that would run as a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _typed(texts: list[str], marks: set[str], separator: str) -> tuple[np.ndarray | None, str]:
    if not texts:
        return np.empty(0), ""
    if all(text.lower() in ("true", "false") for text in texts):
        return np.array([text.lower() == "true" for text in texts]), ""
    if all(map(_is_date, texts)):
        return _dates(texts), ""
    if not any(map(is_value, texts[:: len(texts) // 1000 + 1])):
        return None, ""
    odd = [text for text in texts if not is_number(text)]
    if not odd:
        return (None if any(map(_IDENTIFIER.fullmatch, texts)) else _numbers(texts, marks, separator)), ""
    if all(map(_quantity, odd)):
        quantities = [_quantity(text) or (text, "") for text in texts]
        units = {unit for _, unit in quantities if unit}
        if len(units) == 1:
            return _numbers([number for number, _ in quantities], marks, separator), units.pop()
    # Whole numbers with a few words among them may be names. Fractions are surely measurements.
    if 3 * len(odd) <= len(texts) and any(is_number(text) and re.search("[.,]", text) for text in texts):
        raise BadCell(odd[0], "is not a number, unlike the rest of its column; correct it or leave it empty")
    return None, ""


def _quantity(cell: str) -> tuple[str, str] | None:
    """The number and unit of `0.4 µm`, `12%` or `$5`. `1A` is more likely a name than a current."""
    if found := _QUANTITY.fullmatch(cell):
        currency, number, space, unit = found.groups("")
        if currency and not unit:
            return number, currency
        if unit in ("€", "$", "£") or (is_unit(unit) and (space or len(unit) > 1 or not unit.isalpha())):
            return number, unit
    return None


def _numbers(texts: list[str], marks: set[str], separator: str) -> np.ndarray:
    mark = _decimal_mark(texts, marks, separator)
    preferred, other = (_WITH_POINT, ",") if mark == "." else (_WITH_COMMA, ".")
    plain = {mark: _plain_spelling(mark, other), other: _plain_spelling(other, mark)}
    spelled = [text.translate(plain[mark if preferred.fullmatch(text) else other]) for text in texts]
    if all(text.lstrip("+-").isdigit() and abs(int(text)) < 2**63 for text in spelled):
        return np.array([int(text) for text in spelled], np.int64)
    return np.array([float(text) for text in spelled])


def _plain_spelling(mark: str, grouping: str) -> dict[int, int | None]:
    return str.maketrans(f"{mark}−–", ".--", grouping + _GROUPING)


def _decimal_mark(texts: list[str], marks: set[str], separator: str) -> str:
    """How to read this column's doubtful numbers: as its others show, or else as the table's do."""
    doubtful = next(filter(is_doubtful, texts), None)
    if doubtful is None:
        return "."
    proven = decimal_marks(texts) or marks
    if len(proven) == 1:
        return min(proven)
    # Spreadsheets use semicolons where the comma is the decimal mark, and there write 800 and 1.200.
    if not proven and "," in doubtful and separator == ";":
        return ","
    if not proven and "." in doubtful and not (separator == ";" and any(map(str.isdigit, texts))):
        return "."
    whole, fraction = re.split("[.,]", doubtful)
    raise BadCell(doubtful, f"could mean two things; write {whole}{fraction} or {whole}.{fraction}0")


def _is_date(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in (_YEAR_FIRST, _YEAR_LAST, _NAMED_MONTH))


def _dates(texts: list[str]) -> np.ndarray | None:
    """The dates, in UTC if they name a zone, or None if they are codes that only look like dates."""
    cells = pd.Series(texts)
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
    if dates.isna().any():
        day_first = _day_comes_first(texts)
        dates = dates.fillna(
            pd.to_datetime(cells[dates.isna()], format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        )
    return None if dates.isna().any() else dates.dt.tz_localize(None).to_numpy("datetime64[us]")


def _day_comes_first(texts: list[str]) -> bool:
    found = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    if day_first == month_first:
        for match in found:
            if int(match[1]) != int(match[3]):
                raise BadCell(match[0], "could be day or month first; write dates as year-month-day")
    return day_first
