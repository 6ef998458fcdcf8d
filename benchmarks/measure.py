"""What every benchmark shares. A benchmark is a module whose `run()` yields rows."""

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def median_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    """The median time of `work`, after one call that warms it up."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def reference_data() -> Path | None:
    folder = os.environ.get("NEUROSERVO_REFERENCE_DATA")
    return Path(folder) if folder else None
