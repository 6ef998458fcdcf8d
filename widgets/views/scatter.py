"""A scatter plot of samples, in which a point or a region can be selected."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, HoverTool

from widgets.views.plots import COLOURS, plot

MOST_DOTS = 10_000


class Scatter:
    def __init__(self, selected: Callable[[list[Any]], None]) -> None:
        self.samples: list[Any] = []
        self.source = ColumnDataSource({"x": [], "y": [], "name": []})
        tools = "box_select,lasso_select,tap,box_zoom,reset,save"
        self.figure = plot(tools=tools, frame_width=300, frame_height=300, active_drag="box_select")
        dots = self.figure.scatter(source=self.source, size=8, color=COLOURS[0], alpha=0.65)
        dots.selection_glyph = dots.glyph.clone(fill_color=COLOURS[1], line_color=COLOURS[1], fill_alpha=1)
        tooltips = [("sample", "@name"), ("x", "@x"), ("y", "@y")]
        self.figure.add_tools(HoverTool(renderers=[dots], tooltips=tooltips, visible=False))
        for axis in self.figure.axis:
            axis.ticker.desired_num_ticks = 4

        def changed(attribute: str, old: Any, new: Any) -> None:
            selected([self.samples[index] for index in sorted(new) if index < len(self.samples)])

        self.source.selected.on_change("indices", changed)

    def show(self, x: np.ndarray, y: np.ndarray, samples: np.ndarray, title: str) -> None:
        rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
        if len(rows) > MOST_DOTS:
            rows = np.sort(np.random.default_rng(0).choice(rows, MOST_DOTS, replace=False))
            title += f" ({MOST_DOTS} shown)"
        self.samples = samples[rows].tolist()
        self.source.selected.indices = []
        self.source.data = {"x": x[rows], "y": y[rows], "name": [str(sample) for sample in self.samples]}
        self.figure.title.text = title
