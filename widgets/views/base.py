"""What every view has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import panel as pn

from widgets.background import Background
from widgets.state import State


@dataclass(frozen=True)
class Context:
    """The open lesson, the node behind each of the view's roles, and where to report a failure."""

    state: State
    inputs: Mapping[str, str]
    fail: Callable[[str], None]


class View:
    """Plots are built once and then only get new data.

    `prepare` takes the results by role, off the page's thread, and does whatever is slow. `draw` takes
    what it returned. A `live` view also draws partial results, and never goes out of date.
    """

    live = False

    def __init__(self, context: Context) -> None:
        self.context = context
        self.selection: dict[str, Any] = {}
        self.panel = pn.Column(sizing_mode="stretch_width")
        self._background = Background(context.fail)

    def prepare(self, *args: Any, **results: Any) -> Any:
        raise NotImplementedError

    def draw(self, prepared: Any) -> None:
        raise NotImplementedError

    def follow_settings(self) -> None:
        """Called at every change to the flow, for a view that shows a setting."""

    def fade(self, stale: bool) -> None:
        """A picture that no longer matches the settings stays, but fades."""
        self.panel.styles = {"opacity": "0.3", "pointer-events": "none"} if stale else {}

    def later(self, work: Callable[[], Any], show: Callable[[Any], None]) -> None:
        """Answer a click or a zoom without holding up the page."""

        def show_and_push(value: Any) -> None:
            show(value)
            pn.io.push_notebook(self.panel)

        self._background.request(work, show_and_push)
