"""Column names, and the units that people write into them."""

import re
from collections.abc import Iterable

_SYMBOL = (
    r"(?:[pnµμumcdkMG]?(?:m|s|g|N|Nm|Pa|Hz|V|A|W|J|T|rad|bar|L|l)"
    r"|°[CF]?|K|Å|%|deg|degrees?|degC|dps|rpm|RPM|rev|sec|seconds?|min|h|px|dB|µ?in|inch|microns?"
    r"|counts|LSB|ppm|psi|gauss|[kM]?Ω|ohms?|HRC|HV)"
    r"(?:\^?-?[1-4]|[²³])?"
)
_UNIT = re.compile(rf"(?:1/)?{_SYMBOL}(?:[/*·. ]{_SYMBOL})*")
_BRACKETED = re.compile(r"(.*?)\s*(?:\(((?:[^()]|\([^()]*\))+)\)|\[([^\[\]]+)\])")


def is_unit(text: str) -> bool:
    return _UNIT.fullmatch(text) is not None


def split_units(title: str) -> tuple[str, str]:
    """`Ra (µm)`, `Ra [µm]` and `Ra / µm` all give `Ra` and `µm`."""
    if bracketed := _BRACKETED.fullmatch(title):
        units = (bracketed[2] or bracketed[3]).strip()
        # q[0] and Ra (2) are numbered, not measured in 0 or 2.
        return (title, "") if units.isdigit() else (bracketed[1], units)
    name, _, units = title.rpartition(" / ")
    return (name, units) if name and is_unit(units) else (title, "")


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with _2, _3 and so on after those that came before."""
    names, used, unique = list(names), set(taken), []
    wanted = set(names)
    for name in names:
        candidate, count = name, 1
        while candidate in used or (count > 1 and candidate in wanted):
            count += 1
            candidate = f"{name}_{count}"
        used.add(candidate)
        unique.append(candidate)
    return unique
