"""An earlier report of `score`, read back as the baseline of a new one."""

import codecs
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from judging.core.errors import InputError
from judging.core.formats.jsonfile import load_json
from judging.core.formats.text import MEGABYTE, describe_size
from judging.core.verdicts import Outcome
from leaderboard.core.export_format.shapes import parse_shape

MAX_BYTES = 100 * MEGABYTE
_HOW = "A baseline is the whole output of `claimboard score --json`, saved to a file."


class _Book(BaseModel):
    verdicts: dict[str, Outcome]


class _Report(BaseModel):
    benchmark: str
    version: int
    digest: str
    judge: str
    judge_settings: dict[str, Any] = {}  # 1.0.0 wrote none
    books: list[_Book] = Field(min_length=1)


def read_baseline(path: Path, now: dict[str, Any]) -> list[dict[str, Outcome]]:
    """Each earlier run's verdicts. `now` is `local_report.heading` for the new report."""
    name = str(path)
    earlier = _parse(path)
    if earlier.digest != now["digest"]:
        raise InputError(
            f"The baseline was scored on other claims: {_claims(vars(earlier))}. This run uses "
            f"{_claims(now)}. Score the earlier books again to get a new baseline.",
            file=name,
        )
    if earlier.judge != now["judge"]:
        raise InputError(
            f"The baseline was judged by {earlier.judge!r}, and this run by {now['judge']!r}. "
            "Choose the same judge with --judge, or score the earlier books again.",
            file=name,
        )
    for key, then in earlier.judge_settings.items():
        if (value := now["judge_settings"].get(key, then)) != then:
            raise InputError(
                f"The baseline's judge is also named {earlier.judge!r}, but its {key} was {then!r} "
                f"and is now {value!r}. Score the earlier books again to get a new baseline.",
                file=name,
            )
    for number, book in enumerate(earlier.books, 1):
        if odd := sorted(book.verdicts.keys() ^ now["claims"].keys()):
            raise InputError(
                f"Book {number} does not have one verdict for each claim; see {odd[0]!r}. {_HOW}",
                file=name,
            )
    return [book.verdicts for book in earlier.books]


def _claims(report: dict[str, Any]) -> str:
    return f"{report['benchmark']!r} version {report['version']}, digest {report['digest'][:12]!r}"


def _parse(path: Path) -> _Report:
    name = str(path)
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.", file=name) from None
    if len(data) > MAX_BYTES:
        raise InputError(f"A baseline can be up to {describe_size(MAX_BYTES)}.", file=name)
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE):
        raise InputError(
            "This file is empty. A shell empties the file after `>` before the command starts, "
            f"so send the new report to another file. {_HOW}",
            file=name,
        )
    try:
        return parse_shape(_Report, load_json(data, name), name)
    except InputError as error:
        raise InputError(f"{error.problems[0]} {_HOW}") from None
