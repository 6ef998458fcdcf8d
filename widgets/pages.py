"""The app's pages: the list of lessons, and a lesson with one section on show at a time."""

import html
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from widgets.layout import Beacon
from widgets.section import SectionWidget
from widgets.state import State
from workbench.course import Lesson, find_lesson, lesson_names
from workbench.flow.workspace import Workspace

THEME = {
    "light": {"palette": {"primary": {"main": "#0b6299"}}},
    "dark": {"palette": {"primary": {"main": "#56b4e9"}}},
}
_PROSE = """
:host { font-size: 1rem; line-height: 1.55; }
p, li { max-width: 52rem; }
h1, h2 { font-weight: 500; margin: 0.4em 0; }
code { font-size: 0.9em; color: inherit !important; background: #8882; padding: 1px 4px; border-radius: 3px; }
"""
_CARDS = """
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); gap: 16px; }
a { display: block; padding: 18px 20px; border: 1px solid #8885; border-radius: 8px; }
a, a:visited { color: inherit !important; text-decoration: none; }
a:hover, a:focus { border-color: #0b6299; background: #0b629914; }
h2 { margin: 0 0 8px; font-size: 1.2rem; font-weight: 500; }
p { margin: 0; font-size: 0.95rem; line-height: 1.5; opacity: 0.85; }
"""
_WELCOME = """
# Neural networks in robotics, hands on

Each lesson runs on synthetic samples, and takes your own images, tables and logs too.
Every one is also a notebook: start `neuroservo lab` to see the code and change it.
"""


def prose(text: str) -> pn.pane.Markdown:
    return pn.pane.Markdown(
        text,
        stylesheets=[_PROSE],
        sizing_mode="stretch_width",
        disable_math=True,
        disable_anchors=True,
        margin=(0, 10),
    )


def _page(title: str, home: str, **content: Any) -> pmui.Page:
    page = pmui.Page(
        title=title,
        site="Neuroservo",
        theme_config=THEME,
        sx={"& .MuiAppBar-root": {"backgroundColor": "#0b4a73", "backgroundImage": "none", "color": "white"}},
        main_width=1240,
        busy_indicator=None,
        **content,
    )
    # A Page follows the whole server's busy flag, and so would redraw at every visitor's every click.
    with edit_readonly(page):
        page.busy = False
    page.site_url = pn.bind(_themed, home, page.param.dark_theme)
    return page


def _themed(address: str, dark: bool) -> str:
    return f"{address}?theme=dark" if dark else address


def _cards(dark: bool) -> str:
    cards = "".join(
        f'<a href="{_themed(f"lesson/{lesson.name}", dark)}">'
        f"<h2>{number}. {html.escape(lesson.heading.title)}</h2>"
        f"<p>{html.escape(lesson.heading.summary)}</p></a>"
        for number, lesson in enumerate(map(find_lesson, lesson_names()), start=1)
    )
    return f'<div class="cards">{cards}</div>'


def home_page() -> pmui.Page:
    grid = pn.pane.HTML(stylesheets=[_CARDS], sizing_mode="stretch_width")
    page = _page(
        "Lessons", "./", main=[pn.Column(prose(_WELCOME), grid, sizing_mode="stretch_width", margin=20)]
    )
    grid.object = pn.bind(_cards, page.param.dark_theme)
    return page


class LessonPage:
    """Only one section is in the browser at a time, since even hidden plots slow every layout down.

    A section is built afresh for each visit, because a Bokeh plot that has left the page no longer
    reports clicks. One that trains is kept, so that its job and its earlier runs outlast the visit.
    """

    def __init__(self, lesson: Lesson, workspace: Workspace) -> None:
        self.lesson, self.state = lesson, State(lesson.flow, workspace)
        self.widgets: dict[int, SectionWidget] = {}
        titles = [f"{number}. {section.title}" for number, section in enumerate(lesson.sections, start=1)]
        items = [{"label": title, "icon": None} for title in titles]
        self.menu = pmui.MenuList(items=items, active=0, dense=True, sizing_mode="stretch_width", margin=0)
        self.menu.param.watch(lambda event: self.show(titles.index(event.new["label"])), "value")
        self.body = pn.Column(sizing_mode="stretch_width", margin=(8, 12, 40, 12))
        self.page = _page(
            lesson.heading.title, "../", sidebar=[self.menu], sidebar_width=220, main=[self.body]
        )
        self.show(0)

    def show(self, index: int) -> None:
        for each, widget in list(self.widgets.items()):
            widget.shown = False
            if not widget.buttons:
                self.widgets.pop(each).close()
        section = self.lesson.sections[index]
        if index not in self.widgets:
            self.widgets[index] = SectionWidget(section, self.state)
        widget = self.widgets[index]
        widget.controls.show()

        def arrived() -> None:
            if self.body[0] is sheet:
                widget.shown = True
                widget.refresh()

        opening = f"{self.lesson.introduction}\n\n" if index == 0 else ""
        sheet = pn.Column(
            prose(f"{opening}## {section.title}\n\n{section.before}"),
            widget.panel,
            prose(section.after),
            *self._onward(index + 1),
            Beacon(arrived),
            sizing_mode="stretch_width",
        )
        self.body[:] = [sheet]

    def _onward(self, index: int) -> list[pmui.Button]:
        if index == len(self.lesson.sections):
            return []
        label = f"Next: {self.lesson.sections[index].title}"
        button = pmui.Button(label=label, variant="outlined", end_icon="arrow_forward")
        button.on_click(lambda _: setattr(self.menu, "active", index))
        return [button]

    def close(self) -> None:
        while self.widgets:
            self.widgets.popitem()[1].close()


def lesson_page(name: str, workspace: Workspace) -> pmui.Page:
    page = LessonPage(find_lesson(name), workspace)
    pn.state.on_session_destroyed(lambda context: page.close())
    return page.page
