"""Live curves in a notebook, for any Keras model."""

import asyncio
import time
from typing import Any

import panel as pn
import panel_material_ui as pmui
import xarray as xr

from widgets.layout import Root
from widgets.status import Note, time_left
from widgets.views.curves import Curves, latest_losses
from widgets.views.plots import pane
from workbench.flow.compiled import load_keras
from workbench.learn import history

REDRAW_SECONDS = 0.2


class LiveCurves(pn.viewable.Viewer):
    """Show it in one cell, and train in the next with `await curves.fit(model, x, y, epochs=100)`.

    `model.fit(..., callbacks=[curves.callback()])` works too. Training the same model again extends its
    curves, and another model gets new ones. `history` holds the latest as a dataset.
    """

    def __init__(self) -> None:
        super().__init__()
        self.history = xr.Dataset()
        self._curves, self._note = Curves(), Note()
        self._logs: dict[int, tuple[Any, dict[str, list[float]]]] = {}
        self._stopping = False
        self._stop = pmui.Button(label="Stop", variant="outlined", disabled=True)
        self._stop.on_click(lambda _: self.stop())
        figure = pane(self._curves.figure)
        self.panel = Root(figure, pn.Row(self._stop, self._note), sizing_mode="stretch_width")

    def __panel__(self) -> pn.viewable.Viewable:
        return self.panel

    def stop(self) -> None:
        self._stopping = True

    async def fit(self, model: Any, *args: Any, **options: Any) -> xr.Dataset:
        """`model.fit` in a thread, which leaves the kernel free to hear the Stop button."""
        options = {"verbose": 0, **options, "callbacks": [*options.get("callbacks", []), self.callback()]}
        try:
            await asyncio.to_thread(model.fit, *args, **options)
        finally:
            # An interrupted cell must not leave its thread training on.
            self.stop()
        return self.history

    def callback(self) -> Any:
        """A Keras callback that feeds these curves."""
        widget = self

        class Feed(load_keras().callbacks.Callback):  # type: ignore[misc]
            def on_train_begin(self, logs: Any = None) -> None:
                self.began = self.drawn = time.monotonic()
                self.finished = 0
                widget._stopping = widget._stop.disabled = False

            def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
                widget._record(self.model, logs)
                self.finished += 1
                self.model.stop_training |= widget._stopping
                if (now := time.monotonic()) - self.drawn > REDRAW_SECONDS:
                    left = (now - self.began) / self.finished * (self.params["epochs"] - epoch - 1)
                    widget._draw(self.model, f" {time_left(left).capitalize()}.")
                    self.drawn = now

            def on_train_end(self, logs: Any = None) -> None:
                widget._stop.disabled = True
                if self.finished:
                    widget._draw(self.model, " Stopped." if widget._stopping else " Finished.")

        return Feed()

    def _record(self, model: Any, logs: dict[str, Any]) -> None:
        # Keeping the model keeps its id from being reused.
        curves = self._logs.setdefault(id(model), (model, {}))[1]
        epochs = len(curves.get("loss", []))
        named = {name.replace("val_", "validation_", 1): value for name, value in logs.items()}
        for name in curves.keys() | named.keys():
            value = named.get(name)
            scalar = isinstance(value, int | float) or getattr(value, "shape", None) == ()
            curves.setdefault(name, [float("nan")] * epochs).append(float(value) if scalar else float("nan"))  # type: ignore[arg-type]

    def _draw(self, model: Any, remark: str) -> None:
        number = list(self._logs).index(id(model)) + 1
        self.history = history(self._logs[id(model)][1]).assign_attrs(
            settings={"model": f"{number} ({model.name})"}
        )
        self._curves.show(self.history)
        self._note.say(latest_losses(self.history) + remark)
        pn.io.push_notebook(self.panel)
