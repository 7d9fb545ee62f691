"""Warnings about a file that was read, but perhaps not as its author meant.

Readers call `warn`. Each command, page and upload decides once where the warnings go.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from judging.core.errors import Problem, summarised

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_warnings(tell: Callable[[str], object] | None) -> Iterator[None]:
    """In this block, `tell` gets each warning once, even if a file is read more than once."""
    token = _listener.set(tell and cache(tell))
    try:
        yield
    finally:
        _listener.reset(token)


def warn(problems: Iterable[Problem]) -> None:
    if tell := _listener.get():
        for problem in summarised(problems):
            tell(str(problem))
