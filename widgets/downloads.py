"""Buttons that hand a result over as a file."""

import base64
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.custom import JSComponent

from widgets.background import Background
from workbench import io
from workbench.flow import InputError
from workbench.labs import surface

# The file passes through the page's memory, where a larger one would fail.
LARGEST_DOWNLOAD = 200 << 20

Writer = Callable[[Any, Path], object]
FORMATS: dict[str, tuple[str, Writer]] = {
    ".nc": ("netCDF", io.save),
    ".csv": ("CSV", io.save),
    ".mat": ("MATLAB", io.save),
}
MODEL_FORMATS: dict[str, tuple[str, Writer]] = {
    ".nc": ("To reopen here (.nc)", io.save),
    ".keras": ("For Keras (.keras)", surface.export_keras),
}


class Saver(JSComponent):
    """Panel's FileDownload ignores a second click for the same bytes, and has no way to report a failure."""

    _esm = """
    export function render({ model }) {
      model.on("msg:custom", ({ name, content }) => {
        const link = document.createElement("a")
        link.href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))]))
        link.download = name
        link.click()
        setTimeout(() => URL.revokeObjectURL(link.href), 60000)
      })
    }
    """

    def hand_over(self, name: str, content: str) -> None:
        self._send_msg({"name": name, "content": content})


def _encoded(result: Any, name: str, write: Writer) -> str:
    too_large = InputError(
        f"{name} passes {LARGEST_DOWNLOAD >> 20} MB; crop the data, or use `neuroservo run`"
    )
    if result.nbytes > LARGEST_DOWNLOAD:
        raise too_large
    # An image collection knows where its files lie on the server, which is nobody else's business.
    result = result.drop_vars(["path", "member"]) if {"path", "member"} <= set(result.coords) else result
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        write(result, path)
        if path.stat().st_size > LARGEST_DOWNLOAD:
            raise too_large
        return base64.b64encode(path.read_bytes()).decode()


class Downloads:
    """One button for each format of a node's result."""

    def __init__(self, node: str, kind: str, fail: Callable[[str], None]) -> None:
        self.node = node
        self._result: Any = None
        self._saver = Saver(width=0, height=0, margin=0)
        formats = MODEL_FORMATS if kind == "model" else FORMATS
        buttons = [self._button(suffix, label, write, fail) for suffix, (label, write) in formats.items()]
        caption = pn.pane.HTML(
            f"Download <b>{node.replace('_', ' ')}</b>", align="center", styles={"font-size": "0.9rem"}
        )
        self.panel = pn.Row(caption, *buttons, self._saver, css_classes=[f"download-{node}"], visible=False)

    def offer(self, result: Any) -> None:
        """Make `result` what the buttons save. None hides them."""
        self._result = result
        self.panel.visible = result is not None

    def _button(self, suffix: str, label: str, write: Writer, fail: Callable[[str], None]) -> Any:
        name = f"{self.node}{suffix}"

        def failed(message: str) -> None:
            button.loading = False
            fail(message)

        def done(content: str) -> None:
            button.loading = False
            self._saver.hand_over(name, content)

        def clicked(_: Any) -> None:
            result, button.loading = self._result, True
            Background(failed).request(lambda: _encoded(result, name, write), done)

        button = pmui.Button(label=label, variant="text", size="small", margin=2, on_click=clicked)
        return button
