"""Reads the passages and reasoning behind imported votes, from a line of JSON for each call."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from judging.core.errors import InputError, Problem
from judging.core.formats.jsonfile import load_json
from judging.core.formats.labelfiles import MAX_PROBLEMS, run_number
from judging.core.formats.text import decode_text, describe_size
from leaderboard.core.judge_study.votes_file import LARGEST_FILE, MOST_VOTES

_MOST_QUOTES = 50


class _Line(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    configuration: str
    entry: str
    book: str
    claim_id: str
    number: int = Field(1, alias="pass", ge=1, le=MOST_VOTES)
    verdict: str | None
    output: dict[str, Any] | None
    superseded: bool | None = None


@dataclass(frozen=True)
class Call:
    line: int
    configuration: str
    cell: tuple[str, int, str]  # the entry, its run and the claim's id
    number: int  # of its pass
    verdict: str
    quotes: list[str]
    reasoning: str


def read_replies(data: bytes, name: str) -> list[Call]:
    """Without the calls that failed, or that a later one replaced."""
    if len(data) > LARGEST_FILE:
        raise InputError(f"This file is over {describe_size(LARGEST_FILE)}. Split it.", file=name)
    calls, problems = [], []
    # Not `splitlines`, which also splits at characters that JSON allows in a string.
    for number, text in enumerate(decode_text(data, name).split("\n"), 1):
        try:
            if text.strip() and (call := _call(number, text)):
                calls.append(call)
        except ValueError as error:
            problems.append(Problem(str(error), name, f"line {number}"))
            if len(problems) == MAX_PROBLEMS:
                break
    if problems:
        raise InputError(problems)
    return calls


def _call(number: int, text: str) -> Call | None:
    try:
        line = _Line.model_validate(load_json(text.encode(), ""))
    except InputError as error:
        raise ValueError(f"{error} Each line must be one reply.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:
            raise ValueError("Each line must be one reply, as a JSON object.") from None
        raise ValueError(f"{fault['loc'][0]}: {fault['msg']}.") from None
    if line.superseded or not (line.verdict and line.output):
        return None
    cell = line.entry, run_number(line.book), line.claim_id
    quotes = [each for each in _quotes(line.output) if each.lower() not in ("", "none")]
    return Call(
        number,
        line.configuration,
        cell,
        line.number,
        line.verdict.lower(),
        list(dict.fromkeys(quotes))[:_MOST_QUOTES],
        str(line.output.get("justification") or ""),
    )


def _quotes(value: object, key: str = "") -> Iterator[str]:
    """Each prompt has its own form of reply, so take the text under these keys at any depth."""
    if isinstance(value, dict):
        for inner, item in value.items():
            yield from _quotes(item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _quotes(item, key)
    elif isinstance(value, str) and key in ("quote", "quotes"):
        yield value.strip()
