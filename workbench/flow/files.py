"""Where the project keeps things, and how it writes them without ever leaving half a file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

SAMPLES = Path(__file__).resolve().parents[2] / "sample_data"


def cache_folder() -> Path:
    """Compiled code and results of sample data live here. It is safe to delete."""
    return Path(os.environ.get("NEUROSERVO_CACHE") or platformdirs.user_cache_dir("neuroservo"))


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block finishes."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # The suffix stays, because some writers choose their format by it.
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
