"""The base of every validated record, and its errors in plain words."""

from collections import Counter
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from unitmech.errors import DamagedError, InputError, suggest


class Schema(BaseModel):
    """Frozen, and unknown keys are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


SchemaT = TypeVar("SchemaT", bound=BaseModel)
Item = TypeVar("Item")


def each_once(values: list[Item]) -> list[Item]:
    """A validator for lists."""
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{value!r} is repeated. Keep one.")
    return values


def validate(schema: type[SchemaT], value: object, where: str = "") -> SchemaT:
    """`value` as a `schema`, or an InputError that names the field. `where` leads the message."""
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        field = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            reason = f"unknown key. {suggest(str(fault['loc'][-1]), _keys(schema, fault['loc']))}"
        raise InputError(": ".join(filter(None, (where, field, reason)))) from None


def read_result(schema: type[SchemaT], path: Path) -> SchemaT:
    """A JSON file that a stage wrote under results/."""
    try:
        return schema.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise DamagedError(path) from error


def _keys(schema: type[BaseModel], location: tuple[int | str, ...]) -> set[str]:
    if len(location) == 1:
        return set(schema.model_fields)
    nested = schema.model_json_schema().get("$defs", {}).values()
    return {key for part in nested for key in part.get("properties", ())}
