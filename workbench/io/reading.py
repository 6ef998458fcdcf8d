"""What every reader shares: bytes, text, and errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.flow import InputError

MAX_FILE_BYTES = 2 * 2**30


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from error.__cause__
    except FileNotFoundError:
        raise InputError(f"{file}: there is no such file") from None
    except OSError as error:
        raise InputError(f"{file}: it cannot be read ({error.strerror or error})") from error


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Report a decoder's failure as bad input. Damaged bytes make decoders raise almost any type."""
    try:
        yield
    except (InputError, FileNotFoundError):
        raise
    except Exception as error:
        raise InputError(f"it is damaged, or is not {what} ({error})") from error


def check_size(size: int) -> None:
    if size == 0:
        raise InputError("the file is empty")
    if size > MAX_FILE_BYTES:
        raise InputError(f"it holds {size / 2**30:.1f} GB; the limit is {MAX_FILE_BYTES // 2**30} GB a file")


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError("it is a folder, not a file")
    check_size(path.stat().st_size)
    return path.read_bytes()


def decode_text(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # A byte-order mark decides; otherwise the first encoding that fits. Guessing by statistics
    # takes the lone µ of a Windows file for Chinese.
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""


def read_text(path: str | Path) -> str:
    """The text of a UTF-8, UTF-16 or Western Windows file, with its line ends as they are."""
    with naming(Path(path).name):
        return decode_text(read_bytes(Path(path)))
