"""A measured profile or map, split into waviness and roughness, with its parameters."""

from typing import Any

import xarray as xr
from bokeh.models import BoxAnnotation, ColumnDataSource

from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.maps import MapsView
from widgets.views.plots import COLOURS, GUIDE, Figures, caption, line_data, pane, plot, with_units

PARTS = ("primary", "waviness", "roughness")


class RoughnessView(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.parameters, self.conditions, self.maps = Figures(), Note(), MapsView(context)
        self.sources = {part: ColumnDataSource({"x": [], "y": []}) for part in PARTS}
        size: dict[str, Any] = {"height": 230, "sizing_mode": "stretch_width"}
        self.whole = plot("The profile and its waviness", **size)
        self.fine = plot("Roughness, with the evaluated length shaded", x_range=self.whole.x_range, **size)
        self.whole.line(source=self.sources["primary"], color=COLOURS[4], legend_label="primary")
        self.whole.line(
            source=self.sources["waviness"], color=COLOURS[5], line_width=2, legend_label="waviness"
        )
        self.whole.add_layout(self.whole.legend[0], "right")
        self.fine.line(source=self.sources["roughness"], color=COLOURS[0], legend_label="roughness")
        self.fine.add_layout(self.fine.legend[0], "right")
        self.evaluated = BoxAnnotation(fill_color=GUIDE, fill_alpha=0.12, line_alpha=0)
        self.fine.add_layout(self.evaluated)
        self.profiles = [pane(made) for made in (self.whole, self.fine)]
        self.panel[:] = [self.parameters, self.conditions, *self.profiles, self.maps.panel]

    def prepare(self, result: xr.Dataset) -> Any:
        if result["roughness"].ndim == 2:
            return result, self.maps.prepare(maps=result[list(PARTS)])
        x = result[result["roughness"].dims[0]].values
        return result, {part: line_data(x, result[part].values) for part in PARTS}

    def draw(self, prepared: Any) -> None:
        result, drawing = prepared
        scalars = {str(name): value for name, value in result.items() if value.ndim == 0}
        header = [with_units(name, value.attrs["units"]) for name, value in scalars.items()]
        self.parameters.fill(header, [[float(value) for value in scalars.values()]])
        self.conditions.say(f"Conditions: {result.attrs['conditions']}.")
        profile = result["roughness"].ndim == 1
        self.maps.panel.visible = not profile
        for shown in self.profiles:
            shown.visible = profile
        if not profile:
            self.maps.draw(drawing)
            return
        for part, source in self.sources.items():
            source.data = drawing[part]
        self.evaluated.update(left=result.attrs["evaluated_from"], right=result.attrs["evaluated_to"])
        for made in (self.whole, self.fine):
            made.xaxis.axis_label = caption(result[result["roughness"].dims[0]])
            made.yaxis.axis_label = with_units("Height", result["roughness"].attrs["units"])
