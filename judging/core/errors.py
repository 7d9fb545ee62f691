"""Errors meant for users. Pages, the API and commands each display them in one place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Refusal(Exception):
    """An action was not carried out; the message says why in a sentence."""


class NotAllowed(Refusal):
    """This person may not do this."""


class Conflict(Refusal):
    """The action does not fit the present state, such as publishing an unjudged entry."""


class TooMany(Refusal):
    """A quota or throttle is used up for the next `retry_after` seconds."""

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Problem:
    """One fault in an input. `place` is a claim, line or field within `file`."""

    cause: str
    file: str = ""
    place: str = ""

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        return f"{where}: {self.cause}" if where else self.cause


class InputError(Refusal):
    """Bad input, with every problem that was found."""

    def __init__(self, cause: str | Iterable[Problem], *, file: str = "", place: str = "") -> None:
        self.problems = [Problem(cause, file, place)] if isinstance(cause, str) else list(cause)
        super().__init__("\n".join(map(str, self.problems)))


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Add an InputError's problems to the list and continue, so that all are reported at once."""
    try:
        yield
    except InputError as error:
        problems += error.problems
