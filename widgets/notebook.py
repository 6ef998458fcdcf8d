"""The app's widgets in a notebook, on the notebook's own variables."""

from collections.abc import Mapping
from typing import Any

import panel as pn

from widgets.live_curves import LiveCurves
from widgets.section import SectionWidget
from widgets.state import State
from workbench.course import Lesson, find_lesson
from workbench.flow.workspace import Workspace

__all__ = ["LiveCurves", "open_lesson", "start"]


def start() -> None:
    """Load Panel's scripts into the notebook. They come with the page, so it works offline."""
    pn.extension(inline=True, browser_info=False)


class NotebookLesson:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson

    def section(self, title: str, settings: Mapping[str, Any] | None = None, **given: Any) -> SectionWidget:
        """A section's controls and views. Each keyword puts a variable in the place of the node of that name.

        `settings` changes where the controls start: `{"local.window": 31}`.
        """
        flow = self.lesson.flow.with_settings(settings or {})
        for name, value in given.items():
            if kind := flow.node(name).step.output:
                given[name] = kind.accept(value)
        widget = SectionWidget(self.lesson.section(title), State(flow, Workspace(), given))
        widget.refresh_now()
        return widget

    def __repr__(self) -> str:
        return f"{self.lesson.heading.title}: {'; '.join(section.title for section in self.lesson.sections)}"


def open_lesson(name: str) -> NotebookLesson:
    start()
    return NotebookLesson(find_lesson(name))
