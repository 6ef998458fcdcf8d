"""A lesson folder: `lesson.md` for prose and layout, and `flow.yaml` for the computation."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from workbench.flow import InputError
from workbench.flow.flowfile import read_flow
from workbench.flow.graph import Flow
from workbench.flow.schema import Strict, check_version, parse_yaml, validate

LESSONS = Path(__file__).parent / "lessons"
VERSION = 1

_FRONT = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
_FENCE = re.compile(r"^```(section|notebook)\n(.*?)^```\n?", re.DOTALL | re.MULTILINE)
# A fenced block is matched first and skipped, since a comment in code can look like a heading.
_HEADING = re.compile(r"^```.*?^```|^## ([^\n]+)\n", re.DOTALL | re.MULTILINE)


class Heading(Strict):
    version: int
    title: str
    summary: str
    order: int = 0


class ViewSpec(Strict):
    """`inputs` says which node fills each of the view's roles."""

    view: str
    inputs: dict[str, str]
    options: dict[str, Any] = pydantic.Field(default_factory=dict)


class _Layout(Strict):
    controls: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    run: str | None = None
    views: tuple[ViewSpec, ...] = ()
    downloads: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    """One question of a lesson. `more` are controls that start folded, and `run` names a slow node."""

    title: str
    controls: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    run: str | None = None
    views: tuple[ViewSpec, ...] = ()
    downloads: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    notebook_cells: tuple[str, ...] = ()

    @property
    def all_controls(self) -> tuple[str, ...]:
        return self.controls + self.more

    @property
    def nodes(self) -> list[str]:
        """The nodes that the section shows or controls."""
        controlled = [address.partition(".")[0] for address in self.all_controls]
        shown = [node for view in self.views for node in view.inputs.values()]
        return list(dict.fromkeys([*controlled, *shown, *self.downloads, *filter(None, [self.run])]))


@dataclass(frozen=True)
class Lesson:
    name: str
    heading: Heading
    introduction: str
    flow: Flow
    sections: tuple[Section, ...]

    def section(self, title: str) -> Section:
        for section in self.sections:
            if section.title.casefold() == title.casefold():
                return section
        titles = "; ".join(section.title for section in self.sections)
        raise InputError(f"{self.name} has no section {title!r}; its sections are: {titles}")


def _split(folder: Path) -> tuple[Heading, str]:
    text = (folder / "lesson.md").read_text(encoding="utf-8-sig")
    if not (front := _FRONT.match(text)):
        raise InputError("it must begin with its version, title and summary between two lines of ---")
    data = parse_yaml(front[1])
    check_version(data, VERSION)
    return validate(Heading, data), text[front.end() :]


def _read_section(title: str, text: str, flow: Flow) -> Section:
    blocks = list(_FENCE.finditer(text))
    block = next((block for block in blocks if block[1] == "section"), None)
    layout = validate(_Layout, parse_yaml(block[2])) if block else _Layout()
    before, after = (text[: block.start()], text[block.end() :]) if block else (text, "")
    section = Section(
        title,
        **dict(layout),
        before=_FENCE.sub("", before).strip(),
        after=_FENCE.sub("", after).strip(),
        notebook_cells=tuple(block[2].strip() for block in blocks if block[1] == "notebook"),
    )
    for address in section.all_controls:
        flow.locate(address)
    flow.upstream(section.nodes)
    return section


def read_lesson(folder: str | Path) -> Lesson:
    folder = Path(folder)
    flow, where = read_flow(folder / "flow.yaml"), f"{folder.name}/lesson.md"
    try:
        heading, text = _split(folder)
    except (InputError, OSError) as error:
        raise InputError(f"{where}: {error}") from error
    titles = [match for match in _HEADING.finditer(text) if match[1]]
    starts = [*(title.start() for title in titles), len(text)]
    sections = []
    for title, end in zip(titles, starts[1:], strict=True):
        try:
            sections.append(_read_section(title[1].strip(), text[title.end() : end], flow))
        except InputError as error:
            raise InputError(f"{where}, under {title[1]!r}: {error}") from error
    return Lesson(folder.name, heading, text[: starts[0]].strip(), flow, tuple(sections))


def lesson_names() -> list[str]:
    """The bundled lessons, in teaching order. No flow is read, so no lab is imported."""
    folders = sorted(path.parent for path in LESSONS.glob("*/lesson.md"))
    return [folder.name for folder in sorted(folders, key=lambda folder: _split(folder)[0].order)]


@functools.cache
def find_lesson(name: str) -> Lesson:
    if name not in (names := lesson_names()):
        raise InputError(f"there is no lesson {name!r}; the lessons are: {', '.join(names)}")
    return read_lesson(LESSONS / name)
