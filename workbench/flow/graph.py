"""A flow: named nodes, each a step with its settings and the nodes that feed it."""

import keyword
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.flow.errors import InputError
from workbench.flow.step import Step


@dataclass(frozen=True)
class Node:
    step: Step
    inputs: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checked = {name: self.step.setting(name).check(value) for name, value in self.settings.items()}
        object.__setattr__(self, "settings", checked)

    @property
    def all_settings(self) -> dict[str, Any]:
        """The settings, with the step's defaults filled in."""
        optional = (argument for argument in self.step.settings.values() if not argument.required)
        return {argument.name: argument.check(argument.default) for argument in optional} | {**self.settings}


@dataclass(frozen=True)
class Flow:
    """An immutable graph. It is checked when built, so a flow that exists is well formed."""

    nodes: Mapping[str, Node]

    def __post_init__(self) -> None:
        for name, node in self.nodes.items():
            # A node's name is also a file's and a notebook variable's.
            if not name.isidentifier() or keyword.iskeyword(name):
                raise InputError(f"{name!r} cannot name a node; use letters, digits and underscores")
            for argument in node.step.arguments.values():
                if argument.required and argument.name not in {*node.inputs, *node.settings}:
                    raise InputError(f"{name} needs {argument.name!r}")
            for port, source in node.inputs.items():
                self._check_wire(name, port, source)
        self.upstream(self.nodes)

    def _check_wire(self, name: str, port: str, source: str) -> None:
        ports = self.nodes[name].step.ports
        if port not in ports:
            raise InputError(f"{name} has no input {port!r}; its inputs are: {', '.join(ports) or 'none'}")
        wanted, given = ports[port].kind, self.node(source).step.output
        if wanted and given and not wanted.admits(given):
            raise InputError(f"{name}.{port} takes {wanted.name}, but {source} gives {given.name}")

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise InputError(f"there is no node {name!r}; the nodes are: {', '.join(self.nodes)}")
        return self.nodes[name]

    def upstream(self, names: Iterable[str], stop_at: Iterable[str] = ()) -> list[str]:
        """These nodes and all that feed them, sources first. The nodes in `stop_at` count as sources."""
        sources, order = set(stop_at), {}

        def visit(name: str, path: tuple[str, ...]) -> None:
            if name in path:
                raise InputError(f"the wires form a loop: {' → '.join(reversed((*path, name)))}")
            if name not in order:
                for source in () if name in sources else self.node(name).inputs.values():
                    visit(source, (*path, name))
                order[name] = True

        for name in names:
            visit(name, ())
        return list(order)

    def locate(self, address: str) -> tuple[str, str]:
        """Split `node.setting` in two, and check that it exists."""
        name, dot, setting = address.partition(".")
        if not dot:
            raise InputError(f"{address!r} should have the form node.setting")
        self.node(name).step.setting(setting)
        return name, setting

    def value(self, address: str) -> Any:
        name, setting = self.locate(address)
        return self.nodes[name].all_settings[setting]

    def with_settings(self, changes: Mapping[str, Any]) -> "Flow":
        """A copy with `{"node.setting": value}` applied."""
        nodes = dict(self.nodes)
        for address, value in changes.items():
            name, setting = self.locate(address)
            nodes[name] = replace(nodes[name], settings={**nodes[name].settings, setting: value})
        return Flow(nodes)
