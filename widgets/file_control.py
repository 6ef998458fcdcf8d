"""The control for a file setting: the sample, earlier uploads, and a button for a new one."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import panel as pn
import panel_material_ui as pmui

from widgets.controls import Control
from workbench.flow import File, InputError
from workbench.flow.step import Argument
from workbench.flow.workspace import SAMPLE_PREFIX, Workspace

LARGEST_UPLOAD = 1 << 30
# A message above the websocket's limit drops the page, so files travel in pieces well below it.
CHUNK_BYTES = 1 << 20
NO_FILE = "(none)"


def _caption(name: str) -> str:
    path = PurePosixPath(name)
    if name.startswith(SAMPLE_PREFIX):
        return f"Sample: {PurePosixPath(name.removeprefix(SAMPLE_PREFIX)).name}"
    return "Several files" if path.parent.name == "uploads" else path.name


class FileControl(Control):
    def __init__(
        self,
        argument: Argument,
        value: Any,
        changed: Callable[[Any], None],
        workspace: Workspace,
        fail: Callable[[str], None],
    ) -> None:
        self.workspace, self.initial, self.fail = workspace, value, fail
        self.file = argument.file or File()
        self._uploads = workspace.uploads(self.file.suffixes, self.file.folder)
        super().__init__(argument, value, changed)
        # No `accept` filter: the reader explains what is wrong with a file, and a filter drops it in silence.
        self.upload = pmui.FileInput(
            label="Upload",
            uploaded_label="Upload",
            variant="outlined",
            multiple=self.file.folder,
            chunk_size=CHUNK_BYTES,
            max_total_file_size=LARGEST_UPLOAD,
            align="center",
            margin=(8, 12, 8, 0),
        )
        self.upload.param.watch(self._received, "value")
        self.upload.on_msg(self._heard)
        self._any_bytes = False
        self.panel = pn.Row(self.widget, self.upload, css_classes=[f"file-{argument.name}"])

    def build(self, value: Any) -> Any:
        return pmui.Select(label="File" if self.label == "Path" else self.label, size="small")

    def parameters(self, value: Any) -> dict[str, Any]:
        options: dict[str, str] = {}
        for name in dict.fromkeys(str(name or "") for name in [self.initial, *self._uploads, value]):
            caption = _caption(name) if name else NO_FILE
            options[f"{caption} ({len(options)})" if caption in options else caption] = name
        return {"options": options, "value": str(value or "")}

    def read(self, shown: Any) -> Any:
        return shown or None

    def _heard(self, message: Any) -> None:
        """An empty file is sent as no pieces at all, and so would pass without a word."""
        status = message.data["status"]
        if status == "finished" and not self._any_bytes:
            self.fail("The file that you chose is empty.")
        self._any_bytes = status == "upload_event"

    def _received(self, event: Any) -> None:
        if event.new is None:
            return
        several = isinstance(event.new, list)
        names, contents = (
            (self.upload.filename, event.new) if several else ([self.upload.filename], [event.new])
        )
        self.upload.clear()
        try:
            if sum(map(len, contents)) > LARGEST_UPLOAD:
                raise InputError(f"an upload may hold {LARGEST_UPLOAD >> 20} MB")
            stored = self.workspace.store_upload(list(zip(names, contents, strict=True)))
        except (InputError, OSError) as error:
            self.fail(f"{names[0]} could not be kept: {error}")
            return
        self._uploads = self.workspace.uploads(self.file.suffixes, self.file.folder)
        self.changed(stored)
