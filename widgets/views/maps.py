"""Maps side by side, sharing pan and zoom."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from bokeh.events import RangesUpdate
from bokeh.models import Range1d

from widgets.layout import wrapping
from widgets.views.base import Context, View
from widgets.views.plots import pane, show_range
from widgets.views.raster import Box, Raster, colour_scale, cut, extent, is_colour

# Twice the frame, for high-density screens.
PIXELS_PER_POINT = 2


@dataclass
class Sheet:
    """Fields by name, with the pieces of them that were cut for the part in view."""

    fields: dict[str, xr.DataArray]
    extent: Box
    box: Box
    pieces: list[tuple[dict[str, list[Any]], dict[str, Any]]]


class MapsView(View):
    """Each role is a field or a dataset of fields, and all lie on the last one's axes.

    Roles in `grey` are photographs, and are drawn without false colour.
    """

    def __init__(self, context: Context, size: int = 215, grey: tuple[str, ...] = ("photo",)) -> None:
        super().__init__(context)
        self.size, self.grey = size, grey
        self.x_range, self.y_range = Range1d(0, 1), Range1d(1, 0)
        self.rasters: dict[tuple[str, bool], Raster] = {}
        self.sheet: Sheet | None = None
        self.box: Box = (0, 1, 0, 1)
        self.grid = wrapping()
        self.panel[:] = [self.grid]

    def prepare(self, **roles: xr.DataArray | xr.Dataset) -> Any:
        fields: dict[str, xr.DataArray] = {}
        for role, value in roles.items():
            named = value.data_vars.items() if isinstance(value, xr.Dataset) else [(role, value)]
            fields |= {str(name): field for name, field in named if field.ndim >= 2}
        whole = extent(list(fields.values())[-1])
        # A new window or scale keeps the zoom, and a new picture resets it.
        return self._cut(fields, self.box if self.sheet and self.sheet.extent == whole else whole)

    def _cut(self, fields: dict[str, xr.DataArray], box: Box) -> Sheet:
        pieces = []
        for name, field in fields.items():
            data = cut(field, box, PIXELS_PER_POINT * self.size)
            pieces.append(
                (data, {} if is_colour(field) else colour_scale(data["image"][0], name in self.grey))
            )
        return Sheet(fields, extent(list(fields.values())[-1]), box, pieces)

    def draw(self, prepared: Any) -> None:
        sheet: Sheet = prepared
        wanted = [(name, is_colour(field)) for name, field in sheet.fields.items()]
        if wanted != list(self.rasters):
            self.rasters = {key: self.build(*key) for key in wanted}
            self.grid[:] = [*(pane(raster.figure) for raster in self.rasters.values()), *self.companions()]
        left, right, top, bottom = sheet.extent
        if self.sheet is None or sheet.extent != self.sheet.extent:
            self.box = sheet.extent
            for axis, start, end in ((self.x_range, left, right), (self.y_range, bottom, top)):
                # The bounds go first, or the browser would hold the new range within the old ones.
                axis.bounds = min(start, end), max(start, end)
                show_range(axis, start, end)
        aspect = float(np.clip(abs((bottom - top) / (right - left)), 0.25, 4))
        width, height = round(self.size / max(aspect, 1)), round(self.size * min(aspect, 1))
        for raster, (name, field) in zip(self.rasters.values(), sheet.fields.items(), strict=True):
            raster.label(field, name.capitalize() if name in self.grey else "", width, height)
        self._paint(sheet)
        self._catch_up()

    def build(self, name: str, colour: bool) -> Raster:
        raster = Raster(colour, self.x_range, self.y_range)
        raster.figure.on_event(RangesUpdate, self._moved)
        return raster

    def companions(self) -> list[Any]:
        """Other plots that belong in the same grid."""
        return []

    def _paint(self, sheet: Sheet) -> None:
        self.sheet = sheet
        for raster, piece in zip(self.rasters.values(), sheet.pieces, strict=True):
            raster.show(*piece)

    def _moved(self, event: Any) -> None:
        self.box = left, right, top, bottom = event.x0, event.x1, event.y1, event.y0
        self.selection["region"] = {"x": slice(*sorted((left, right))), "y": slice(*sorted((top, bottom)))}
        self._catch_up()

    def _catch_up(self) -> None:
        """Cut the maps again if the view has moved since they were cut."""
        if self.sheet is None or self.sheet.box == self.box:
            return
        fields, box = self.sheet.fields, self.box

        def show(sheet: Sheet) -> None:
            if self.sheet and self.sheet.fields is fields:
                self._paint(sheet)

        self.later(lambda: self._cut(fields, box), show)
