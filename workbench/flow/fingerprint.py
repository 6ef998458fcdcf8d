"""Short digests of code, files and values, from which cache keys are made."""

import functools
import hashlib
import importlib.metadata
import os
import pickle
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.flow.step import Step

_LIBRARIES = ("jax", "keras", "numba", "numpy", "pandas", "pillow", "scikit-learn", "scipy", "xarray")


def digest(*parts: Any) -> str:
    """A digest of values whose `repr` says everything about them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def value_digest(value: Any) -> str:
    """A digest of a dataset, array or robot. The pickle is only hashed, and never loaded."""
    return hashlib.sha256(pickle.dumps(value)).hexdigest()[:32]


@functools.cache
def _bundled_code() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    versions = [importlib.metadata.version(library) for library in _LIBRARIES]
    return digest([source.read_bytes() for source in sources], versions)


@functools.cache
def _unique(function: Any) -> str:
    return uuid.uuid4().hex


def code_digest(step: Step) -> str:
    """A step's result depends on the helpers that it calls, so any change to the package counts.

    What somebody's own step calls is unknown, so its results last only as long as its definition.
    """
    return _bundled_code() if step.function.__module__.startswith("workbench.") else _unique(step.function)


def _stamp(path: Path | os.DirEntry[str]) -> tuple[int, int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _stamps(folder: str | Path, seen: set[str]) -> Iterator[tuple[str, tuple[int, int, int]]]:
    """Linked folders count too, as they do for the readers. `seen` ends a loop of links."""
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    # scandir, because this runs at every move of a slider and rglob is several times slower.
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _stamps(entry.path, seen)
            elif entry.is_file():
                yield entry.path, _stamp(entry)


@functools.lru_cache(maxsize=4096)
def _content(path: Path, stamp: tuple[int, int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digest(path: Path) -> str:
    """A file counts by content. A folder, which may not fit in memory, counts by sizes and times."""
    if path.is_dir():
        return digest(path, sorted(_stamps(path, set())))
    return digest(path, _content(path, _stamp(path)))
