"""One map on screen. The browser gets only the part in view, at about the screen's resolution."""

from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from bokeh.models import ColumnDataSource, HoverTool, LinearColorMapper, Range1d, WheelZoomTool
from bokeh.palettes import Greys256

from widgets.views.plots import DIVERGING, MISSING, SEQUENTIAL, add_colour_bar, caption, plot

# Left, right, top and bottom, in the map's own coordinates.
Box = tuple[float, float, float, float]


class Axis(NamedTuple):
    """Evenly spaced cells: where the first begins, how wide each is, and how many there are."""

    start: float
    step: float
    size: int

    @classmethod
    def of(cls, field: xr.DataArray, dim: Any) -> "Axis":
        centres = field[dim].values
        if centres.dtype.kind not in "fiu":
            centres = np.arange(len(centres))
        step = float(centres[-1] - centres[0]) / (len(centres) - 1) if len(centres) > 1 else 1.0
        return cls(float(centres[0]) - step / 2, step, len(centres))

    def edge(self, cell: float) -> float:
        return self.start + cell * self.step

    def cell(self, position: float) -> int:
        return int(np.clip((position - self.start) // self.step, 0, self.size - 1))

    def cells(self, one_end: float, other_end: float) -> slice:
        first, last = sorted((self.cell(one_end), self.cell(other_end)))
        return slice(first, last + 1)


def axes(field: xr.DataArray) -> tuple[Axis, Axis]:
    return Axis.of(field, field.dims[0]), Axis.of(field, field.dims[1])


def extent(field: xr.DataArray) -> Box:
    y, x = axes(field)
    return x.start, x.edge(x.size), y.start, y.edge(y.size)


def _row_means(values: np.ndarray, count: int) -> np.ndarray:
    """The mean of each `count` rows, and of the few that are left over."""
    whole = len(values) // count * count
    means = values[:whole].reshape(-1, count, values.shape[1]).mean(axis=1)
    return means if whole == len(values) else np.vstack([means, values[whole:].mean(axis=0)])


def shrink(values: np.ndarray, pixels: int) -> np.ndarray:
    """Block means, so that no side passes `pixels`. Taking every nth point would invent patterns."""
    down, across = (-(-size // pixels) for size in values.shape)
    values = values.astype(np.float32, copy=False)
    if down == across == 1:
        return values
    means = _row_means(_row_means(values, down).T, across).T
    # One missing point should not blank out its whole block.
    return np.ascontiguousarray(np.where(np.isnan(means), values[::down, ::across], means))


def is_colour(field: xr.DataArray) -> bool:
    return field.ndim == 3 and field.shape[2] >= 3


def cut(field: xr.DataArray, box: Box, pixels: int) -> dict[str, list[Any]]:
    """The data for a Bokeh image of the part of `field` inside `box`."""
    y, x = axes(field)
    rows, columns = y.cells(*box[2:]), x.cells(*box[:2])
    part = field.values[rows, columns]
    if is_colour(field):
        rgb = np.nan_to_num(np.stack([shrink(part[..., channel], pixels) for channel in range(3)], axis=-1))
        rgba = np.full((*rgb.shape[:2], 4), 255, np.uint8)
        rgba[..., :3] = np.round(255 * (rgb / max(1.0, rgb.max())).clip(0, 1))
        image = rgba.view(np.uint32)[..., 0]
    else:
        image = shrink(part if part.ndim == 2 else part[..., 0], pixels)
    width, height = (columns.stop - columns.start) * x.step, (rows.stop - rows.start) * y.step
    return {
        "image": [image],
        "x": [x.edge(columns.start)],
        "y": [y.edge(rows.start)],
        "dw": [width],
        "dh": [height],
    }


def colour_scale(image: np.ndarray, grey: bool) -> dict[str, Any]:
    """Limits that ignore the extreme 1% at each end. Signed values get a map centred on zero."""
    finite = image[np.isfinite(image)]
    low, high = (
        np.percentile(finite[:: 1 + finite.size // 20_000], [1, 99]).tolist() if finite.size else (0, 1)
    )
    if low == high and finite.size:
        low, high = float(finite.min()), float(finite.max())
    if low < 0 < high and not grey:
        return {"palette": DIVERGING, "low": -max(-low, high), "high": max(-low, high)}
    return {"palette": Greys256 if grey else SEQUENTIAL, "low": low, "high": high if high > low else low + 1}


class Raster:
    """A figure for one map. Figures that are given the same ranges pan and zoom together."""

    def __init__(self, colour: bool, x_range: Range1d, y_range: Range1d) -> None:
        self.source = ColumnDataSource({name: [] for name in ("image", "x", "y", "dw", "dh")}, syncable=False)
        self.mapper = LinearColorMapper(palette=SEQUENTIAL, nan_color=MISSING, low=0, high=1)
        self.figure = plot(tools="pan,reset,save", x_range=x_range, y_range=y_range, min_border_right=30)
        self.figure.grid.visible = False
        for axis in self.figure.axis:
            axis.ticker.desired_num_ticks = 4
        # The plain wheel is left to scroll the page.
        zoom = WheelZoomTool(modifiers={"ctrl": True}, zoom_on_axis=False, maintain_focus=False)
        self.figure.add_tools(zoom, "zoom_in", "zoom_out")
        self.figure.toolbar.update(active_scroll=zoom)
        self.figure.toolbar_location = "above"
        if colour:
            self.figure.image_rgba("image", "x", "y", "dw", "dh", source=self.source)
        else:
            drawn = self.figure.image(
                "image", "x", "y", "dw", "dh", source=self.source, color_mapper=self.mapper
            )
            self.figure.add_tools(HoverTool(renderers=[drawn], tooltips=[("value", "@image")], visible=False))
            add_colour_bar(self.figure, self.mapper)

    def label(self, field: xr.DataArray, title: str, width: int, height: int) -> None:
        self.figure.update(frame_width=width, frame_height=height)
        self.figure.title.text = title or caption(field)
        for axis, dim in zip((self.figure.yaxis, self.figure.xaxis), field.dims, strict=False):
            axis.axis_label = f"{dim} ({field[dim].attrs.get('units', 'px')})"

    def show(self, data: dict[str, list[Any]], scale: dict[str, Any]) -> None:
        self.source.data = data
        # Bokeh checks every colour of a palette that it is given, even of the one that it has.
        self.mapper.update(
            **{name: value for name, value in scale.items() if getattr(self.mapper, name) != value}
        )
