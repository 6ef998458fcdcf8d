import re

import nbformat
import pytest
from nbclient import NotebookClient

from workbench.course import code, find_lesson, lesson_names
from workbench.course.notebooks import NOTEBOOKS, copy_notebooks, lesson_notebook


@pytest.mark.parametrize("name", lesson_names())
def test_the_committed_notebook_is_current(name):
    committed = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    assert committed.cells == lesson_notebook(find_lesson(name)).cells, (
        "run python -m workbench.course.notebooks"
    )


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_the_notebook_runs_cleanly(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    if path.stem in lesson_names():
        # A widget shows an error and does not raise it, so each is asked for its results.
        for cell in notebook.cells:
            cell.source = re.sub(r"\n(\w+_widget)$", r"\n\1.results\n\1", cell.source)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert "Traceback" not in str(notebook.metadata.get("widgets"))


@pytest.mark.parametrize("name", lesson_names())
def test_no_widget_takes_anothers_name(name):
    source = "\n".join(cell.source for cell in lesson_notebook(find_lesson(name)).cells)
    names = re.findall(r"(\w+) = lesson\.section", source)
    assert len(set(names)) == len(find_lesson(name).sections)


def test_a_students_edits_are_never_overwritten(tmp_path):
    (tmp_path / "first-arm.ipynb").write_text("mine")
    copy_notebooks(tmp_path)
    assert (tmp_path / "first-arm.ipynb").read_text() == "mine"
    assert len(list(tmp_path.iterdir())) == len(list(NOTEBOOKS.glob("*.ipynb")))


@pytest.mark.parametrize("value", ['a"); print("b', "µ\\n\n", 1e-07, 100.0, True, None, ["x", 2.5]])
def test_a_setting_survives_being_written_as_code(value):
    assert eval(code.literal(value)) == value
