"""The files in a folder, a zip or a list, and how to fetch any one of them again later."""

import functools
import io
import itertools
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from workbench.flow import InputError
from workbench.io.reading import check_size, decoding, naming, read_bytes

MAX_FILES = 500_000
MAX_ZIP_BYTES = 50 * 2**30
_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "__pycache__"}
_UTF8_FLAG = 0x800


class Entry(NamedTuple):
    """A file as people name it, where it is on disk, and which member it is if that is a zip."""

    name: str
    path: str
    member: str = ""

    def read(self) -> bytes:
        if not self.member:
            return read_bytes(Path(self.path))
        archive = _open_zip(Path(self.path))
        if self.member not in archive.NameToInfo:
            raise FileNotFoundError(self.member)
        info = archive.getinfo(self.member)
        check_size(info.file_size)
        if info.flag_bits & 1:
            raise InputError("the zip has a password; unpack it, or zip it again without one")
        with decoding("a zip that can be unpacked"), archive.open(info) as member:
            return member.read(info.file_size)


def list_entries(sources: list[Path]) -> tuple[str, list[Entry]]:
    """The deepest folder that holds every file, and the files, named from there and in natural order."""
    entries: dict[tuple[str, str], Entry] = {}
    for source in sources:
        with naming(source.name):
            # Unlike `resolve`, this leaves a link its own name.
            for entry in _entries(Path(os.path.abspath(source))):  # noqa: PTH100
                entries[entry.path, entry.member] = entry
                if len(entries) > MAX_FILES:
                    raise InputError(f"it holds more than the limit of {MAX_FILES:,} files")
    paths = [entry.name for entry in entries.values()]
    names = without_shared_folders(paths)
    folder = PurePosixPath(paths[0].removesuffix(names[0])).name if paths else ""
    named = [entry._replace(name=name) for entry, name in zip(entries.values(), names, strict=True)]
    return folder, sorted(named, key=lambda entry: (natural_order(entry.name), entry.name))


def shared_depth(folders: list[list[str]]) -> int:
    """How many folders, from the top, all the paths have in common."""
    return len(list(itertools.takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))


def without_shared_folders(names: list[str]) -> list[str]:
    shared = shared_depth([name.split("/")[:-1] for name in names])
    return [name.split("/", shared)[-1] for name in names]


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts photo_2 before photo_10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _entries(source: Path) -> Iterator[Entry]:
    source.stat()
    if source.is_dir():
        yield from _folder_entries(source, frozenset())
    elif source.suffix.lower() == ".zip":
        yield from _zip_entries(source)
    else:
        yield Entry(_tidy(source.as_posix()), str(source))


def _folder_entries(folder: Path, above: frozenset[Path]) -> Iterator[Entry]:
    real = folder.resolve()
    if real in above:  # A link that leads back up.
        return
    for path in folder.iterdir():
        if _is_clutter(path.name):
            continue
        if path.is_dir():
            yield from _folder_entries(path, above | {real})
        else:
            yield Entry(_tidy(path.as_posix()), str(path))


def _zip_entries(path: Path) -> Iterator[Entry]:
    members = _open_zip(path).infolist()
    size = sum(info.file_size for info in members)
    if size > MAX_ZIP_BYTES:
        raise InputError(f"it unpacks to {size / 2**30:.0f} GB; the limit is {MAX_ZIP_BYTES // 2**30} GB")
    for info in members:
        name = _member_name(info).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in ("", ".", "..")]
        if parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
            yield Entry(_tidy("/".join([path.with_suffix("").as_posix(), *parts])), str(path), info.filename)


def _member_name(info: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without the flag that says so; other names are code page 437."""
    if info.flag_bits & _UTF8_FLAG:
        return info.filename
    try:
        return info.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return info.filename


def _tidy(name: str) -> str:
    """macOS stores é as two characters, and tables hold it as one."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _is_clutter(part: str) -> bool:
    return part.startswith((".", "~$")) or part.casefold() in _CLUTTER


def _open_zip(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _zip_directory(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=8)
def _zip_directory(path: Path, modified: int, size: int) -> zipfile.ZipFile:
    """Parsing a long directory costs far more than reading one member, so it is done once."""
    with decoding("a zip"):
        return zipfile.ZipFile(_Unheld(path, size))


class _Unheld(io.RawIOBase):
    """A file that is open only during a read. Windows cannot replace or delete one that is held."""

    def __init__(self, path: Path, size: int) -> None:
        self.path, self.size, self.position = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self.position, self.size)[whence]
        if position < 0:
            raise OSError("the file is too short")
        self.position = position
        return position

    def read(self, size: int = -1) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.position)
            content = file.read(size)
        self.position += len(content)
        return content
