"""Checking a ledger against what its host signed before: a receipt, or an earlier export."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from judging.core.errors import Problem
from judging.core.humanize import counted, listed
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.chain import at_line
from leaderboard.core.ledger.history import History, opened
from leaderboard.core.ledger.lines import Line
from leaderboard.core.ledger.signing import Head

# Between two machines' clocks, or an action's start and its line.
CLOCK_SLACK = timedelta(minutes=5)


@dataclass(frozen=True)
class Witness:
    name: str  # such as "the receipt"
    head: Head
    lines: Sequence[Line]
    time: datetime  # no later line can be older
    is_private: bool  # it may open lines that an export keeps closed
    with_texts: Container[int]  # the lines whose names, reason or statement could be checked


@dataclass
class Comparison:
    differences: list[Problem] = field(default_factory=list)
    # Neither proves a forgery, but the history is not shown to be there.
    lost: list[Problem] = field(default_factory=list)
    too_old: list[Problem] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return not (self.differences or self.lost or self.too_old)


def compare(lines: Sequence[Line], head: Head, witness: Witness) -> Comparison:
    """Whether the ledger begins with the history that the witness saw."""
    seen = {line.number: line.hash for line in witness.lines}
    seen[witness.head.count] = witness.head.hash
    absent = sorted(n for n in seen if not 0 < n <= len(lines) or lines[n - 1].hash != seen[n])
    if not absent:
        return Comparison()
    name, first = witness.name, absent[0]
    if witness.head.benchmark != head.benchmark:
        cause = (
            f"This export is of the benchmark {head.benchmark}, but {name} is of "
            f"{witness.head.benchmark}. Use files of one benchmark."
        )
        return Comparison([Problem(cause)])
    missing = [line for line in witness.lines if line.number >= first]
    kept = max((number for number in seen if number < first), default=0)
    for restore, _ in opened(lines[kept:first], kinds.Restored):
        if restore.time >= witness.time:
            cause = (
                f"{restore.words()} That includes {name}'s history up to line "
                f"{witness.head.count}. Only the host's word says that this was an accident."
            )
            gone = [Problem(line.words(), name, f"line {line.number}") for line in missing]
            return Comparison(lost=[at_line(restore.number, cause), *gone])
    if first > len(lines) and head.time <= witness.head.time:
        cause = (
            f"This export ends here, and {name} goes on to line {witness.head.count}. Download "
            "the export again. If it still ends here, the host has cut its history short."
        )
        return Comparison(too_old=[at_line(len(lines), cause)])
    if missing and missing[0].number == first:
        cause = f"History was rewritten. In {name}, this line says: {missing[0].words()}"
        if witness.is_private:
            cause += " This line or one before it has changed."
    else:
        cause = f"History was rewritten at or before this line, where {name} ends."
    return Comparison([at_line(first, cause)])


def check_nothing_hidden(history: History, witness: Witness, *, sealed: bool) -> Iterator[Problem]:
    """For a ledger that has the witness's lines."""
    for line, said in opened(witness.lines, kinds.OfEntry):
        entry = history.entries.get(said.entry)
        if history.lines[line.number - 1].opening or (sealed and isinstance(said, kinds.OnBoard)):
            continue
        published = entry.published if entry else None
        if not witness.is_private or (published and _opens_with(published, line)):
            cause = f"This line is public, but is closed. In {witness.name}: {line.words()}"
            yield at_line(line.number, cause)
    for line in history.lines[witness.head.count :]:
        if line.kind == kinds.Registered.kind and line.time < witness.time - CLOCK_SLACK:
            cause = f"This registration is dated before {witness.name}, which does not have it."
            yield at_line(line.number, cause)


def _opens_with(published: Line, line: Line) -> bool:
    """Whether this open line of an entry must be public, now that the entry was published."""
    if isinstance(line.content, kinds.Rejected | kinds.Withdrawn):
        return line.number > published.number
    has_names = bool(line.opening and line.opening.texts)
    return has_names or isinstance(line.content, kinds.Registered | kinds.Uploaded | kinds.OnBoard)


def other_boards(history: History, witness: Witness) -> str:
    """A warning if the witness has results, and none of them are on this board."""
    judged = [said for _, said in opened(witness.lines, kinds.Judged)]
    if not judged or any(map(history.is_here, judged)):
        return ""
    names = {said.judge: said.name for _, said in history.judges}
    boards = sorted({f"{names.get(s.judge, s.judge)} on version {s.version}" for s in judged})
    return (
        f"The results in {witness.name} are on {counted(len(boards), 'other board')}: "
        f"{listed(boards)}. To check those votes, verify an export of that board."
    )
