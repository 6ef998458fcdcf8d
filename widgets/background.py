"""Runs work off the page's thread, and brings the outcome back to it."""

import asyncio
import concurrent.futures
import contextlib
import functools
import logging
import threading
from collections.abc import Callable
from typing import Any

import panel as pn
from panel.io.state import set_curdoc

from workbench.flow import InputError
from workbench.flow.jobs import Job
from workbench.flow.progress import Stopped

WATCH_SECONDS = 0.2

log = logging.getLogger(__name__)

Action = Callable[[], None]


def explain(error: BaseException) -> str:
    """What to tell a person. Anything but an InputError is our fault, and is logged in full."""
    if isinstance(error, InputError):
        return str(error)
    log.error("A step or a view failed", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). The log has the details."


def page_scheduler() -> Callable[[Action], object] | None:
    """A function by which any thread can run an action on the page's own thread.

    A plain script has no event loop to come back to, and gets None.
    """
    document = pn.state.curdoc
    if document is not None and document.session_context:

        def batched(action: Action) -> None:
            with set_curdoc(document), pn.io.hold(document):
                action()

        def schedule(action: Action) -> None:
            # A closed tab's document has been taken apart, and there is nothing left to draw on.
            with contextlib.suppress(AttributeError, RuntimeError):
                document.add_next_tick_callback(functools.partial(batched, action))

        return schedule
    try:
        return asyncio.get_running_loop().call_soon_threadsafe
    except RuntimeError:
        return None


class Background:
    """One job in flight. While it runs, only the newest request is kept, to run next.

    `watch` is called several times a second with a job that is still running, and `fail` with a message.
    """

    def __init__(self, fail: Callable[[str], None], watch: Callable[[Job], None] = lambda job: None) -> None:
        self.job: Job | None = None
        self._fail, self._watch = fail, watch
        self._next: Action | None = None
        self._lock = threading.RLock()

    def request(self, work: Callable[[], Any], show: Callable[[Any], None]) -> None:
        schedule = page_scheduler()
        with self._lock:
            if self.job:
                self._next = functools.partial(self.request, work, show)
                return
            job = self.job = Job(work)
        if schedule:
            threading.Thread(target=self._follow, args=(job, show, schedule), daemon=True).start()
        else:
            self._finish(job, show)

    def stop(self) -> None:
        if job := self.job:
            job.stop()

    def _follow(self, job: Job, show: Callable[[Any], None], schedule: Callable[[Action], object]) -> None:
        # A busy page gets one update at a time, and so never a backlog.
        free = threading.Semaphore()

        def watch() -> None:
            free.release()
            if self.job is job:
                self._watch(job)

        while not concurrent.futures.wait([job.future], WATCH_SECONDS).done:
            # A long job that has been overtaken gives way. A quick one is shown, so dragging feels live.
            if self._next:
                job.stop()
            if free.acquire(blocking=False):
                schedule(watch)
        schedule(functools.partial(self._finish, job, show))

    def _finish(self, job: Job, show: Callable[[Any], None]) -> None:
        try:
            show(job.future.result())
        except Stopped:
            pass
        except Exception as error:
            self._fail(explain(error))
        with self._lock:
            self.job, following, self._next = None, self._next, None
        if following:
            following()
