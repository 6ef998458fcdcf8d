"""What the sections of one open lesson share."""

from collections.abc import Callable, Mapping
from typing import Any

from workbench.flow.evaluation import Evaluation, Given
from workbench.flow.graph import Flow
from workbench.flow.workspace import Workspace


class State:
    """The current flow, and whom to tell when it changes. `given` values stand in for nodes."""

    def __init__(self, flow: Flow, workspace: Workspace, given: Mapping[str, Any] | None = None) -> None:
        self.initial = self.flow = flow
        self.workspace = workspace
        self.given = {name: Given(value) for name, value in (given or {}).items()}
        self.listeners: list[Callable[[], None]] = []

    def evaluation(self, changes: Mapping[str, Any] | None = None) -> Evaluation:
        """Results as they are now, or as they would be after `changes`."""
        return Evaluation(self.flow.with_settings(changes or {}), self.workspace, self.given)

    def change(self, changes: Mapping[str, Any]) -> None:
        self.flow = self.flow.with_settings(changes)
        for listener in self.listeners:
            listener()
