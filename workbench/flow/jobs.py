"""Work in the background that can be watched and stopped."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from workbench.flow import progress


class Job:
    """Runs `work` in a thread, and listens to the steps that it calls.

    Watchers poll `update`, so a slow page skips updates and never holds the work up.
    """

    def __init__(self, work: Callable[[], Any]) -> None:
        self.future: Future[Any] = Future()
        self.update: progress.Update | None = None
        self.seconds_left: float | None = None
        self._began = time.monotonic(), 0
        self._stop = threading.Event()
        self.future.set_running_or_notify_cancel()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with progress.reporting_to(self):
                self.future.set_result(work())
        except Exception as error:
            self.future.set_exception(error)

    def report(self, update: progress.Update) -> None:
        now = time.monotonic()
        if self.update is None or self.update.activity != update.activity or update.done < self.update.done:
            self._began = now, update.done
        since, done_then = self._began
        finished = update.done - done_then
        self.seconds_left = (now - since) / finished * (update.total - update.done) if finished else None
        self.update = update

    def stop(self) -> None:
        self._stop.set()

    def stopping(self) -> bool:
        return self._stop.is_set()
