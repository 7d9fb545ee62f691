"""Reading a value as a pydantic model, with a problem for each mismatch."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from judging.core.errors import InputError, Problem

Shape = TypeVar("Shape", bound=BaseModel)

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
                _CAUSES.get(fault["type"], f"{fault['msg'].removeprefix('Value error, ')}."),
                file,
                ", ".join(filter(None, [within, ".".join(map(str, fault["loc"]))])),
            )
            for fault in error.errors()
        ) from None
