"""A heatmap of a labelled matrix whose cells can be clicked."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bokeh.events import Tap
from bokeh.models import ColumnDataSource, CustomJSHover, HoverTool, LinearColorMapper, Range1d

from widgets.views.plots import MISSING, SEQUENTIAL, add_colour_bar, name_ticks, plot, show_range

LARGEST_SIDE = 430
CELL_FOR_TEXT = 30

_NAME_AT = "return names.data.name[Math.round(special_vars[format])] ?? ''"


class Matrix:
    """One image, not a glyph a cell, so that 500 columns draw as quickly as five."""

    def __init__(self, clicked: Callable[[int, int], None]) -> None:
        self._clicked = clicked
        self.shape = (0, 0)
        self.cells = ColumnDataSource({"image": [], "count": [], "dw": [], "dh": []})
        # A source for each ink, since Bokeh 3.10 fails when a column of text colours changes length.
        self.words = {ink: ColumnDataSource({"x": [], "y": [], "text": []}) for ink in ("black", "white")}
        self.mark = ColumnDataSource({"x": [], "y": []})
        self.names = {axis: ColumnDataSource({"name": []}) for axis in "xy"}
        self.mapper = LinearColorMapper(palette=SEQUENTIAL, nan_color=MISSING, low=0, high=1)
        self.figure = plot(tools="box_zoom,reset,save", x_range=Range1d(0, 1), y_range=Range1d(1, 0))
        self.figure.grid.visible = False
        self.figure.xaxis.major_label_orientation = 0.9
        image = self.figure.image(
            "image", -0.5, -0.5, "dw", "dh", source=self.cells, color_mapper=self.mapper
        )
        centred = {"text_align": "center", "text_baseline": "middle", "text_font_size": "11px"}
        for ink, source in self.words.items():
            self.figure.text("x", "y", "text", text_color=ink, source=source, **centred)
        self.figure.rect("x", "y", 1, 1, source=self.mark, fill_alpha=0, line_color="#E69F00", line_width=3)
        tooltips = [("row", "$y{y}"), ("column", "$x{x}"), ("value", "@image"), ("samples", "@count")]
        names = {f"${axis}": CustomJSHover(args={"names": self.names[axis]}, code=_NAME_AT) for axis in "xy"}
        self.figure.add_tools(
            HoverTool(renderers=[image], tooltips=tooltips, formatters=names, visible=False)
        )
        add_colour_bar(self.figure, self.mapper)
        self.figure.on_event(Tap, self._tapped)

    def show(
        self, values: np.ndarray, counts: np.ndarray, rows: Sequence[str], columns: Sequence[str], form: str
    ) -> None:
        """Set `mapper` first, since each number is written in the ink that stands out on its cell."""
        height, width = self.shape = values.shape
        image, count = values.astype(np.float32), counts.astype(np.float32)
        self.cells.data = {"image": [image], "count": [count], "dw": [width], "dh": [height]}
        across, down = (int(np.clip(52 * size, 100, LARGEST_SIDE)) for size in (width, height))
        self.figure.update(frame_width=across, frame_height=down)
        for span, start, end in (
            (self.figure.x_range, -0.5, width - 0.5),
            (self.figure.y_range, height - 0.5, -0.5),
        ):
            show_range(span, start, end)
        for key, axis, names in (("x", self.figure.xaxis[0], columns), ("y", self.figure.yaxis[0], rows)):
            name_ticks(axis, names, most=30)
            self.names[key].data = {"name": [str(name) for name in names]}
        roomy = across / width >= CELL_FOR_TEXT and down / height >= CELL_FOR_TEXT / 2
        cells = np.argwhere(np.isfinite(values) & roomy).tolist()
        for ink, source in self.words.items():
            own = [(y, x) for y, x in cells if self._ink(values[y, x]) == ink]
            texts = [format(values[cell], form) for cell in own]
            source.data = {"x": [x for _, x in own], "y": [y for y, _ in own], "text": texts}
        self.mark.data = {"x": [], "y": []}

    def _ink(self, value: float) -> str:
        palette, low, high = self.mapper.palette, self.mapper.low, self.mapper.high
        shade = palette[int(np.interp(value, [low, high], [0, len(palette) - 1]))]
        red, green, blue = bytes.fromhex(shade[1:7])
        return "black" if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "white"

    def choose(self, row: int, column: int) -> None:
        self.mark.data = {"x": [column], "y": [row]}
        self._clicked(row, column)

    def _tapped(self, event: Any) -> None:
        row, column = round(event.y), round(event.x)
        if 0 <= row < self.shape[0] and 0 <= column < self.shape[1]:
            self.choose(row, column)
