"""Start, stop and continue for a slow step."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from widgets.background import Background
from widgets.state import State
from widgets.status import Progress
from workbench.flow.evaluation import Evaluation
from workbench.flow.jobs import Job
from workbench.flow.progress import Stopped


class RunButtons:
    """`partial` receives the step's partial results, and `fail` a message, or "" when a run starts.

    `lock` is told when the settings must hold still: a stop writes its epochs into the ones that ran.
    """

    def __init__(
        self,
        state: State,
        node: str,
        partial: Callable[[Any], None],
        fail: Callable[[str], None],
        lock: Callable[[bool], None],
    ) -> None:
        self.state, self.node, self._partial, self._fail, self._lock = state, node, partial, fail, lock
        self.resumes = state.flow.node(node).step.resumes
        self.verb = "Train" if self.resumes == "epochs" else "Run"
        self.background = Background(self._failed, self._watch)
        self.progress = Progress()
        self._planned = 0
        self._ready = self._running = False
        self.start = pmui.Button(label=self.verb, on_click=lambda _: self.run())
        self.stop = pmui.Button(label="Stop", variant="outlined", on_click=lambda _: self.background.stop())
        self.more = pmui.Button(
            label="Continue",
            variant="outlined",
            visible=bool(self.resumes),
            on_click=lambda _: self.carry_on(),
        )
        self.progress.panel.align = "center"
        self.panel = pn.Row(
            self.start, self.stop, self.more, self.progress.panel, sizing_mode="stretch_width"
        )
        self._enable()

    def show_ready(self, ready: bool) -> None:
        """Say whether the result for the current settings exists."""
        self._ready = ready
        self._enable()

    def _enable(self) -> None:
        self.start.disabled = self._running or self._ready
        self._lock(self._running)
        self.stop.disabled = not self._running
        self.more.disabled = self._running or not self._ready

    def run(self) -> None:
        if self._running:
            return
        self._running = True
        self._enable()
        self._fail("")
        evaluation = self.state.evaluation()
        self.background.request(lambda: self._work(evaluation), self._finished)

    def carry_on(self) -> None:
        """Go on to where a stopped run was heading, or else as far again as the lesson's first run."""
        address = f"{self.node}.{self.resumes}"
        reached = self.state.flow.value(address)
        further = self._planned if self._planned > reached else reached + self.state.initial.value(address)
        limit = self.state.flow.node(self.node).step.setting(str(self.resumes)).setting.high
        self.state.change({address: min(further, limit or further)})
        self.run()

    def _work(self, evaluation: Evaluation) -> dict[str, Any]:
        """The settings at which a stop left the step, or none if it ran to its end."""
        try:
            evaluation.result(self.node)
        except Stopped as stop:
            return stop.settings
        return {}

    def _watch(self, job: Job) -> None:
        self.progress.show(job)
        if job.update and job.update.partial is not None:
            self._partial(job.update.partial)

    def _end(self) -> None:
        self._running = False
        self._enable()
        self.progress.hide()

    def _finished(self, reached: dict[str, Any]) -> None:
        self._end()
        self._planned = self.state.flow.value(next(iter(reached))) if reached else 0
        self.state.change(reached)

    def _failed(self, message: str) -> None:
        self._end()
        self._fail(message)
