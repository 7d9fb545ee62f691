"""Gathering a file's problems, among them each mismatch with a pydantic model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from judging.core.errors import InputError, Problem

Shape = TypeVar("Shape", bound=BaseModel)

_CAUSES = {
    "missing": "This is missing.",
    "extra_forbidden": "This key is not known. Check its spelling.",
    "model_type": "This must be a mapping of keys and values.",
}


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Note a refusal and go on, so that one reading reports every fault."""
    try:
        yield
    except InputError as error:
        problems += error.problems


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
