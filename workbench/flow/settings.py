"""Markers that describe a step's settings. Controls, `--set` and validation all read them."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import xarray as xr


@dataclass(frozen=True)
class Setting:
    """Limits and wording of one setting.

    `low` and `high` are enforced everywhere. `slider` narrows them to the range worth dragging.
    `step` is the slider's increment; for whole numbers it is enforced too, counting from `low`.
    """

    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    step: float | None = None
    slider: tuple[float, float] | None = None
    log: bool = False
    units: str = ""
    label: str = ""
    help: str = ""

    def objection(self, number: float) -> str:
        """Why `number` is not allowed, or an empty string."""
        if not math.isfinite(number):
            return "must be a finite number"
        if self.low is not None and number < self.low:
            return f"must be at least {self.low:g} {self.units}".rstrip()
        if self.high is not None and number > self.high:
            return f"must be at most {self.high:g} {self.units}".rstrip()
        start = self.low or 0
        if isinstance(number, int) and isinstance(self.step, int) and (number - start) % self.step:
            return f"must be one of {start:g}, {start + self.step:g}, {start + 2 * self.step:g}, …"
        return ""


@dataclass(frozen=True)
class File:
    """The setting names a file or folder. A flow resolves it in the workspace; a page offers an upload."""

    suffixes: tuple[str, ...] = ()
    folder: bool = False


def column_names(table: xr.Dataset) -> list[str]:
    return [str(name) for name, variable in table.data_vars.items() if variable.ndim == 1]


@dataclass(frozen=True)
class Choice:
    """The setting's options depend on the data that reaches the port named `of`."""

    of: str
    options: Callable[[Any], list[str]] = column_names
