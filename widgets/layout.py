"""Pieces of layout that Panel lacks."""

import os
from collections.abc import Callable
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent


def wrapping(*items: Any) -> pn.Column:
    """A row that wraps.

    Plots added to a FlexBox later would miss the dark theme, and a Row insists on the sum of its widths.
    """
    styles = {"flex-flow": "row wrap", "align-items": "flex-start"}
    return pn.Column(*items, styles=styles, sizing_mode="stretch_width")


class Root(pn.Column):
    """The outermost layout of a widget.

    Panel 1.9 takes a notebook's style sheets from the internet, although Jupyter serves them too.
    """

    def get_root(self, doc: Any = None, comm: Any = None, preprocess: bool = True) -> Any:
        if comm and "JPY_SESSION_NAME" in os.environ:
            doc.template_variables["dist_url"] = (
                f"{os.environ.get('JUPYTERHUB_SERVICE_PREFIX', '/')}panel_dist/"
            )
        return super().get_root(doc, comm, preprocess)


class Beacon(JSComponent):
    """Calls back once the browser has built the layout around it.

    Bokeh builds new content bit by bit, and loses or trips over changes that arrive meanwhile.
    """

    built = param.Boolean()

    _esm = """
    export function render({ model }) {
      model.on("after_render", () => { model.built = true })
    }
    """

    def __init__(self, callback: Callable[[], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        # Until the page has said that it is loaded, Panel drops the changes that are made for it.
        self.param.watch(lambda _: pn.state.onload(callback), "built")
