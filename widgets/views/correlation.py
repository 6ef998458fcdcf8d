"""A correlation heatmap. A cell opens its scatter plot, and selected points open their images."""

from typing import Any

import numpy as np
import xarray as xr

from widgets.layout import wrapping
from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.gallery import linked_gallery
from widgets.views.matrix import Matrix
from widgets.views.plots import DIVERGING, SEQUENTIAL, caption, pane, with_units
from widgets.views.scatter import Scatter


class CorrelationView(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.matrix, self.scatter = Matrix(self._open_cell), Scatter(self._open_samples)
        self.gallery, self.note = linked_gallery(context), Note()
        plots = wrapping(pane(self.matrix.figure), pane(self.scatter.figure))
        self.panel[:] = [plots, self.note, self.gallery.panel]

    def prepare(self, result: xr.Dataset, images: xr.Dataset | None = None) -> Any:
        return result, images

    def draw(self, prepared: Any) -> None:
        self.result, self.images = prepared
        values = self.result["correlation"].values
        signed = self.result.attrs["method"] != "mutual information"
        self.matrix.mapper.update(
            palette=DIVERGING if signed else SEQUENTIAL, low=-1 if signed else 0, high=1
        )
        self.matrix.figure.title.text = caption(self.result["correlation"]).partition(",")[0]
        rows, columns = (self.result[dim].values.tolist() for dim in ("first", "second"))
        counts = self.result["count"].values
        self.matrix.show(values, counts, rows, columns, ".2f")
        samples = f"{counts.min()} to {counts.max()}" if counts.min() < counts.max() else f"{counts.max()}"
        left_out = ", ".join(self.result.attrs["left_out"])
        self.note.say(
            f"Each cell rests on {samples} samples." + (f" Left out: {left_out}." if left_out else "")
        )

        # Stay on the pair that was open, or else open the strongest.
        first, second = self.selection.get("cell", (None, None))
        if first in rows and second in columns:
            self.matrix.choose(rows.index(first), columns.index(second))
        else:
            strength = np.where(np.equal.outer(rows, columns), -1, np.nan_to_num(np.abs(values)))
            self.matrix.choose(*map(int, np.unravel_index(strength.argmax(), strength.shape)))

    def _open_cell(self, row: int, column: int) -> None:
        cell = self.result.isel(first=row, second=column)
        names = self.selection["cell"] = cell["first"].item(), cell["second"].item()
        y, x = (self.result["values"].sel(column=name) for name in names)
        title = f"{float(cell['correlation']):.2f} over {int(cell['count'])} samples"
        self.scatter.show(x.values, y.values, self.result["sample"].values, title)
        self.scatter.figure.yaxis.axis_label = with_units(names[0], y["column_units"].item())
        self.scatter.figure.xaxis.axis_label = with_units(names[1], x["column_units"].item())
        self._open_samples([])

    def _open_samples(self, samples: list[Any]) -> None:
        self.selection["samples"] = samples
        if self.images is not None:
            self.gallery.open(self.images.sel(sample=samples))
