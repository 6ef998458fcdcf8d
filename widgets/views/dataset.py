"""A result as it is: its variables and attributes, or its first rows."""

from typing import Any

import panel as pn
import xarray as xr

from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.plots import Figures, with_units
from workbench.flow.kinds import as_table

MOST_ROWS = 4
MOST_COLUMNS = 30

# xarray takes its colours from JupyterLab's variables. These greys suit a light page and a dark one.
_STYLE = """
.xr-wrap {
  max-width: none !important;
  --xr-font-color0: inherit; --xr-font-color2: #888; --xr-font-color3: #888; --xr-border-color: #8886;
  --xr-disabled-color: #8888; --xr-background-color: transparent;
  --xr-background-color-row-even: transparent; --xr-background-color-row-odd: #8882;
}
"""


class DatasetView(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.html = pn.pane.HTML(stylesheets=[_STYLE], sizing_mode="stretch_width", disable_math=True)
        self.panel[:] = [self.html]

    def prepare(self, data: Any) -> Any:
        return data._repr_html_()

    def draw(self, prepared: Any) -> None:
        self.html.object = prepared


class TableView(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.size, self.rows = Note(), Figures()
        self.panel[:] = [self.size, self.rows]

    def prepare(self, table: xr.Dataset) -> Any:
        return as_table(table)

    def draw(self, prepared: Any) -> None:
        ((dim, length),) = prepared.sizes.items()
        first = prepared.head({dim: MOST_ROWS})
        columns = list(first.data_vars.items())[:MOST_COLUMNS]
        header = [dim, *(with_units(str(name), column.attrs.get("units", "")) for name, column in columns)]
        self.rows.fill(header, zip(first[dim].values, *(column.values for _, column in columns), strict=True))
        self.size.say(f"{length} rows and {len(prepared.data_vars)} columns. It begins:")
