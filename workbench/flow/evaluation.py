"""Computes a flow's nodes on demand, and only those whose code, settings or inputs changed."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.flow import progress
from workbench.flow.cache import Cache
from workbench.flow.errors import InputError
from workbench.flow.files import SAMPLES
from workbench.flow.fingerprint import code_digest, digest, file_digest, value_digest
from workbench.flow.graph import Flow
from workbench.flow.workspace import Workspace


@dataclass(frozen=True)
class Given:
    """A value that stands in for a node, such as a notebook's variable."""

    value: Any
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", value_digest(self.value))


class Waiting(Exception):
    """The result needs a slow node that nobody has started."""


class NodeError(InputError):
    def __init__(self, node: str, cause: InputError) -> None:
        super().__init__(str(cause))
        self.node = node


class Evaluation:
    """The results of one flow. Make a new one whenever a setting or a file may have changed."""

    def __init__(self, flow: Flow, workspace: Workspace, given: Mapping[str, Given] | None = None) -> None:
        self.flow = flow
        self.workspace = workspace
        self.given = given or {}
        self._settings: dict[str, dict[str, Any]] = {}
        self._keys = {name: value.key for name, value in self.given.items()}
        # Holding results here keeps one that is too large for the cache from being computed twice.
        self._results = {name: value.value for name, value in self.given.items()}

    def key(self, name: str) -> str:
        """Changes exactly when the node's result may change."""
        if name not in self._keys:
            self._keys[name] = self._key(name, self.settings(name))
        return self._keys[name]

    def _key(self, name: str, settings: dict[str, Any]) -> str:
        node = self.flow.nodes[name]
        files = [file_digest(path) for path in self._files(name)]
        inputs = sorted((port, self.key(source)) for port, source in node.inputs.items())
        return digest(node.step.name, code_digest(node.step), sorted(settings.items()), files, inputs)

    def settings(self, name: str) -> dict[str, Any]:
        """The node's settings, with file names turned into paths."""
        if name not in self._settings:
            self._settings[name] = self._resolved(name)
        return self._settings[name]

    def _resolved(self, name: str) -> dict[str, Any]:
        node = self.flow.node(name)
        settings = node.all_settings
        try:
            for setting, value in settings.items():
                if node.step.arguments[setting].file and value is not None:
                    resolve = self.workspace.resolve
                    settings[setting] = (
                        list(map(resolve, value)) if isinstance(value, list) else resolve(value)
                    )
        except InputError as error:
            raise NodeError(name, error) from error
        return settings

    def _files(self, name: str) -> list[Path]:
        values = [value if isinstance(value, list) else [value] for value in self.settings(name).values()]
        return [item for items in values for item in items if isinstance(item, Path)]

    def _cache(self, name: str) -> Cache:
        """Only what derives from bundled data alone is shared between workspaces."""
        private = any(
            source in self.given or any(not path.is_relative_to(SAMPLES) for path in self._files(source))
            for source in self.flow.upstream([name], stop_at=self.given)
        )
        return self.workspace.cache if private else self.workspace.shared_cache

    def result(self, name: str, slow: bool = True) -> Any:
        """The node's result. With `slow=False`, raises Waiting instead of starting a slow step.

        Results are shared through the cache, so copy one before changing it.
        """
        if name not in self._results:
            value = self._cache(name).get(self.key(name))
            self._results[name] = self._compute(name, slow) if value is None else value
            self._mark_latest(name, self.settings(name), self.key(name))
        return self._results[name]

    def _compute(self, name: str, slow: bool) -> Any:
        node, settings, cache = self.flow.nodes[name], self.settings(name), self._cache(name)
        if node.step.slow and not slow:
            raise Waiting(name)
        inputs = {port: self.result(source, slow) for port, source in node.inputs.items()}
        if progress.stopping():
            raise progress.Stopped
        start = time.perf_counter()
        try:
            with progress.resuming_from(self._earlier(name)):
                value = node.step.function(**inputs, **settings)
        except InputError as error:
            raise NodeError(name, error) from error
        except progress.Stopped as stop:
            if stop.result is not None:
                reached = settings | stop.settings
                cache.put(key := self._key(name, reached), stop.result, math.inf)
                self._mark_latest(name, reached, key)
            stop.settings = {f"{name}.{setting}": value for setting, value in stop.settings.items()}
            raise
        cache.put(self.key(name), value, math.inf if node.step.slow else time.perf_counter() - start)
        return value

    def _mark_latest(self, name: str, settings: dict[str, Any], key: str) -> None:
        """Note the result from which a longer run can carry on."""
        if resumes := self.flow.nodes[name].step.resumes:
            cache = self._cache(name)
            cache.memory.put((cache.folder, self._lineage(name)), (settings[resumes], key))

    def _lineage(self, name: str) -> str:
        """A key shared by the runs that differ only in how far they went."""
        return self._key(name, self.settings(name) | {str(self.flow.nodes[name].step.resumes): None})

    def _earlier(self, name: str) -> Any:
        resumes, cache = self.flow.nodes[name].step.resumes, self._cache(name)
        if resumes and (latest := cache.memory.get((cache.folder, self._lineage(name)))):
            reached, key = latest
            if reached < self.settings(name)[resumes]:
                return cache.get(key)
        return None
