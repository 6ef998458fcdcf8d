"""The look that all plots share, and the arithmetic that keeps them light."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import panel as pn
import xarray as xr
from bokeh.models import ColorBar, DataRange1d, FixedTicker, LinearColorMapper
from bokeh.palettes import RdBu11, Viridis256, interp_palette
from bokeh.plotting import figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
GUIDE = "#888888"
SEQUENTIAL = Viridis256
DIVERGING = interp_palette(RdBu11, 255)
MISSING = "#88888866"
MOST_POINTS = 3000


def plot(
    title: str = "", x: str = "", y: str = "", tools: str = "pan,box_zoom,reset,save", **options: Any
) -> Any:
    made = figure(title=title, tools=tools, x_axis_label=x, y_axis_label=y, **options)
    made.toolbar.update(logo=None, autohide=True)
    # A range that follows the data must not be echoed to the server, where it would become a fixed one.
    for span in (made.x_range, made.y_range):
        span.syncable = not isinstance(span, DataRange1d)
    return made


def show_range(span: Any, start: float, end: float) -> None:
    """Move a range, and make that the place to which Reset returns."""
    span.update(start=start, end=end, reset_start=start, reset_end=end)


def pane(made: Any) -> pn.pane.Bokeh:
    if made.sizing_mode is None:
        # Such plots sit side by side. One that grew, or lined up with another, would lose its right edge.
        made.update(styles={"flex": "none"}, frame_align=False)
    return pn.pane.Bokeh(made, margin=(4, 6))


def add_colour_bar(made: Any, mapper: LinearColorMapper) -> Any:
    bar = ColorBar(color_mapper=mapper, width=10, padding=4)
    bar.ticker = type(made.xaxis.ticker)(desired_num_ticks=4)
    made.add_layout(bar, "right")
    return bar


def name_ticks(axis: Any, names: Sequence[str], most: int = 40) -> None:
    """Label the cells 0, 1, 2, … of a matrix, or as many of them as fit."""
    ticks = list(range(0, len(names), -(-len(names) // most)))
    axis.ticker = FixedTicker(ticks=ticks)
    axis.major_label_overrides = {tick: plain(str(names[tick])[:28]) for tick in ticks}


def plain(text: str) -> str:
    """Bokeh would typeset text between these marks as TeX; a zero-width space keeps it text."""
    return text.replace("$$", "$\u200b$").replace("\\", "\\\u200b")


def with_units(name: str, units: str) -> str:
    return plain(f"{name} ({units})" if units not in ("", "1") else name)


def caption(array: xr.DataArray) -> str:
    name = str(array.attrs.get("long_name") or array.name or "value")
    return with_units(name[0].upper() + name[1:] if len(name) > 1 else name, array.attrs.get("units", ""))


def outline(values: np.ndarray) -> np.ndarray:
    """Which points draw the same line as all of them: the lowest and highest of each short stretch."""
    count = len(values)
    if count <= MOST_POINTS:
        return np.arange(count)
    stretch = -(-2 * count // MOST_POINTS)
    blocks = np.pad(values, (0, -count % stretch), mode="edge").reshape(-1, stretch)
    starts = stretch * np.arange(len(blocks))
    lowest = np.where(np.isnan(blocks), np.inf, blocks).argmin(axis=1)
    highest = np.where(np.isnan(blocks), -np.inf, blocks).argmax(axis=1)
    return np.unique(np.r_[0, starts + lowest, starts + highest, count - 1].clip(max=count - 1))


def line_data(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    kept = outline(y)
    return {"x": x[kept].astype(np.float32), "y": y[kept].astype(np.float32)}


def cell_text(value: Any) -> str:
    if isinstance(value, float | np.floating):
        value = float(value)
        return "–" if np.isnan(value) else f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"
    return str(value)


class Figures(pn.pane.HTML):
    """A small table of numbers. Every cell is escaped."""

    STYLE = """
    table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
    th, td { padding: 4px 12px; text-align: right; border-bottom: 1px solid #8884; white-space: nowrap; }
    th:first-child, td:first-child { text-align: left; }
    :host { overflow-x: auto; contain: inline-size; }
    """

    def __init__(self) -> None:
        super().__init__(
            stylesheets=[self.STYLE], disable_math=True, css_classes=["figures"], sizing_mode="stretch_width"
        )

    def fill(self, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
        def line(cells: Iterable[Any], tag: str) -> str:
            return (
                "<tr>" + "".join(f"<{tag}>{html.escape(cell_text(cell))}</{tag}>" for cell in cells) + "</tr>"
            )

        self.object = f"<table>{line(header, 'th')}{''.join(line(row, 'td') for row in rows)}</table>"
