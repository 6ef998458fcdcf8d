import re
import subprocess
import sys
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_pins_and_the_conda_file_cover_every_dependency():
    needed = [Requirement(line) for line in tomllib.loads(text("pyproject.toml"))["project"]["dependencies"]]
    pins = [Requirement(line) for line in text("constraints.txt").splitlines()]
    conda = [
        line for line in yaml.safe_load(text("environment.yml"))["dependencies"] if isinstance(line, str)
    ]
    for requirement in needed:
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == requirement.name]
        assert versions and all(version in requirement.specifier for version in versions), requirement
        name = {"matplotlib": "matplotlib-base"}.get(requirement.name, requirement.name)
        assert (
            name in ("pi-heif", "panel-material-ui", "python-calamine")
            or f"{name}{requirement.specifier}" in conda
        )


def test_the_readme_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", text("README.md"), re.DOTALL)[1], {})
    assert "Keras network" in capsys.readouterr().out


def test_opening_a_lesson_imports_no_heavy_library():
    program = """
import sys, widgets.server
from workbench.course import find_lesson, lesson_names
list(map(find_lesson, lesson_names()))
print(*{"jax", "keras", "numba", "sklearn"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
