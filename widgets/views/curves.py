"""Training curves that grow as a model learns, over those of earlier runs."""

from typing import Any

import panel as pn
import panel_material_ui as pmui
import xarray as xr
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, Legend, LegendItem

from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.plots import COLOURS, cell_text, line_data, pane, plain, plot

MOST_RUNS = 6
DASHES = {"loss": "solid", "validation_loss": "dashed"}


class Curves:
    """A figure of `loss` and `validation_loss` over `epoch`, for the latest few runs.

    A history's `attrs["settings"]` tells runs apart, and the legend shows where they differ.
    """

    def __init__(self) -> None:
        self.runs: list[xr.Dataset] = []
        title = "Loss on the training data (solid) and the validation data (dashed)"
        self.figure = plot(
            title, "Epoch", "Loss", y_axis_type="log", frame_height=260, sizing_mode="stretch_width"
        )
        self.sources = [
            {name: ColumnDataSource({"x": [], "y": []}) for name in DASHES} for _ in range(MOST_RUNS)
        ]
        self.items = []
        for colour, sources in zip(COLOURS, self.sources, strict=False):
            lines = [
                self.figure.line(source=source, color=colour, line_width=2, line_dash=DASHES[name], name=name)
                for name, source in sources.items()
            ]
            self.items.append(LegendItem(label=value(""), renderers=lines[:1], visible=False))
        self.figure.add_layout(Legend(items=self.items, location="top_left", spacing=0, padding=0), "below")

    def show(self, history: xr.Dataset) -> None:
        """Add a run, or replace the one that it continues."""
        settings = [run.attrs.get("settings") for run in self.runs]
        if history.attrs.get("settings") in settings:
            slot = settings.index(history.attrs.get("settings"))
            self.runs[slot] = history
            self._redraw([slot])
        else:
            self.runs = [*self.runs[1 - MOST_RUNS :], history]
            self._redraw(range(MOST_RUNS))

    def keep_latest(self) -> None:
        self.runs = self.runs[-1:]
        self._redraw(range(MOST_RUNS))

    def _redraw(self, slots: Any) -> None:
        for slot in slots:
            run = self.runs[slot] if slot < len(self.runs) else xr.Dataset()
            for name, source in self.sources[slot].items():
                source.data = (
                    line_data(run["epoch"].values, run[name].values) if name in run else {"x": [], "y": []}
                )
            self.items[slot].update(label=value(self._label(slot)), visible=slot < len(self.runs))

    def _label(self, slot: int) -> str:
        every = [run.attrs.get("settings", {}) for run in self.runs]
        own = every[slot] if slot < len(every) else {}
        differing = [name for name in own if any(other.get(name) != own[name] for other in every)]
        details = ", ".join(f"{name.replace('_', ' ')} {cell_text(own[name])}" for name in differing)
        return plain(f"Run {slot + 1}: {details}"[:150].removesuffix(": "))


def latest_losses(history: xr.Dataset) -> str:
    losses = [
        f"{name.replace('_', ' ')} {float(history[name][-1]):.4g}" for name in DASHES if name in history
    ]
    return f"After {history.sizes['epoch']} epochs: {', '.join(losses)}."


class CurvesView(View):
    live = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.curves, self.note = Curves(), Note()
        self.forget = pmui.Button(label="Clear earlier runs", variant="text", size="small", visible=False)
        self.forget.on_click(self._forget)
        self.note.say("Press Train, and the curves will appear here.")
        figure = pane(self.curves.figure)
        self.panel[:] = [figure, pn.Row(self.note, self.forget, sizing_mode="stretch_width")]

    def prepare(self, history: xr.Dataset) -> Any:
        curves = [name for name in DASHES if name in history]
        return history[curves]

    def draw(self, prepared: Any) -> None:
        self.curves.show(prepared)
        self.forget.visible = len(self.curves.runs) > 1
        self.note.say(f"{latest_losses(prepared)} {prepared.attrs.get('summary', '')}")

    def _forget(self, _: Any) -> None:
        self.curves.keep_latest()
        self.forget.visible = False
        pn.io.push_notebook(self.panel)
