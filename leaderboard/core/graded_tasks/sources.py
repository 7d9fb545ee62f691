"""A file among those given, and what harnesses' readers share."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from judging.core.errors import InputError, Problem
from judging.core.humanize import listed
from leaderboard.core.graded_tasks.attempts import Attempt, Reading, item_name
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.skimming import Budget, as_dict, as_text, looks_like_json, skim
from leaderboard.core.graded_tasks.values import parse_result

Files = Mapping[str, Path | bytes | IO[bytes]]
_T = TypeVar("_T")
# Settings that may be secret, or that change between runs of the same system.
_NOT_SET_UP = re.compile(
    r"key|secret|password|auth|(?<![a-z])token(?!s)|url|base|path|dir|file|seed|timeout|retries"
    r"|connections|concurren|cache|log|batch|shuffle|limit|epochs",
    re.IGNORECASE,
)


@dataclass
class Source:
    name: str
    files: Files
    options: Options
    budget: Budget = field(default_factory=Budget)

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        file = self.files[self.name]
        if isinstance(file, Path):
            try:
                with file.open("rb") as stream:
                    yield stream
            except OSError as error:
                cause = f"This file cannot be read: {error.strerror}."
                raise InputError(cause, file=self.name) from None
        elif isinstance(file, bytes):
            yield io.BytesIO(file)
        else:
            file.seek(0)
            yield file

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)

    @cached_property
    def documents(self) -> list[Any]:
        """Its JSON values; none if it is not JSON."""
        if not looks_like_json(self.start):
            return []
        with self.open() as stream:
            return skim(stream, self.name, self.budget)

    @property
    def document(self) -> Any:
        return self.documents[0] if len(self.documents) == 1 else None

    def other(self, path: PurePosixPath) -> "Source | None":
        name = next((each for each in (str(path), f"./{path}") if each in self.files), None)
        return Source(name, self.files, self.options, self.budget) if name else None

    def each(self, trials: Iterable[_T], read: Callable[[_T], Attempt]) -> list[Attempt]:
        """Read every trial, and report all the bad ones together."""
        attempts, problems = [], []
        for number, trial in enumerate(trials, 1):
            try:
                attempts.append(read(trial))
            except ValueError as error:
                problems.append(Problem(str(error), self.name, f"trial {number}"))
        if problems:
            raise InputError(problems)
        return attempts

    def attempt(self, item: object, value: object, **fields: Any) -> Attempt:
        """A harness's trial. One with no value ended in an error, and is a failure."""
        name = item_name(as_text(item))
        if isinstance(value, list | dict):
            raise ValueError(f"The result of {name} is a list or an object, not one value.")
        result = parse_result(as_text(value), p_means="0.5")
        if result["passed"] is None and "score" not in result:
            result = {"passed": False, "is_error": True}
        given: dict[str, Any] = {"run": "", "batch": self.name, **fields, **result}
        return Attempt(self.name, 0, item=name, place=f"task {name}", **given)

    def choose_scorer(self, names: list[str], reading: Reading) -> str:
        """The score to read where each trial has several: that of --scorer, or else the first."""
        chosen = self.options.scorer
        if chosen and names and chosen not in names:
            cause = f"There is no score {chosen!r} here. The scores are: {listed(names)}."
            raise InputError(cause, file=self.name)
        if len(names) > 1 and not chosen:
            cause = (
                f"Trials have several scores, and {names[0]!r} was read. "
                f"To read another, give --scorer: {listed(names[1:])}."
            )
            reading.warnings.append(Problem(cause, self.name))
        return chosen or next(iter(names), "")


def settings_of(*given: object) -> dict[str, str]:
    """A harness's settings that tell one entry from another."""
    pairs = (pair for each in given for pair in as_dict(each).items())
    return {
        as_text(key)[:60]: as_text(value)
        for key, value in pairs
        if as_text(value) and not _NOT_SET_UP.search(key)
    }


def amount(value: object, what: str) -> float | None:
    """A cost or a time, which is unknown if it is null."""
    if not (text := as_text(value)):
        return None
    if not re.fullmatch(r"\d+\.?\d*(?:[eE][+-]?\d+)?", text) or float(text) >= 1e15:
        raise ValueError(f"{text[:40]!r} is impossible as {what}. Correct it.")
    return float(text)


def total(parts: list[float | None]) -> float | None:
    return sum(filter(None, parts)) if parts and None not in parts else None


def token_count(*counts: object) -> int | None:
    """Harnesses write 0 where an agent does not report its tokens."""
    return round(sum(amount(count, "a number of tokens") or 0 for count in counts)) or None


def seconds_between(start: object, end: object) -> float | None:
    try:
        span = datetime.fromisoformat(as_text(end)) - datetime.fromisoformat(as_text(start))
    except (ValueError, TypeError):
        return None
    return span.total_seconds() if span.total_seconds() >= 0 else None
