"""Errors meant for users. Pages, the API and commands each display them in one place."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

_FEW = 5
_MOST_LINES = 100
# What differs between two messages about the same mistake: quoted values and numbers.
_DETAILS = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|\d+""")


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


def summarised(problems: Iterable[Problem]) -> list[Problem]:
    """The problems to show. A mistake that is repeated gets a count and its first few places."""
    kinds: dict[str, list[tuple[int, Problem]]] = {}
    for position, problem in enumerate(problems):
        kinds.setdefault(_DETAILS.sub("", problem.cause), []).append((position, problem))
    kept: dict[int, Problem] = {}
    for alike in kinds.values():
        if len(alike) <= _FEW:
            kept.update(alike)
        else:
            kept[alike[0][0]] = _with_count([problem for _, problem in alike])
    shown = [kept[position] for position in sorted(kept)]
    if more := len(shown[_MOST_LINES:]):
        shown[_MOST_LINES:] = [Problem(f"And {more:,} more. Fix these first, then try again.")]
    return shown


def summarised_lines(lines: Iterable[str]) -> list[str]:
    """The same for messages that are already text, as in "place: cause"."""
    parts = (line.partition(": ") for line in lines)
    problems = (Problem(cause, place) if cause else Problem(place) for place, _, cause in parts)
    return [str(problem) for problem in summarised(problems)]


def _with_count(alike: list[Problem]) -> Problem:
    first = alike[0]
    places = (
        ", ".join(filter(None, ("" if each.file == first.file else each.file, each.place)))
        for each in alike[1:_FEW]
    )
    named = "; ".join(filter(None, places))
    others = f": here; {named}; and {len(alike) - _FEW:,} more" if named else ""
    return replace(first, cause=f"{first.cause} This happens {len(alike):,} times{others}.")


class InputError(Refusal):
    """Bad input. `problems` has every one that was found; the message has them `summarised`."""

    def __init__(self, cause: str | Iterable[Problem], *, file: str = "", place: str = "") -> None:
        self.problems = [Problem(cause, file, place)] if isinstance(cause, str) else list(cause)
        super().__init__("\n".join(map(str, summarised(self.problems))))


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Add an InputError's problems to the list and continue, so that all are reported at once."""
    try:
        yield
    except InputError as error:
        problems += error.problems
