"""How a running step reports progress and partial results, and learns that it should stop.

A step calls these functions and knows nothing of who listens. Called directly, they do nothing.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Update:
    activity: str
    done: int
    total: int
    partial: Any = None


class Listener(Protocol):
    def report(self, update: Update) -> None: ...
    def stopping(self) -> bool: ...


class Stopped(Exception):
    """A step ended early on request.

    If part of the work stands, `result` holds it and `settings` are those that would reproduce it.
    """

    def __init__(self, result: Any = None, **settings: Any) -> None:
        super().__init__("stopped")
        self.result = result
        self.settings = settings


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_earlier: ContextVar[Any] = ContextVar("earlier", default=None)


@contextmanager
def _holding(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def reporting_to(listener: Listener) -> Any:
    """A context in which steps report to `listener`."""
    return _holding(_listener, listener)


def resuming_from(result: Any) -> Any:
    """A context in which `earlier_result()` gives `result`."""
    return _holding(_earlier, result)


def earlier_result() -> Any:
    """What this step returned for a smaller value of its `resumes` setting, or None."""
    return _earlier.get()


def report(activity: str, done: int, total: int, partial: Any = None) -> None:
    if listener := _listener.get():
        listener.report(Update(activity, done, total, partial))


def stopping() -> bool:
    listener = _listener.get()
    return listener is not None and listener.stopping()


def track(items: Collection[Item], activity: str) -> Iterator[Item]:
    """Yield the items, report each one, and raise Stopped on request."""
    for done, item in enumerate(items):
        if stopping():
            raise Stopped
        report(activity, done, len(items))
        yield item
