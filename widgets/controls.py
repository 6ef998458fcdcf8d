"""The control for a setting, chosen from its annotation alone."""

import math
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from workbench.flow.step import Argument

AUTOMATIC = "(automatic)"
LAYOUT = {"width": 250, "margin": (8, 10)}


def _preferred_numbers(low: float, high: float) -> list[float]:
    """1, 2, 5, 10, … between the limits: the stops of a logarithmic slider."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = [float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)]
    return [stop for stop in stops if low <= stop <= high]


class Control:
    """Shows one setting, and calls `changed` when the person, not the program, changes it."""

    def __init__(self, argument: Argument, value: Any, changed: Callable[[Any], None]) -> None:
        self.argument = argument
        self.changed = changed
        units = argument.setting.units
        self.label = f"{argument.label} ({units})" if units else argument.label
        self._showing = False
        self.widget = self.panel = self.build(value)
        self.widget.param.update(LAYOUT)
        # Panel would wait 50 ms to gather changes, which Background already does without waiting.
        self.widget._debounce = 0
        self.widget.description = argument.setting.help
        self.show(value)
        self.widget.param.watch(self._edited, "value")

    def build(self, value: Any) -> Any:
        raise NotImplementedError

    def parameters(self, value: Any) -> dict[str, Any]:
        """The widget's parameters when the setting has this value."""
        return {"value": value}

    def read(self, shown: Any) -> Any:
        """The setting's value when the widget shows this."""
        return shown

    def show(self, value: Any) -> None:
        self._showing = True
        try:
            self.widget.param.update(self.parameters(value))
        finally:
            self._showing = False

    def _edited(self, event: Any) -> None:
        if not self._showing:
            self.changed(self.read(event.new))


class Switch(Control):
    def build(self, value: Any) -> Any:
        return pmui.Switch(label=self.label)


class Menu(Control):
    def build(self, value: Any) -> Any:
        return pmui.Select(label=self.label, options=self.argument.schema["enum"], size="small")


class Text(Control):
    """For what no slider can show: lists, and numbers that have no range or may be left empty."""

    def build(self, value: Any) -> Any:
        return pmui.TextInput(label=self.label, size="small")

    def parameters(self, value: Any) -> dict[str, Any]:
        items = value if isinstance(value, tuple | list) else [] if value is None else [value]
        return {"value": ", ".join(str(item).removesuffix(".0") for item in items)}


class Slider(Control):
    def build(self, value: Any) -> Any:
        low, high = self.range = slider_range(self.argument) or (0, 1)
        whole = self.argument.schema["type"] == "integer"
        kind = pmui.RangeSlider if isinstance(value, tuple) else pmui.IntSlider if whole else pmui.FloatSlider
        step = self.argument.setting.step or (1 if whole else 10 ** math.floor(math.log10(high - low) - 1.5))
        return kind(label=self.label, start=low, end=high, step=step, size="small", format="0[.][0000]")

    def parameters(self, value: Any) -> dict[str, Any]:
        # A flow may hold a value beyond the handy range, which then grows to show it.
        span = [*self.range, *(value if isinstance(value, tuple) else [value])]
        return {"start": min(span), "end": max(span), "value": value}


class LogSlider(Control):
    def build(self, value: Any) -> Any:
        self.stops = _preferred_numbers(*(slider_range(self.argument) or (1, 10)))
        return pmui.DiscreteSlider(label=self.label, size="small", **self.parameters(value))

    def parameters(self, value: Any) -> dict[str, Any]:
        return {"options": {f"{stop:g}": stop for stop in sorted({*self.stops, value})}, "value": value}


class DataMenu(Control):
    """A menu whose options, such as column names, come from the data."""

    options: tuple[str, ...] = ()

    def build(self, value: Any) -> Any:
        if isinstance(value, str):
            return pmui.Select(label=self.label, size="small")
        return pmui.MultiChoice(label=self.label, placeholder=AUTOMATIC)

    def parameters(self, value: Any) -> dict[str, Any]:
        if isinstance(value, str):
            return {"options": list(dict.fromkeys([AUTOMATIC, *self.options, value or AUTOMATIC]))} | {
                "value": value or AUTOMATIC
            }
        return {"options": list(dict.fromkeys([*self.options, *value])), "value": list(value)}

    def read(self, shown: Any) -> Any:
        return "" if shown == AUTOMATIC else shown


def slider_range(argument: Argument) -> tuple[float, float] | None:
    setting = argument.setting
    bounded = None if setting.low is None or setting.high is None else (setting.low, setting.high)
    return setting.slider or bounded


def control_class(argument: Argument) -> type[Control]:
    schema = argument.schema
    if argument.choice:
        return DataMenu
    if "enum" in schema:
        return Menu
    if schema.get("type") == "boolean":
        return Switch
    draggable = schema.get("type") in ("integer", "number") or len(schema.get("prefixItems", ())) == 2
    if draggable and slider_range(argument) and not argument.optional:
        return LogSlider if argument.setting.log else Slider
    return Text
