"""Two pieces of layout that Panel lacks."""

from collections.abc import Callable
from typing import Any

import panel as pn
from panel.custom import JSComponent


def wrapping(*items: Any) -> pn.Column:
    """A row that wraps.

    Plots added to a FlexBox later would miss the dark theme, and a Row insists on the sum of its widths.
    """
    styles = {"flex-flow": "row wrap", "align-items": "flex-start"}
    return pn.Column(*items, styles=styles, sizing_mode="stretch_width")


class Beacon(JSComponent):
    """Calls back once the browser has built the layout around it.

    Bokeh builds new content bit by bit, and loses or trips over changes that arrive meanwhile.
    """

    _esm = """
    export function render({ model }) {
      model.on("after_render", () => model.send_msg("built"))
    }
    """

    def __init__(self, built: Callable[[], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._built = built

    def _handle_msg(self, data: Any) -> None:
        self._built()
