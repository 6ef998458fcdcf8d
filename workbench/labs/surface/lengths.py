"""Units of length, as instruments spell them. The lab works in µm."""

import re

_MICROMETRES = {"m": 1e6, "cm": 1e4, "mm": 1e3, "µm": 1.0, "nm": 1e-3, "å": 1e-4, "pm": 1e-6}
_MICROMETRES |= {"in": 25_400.0, "mil": 25.4, "µin": 0.0254}
_SPELLINGS = {
    r"met(er|re)s?$": "m",
    r"^microns?$": "µm",
    r"inch(es)?$": "in",
    r"^(angstroms?|ångströms?)$": "å",
    r"^(u|μ|micro)": "µ",
    r"^milli": "m",
    r"^nano": "n",
    r"^centi": "c",
}


def micrometres_in(unit: object) -> float | None:
    """How many µm one `unit` is, or None if it is no unit of length."""
    symbol = str(unit).strip().lower()
    for pattern, short in _SPELLINGS.items():
        symbol = re.sub(pattern, short, symbol)
    return _MICROMETRES.get(symbol)
