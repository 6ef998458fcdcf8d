"""One person's folder of uploads, models and cached results."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from workbench.flow.cache import MEMORY_BYTES, Cache, MemoryCache
from workbench.flow.errors import InputError
from workbench.flow.files import SAMPLES, atomic, cache_folder

SAMPLE_PREFIX = "samples:"

# One bound for the whole process. Its keys hold each cache's folder, so workspaces stay apart.
_memory = MemoryCache(MEMORY_BYTES)


def safe_name(name: str) -> str:
    """A file name that every system accepts, with no folder in it."""
    cleaned = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
    if not cleaned or len(cleaned.encode()) > 240:
        raise InputError(f"{name[:60]!r} cannot be used as a file name")
    return cleaned


class Workspace:
    """Flows name files relative to `root`, or as `samples:NAME` for the bundled data.

    A `confined` workspace, which is what a server uses, refuses every other path.
    """

    def __init__(self, root: str | Path | None = None, confined: bool = False) -> None:
        chosen = root or os.environ.get("NEUROSERVO_WORKSPACE") or "~/neuroservo"
        self.root = Path(chosen).expanduser().resolve()
        self.confined = confined
        self.cache = Cache(self.root / ".cache", _memory)
        self.shared_cache = Cache(cache_folder() / "results", _memory)

    def resolve(self, name: str | Path) -> Path:
        name = str(name)
        bundled = name.startswith(SAMPLE_PREFIX)
        base = SAMPLES if bundled else self.root
        path = (base / name.removeprefix(SAMPLE_PREFIX)).resolve()
        if (bundled or self.confined) and not path.is_relative_to(base):
            raise InputError(f"{name} lies outside the workspace")
        if not path.exists():
            raise InputError(f"{name} was not found in {base}")
        return path

    def store_upload(self, files: Sequence[tuple[str, bytes]]) -> str:
        """Keep files that arrived together, and return the name by which a flow finds them.

        The folder is named after the content, so a new upload never replaces an earlier one.
        """
        content = hashlib.sha256()
        for name, data in sorted(files):
            content.update(f"{name}{len(data)}".encode())
            content.update(data)
        folder = Path("uploads") / content.hexdigest()[:12]
        names = [safe_name(name) for name, _ in files]
        if len({name.casefold() for name in names}) < len(names):
            raise InputError("two of these files have the same name; put their folders in a zip instead")
        for name, (_, data) in zip(names, files, strict=True):
            with atomic(self.root / folder / name) as scratch:
                scratch.write_bytes(data)
        return (folder / names[0] if len(names) == 1 else folder).as_posix()

    def uploads(self, suffixes: tuple[str, ...], folders: bool) -> list[str]:
        """Earlier uploads that a file setting could use, the newest first."""
        found = []
        for folder in sorted(self.root.glob("uploads/*/"), key=lambda path: -path.stat().st_mtime):
            files = list(folder.glob("[!.]*"))
            if any(not suffixes or file.suffix.lower() in suffixes for file in files):
                found += files if len(files) == 1 else [folder] if folders else []
        return [path.relative_to(self.root).as_posix() for path in found]
