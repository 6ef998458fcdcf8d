"""How a model did on images that it never saw, beside its baselines and its worst mistakes."""

from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
import xarray as xr
from bokeh.models import ColumnDataSource
from bokeh.palettes import Blues256

from widgets.layout import wrapping
from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.gallery import linked_gallery
from widgets.views.matrix import Matrix
from widgets.views.plots import GUIDE, Figures, pane, with_units
from widgets.views.scatter import Scatter
from workbench import stats


class HeldOutView(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.result = xr.Dataset()
        self.scores, self.note, self.about_images = Figures(), Note(), Note()
        self.target = pmui.Select(label="Target", size="small", width=200, margin=(12, 10))
        self.predictor = pmui.Select(label="Show the answers of", size="small", width=200, margin=(12, 10))
        for menu in (self.target, self.predictor):
            menu.param.watch(self._chosen, "value")
        self.matrix, self.scatter = Matrix(self._open_cell), Scatter(self._open_samples)
        self.matrix.figure.title.text = "Confusion matrix"
        self.matrix.figure.xaxis.axis_label, self.matrix.figure.yaxis.axis_label = "Predicted", "True"
        self.perfect = ColumnDataSource({"ends": []})
        self.scatter.figure.line("ends", "ends", source=self.perfect, color=GUIDE, line_dash="dashed")
        self.matrix_pane, self.scatter_pane = pane(self.matrix.figure), pane(self.scatter.figure)
        self.gallery = linked_gallery(context)
        beside = pn.Column(pn.Row(self.target, self.predictor), self.scores, self.note, width=520)
        plots = wrapping(beside, self.matrix_pane, self.scatter_pane)
        self.panel[:] = [plots, self.about_images, self.gallery.panel]

    def prepare(self, result: xr.Dataset, images: xr.Dataset) -> Any:
        return result, images

    def draw(self, prepared: Any) -> None:
        self.result, (result, self.images) = xr.Dataset(), prepared
        for menu, dim in ((self.target, "target"), (self.predictor, "predictor")):
            options = result[dim].values.tolist()
            menu.param.update(options=options, value=menu.value if menu.value in options else options[0])
        self.target.visible = result.sizes["target"] > 1
        self.result = result
        self.note.say(result.attrs["summary"])
        self._chosen()

    def _chosen(self, _: Any = None) -> None:
        if not self.result:
            return
        name = self.target.value
        scores = self.result["score"].sel(target=name).dropna("measure", how="all")
        rows = [
            [predictor, *scores.sel(predictor=predictor).values] for predictor in scores["predictor"].values
        ]
        self.scores.fill([name, *scores["measure"].values], rows)
        true = self.result[f"true {name}"]
        self.answers = xr.Dataset(
            {"true": true, "predicted": self.result[f"predicted {name}"].sel(predictor=self.predictor.value)}
        )
        self.badness = self.result["error"].sel(target=name, predictor=self.predictor.value).to_series()
        classes = "classes" in true.attrs
        self.matrix_pane.visible, self.scatter_pane.visible = classes, not classes
        if classes:
            self._draw_classes()
        else:
            self._draw_numbers(name)
        self._open_samples([])
        pn.io.push_notebook(self.panel)

    def _draw_classes(self) -> None:
        self.confusion = stats.confusion(self.answers["true"].values, self.answers["predicted"].values)
        counts, names = self.confusion.values, self.confusion["true"].values.tolist()
        self.matrix.mapper.update(palette=Blues256[::-1], low=0, high=max(int(counts.max()), 1))
        self.matrix.show(counts, counts, names, names, "d")

    def _draw_numbers(self, name: str) -> None:
        true, predicted = self.answers["true"], self.answers["predicted"]
        both = np.concatenate([true.values, predicted.values])
        self.perfect.data = {"ends": [both.min(), both.max()]}
        self.scatter.show(true.values, predicted.values, true["sample"].values, "Predicted against true")
        self.scatter.figure.xaxis.axis_label = with_units(f"True {name}", true.attrs["units"])
        self.scatter.figure.yaxis.axis_label = with_units(f"Predicted {name}", true.attrs["units"])

    def _open_cell(self, row: int, column: int) -> None:
        true, predicted = self.selection["cell"] = tuple(
            self.confusion["true"].values[[row, column]].tolist()
        )
        inside = (self.answers["true"] == true) & (self.answers["predicted"] == predicted)
        self._open(self.answers["sample"].values[inside].tolist(), f"True {true}, predicted {predicted}")

    def _open_samples(self, samples: list[Any]) -> None:
        if samples:
            self._open(samples, "Selected")
        else:
            self._open(self.badness.index.tolist(), "All held-out images")
            self.selection["samples"] = []

    def _open(self, samples: list[Any], which: str) -> None:
        self.selection["samples"] = samples
        order = np.argsort(-self.badness[samples].to_numpy(), kind="stable")
        self.about_images.say(f"{which}: {len(samples)}, the worst first.")
        self.gallery.open(self.images, self.answers.sel(sample=np.array(samples, dtype=object)[order]))
