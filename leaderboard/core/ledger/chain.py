"""Checking that lines form one chain, that each opening fits its line, and that a head ends it."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from judging.core.errors import Problem
from leaderboard.core.ledger.kinds import KINDS, Restored
from leaderboard.core.ledger.lines import NO_LINE, Line
from leaderboard.core.ledger.signing import Head

LINES = "ledger.jsonl"


def at_line(number: int, cause: str) -> Problem:
    return Problem(cause, LINES, f"line {number}")


def check_chain(lines: Sequence[Line], head: Head) -> Iterator[Problem]:
    previous, time = NO_LINE, lines[0].time
    for number, line in enumerate(lines, 1):
        if line.number != number:
            cause = f"This line has the number {line.number}: a line was removed, added or moved."
            yield at_line(number, cause)
            return
        if line.previous != previous:
            cause = f"This is not the line that line {number} was chained to."
            yield at_line(number - 1, cause) if number > 1 else at_line(1, "This is not a start.")
        if line.time < time:
            yield at_line(number, "This line is dated before the line above it.")
        if cause := why_unsound(line):
            yield at_line(number, cause)
        previous, time = line.hash, line.time
    if (head.count, head.hash, head.time) != (len(lines), previous, time):
        cause = f"The ledger ends here, but its head names another last line (line {head.count})."
        yield at_line(len(lines), cause)


def why_unsound(line: Line) -> str:
    if line.kind not in KINDS:
        return f"The kind {line.kind[:40]!r} is not known. A newer Claimboard may know it."
    if not line.opening:
        is_hidden = KINDS[line.kind].is_always_open
        return f"A line of the kind {line.kind} is public, but this one is closed." * is_hidden
    if line.opening.commitment != line.commitment:
        return "This line's content is not what the line committed to."
    try:
        said = line.content
    except ValidationError:
        return f"This line's content does not have the fields of the kind {line.kind}."
    if isinstance(said, Restored) and (said.count, said.head) != (line.number - 1, line.previous):
        return "The backup that this line names does not end with the line above it."
    return ""
