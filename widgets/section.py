"""One section of a lesson, alive: its controls change the flow, and its views follow."""

import copy
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import panel as pn

from widgets.background import Background
from widgets.control_panel import ControlPanel
from widgets.downloads import Downloads
from widgets.layout import Root, wrapping
from widgets.run_buttons import RunButtons
from widgets.state import State
from widgets.status import Note, Progress
from widgets.views import Context, build_view
from workbench.course import Section
from workbench.flow import InputError
from workbench.flow.choices import choice_options
from workbench.flow.evaluation import Evaluation, Waiting


@dataclass
class _Outcome:
    """What one pass over the flow found. It is made off the page's thread, and then drawn on it."""

    options: dict[str, list[str]]
    results: dict[str, Any] = field(default_factory=dict)
    drawings: dict[int, tuple[Any, Any]] = field(default_factory=dict)
    problem: str = ""
    waiting: bool = False


class SectionWidget(pn.viewable.Viewer):
    """In a notebook, `settings`, `results` and `selection` say what is on screen now."""

    def __init__(self, section: Section, state: State) -> None:
        super().__init__()
        self.section, self.state = section, state
        self.shown = False
        self._problem, self._refusal, self._hint = Note("problem"), Note("problem"), Note("hint")
        self._progress = Progress()
        self._background = Background(self._failed, self._progress.show)
        self.controls = ControlPanel(section.controls, section.more, state, self._refusal.say, self._progress)
        context = partial(Context, state, fail=self._refusal.say)
        self.views = [build_view(spec, context(spec.inputs)) for spec in section.views]
        self._drawn: dict[int, Any] = {}
        self.buttons = (
            RunButtons(state, section.run, self._partial, self._refusal.say, self.controls.lock)
            if section.run
            else None
        )
        if self.buttons:
            self.buttons.panel.append(self._progress.panel)
        self._downloads = [Downloads(node, self._kind(node), self._refusal.say) for node in section.downloads]
        # A view joins the page once it has something to show, so the browser builds each plot just once.
        self._slots = [pn.Column(sizing_mode="stretch_width") for _ in self.views]
        self.panel = Root(
            self.controls.panel,
            self.buttons.panel if self.buttons else self._progress.panel,
            self._refusal,
            self._problem,
            self._hint,
            *self._slots,
            wrapping(*(download.panel for download in self._downloads)),
            sizing_mode="stretch_width",
        )
        state.listeners.append(self.refresh)

    def __panel__(self) -> pn.viewable.Viewable:
        return self.panel

    def _kind(self, node: str) -> str:
        output = self.state.flow.node(node).step.output
        return output.name if output else ""

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each control, by `node.setting`."""
        return {address: self.state.flow.value(address) for address in self.controls.controls}

    @property
    def results(self) -> dict[str, Any]:
        """A copy of each result that the section shows. A model is absent until it has been trained."""
        evaluation, results = self.state.evaluation(), {}
        for node in self.section.nodes:
            try:
                results[node] = copy.deepcopy(evaluation.result(node, slow=False))
            except Waiting:
                continue
        return results

    @property
    def selection(self) -> dict[str, Any]:
        """What has been clicked in the views: samples, a pixel, a cell or a time."""
        return {name: value for view in self.views for name, value in view.selection.items()}

    def set(self, changes: dict[str, Any]) -> None:
        """Change settings as if their controls had been moved: `set({"local.window": 31})`."""
        self.state.change(changes)

    def refresh(self) -> None:
        if self.shown:
            self.controls.show()
            for view in self.views:
                view.follow_settings()
            self._background.request(partial(self._compute, self.state.evaluation()), self._show)

    def refresh_now(self) -> None:
        """Compute and draw before returning, and follow every change from then on."""
        self.shown = True
        self._show(self._compute(self.state.evaluation()))

    def close(self) -> None:
        """Stop whatever is running, since nobody is left to see it."""
        self.shown = False
        self.state.listeners.remove(self.refresh)
        self._background.stop()
        if self.buttons:
            self.buttons.background.stop()

    def _compute(self, evaluation: Evaluation) -> _Outcome:
        outcome = _Outcome(choice_options(evaluation, self.controls.controls))
        for node in self.section.nodes:
            try:
                outcome.results[node] = evaluation.result(node, slow=False)
            except Waiting:
                outcome.waiting = True
            except InputError as error:
                outcome.problem = outcome.problem or str(error)
        for index, (spec, view) in enumerate(zip(self.section.views, self.views, strict=True)):
            if all(node in outcome.results for node in spec.inputs.values()):
                keys = [evaluation.key(node) for node in spec.inputs.values()]
                inputs = {role: outcome.results[node] for role, node in spec.inputs.items()}
                outcome.drawings[index] = (
                    keys,
                    None if keys == self._drawn.get(index) else view.prepare(**inputs),
                )
        return outcome

    def _show(self, outcome: _Outcome) -> None:
        self._progress.hide()
        self._problem.say(outcome.problem)
        if outcome.problem:
            self.controls.unfold()
        self._hint.say(self._waiting_words() if outcome.waiting and not outcome.problem else "")
        self.controls.show(outcome.options)
        for index, view in enumerate(self.views):
            if index in outcome.drawings and outcome.drawings[index][0] != self._drawn.get(index):
                keys, drawing = outcome.drawings[index]
                view.draw(drawing)
                self._drawn[index] = keys
            view.fade(index not in outcome.drawings and not view.live)
            if not self._slots[index] and (index in self._drawn or view.live):
                view.panel.css_classes = ["view"]
                self._slots[index].append(view.panel)
        for download in self._downloads:
            download.offer(outcome.results.get(download.node))
        if self.buttons:
            self.buttons.show_ready(self.buttons.node in outcome.results)
        pn.io.push_notebook(self.panel)

    def _waiting_words(self) -> str:
        if self.buttons:
            return "These settings have not been trained yet. Press Train." if self._drawn else ""
        return "Nothing has been trained with the current settings. Go back and press Train."

    def _partial(self, partial_result: Any) -> None:
        self._hint.say("")
        for index, (spec, view) in enumerate(zip(self.section.views, self.views, strict=True)):
            if view.live and self.section.run in spec.inputs.values():
                view.draw(view.prepare(**dict.fromkeys(spec.inputs, partial_result)))
                self._drawn.pop(index, None)
        pn.io.push_notebook(self.panel)

    def _failed(self, message: str) -> None:
        self._progress.hide()
        self._problem.say(message)
