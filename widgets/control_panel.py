"""A section's controls, kept in step with the flow."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from widgets.background import Background
from widgets.controls import Control, DataMenu, Text, control_class
from widgets.file_control import FileControl
from widgets.layout import wrapping
from widgets.state import State
from widgets.status import Progress
from workbench.flow import InputError
from workbench.flow.choices import outdated_choices

_UNKNOWN = object()


class ControlPanel:
    """The controls in `more` are folded away. `say` shows why a value was refused, or clears that with ""."""

    def __init__(
        self,
        main: Sequence[str],
        more: Sequence[str],
        state: State,
        say: Callable[[str], None],
        progress: Progress,
    ) -> None:
        self.state, self._say, self._progress = state, say, progress
        self.controls = {
            address: self._build(address)
            for address in (*main, *more)
            if address.partition(".")[0] not in state.given
        }
        self._trial = Background(self._refused, progress.show)
        self._untried: dict[str, dict[str, Any]] = {}
        self._on_show = {address: state.flow.value(address) for address in self.controls}
        self.toggle = pmui.Switch(label="More settings", size="small", margin=(8, 12))
        shown, folded = (
            [self.controls[each].panel for each in group if each in self.controls] for group in (main, more)
        )
        rows = wrapping(*shown, *[self.toggle] * bool(folded)), wrapping(*folded)
        for item in (*shown, *folded, self.toggle):
            item.align = "center"
        rows[1].visible = self.toggle
        self.panel = pn.Column(*rows, sizing_mode="stretch_width")

    def unfold(self) -> None:
        """Show every control, since a message may ask for any of them."""
        self.toggle.value = True

    def lock(self, locked: bool) -> None:
        for control in self.controls.values():
            control.widget.disabled = locked

    def _build(self, address: str) -> Control:
        node, setting = self.state.flow.locate(address)
        argument = self.state.flow.node(node).step.setting(setting)
        value, changed = self.state.flow.value(address), partial(self._changed, address)
        if argument.file:
            return FileControl(argument, value, changed, self.state.workspace, self._say)
        return control_class(argument)(argument, value, changed)

    def show(self, options: Mapping[str, list[str]] | None = None) -> None:
        """Bring the controls up to date. One that is being dragged already is, and is left alone."""
        for address, control in self.controls.items():
            value = self.state.flow.value(address)
            offered = (options or {}).get(address)
            if isinstance(control, DataMenu) and offered is not None and tuple(offered) != control.options:
                control.options = tuple(offered)
            elif value == self._on_show[address]:
                continue
            control.show(value)
            self._on_show[address] = value

    def _changed(self, address: str, value: Any) -> None:
        node, argument = address.partition(".")[0], self.controls[address].argument
        try:
            typed = isinstance(self.controls[address], Text)
            self._on_show[address] = value = argument.check(argument.parse(value) if typed else value)
        except InputError as error:
            self._on_show[address] = _UNKNOWN
            self._refused(str(error))
            return
        self._say("")
        if argument.file:
            # An upload has not moved the menu, so redraw it whatever comes of the file.
            self._on_show[address] = _UNKNOWN
            self._untried[node] = self._file_changes(address, value)
        else:
            self.state.change({address: value})
        # A refused file is tried again after each change to its node, since it may only have lacked a unit.
        if changes := self._untried.get(node):
            self._trial.request(partial(self._try, node, changes), partial(self._accept, node, changes))

    def _try(self, node: str, changes: dict[str, Any]) -> dict[str, Any]:
        """Read the file, and find the columns and samples that were chosen in the one before."""
        evaluation = self.state.evaluation(changes)
        evaluation.result(node, slow=False)
        return outdated_choices(evaluation, node)

    def _file_changes(self, address: str, value: Any) -> dict[str, Any]:
        """Optional files, such as labels, belong to the main file, and go when it is replaced."""
        node, setting = self.state.flow.locate(address)
        settings = self.state.flow.node(node).step.settings
        extras = [name for name, argument in settings.items() if argument.file and argument.optional]
        return {f"{node}.{name}": None for name in extras if setting not in extras} | {address: value}

    def _accept(self, node: str, changes: dict[str, Any], resets: dict[str, Any]) -> None:
        """A file enters the flow only once it has been read, so a bad one costs the page nothing."""
        self._progress.hide()
        if self._untried.get(node) is changes:
            del self._untried[node]
        self.state.change(changes | resets)

    def _refused(self, message: str) -> None:
        self._progress.hide()
        self._say(message)
        self.unfold()
        self.show()
