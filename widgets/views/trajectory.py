"""A run or a log: its animation, its curves under one time cursor, and its figures of merit."""

from typing import Any

import numpy as np
import panel as pn
import xarray as xr
from bokeh.core.properties import value
from bokeh.events import Tap
from bokeh.models import ColumnDataSource, CustomJS, Legend, LegendItem, Range1d, Span

from widgets.layout import wrapping
from widgets.status import Note
from widgets.views.animation import Animation, scene
from widgets.views.base import Context, View
from widgets.views.plots import COLOURS, GUIDE, Figures, line_data, pane, plain, plot, show_range, with_units
from workbench import dynamics

# The variable that says where each one was meant to be.
WANTED = {"angle": "reference", "platform_angle": "target_angle"}
STYLES: dict[str, dict[str, Any]] = {
    "run": {"line_width": 2},
    "wanted": {"line_width": 1.5, "line_dash": "dashed"},
    "overlay": {"line_width": 6, "line_alpha": 0.25},
}


def for_people(variable: xr.DataArray) -> tuple[np.ndarray, str]:
    """Values and units, with degrees for radians."""
    units = variable.attrs.get("units", "")
    if units.startswith("rad"):
        return np.degrees(variable.values), units.replace("rad", "°")
    return variable.values, units


class _Series:
    """One variable over time, in a colour for each joint or axis and in each of the `STYLES`."""

    def __init__(self, name: str, time: Range1d, cursor: Span) -> None:
        self.name = name
        self.figure = plot(x="Time (s)", tools="xbox_zoom,xpan,reset,save", x_range=time, height=190)
        self.figure.update(sizing_mode="stretch_width", min_border_left=60)
        self.figure.yaxis.ticker.desired_num_ticks = 4
        self.sources = {style: ColumnDataSource({"xs": [], "ys": [], "colour": []}) for style in STYLES}
        lines = {
            style: self.figure.multi_line("xs", "ys", color="colour", source=source, **STYLES[style])
            for style, source in self.sources.items()
        }
        self.lines, self.legend, self.labels = lines["run"], Legend(items=[]), [""]
        self.figure.add_layout(self.legend, "right")
        self.figure.add_layout(cursor)
        self.figure.js_on_event(Tap, CustomJS(args={"cursor": cursor}, code="cursor.location = cb_obj.x"))
        self.pane = pane(self.figure)

    def prepare(self, run: xr.Dataset, overlay: xr.Dataset | None) -> dict[str, dict[str, list[Any]]]:
        wanted = run.get(WANTED.get(self.name, "")) if overlay is None else None
        behind = None if overlay is None else overlay.get(self.name)
        shown = {"run": run.get(self.name), "wanted": wanted, "overlay": behind}
        return {style: self._lines(variable) for style, variable in shown.items()}

    def _lines(self, variable: xr.DataArray | None) -> dict[str, list[Any]]:
        lines = []
        if variable is not None:
            lines = [line_data(variable["time"].values, column) for column in for_people(variable)[0].T]
        colours = [COLOURS[index % len(COLOURS)] for index in range(len(lines))]
        return {"xs": [line["x"] for line in lines], "ys": [line["y"] for line in lines], "colour": colours}

    def draw(self, run: xr.Dataset, data: dict[str, dict[str, list[Any]]], overlay_name: str) -> None:
        self.pane.visible = self.name in run
        if self.name not in run:
            return
        for style, source in self.sources.items():
            source.data = data[style]
        variable = run[self.name]
        meanings = {"wanted": "dashed: wanted", "overlay": f"broad: {overlay_name}"}
        key = ", ".join(words for style, words in meanings.items() if data[style]["xs"])
        self.figure.title.text = variable.attrs.get("long_name", self.name) + (f" ({key})" if key else "")
        self.figure.yaxis.axis_label = with_units(
            self.name.split("_")[-1].capitalize(), for_people(variable[:0])[1]
        )
        if (labels := [str(label) for label in variable[variable.dims[1]].values]) != self.labels:
            self.labels = labels
            self.legend.items = [
                LegendItem(label=value(plain(label)), renderers=[self.lines], index=index)
                for index, label in enumerate(labels)
            ]


class TrajectoryView(View):
    """`plots` names the variables to draw, and `figures` the metrics to list.

    An `overlay` is drawn behind the run, in the animation and in the plots.
    """

    def __init__(
        self, context: Context, plots: tuple[str, ...] = ("angle", "torque"), figures: tuple[str, ...] = ()
    ) -> None:
        self.cursor = Span(location=0, dimension="height", line_color=GUIDE, line_width=2, syncable=False)
        self.cursor.level = "overlay"
        self.animation = Animation(cursor=self.cursor.id, width=330, margin=(10, 10))
        super().__init__(context)
        self.figures, self.numbers, self.status = figures, Figures(), Note("hint")
        self.time = Range1d(0, 1)
        self.series = [_Series(name, self.time, self.cursor) for name in plots]
        self.animation.param.watch(lambda event: self.selection.update(time=event.new), "time")
        curves = pn.Column(
            *(series.pane for series in self.series), styles={"flex": "1 1 420px", "min-width": "0"}
        )
        self.panel[:] = [self.status, wrapping(self.animation, curves), self.numbers]

    def prepare(self, robot: dynamics.Robot, run: xr.Dataset, overlay: xr.Dataset | None = None) -> Any:
        ghost = overlay
        if ghost is None and "reference" in run and "base_angle" not in run:
            ghost = run[["reference"]].rename(reference="angle")
        return run, scene(robot, run, ghost), [series.prepare(run, overlay) for series in self.series]

    def draw(self, prepared: Any) -> None:
        run, self.animation.scene, lines = prepared
        start, end = run["time"].values[[0, -1]].tolist()
        if (start, end) != (self.time.reset_start, self.time.reset_end):
            show_range(self.time, start, end)
        for series, data in zip(self.series, lines, strict=True):
            series.draw(run, data, self.context.inputs.get("overlay", ""))
        status = run.attrs.get("status", "finished")
        self.status.say("" if status == "finished" else f"{status[0].upper()}{status[1:]}")
        self._list(run)

    def _list(self, run: xr.Dataset) -> None:
        metrics = [run[name] for name in self.figures if name in run]
        self.numbers.visible = bool(metrics)
        header = [with_units(metric.attrs["long_name"], for_people(metric)[1]) for metric in metrics]
        by_joint = any(metric.ndim for metric in metrics)
        names = run["joint"].values.tolist() if by_joint else ["platform" if "axis" in run.dims else "run"]
        columns = [np.broadcast_to(np.round(for_people(metric)[0], 3), len(names)) for metric in metrics]
        self.numbers.fill(["", *header], zip(names, *columns, strict=True))
