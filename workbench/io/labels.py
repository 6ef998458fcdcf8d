"""Labels for images: from the folders they are in, or from the rows of a table that name them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from workbench.flow import InputError
from workbench.io.images import IMAGE_SUFFIXES
from workbench.io.sources import shared_depth, without_shared_folders

_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_NAME_HINT = re.compile(r"file|image|img|photo|picture|path|name|sample|(?<![a-z])id\b", re.IGNORECASE)


def folder_labels(names: list[str]) -> dict[str, xr.Variable]:
    """`split` from train, val and test folders, and `label` from the folder that tells the rest apart."""
    folders = [name.split("/")[:-1] for name in without_shared_folders(names)]
    splits = [
        next((_SPLITS[part.lower()] for part in parts if part.lower() in _SPLITS), "") for parts in folders
    ]
    if len(set(splits) - {""}) > 1:
        folders = [[part for part in parts if part.lower() not in _SPLITS] for parts in folders]
    else:  # Then "valid" or "test" is one of the classes.
        splits = []
    # A stray picture at the top does not turn the folder that wraps the classes into a class.
    shared = shared_depth([parts for parts in folders if parts])
    classes = [parts[shared] if len(parts) > shared else "" for parts in folders]
    found = {"label": classes, "split": splits}
    return {
        name: xr.Variable("sample", np.array(cells, object)) for name, cells in found.items() if any(cells)
    }


class Match(NamedTuple):
    """How one column of a table names the images."""

    column: str
    rows: dict[int, list[int]]  # For each image that is named, the rows that name it.
    unmatched: list[str]
    ambiguous: dict[str, list[str]]

    @property
    def named(self) -> int:
        return len(self.rows) + len(self.ambiguous)


def best_match(names: list[str], table: xr.Dataset, folder: str) -> Match | None:
    """The column that names most images, or None if none names any. `folder` holds them all."""
    index = _index(names, folder)
    texts = {name for name in table if table[name].dtype.kind in "OU"}
    hinted = {name for name in table if _NAME_HINT.search(str(name))}
    # Measurements and row numbers can equal file numbers by chance, so numbers are tried only
    # where names are expected, and count for half.
    columns = [name for place, name in enumerate(table) if name in texts | hinted or place == 0]
    matches = [_match(str(name), table[name].values, index, names) for name in columns]
    return max(
        (match for match in matches if match.named),
        key=lambda match: (match.named * (2 if match.column in texts else 1), match.column in hinted),
        default=None,
    )


def table_labels(names: list[str], table: xr.Dataset, match: Match) -> dict[str, xr.Variable]:
    """The table's other columns in the order of the images, with NaN or "" where there is no row."""
    for name, images in match.ambiguous.items():
        raise InputError(
            f"{name!r} could be {images[0]} or {images[1]}; write it with its folder and extension"
        )
    table = table.drop_vars(match.column)
    rows = np.full(len(names), -1)
    for image, (first, *others) in match.rows.items():
        if any(not table.isel(row=first).equals(table.isel(row=other)) for other in others):
            raise InputError(f"{names[image]} has {len(others) + 1} rows with different labels; keep one")
        rows[image] = first
    return {str(name): _take(column.variable, rows) for name, column in table.items()}


def _take(column: xr.Variable, rows: np.ndarray) -> xr.Variable:
    values = column.values[rows]
    if (rows < 0).any():
        missing: Any = {"O": "", "U": "", "M": np.datetime64("NaT", "s")}.get(values.dtype.kind, np.nan)
        values = np.where(rows < 0, missing, values)
    return xr.Variable("sample", values, column.attrs)


def _exact(name: str) -> str:
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part.strip() for part in parts if part not in ("", "."))


def _any_case(name: str) -> str:
    return _exact(unicodedata.normalize("NFKC", name)).casefold()


def _any_extension(name: str) -> str:
    name = _any_case(name)
    return name.rpartition(".")[0] if name.endswith(IMAGE_SUFFIXES) else name


def _any_padding(name: str) -> str:
    """A spreadsheet turns the name 007 into the number 7."""
    return re.sub(r"(^|/)0+(?=\d+$)", r"\1", _any_extension(name))


# From strict to forgiving: a looser spelling is tried only for what a stricter one left over.
_SPELLINGS: tuple[Callable[[str], str], ...] = (_exact, _any_case, _any_extension, _any_padding)


class _Lookup(NamedTuple):
    whole: dict[str, list[int]]
    endings: dict[str, list[int]]


def _endings(name: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _index(names: list[str], folder: str) -> list[_Lookup]:
    index = [_Lookup(defaultdict(list), defaultdict(list)) for _ in _SPELLINGS]
    for spell, lookup in zip(_SPELLINGS, index, strict=True):
        for image, (name, short) in enumerate(zip(names, without_shared_folders(names), strict=True)):
            for whole in {spell(name), spell(short)}:
                lookup.whole[whole].append(image)
            for ending in _endings(spell(f"{folder}/{name}")):
                lookup.endings[ending].append(image)
    return index


def _candidates(name: str, index: list[_Lookup]) -> tuple[int, list[int]]:
    """How loosely `name` had to be read, and the images it then fits.

    Either side may have more folders in front, but cats/1.png never fits dogs/1.png.
    """
    for looseness, (spell, lookup) in enumerate(zip(_SPELLINGS, index, strict=True)):
        spelled, *shorter = _endings(spell(name))
        if found := lookup.whole.get(spelled) or lookup.endings.get(spelled):
            return 2 * looseness, found
        for ending in shorter:
            if found := lookup.whole.get(ending):
                return 2 * looseness + 1, found
    return 0, []


def _match(column: str, values: np.ndarray, index: list[_Lookup], names: list[str]) -> Match:
    cells = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in values.tolist()]
    found = {cell: _candidates(cell, index) for cell in set(cells)}
    closest: dict[int, int] = {}
    for looseness, images in found.values():
        if len(images) == 1:
            closest[images[0]] = min(looseness, closest.get(images[0], looseness))
    match = Match(column, {}, [], {})
    for row, cell in enumerate(cells):
        looseness, images = found[cell]
        if len(images) > 1:
            match.ambiguous[cell] = [names[image] for image in images[:2]]
        elif images and looseness == closest[images[0]]:
            match.rows.setdefault(images[0], []).append(row)
        elif cell not in ("", "nan"):
            match.unmatched.append(cell)
    return match
