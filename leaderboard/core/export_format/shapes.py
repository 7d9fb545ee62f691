"""Reading a value as a pydantic model, with a problem for each mismatch."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from judging.core.errors import InputError, Problem
from judging.core.formats.keys import key_meant

Shape = TypeVar("Shape", bound=BaseModel)
# Dates near year 1 or 9999 overflow when they are converted to another time zone.
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9000, 1, 1, tzinfo=UTC))
]

_CAUSES = {
    "missing": "This is missing.",
    "extra_forbidden": "This key is not known. Check its spelling.",
    "model_type": "This must be a mapping of keys and values.",
}


def parse_shape(shape: type[Shape], value: object, file: str, within: str = "") -> Shape:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise InputError(
            Problem(
                _cause(fault, shape),
                file,
                ", ".join(filter(None, [within, ".".join(map(str, fault["loc"]))])),
            )
            for fault in error.errors()
        ) from None


def _cause(fault: Mapping[str, Any], shape: type[BaseModel]) -> str:
    is_unknown = fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1
    if is_unknown and (meant := key_meant(str(fault["loc"][0]), shape.model_fields)):
        return f"This key is not known. Did you mean {meant}?"
    message = fault["msg"].removeprefix("Value error, ").removesuffix(".")
    return _CAUSES.get(fault["type"], f"{message}.")
