"""Results by key, within size bounds: all of them in memory, and the costly ones on disk too."""

import contextlib
import logging
import os
import threading
from collections import OrderedDict
from pathlib import Path
from typing import Any

import xarray as xr

from workbench.flow.errors import InputError
from workbench.flow.netcdf import open_netcdf, save_netcdf

MEMORY_BYTES = 2 << 30
DISK_BYTES = 2 << 30
# A result is worth a file if computing it took much longer than reading it back would.
WORTH_SECONDS = 0.5
WORTH_BYTES_PER_SECOND = 10e6

log = logging.getLogger(__name__)


class MemoryCache:
    """Forgets the least recently used values once they pass `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._entries: OrderedDict[Any, tuple[Any, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Any) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Any, value: Any) -> None:
        # The allowance stands for labels and attributes, which `nbytes` leaves out.
        size = getattr(value, "nbytes", 0) + 4096
        with self._lock:
            self._bytes += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self._bytes > self.limit and len(self._entries) > 1:
                self._bytes -= self._entries.popitem(last=False)[1][1]


class Cache:
    def __init__(self, folder: Path, memory: MemoryCache, disk_bytes: int = DISK_BYTES) -> None:
        self.folder = folder
        self.memory = memory
        self.disk_bytes = disk_bytes

    def get(self, key: str) -> Any:
        """The result, or None if it must be computed."""
        path = self.folder / f"{key}.nc"
        value = self.memory.get(path)
        if value is None and path.exists():
            # A damaged or vanishing entry is just a miss.
            with contextlib.suppress(InputError, OSError):
                value = open_netcdf(path)
                self.memory.put(path, value)
                os.utime(path)
        return value

    def put(self, key: str, value: Any, seconds: float) -> None:
        path = self.folder / f"{key}.nc"
        self.memory.put(path, value)
        if not isinstance(value, xr.Dataset | xr.DataArray):
            return
        if seconds >= max(WORTH_SECONDS, value.nbytes / WORTH_BYTES_PER_SECOND):
            try:
                save_netcdf(value, path)
                self._trim()
            except (InputError, OSError) as error:
                log.warning("A result could not be cached on disk: %s", error)

    def _trim(self) -> None:
        entries = [(path.stat(), path) for path in self.folder.glob("[!.]*.nc")]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            total += status.st_size
            if total > self.disk_bytes:
                path.unlink(missing_ok=True)
