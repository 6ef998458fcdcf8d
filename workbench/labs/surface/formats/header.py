"""Units and sizes, from lines above the data such as `# Width: 10.00 µm` or `pixel size=3.7e-7 m`."""

import re

import numpy as np

from workbench.labs.surface.formats.scan import evenly
from workbench.labs.surface.lengths import micrometres_in

_GAP = r"[ \t:=;,\"]"  # a spreadsheet may have spread the line over cells
_NUMBER = r"(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)"
_UNIT = r"([^\W\d_]+)"


def _find(header: str, key: str, value: str) -> re.Match[str] | None:
    return re.search(rf"(?im)^[#%\"\s;,]*(?:{key}){_GAP}+{value}", header)


def _length(header: str, key: str) -> float:
    """The stated length in µm, or 0."""
    found = _find(header, key, rf"{_NUMBER}{_GAP}*{_UNIT}")
    return float(found[1].replace(",", ".")) * (micrometres_in(found[2]) or 0) if found else 0


def height_unit(header: str) -> float | None:
    """How many µm a value of 1 stands for."""
    if factor := _find(header, rf"height conversion factor \(-> ?{_UNIT}\)", _NUMBER):
        return float(factor[2].replace(",", ".")) * (micrometres_in(factor[1]) or 0) or None
    found = _find(header, "(?:(?:value|data|height|z)[ _-]?)?units?", _UNIT)
    return micrometres_in(found[1]) if found else None


def positions(header: str, shape: tuple[int, ...]) -> tuple[np.ndarray, ...] | None:
    """Positions in µm along each axis, from the size of a pixel or of the whole scan."""
    pixel = _length(header, "pixel size|pixel pitch|spacing|step")
    dx = pixel or _length(header, "width") / shape[-1]
    dy = pixel or _length(header, "height") / shape[0]
    return evenly(shape, *(dy, dx)[-len(shape) :])


def announced_shape(header: str) -> tuple[int, int] | None:
    found = _find(header, "h", rf"(\d+){_GAP}+w{_GAP}+(\d+)")
    return (int(found[1]), int(found[2])) if found else None
