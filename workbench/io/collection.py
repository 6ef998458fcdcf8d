"""A lazy collection of images: names, sizes and labels now, and pixels only when asked for."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import xarray as xr

from workbench.flow import Choice, Field, File, InputError, Kind, dataset_with, progress, step
from workbench.io.images import IMAGE_SUFFIXES, as_image, preview, shrink
from workbench.io.labels import Match, best_match, folder_labels, table_labels
from workbench.io.names import unique_names
from workbench.io.pixels import decode_pixels, image_size
from workbench.io.reading import naming
from workbench.io.sources import Entry, list_entries
from workbench.io.tables import TABLE_SUFFIXES, parse_table, read_table

_COORDINATES = ("sample", "path", "member", "width", "height", "digest")
_PAPERWORK = ("readme", "license", "licence")
_TABLES_TRIED = 20
_Chosen = tuple[str, xr.Dataset, Match]


def _as_images(value: Any) -> xr.Dataset:
    """A collection, from one that was read, a single image of one, or the paths to read."""
    if isinstance(value, str | Path | list):
        return read_images(value)
    images = dataset_with(*_COORDINATES, called="images from read_images")(value)
    if "sample" not in images.dims:
        images = xr.concat([images], "sample", coords="all", data_vars="all")
    return images


Images = Annotated[xr.Dataset, Kind("images", _as_images)]


@step
def read_images(
    source: Annotated[
        str | Path | list[str | Path], File(suffixes=(*IMAGE_SUFFIXES, ".zip", *TABLE_SUFFIXES), folder=True)
    ],
    labels: Annotated[str | Path | None, File(suffixes=TABLE_SUFFIXES)] = None,
) -> Images:
    """The images of a folder, a zip or a list of files, along `sample`. The variables are their labels.

    Labels come from the table `labels`, or else from the one table among the files that names
    the images, or else from class folders. The attributes list whatever did not match or open.
    """
    sources = [Path(path) for path in (source if isinstance(source, list) else [source]) if path]
    if not sources:
        raise InputError("choose a folder, a zip or some image files")
    folder, entries = list_entries(sources)
    entries = [entry for entry in entries if not _is_paperwork(entry.name)]
    images, skipped = _survey([entry for entry in entries if entry.name.lower().endswith(IMAGE_SUFFIXES)])
    if not images.sizes["sample"]:
        called = ", ".join(path.name for path in sources[:3])
        if skipped:
            raise InputError(skipped[0] if skipped[0].startswith(called) else f"{called}: {skipped[0]}")
        raise InputError(f"{called}: no images were found ({' '.join(IMAGE_SUFFIXES)})")
    names = sample_names(images)
    tables = [entry for entry in entries if entry.name.lower().endswith(TABLE_SUFFIXES)]
    chosen = (
        _given_table(Path(labels), names, folder) if labels else _found_table(tables, names, folder, skipped)
    )
    skipped += [
        f"{entry.name}: it is not named as an image"
        for entry in entries
        if not entry.name.lower().endswith(IMAGE_SUFFIXES + TABLE_SUFFIXES)
    ]
    return _labelled(images, chosen).assign_attrs(skipped_files=skipped)


def _is_paperwork(name: str) -> bool:
    return name.rpartition("/")[2].lower().removesuffix(".txt").removesuffix(".md") in _PAPERWORK


def sample_names(images: xr.Dataset) -> list[str]:
    return [str(name) for name in np.atleast_1d(images["sample"].values)]


@step
def pick_image(images: Images, sample: Annotated[str, Choice("images", sample_names)] = "") -> Field:
    """One image of a collection, by its name. With no name, the first."""
    names = sample_names(images)
    if sample and sample not in names:
        raise InputError(f"there is no image {sample!r}; the names are like {', '.join(names[:3])}")
    return load_image(images, names.index(sample) if sample else 0)


def load_image(images: xr.Dataset, index: int, longest: int | None = None) -> xr.DataArray:
    """The image at position `index`, as `read_image` gives it, shrunk to `longest` pixels if it is larger."""
    name, pixels = _load(images, index, longest)
    return as_image(pixels if longest is None else shrink(pixels, longest), name)


def thumbnail(images: xr.Dataset, index: int, size: int = 160) -> bytes:
    """A JPEG of the image at position `index`, at most `size` pixels on its longer side."""
    return preview(_load(images, index, size)[1], size)


def _load(images: xr.Dataset, index: int, longest: int | None) -> tuple[str, np.ndarray]:
    count = images.variables["sample"].size
    if not -count <= index < count:
        raise InputError(f"there is no image number {index} in a collection of {count}")
    name, path, member, digest = (_cell(images, key, index) for key in ("sample", "path", "member", "digest"))
    with naming(name):
        try:
            content = Entry(name, path, member).read()
        except FileNotFoundError:
            raise InputError("the file was moved or deleted; read the images again") from None
        if _digest(content) != digest:
            raise InputError("the file has changed; read the images again")
        return name, decode_pixels(content, longest)


def _cell(images: xr.Dataset, name: str, index: int) -> str:
    # Index first: `.values` of a text index would copy every name for each image.
    variable = images.variables[name]
    return str((variable[index] if variable.ndim else variable).values)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _survey(entries: list[Entry]) -> tuple[xr.Dataset, list[str]]:
    """The coordinates of the images that open, and a complaint for each of the others."""
    for name, count in Counter(entry.name for entry in entries).items():
        if count > 1:
            raise InputError(f"{name}: {count} files have this name; rename all but one")
    rows, skipped = [], []
    for entry in progress.track(entries, "Reading images"):
        try:
            with naming(entry.name):
                content = entry.read()
                rows.append((*entry, *image_size(content), _digest(content)))
        except InputError as error:
            skipped.append(str(error))
    coords: dict[str, Any] = {}
    for place, name in enumerate(_COORDINATES):
        values = [row[place] for row in rows]
        if name in ("width", "height"):
            coords[name] = ("sample", np.array(values), {"long_name": f"Image {name}", "units": "px"})
        else:
            coords[name] = ("sample", np.array(values, object))
    return xr.Dataset(coords=coords), skipped


def _given_table(path: Path, names: list[str], folder: str) -> _Chosen:
    table = read_table(path)
    if match := best_match(names, table, folder):
        return path.name, table, match
    first = next(iter(table.values())).values[0]
    raise InputError(
        f"{path.name}: no column names the images; it starts with '{first}', and they with '{names[0]}'"
    )


def _found_table(entries: list[Entry], names: list[str], folder: str, skipped: list[str]) -> _Chosen | None:
    """The only table that names the images. Why any other was passed over is added to `skipped`."""
    # Some datasets have a text file for every image. A table of labels sits above those.
    entries = sorted(entries, key=lambda entry: (entry.name.count("/"), entry.name.endswith(".txt")))
    skipped += [f"{entry.name}: it is one of too many tables to try" for entry in entries[_TABLES_TRIED:]]
    found = []
    for entry in entries[:_TABLES_TRIED]:
        try:
            with naming(entry.name):
                table = parse_table(entry.read())
        except InputError as error:
            # Carrying on without a file that says it holds the labels would hide its fault.
            if len(entries) == 1 and "label" in entry.name.rpartition("/")[2].lower():
                raise
            skipped.append(str(error))
            continue
        match = best_match(names, table, folder)
        if match and 2 * match.named >= min(len(names), table.sizes["row"]) and len(table) > 1:
            found.append((entry.name, table, match))
        else:
            skipped.append(f"{entry.name}: it does not name the images and give them labels")
    if len(found) > 1:
        skipped += [f"{name}: several tables name the images; choose one as the labels" for name, *_ in found]
    return found[0] if len(found) == 1 else None


def _labelled(images: xr.Dataset, chosen: _Chosen | None) -> xr.Dataset:
    names = sample_names(images)
    variables = folder_labels(names)
    labelled = variables["label"].values != "" if "label" in variables else np.ones(len(names), bool)
    file, unmatched = "", []
    if chosen:
        file, table, match = chosen
        with naming(file):
            columns = table_labels(names, table, match)
        if columns:
            if any(name.casefold() == "label" for name in columns):
                variables.pop("label", None)
            labelled = np.isin(np.arange(len(names)), list(match.rows))
        variables = columns | {name: values for name, values in variables.items() if name not in columns}
        unmatched = match.unmatched
    titles = unique_names([f"{name}_label" if name in _COORDINATES else name for name in variables])
    return images.assign(dict(zip(titles, variables.values(), strict=True))).assign_attrs(
        labels_file=file,
        unlabelled_images=[name for name, has_label in zip(names, labelled, strict=True) if not has_label],
        unmatched_labels=unmatched,
    )
