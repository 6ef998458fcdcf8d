"""A flow's nodes as the plain Python calls that a person would write."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.flow.graph import Flow
from workbench.flow.step import Argument, step_packages
from workbench.flow.workspace import SAMPLE_PREFIX

LINE_LENGTH = 110


def literal(value: Any) -> str:
    """Source for a setting's value. Text is always quoted, so it cannot become code."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str | Path):
        return json.dumps(str(value), ensure_ascii=False)
    return repr(value).removesuffix(".0") if isinstance(value, float) else repr(value)


def _value(argument: Argument, value: Any) -> str:
    if argument.file and isinstance(value, str) and value.startswith(SAMPLE_PREFIX):
        return f"SAMPLES / {literal(value.removeprefix(SAMPLE_PREFIX))}"
    return literal(value)


def wrapped(opening: str, arguments: list[str], closing: str = ")") -> str:
    """A call on one line if it fits, and otherwise with an argument a line."""
    line = f"{opening}{', '.join(arguments)}{closing}"
    return (
        line
        if len(line) <= LINE_LENGTH
        else "\n".join([opening, *(f"    {each}," for each in arguments), closing])
    )


def call(flow: Flow, name: str, spelt_out: Iterable[str] = ()) -> str:
    """`name = group.step(...)`, with the settings that the flow gives and those in `spelt_out`."""
    node, arguments, in_order = flow.node(name), [], True
    shown = {*node.settings, *spelt_out}
    for key, argument in node.step.arguments.items():
        if key in node.inputs or key in shown:
            source = node.inputs.get(key) or _value(argument, node.all_settings[key])
            arguments.append(source if in_order and argument.required else f"{key}={source}")
        in_order &= argument.required
    return wrapped(f"{name} = {node.step.name}(", arguments)


def imports(flow: Flow) -> list[str]:
    """The import lines that the flow's calls need."""
    wanted: dict[str, set[str]] = {}
    for node in flow.nodes.values():
        package, _, group = step_packages()[node.step.name.partition(".")[0]].rpartition(".")
        wanted.setdefault(package, set()).add(group)
        if any(str(value).startswith(SAMPLE_PREFIX) for value in node.settings.values()):
            wanted.setdefault("workbench.flow", set()).add("SAMPLES")
    return [f"from {package} import {', '.join(sorted(names))}" for package, names in sorted(wanted.items())]
