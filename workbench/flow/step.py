"""`@step`: a function's signature is the only description of its ports and settings."""

import functools
import importlib
import inspect
import os
import pkgutil
import re
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar, overload

import numpy as np
import pydantic

from workbench.flow.errors import InputError
from workbench.flow.kinds import Kind
from workbench.flow.settings import Choice, File, Setting

Function = TypeVar("Function", bound=Callable[..., Any])
Marker = TypeVar("Marker")

_STEPS: dict[str, "Step"] = {}


def _markers(annotation: Any) -> Iterator[Any]:
    """The extras of `Annotated[...]`, also when it stands in `... | None`."""
    if typing.get_origin(annotation) is Annotated:
        yield from annotation.__metadata__
    elif type(None) in typing.get_args(annotation):
        for member in typing.get_args(annotation):
            yield from _markers(member)


def _marker(annotation: Any, kind: type[Marker]) -> Marker | None:
    return next((marker for marker in _markers(annotation) if isinstance(marker, kind)), None)


@dataclass(frozen=True)
class Argument:
    """One argument of a step: a port if it has a kind, and otherwise a setting."""

    name: str
    annotation: Any
    default: Any
    kind: Kind | None
    setting: Setting
    file: File | None
    choice: Choice | None

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def optional(self) -> bool:
        return self.default is None

    @property
    def label(self) -> str:
        return self.setting.label or self.name.replace("_", " ").capitalize()

    @functools.cached_property
    def _adapter(self) -> pydantic.TypeAdapter[Any]:
        return pydantic.TypeAdapter(self.annotation, config=pydantic.ConfigDict(coerce_numbers_to_str=True))

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        """The setting's type as a JSON schema, without the `None` of an optional one."""
        schema = self._adapter.json_schema()
        return schema.get("anyOf", [schema])[0]

    def parse(self, text: str) -> Any:
        """Typed text as a value for `check`: lists have commas, and nothing at all means None."""
        text = text.strip()
        if self.schema.get("type") == "array":
            numeric = self.schema.get("items", {}).get("type") != "string"
            # Semicolons between the items free the comma to be a decimal mark.
            items = re.split(";" if ";" in text else r"[,\s]" if numeric else ",", text.strip("[]"))
            return [self._decimal(item) if numeric else item.strip(" '\"") for item in items if item.strip()]
        if self.optional and text.casefold() in ("", "none", "null"):
            return None
        return self._decimal(text) if self.schema.get("type") == "number" else text

    def _decimal(self, text: str) -> str:
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text := text.strip()):
            raise InputError(
                f"{self.name}: write {text} as {text.replace(',', '.')} or {text.replace(',', '')}"
            )
        return text.replace(",", ".")

    def check(self, value: Any) -> Any:
        """The value as the step expects it, or an InputError that names the argument."""
        if self.kind:
            if value is None and self.optional:
                return None
            try:
                return self.kind.accept(value)
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from error
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if self.file and isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.schema.get("type") == "array" and isinstance(value, str | int | float):
            value = [value]
        try:
            checked = self._adapter.validate_python(value)
        except pydantic.ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Input ").partition(", unable")[0]
            raise InputError(f"{self.name} cannot be {value!r}: {reason}") from None
        for number in checked if isinstance(checked, tuple | list) else [checked]:
            if isinstance(number, int | float) and (objection := self.setting.objection(number)):
                raise InputError(f"{self.name} {objection}, not {number:g}")
        return checked


@dataclass(frozen=True)
class Step:
    """What flows, pages and notebooks know about a step."""

    name: str
    function: Callable[..., Any]
    arguments: dict[str, Argument]
    output: Kind | None
    slow: bool
    resumes: str | None

    @property
    def ports(self) -> dict[str, Argument]:
        return {name: argument for name, argument in self.arguments.items() if argument.kind}

    @property
    def settings(self) -> dict[str, Argument]:
        return {name: argument for name, argument in self.arguments.items() if not argument.kind}

    def setting(self, name: str) -> Argument:
        if name not in self.settings:
            known = ", ".join(self.settings) or "none"
            raise InputError(f"{self.name} has no setting {name!r}; its settings are: {known}")
        return self.settings[name]


@overload
def step(function: Function, /) -> Function: ...
@overload
def step(*, slow: bool = False, resumes: str | None = None) -> Callable[[Function], Function]: ...
def step(function: Any = None, /, *, slow: bool = False, resumes: str | None = None) -> Any:
    """Register a function as a step. It stays callable, and now checks its arguments.

    Its description is its attribute `step`.

    A `slow` step waits for a button. `resumes` names a whole-number setting, such as the epochs:
    when only that grows, the step may carry on from `progress.earlier_result()`.
    """
    if function is None:
        return functools.partial(step, slow=slow, resumes=resumes)
    signature = inspect.signature(function)
    hints = typing.get_type_hints(function, include_extras=True)
    arguments = {}
    for name, parameter in signature.parameters.items():
        if name not in hints:
            raise TypeError(f"{function.__name__}: the argument {name!r} needs a type annotation")
        hint = hints[name]
        arguments[name] = Argument(
            name,
            hint,
            parameter.default,
            _marker(hint, Kind),
            _marker(hint, Setting) or Setting(),
            _marker(hint, File),
            _marker(hint, Choice),
        )

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        return function(**{name: arguments[name].check(value) for name, value in given.items()})

    group = function.__module__.removeprefix("workbench.").removeprefix("labs.").split(".")[0]
    output = _marker(hints.get("return"), Kind)
    described = Step(f"{group}.{function.__name__}", checked, arguments, output, slow, resumes)
    _STEPS[described.name] = checked.step = described  # type: ignore[attr-defined]
    return checked


@functools.cache
def step_packages() -> dict[str, str]:
    """The module that holds each group of bundled steps. A lab is found by its folder."""
    labs = pkgutil.iter_modules([str(Path(__file__).parents[1] / "labs")])
    shared = {name: f"workbench.{name}" for name in ("io", "stats", "learn", "dynamics")}
    return shared | {lab.name: f"workbench.labs.{lab.name}" for lab in labs}


def find_step(name: str) -> Step:
    """The step called, say, `surface.local_moments`. A name can import only a bundled package."""
    group = name.partition(".")[0]
    if group in step_packages():
        importlib.import_module(step_packages()[group])
    if name not in _STEPS:
        siblings = sorted(known for known in _STEPS if known.startswith(f"{group}."))
        hint = ", ".join(siblings or [f"{package}.…" for package in step_packages()])
        raise InputError(f"there is no step {name!r}; try one of: {hint}")
    return _STEPS[name]
