"""Flows on disk: versioned YAML that names steps and holds no code."""

from pathlib import Path
from typing import Any, Literal

import pydantic
import yaml

from workbench.flow.errors import InputError
from workbench.flow.files import atomic
from workbench.flow.graph import Flow, Node
from workbench.flow.schema import Strict, check_version, parse_yaml, validate
from workbench.flow.step import find_step

VERSION = 1


class _NodeEntry(Strict):
    step: str
    inputs: dict[str, str] = pydantic.Field(default_factory=dict)
    settings: dict[str, Any] = pydantic.Field(default_factory=dict)


class _FlowFile(Strict):
    format: Literal["neuroservo-flow"]
    version: int
    nodes: dict[str, _NodeEntry]


def read_flow(path: str | Path) -> Flow:
    path = Path(path)
    try:
        data = parse_yaml(path.read_bytes())
        check_version(data, VERSION)
        return Flow({name: _node(name, entry) for name, entry in validate(_FlowFile, data).nodes.items()})
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error


def _node(name: str, entry: _NodeEntry) -> Node:
    try:
        return Node(find_step(entry.step), entry.inputs, entry.settings)
    except InputError as error:
        raise InputError(f"in {name}, {error}") from error


def write_flow(flow: Flow, path: str | Path) -> None:
    """Defaults are written out too, so that a later change of default cannot change the results."""
    nodes = {
        name: _NodeEntry(step=node.step.name, inputs=dict(node.inputs), settings=node.all_settings)
        for name, node in flow.nodes.items()
    }
    stored = _FlowFile(format="neuroservo-flow", version=VERSION, nodes=nodes)
    data = stored.model_dump(mode="json", exclude_defaults=True)
    with atomic(path) as scratch:
        scratch.write_text(yaml.safe_dump(data, sort_keys=False, allow_unicode=True), encoding="utf-8")
