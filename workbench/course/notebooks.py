"""Each lesson as a notebook of prose, plain calls and the app's own widgets.

`python -m workbench.course.notebooks` rewrites the ones in `notebooks/`.
"""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from workbench.course import code
from workbench.course.lesson import Lesson, Section, find_lesson, lesson_names
from workbench.flow import SAMPLES

NOTEBOOKS = SAMPLES.with_name("notebooks")

_HOW_TO = """\
Each section first computes with plain calls, which you can edit, and then opens the app's widget on your
variables. A widget hands back what is on screen as `.settings`, `.results` and `.selection`. Leave a variable
out, and the widget brings its own controls for it. Where the text says to upload a file, put its path in
place of `SAMPLES / …`."""


def _given(lesson: Lesson, section: Section) -> list[str]:
    """The variables that a section's widget takes: all that it needs and does not itself control or show."""
    flow, changed = lesson.flow, set(filter(None, [section.run]))
    changed |= {view.options["picks"].partition(".")[0] for view in section.views if "picks" in view.options}
    for address in section.all_controls:
        name = address.partition(".")[0]
        # What a flow starts from, such as a file or a robot, is chosen in the notebook's own code.
        if flow.node(name).inputs:
            changed.add(name)
    live = {name for name in flow.nodes if changed & set(flow.upstream([name]))}
    fixed = set(flow.nodes) - live
    return [name for name in flow.upstream(section.nodes, stop_at=fixed) if name in fixed]


def _section_cells(lesson: Lesson, section: Section, defined: set[str]) -> Iterator[nbformat.NotebookNode]:
    flow = lesson.flow
    yield new_markdown_cell(f"## {section.title}\n\n{section.before}")
    # Each widget has its own name, so that a cell run again later still asks the right one.
    widget = re.sub(r"\W+", "_", section.title.lower().removeprefix("the ")).strip("_") + "_widget"
    picks = [view.options["picks"] for view in section.views if "picks" in view.options]
    calls = []
    for name in flow.upstream(section.nodes):
        if name not in defined:
            defined.add(name)
            settings = [
                address.partition(".")[2]
                for address in section.all_controls
                if address.startswith(f"{name}.")
            ]
            calls.append(
                code.call(flow, name, [each for each in settings if _worth_showing(lesson, name, each)])
            )
    if calls:
        yield new_code_cell("\n".join(calls))
    if section.views:
        given = [f"{name}={name}" for name in _given(lesson, section)]
        opening = code.wrapped(f"{widget} = lesson.section(", [code.literal(section.title), *given])
        yield new_code_cell(f"{opening}\n{widget}")
    for address in picks:
        name, setting = flow.locate(address)
        choice = f'{setting}={widget}.selection["samples"][0])'
        comment = "# Run this cell again after you click another image."
        yield new_code_cell(f"{comment}\n{code.call(flow, name).removesuffix(')')}, {choice}")
    if section.run:
        yield new_code_cell(
            "# Run this cell again after training in the widget, to carry on with that result.\n"
            f'{section.run} = {widget}.results.get("{section.run}", {section.run})'
        )
    if section.after:
        yield new_markdown_cell(section.after)
    yield from map(new_code_cell, section.notebook_cells)


def _worth_showing(lesson: Lesson, node: str, setting: str) -> bool:
    """A default that means "work it out" only clutters a call."""
    return lesson.flow.node(node).all_settings[setting] not in (None, "", (), "automatic", "from the file")


def lesson_notebook(lesson: Lesson) -> nbformat.NotebookNode:
    setup = ["from widgets.notebook import open_lesson", *code.imports(lesson.flow)]
    cells = [
        new_markdown_cell(f"# {lesson.heading.title}\n\n{lesson.introduction}\n\n{_HOW_TO}"),
        new_code_cell("\n".join([*setup, "", f"lesson = open_lesson({code.literal(lesson.name)})"])),
    ]
    defined: set[str] = set()
    for section in lesson.sections:
        cells += _section_cells(lesson, section, defined)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def copy_notebooks(folder: Path) -> None:
    """Give a person the notebooks that they lack, and leave the ones that they have."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in NOTEBOOKS.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)


if __name__ == "__main__":
    for lesson_name in lesson_names():
        nbformat.write(lesson_notebook(find_lesson(lesson_name)), NOTEBOOKS / f"{lesson_name}.ipynb")
