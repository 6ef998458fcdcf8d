"""Maps of moments, with the numbers and the histogram that explain them."""

from typing import Any

import numpy as np
import panel_material_ui as pmui
import xarray as xr
from bokeh.events import Tap
from bokeh.models import ColumnDataSource, Range1d

from widgets.views.base import Context
from widgets.views.maps import MapsView
from widgets.views.plots import COLOURS, Figures, caption, pane, plot
from widgets.views.raster import Raster, axes
from workbench.labs import surface

_ONE_LINE = {"& button": {"whiteSpace": "nowrap", "textTransform": "none"}}


def _scale_name(scale: float) -> str:
    return f"Finer than {scale:g} px" if scale else "Unfiltered"


class SubgraphsView(MapsView):
    """One scale's maps at a time, above every scale's means."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.layers: dict[str, xr.Dataset] = {}
        self.scale = pmui.RadioButtonGroup(size="small", variant="outlined", visible=False, sx=_ONE_LINE)
        self.scale.param.watch(self._picked, "value")
        self.means = Figures()
        self.panel[:] = [self.scale, self.grid, self.means]

    def prepare(self, height: xr.DataArray, maps: xr.Dataset) -> Any:  # type: ignore[override]
        maps = maps if "scale" in maps.dims else maps.expand_dims(scale=[0.0])
        layers = {
            _scale_name(scale): maps.isel(scale=index) for index, scale in enumerate(maps["scale"].values)
        }
        rows = [[name, *(float(field.mean()) for field in layer.values())] for name, layer in layers.items()]
        shown = self.scale.value if self.scale.value in layers else next(iter(layers))
        return height, layers, rows, shown, super().prepare(height=height, maps=layers[shown])

    def draw(self, prepared: Any) -> None:
        self.height, layers, rows, shown, sheet = prepared
        self.layers = {}
        self.scale.param.update(options=list(layers), value=shown, visible=len(layers) > 1)
        self.layers = layers
        self.means.fill(["Mean over the map", *layers[shown].data_vars], rows)
        super().draw(sheet)

    def _picked(self, event: Any) -> None:
        if event.new in self.layers:
            roles = {"height": self.height, "maps": self.layers[event.new]}
            self.later(lambda: MapsView.prepare(self, **roles), lambda sheet: MapsView.draw(self, sheet))


class LocalMomentsView(MapsView):
    """A click on any map marks that pixel's window, and shows the heights inside it."""

    def __init__(self, context: Context) -> None:
        super().__init__(context, grey=())
        self.pixel: tuple[int, int] | None = None
        self.window = ColumnDataSource({"x": [], "y": [], "width": [], "height": []})
        self.bars = ColumnDataSource({"left": [], "right": [], "top": []})
        self.histogram = plot(y="Pixels", tools="save", frame_width=260, frame_height=self.size)
        self.histogram.update(y_range=Range1d(0, 1), toolbar_location="above")
        self.histogram.xaxis.ticker.desired_num_ticks = 3
        self.histogram.quad("left", "right", "top", 0, source=self.bars, color=COLOURS[0], line_color="white")
        self._histogram_pane = pane(self.histogram)
        self.numbers = Figures()
        self.panel.append(self.numbers)

    def prepare(self, height: xr.DataArray, maps: xr.Dataset) -> Any:  # type: ignore[override]
        return height, maps, super().prepare(height=height, maps=maps)

    def build(self, name: str, colour: bool) -> Raster:
        raster = super().build(name, colour)
        for shade, width in (("black", 4), ("white", 2)):
            raster.figure.rect(
                "x",
                "y",
                "width",
                "height",
                source=self.window,
                fill_alpha=0,
                line_color=shade,
                line_width=width,
            )
        raster.figure.on_event(Tap, self._tapped)
        return raster

    def companions(self) -> list[Any]:
        return [self._histogram_pane]

    def draw(self, prepared: Any) -> None:
        self.height, self.maps, sheet = prepared
        moved = self.sheet is None or sheet.extent != self.sheet.extent
        super().draw(sheet)
        rows, columns = self.height.shape[:2]
        self._inspect(*((rows // 2, columns // 2) if moved or self.pixel is None else self.pixel))

    def _tapped(self, event: Any) -> None:
        y, x = axes(self.height)
        self._inspect(y.cell(event.y), x.cell(event.x))

    def _inspect(self, row: int, column: int) -> None:
        self.pixel = self.selection["pixel"] = row, column
        window = int(self.maps.attrs["window"])
        y, x = axes(self.height)
        across, down = x.edge(column + 0.5), y.edge(row + 0.5)
        self.window.data = {
            "x": [across],
            "y": [down],
            "width": [window * x.step],
            "height": [window * y.step],
        }
        values = np.asarray(surface.window_values(self.height, row, column, window), float)
        counts, edges = np.histogram(values[np.isfinite(values)], bins=min(window + 2, 31))
        self.bars.data = {"left": edges[:-1], "right": edges[1:], "top": counts}
        self.histogram.y_range.end = 1.05 * max(counts.max(), 1)
        self.histogram.title.text = f"The window at x = {across:g}, y = {down:g}"
        self.histogram.xaxis.axis_label = caption(self.height)
        moments = [float(field.values[row, column]) for field in self.maps.values()]
        self.numbers.fill(["Window", *self.maps.data_vars], [[f"{window} × {window} px", *moments]])
