"""Checks shared by the formats that people can edit by hand: flows and lessons."""

from typing import Any, TypeVar

import pydantic
import yaml

from workbench.flow.errors import InputError


class Strict(pydantic.BaseModel):
    """A record in which a misspelt key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)


Record = TypeVar("Record", bound=Strict)


def parse_yaml(text: str | bytes) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line} is not valid YAML: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError("this is not a YAML text file") from error


def check_version(data: Any, newest: int) -> None:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"its format is version {version}, but this Neuroservo reads up to {newest}; upgrade it"
        )


def validate(record: type[Record], data: Any) -> Record:
    if not isinstance(data, dict):
        raise InputError(f"expected the keys {', '.join(record.model_fields)}")
    try:
        return record.model_validate(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from error
