"""`neuroservo run`: a lesson or a flow file, with no browser."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from workbench.course import find_lesson
from workbench.flow import InputError, progress
from workbench.flow.evaluation import Evaluation, NodeError
from workbench.flow.flowfile import read_flow, write_flow
from workbench.flow.graph import Flow
from workbench.flow.netcdf import save_netcdf
from workbench.flow.workspace import SAMPLE_PREFIX, Workspace

REPORT_SECONDS = 2
RECORD = "as-run.yaml"


class _Printer:
    def __init__(self) -> None:
        self._printed = time.monotonic()

    def report(self, update: progress.Update) -> None:
        if time.monotonic() - self._printed > REPORT_SECONDS:
            self._printed = time.monotonic()
            print(f"  {update.activity}: {update.done} of {update.total}", file=sys.stderr)

    def stopping(self) -> bool:
        return False


def _open(name: str) -> Flow:
    path = Path(name)
    if path.is_file() or path.suffix:
        return read_flow(path)
    return read_flow(path / "flow.yaml") if (path / "flow.yaml").is_file() else find_lesson(name).flow


def _changes(flow: Flow, assignments: Sequence[str]) -> dict[str, Any]:
    changes = {}
    for assignment in assignments:
        address, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} should have the form node.setting=value")
        node, setting = flow.locate(address.strip())
        argument = flow.node(node).step.setting(setting)
        value = argument.parse(text)
        # A path typed in a shell means what it means to the shell.
        if argument.file and value and not value.startswith(SAMPLE_PREFIX):
            path = Path(value).expanduser()
            value = path.resolve() if path.exists() else value
        changes[address.strip()] = value
    return changes


def run(name: str, out: Path, assignments: Sequence[str], workspace: Path | None) -> None:
    """Write a `.nc` file for each result, and the flow with every setting that made them.

    A node that fails holds up only those that it feeds.
    """
    flow = _open(name)
    flow = flow.with_settings(_changes(flow, assignments))
    evaluation = Evaluation(flow, Workspace(workspace))
    try:
        # Every key first: a missing file should not cost a training run.
        for node in flow.nodes:
            evaluation.key(node)
    except NodeError as error:
        raise InputError(f"{error.node}: {error}") from error
    write_flow(flow, out / RECORD)
    failures: dict[str, NodeError] = {}
    for node in flow.upstream(flow.nodes):
        if failures.keys() & set(flow.upstream([node])):
            continue
        try:
            with progress.reporting_to(_Printer()):
                result = evaluation.result(node)
        except NodeError as error:
            failures[node] = error
            continue
        if isinstance(result, xr.Dataset | xr.DataArray):
            save_netcdf(result, out / f"{node}.nc")
            print(out / f"{node}.nc", flush=True)
    if failures:
        raise InputError("\n".join(f"{node}: {error}" for node, error in failures.items()))
