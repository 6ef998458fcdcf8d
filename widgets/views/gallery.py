"""Thumbnails of an image collection, a page at a time."""

import base64
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import panel_material_ui as pmui
import param
import xarray as xr
from panel.custom import JSComponent

from widgets.status import Note
from widgets.views.base import Context, View
from widgets.views.plots import cell_text
from workbench import io
from workbench.flow import InputError

HERE = Path(__file__).parent
MOST_NOTES = 3
MOST_LISTED = 12


class Cards(JSComponent):
    cards = param.List()
    chosen = param.String()

    _esm = HERE / "gallery.js"
    _stylesheets = [(HERE / "gallery.css").read_text(encoding="utf-8")]  # noqa: RUF012

    def __init__(self, clicked: Callable[[str], None]) -> None:
        super().__init__(sizing_mode="stretch_width", margin=(4, 10))
        self._clicked = clicked

    def _handle_msg(self, data: Any) -> None:
        self._clicked(str(data))

    def enlarge(self, card: dict[str, Any]) -> None:
        self._send_msg(card)


def _card(images: xr.Dataset, index: int, size: int = 160) -> dict[str, Any]:
    labels = list(images.data_vars.items())[:MOST_NOTES]
    notes = [
        f"{name}: {cell_text(column.values[index])} {column.attrs.get('units', '').removeprefix('1')}"
        for name, column in labels
    ]
    try:
        picture = "data:image/jpeg;base64," + base64.b64encode(io.thumbnail(images, index, size)).decode()
    except InputError as error:
        picture, notes = "data:,", [str(error)]
    return {"name": str(images["sample"].values[index]), "notes": notes, "picture": picture}


def _mixed(images: xr.Dataset) -> xr.Dataset:
    """The classes in turn, two images of each, so that the first page shows them all."""
    for column in images.data_vars.values():
        if column.dtype.kind in "OU" and (labels := column.to_series()).nunique() <= MOST_LISTED:
            turn = labels.groupby(labels.to_numpy(), dropna=False).cumcount().to_numpy() // 2
            return images.isel(sample=np.argsort(turn, kind="stable"))
    return images


def _listed(what: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
    return f"{what} ({len(names)}): {', '.join(names[:MOST_LISTED])}{more}" if len(names) else ""


class GalleryView(View):
    """A click enlarges an image or, given `picks`, writes its name into that `node.setting`.

    Given `notes`, a table along `sample`, the captions come from it and not from the labels.
    """

    def __init__(self, context: Context, picks: str = "", per_page: int = 16, summary: bool = True) -> None:
        super().__init__(context)
        self.picks, self.per_page, self.summary = picks, per_page, summary
        self.images = xr.Dataset(coords={"sample": []})
        self._page_shown = 0
        self.cards = Cards(self._clicked)
        self.count, self.unmatched = Note(), Note("hint")
        self.pages = pmui.Pagination(count=1, size="small", visible=False, align="center")
        self.pages.param.watch(self._turned, "value")
        self.panel[:] = [self.count, self.unmatched, self.cards, self.pages]

    def prepare(self, images: xr.Dataset, notes: xr.Dataset | None = None) -> Any:
        if notes is not None:
            images = images.drop_vars(images.data_vars).sel(sample=notes["sample"].values)
            images = images.assign({name: column.variable for name, column in notes.data_vars.items()})
            images = images.assign_attrs(notes.attrs)
        elif self.summary:
            images = _mixed(images)
        return images, self._page(images, 0)

    def _page(self, images: xr.Dataset, page: int) -> list[dict[str, Any]]:
        indices = range(images.sizes["sample"])[page * self.per_page :][: self.per_page]
        return [_card(images, index) for index in indices]

    def draw(self, prepared: Any) -> None:
        self.images, self.cards.cards = prepared
        pages = -(-self.images.sizes["sample"] // self.per_page)
        self._page_shown = 0
        self.pages.param.update(count=max(pages, 1), value=0, visible=pages > 1)
        self.selection = {"samples": []}
        self.follow_settings()
        if self.summary:
            self._summarise(self.images)

    def open(self, images: xr.Dataset, notes: xr.Dataset | None = None) -> None:
        """Show these images soon, in answer to a selection."""
        self.later(lambda: self.prepare(images, notes), self.draw)

    def _summarise(self, images: xr.Dataset) -> None:
        sizes = set(zip(images["width"].values.tolist(), images["height"].values.tolist(), strict=True))
        size = "{} × {} pixels".format(*next(iter(sizes))) if len(sizes) == 1 else f"{len(sizes)} sizes"
        columns = ", ".join(map(str, images.data_vars)) or "none"
        called = "Predicted" if "notes" in self.context.inputs else "Columns"
        self.count.say(f"{images.sizes['sample']} images, {size}. {called}: {columns}.")
        lists = [
            images.attrs.get("caution", ""),
            _listed("Images with no label", images.attrs.get("unlabelled_images", [])),
            _listed("Labels with no image", images.attrs.get("unmatched_labels", [])),
            _listed("Files left out", images.attrs.get("skipped_files", [])),
        ]
        self.unmatched.say("\n".join(filter(None, lists)))

    def follow_settings(self) -> None:
        if self.picks and self.images.sizes["sample"]:
            self.cards.chosen = self.context.state.flow.value(self.picks) or str(
                self.images["sample"].values[0]
            )
            self.selection = {"samples": [self.cards.chosen]}

    def _turned(self, event: Any) -> None:
        if event.new == self._page_shown:
            return
        images, self._page_shown = self.images, event.new

        def show(cards: list[dict[str, Any]]) -> None:
            if images is self.images:
                self.cards.cards = cards

        self.later(lambda: self._page(images, event.new), show)

    def _clicked(self, name: str) -> None:
        images = self.images
        matches = np.flatnonzero(images["sample"].values == name)
        if not matches.size:
            return
        self.selection = {"samples": [name]}
        if self.picks:
            self.context.state.change({self.picks: name})
        else:
            self.later(lambda: _card(images, int(matches[0]), 1000), self.cards.enlarge)


def linked_gallery(context: Context) -> GalleryView:
    """A strip of the images behind whatever is selected in a plot."""
    return GalleryView(context, per_page=8, summary=False)
