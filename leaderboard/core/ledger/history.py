"""What a sound ledger says about each entry, as far as its lines are open."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar, cast

from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.lines import Line, mark_of

Kind = TypeVar("Kind", bound=kinds.Content)


def opened(lines: Iterable[Line], kind: type[Kind]) -> list[tuple[Line, Kind]]:
    """The open lines of this kind, each with its content."""
    names = _names_of(kind)
    return [(x, cast(Kind, x.content)) for x in lines if x.kind in names and x.opening]


@cache
def _names_of(kind: type) -> set[str]:
    return {name for name, each in kinds.KINDS.items() if issubclass(each, kind)}


def still_counting(on_board: Sequence[Line]) -> Sequence[Line]:
    """Of one entry's lines on one board, those after the last removal of its votes."""
    ends = [at for at, line in enumerate(on_board, 1) if line.kind == kinds.Detached.kind]
    return on_board[max(ends, default=0) :]


@dataclass
class EntryHistory:
    lines: list[Line] = field(default_factory=list)  # the open ones
    on_board: list[Line] = field(default_factory=list)  # found by their mark, open or closed
    published: Line | None = None  # the first time
    state: Line | None = None  # the last publication, rejection or withdrawal

    @property
    def is_public(self) -> bool:
        return self.state is not None and self.state.kind == kinds.Published.kind

    @property
    def judged(self) -> Line | None:
        """The line that gave it its present score on the board."""
        counting = reversed(still_counting(self.on_board))
        return next((line for line in counting if line.kind == kinds.Judged.kind), None)


class History:
    """A benchmark's history, seen from the board of one version and one judge."""

    def __init__(self, lines: Sequence[Line], version: int, judge: int) -> None:
        self.lines, self.version, self.judge = lines, version, judge
        self.entries: dict[str, EntryHistory] = defaultdict(EntryHistory)
        self.judges = opened(lines, kinds.JudgeNamed)
        marked: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            marked[line.mark].append(line)
        for line, said in opened(lines, kinds.OfEntry):
            entry = self.entries[said.entry]
            entry.lines.append(line)
            if line.kind in (kinds.Published.kind, kinds.Rejected.kind, kinds.Withdrawn.kind):
                entry.state = line
        for line, said in opened(lines, kinds.Published):
            if not (entry := self.entries[said.entry]).published:
                entry.published = line
                entry.on_board = marked[mark_of(said.nonce, said.entry, version, judge)]

    def is_here(self, said: kinds.OnBoard) -> bool:
        return (said.version, said.judge) == (self.version, self.judge)

    def changes_after(self, count: int) -> Iterator[tuple[Line, str]]:
        """Later lines that remove or correct something, each with its entry's id, or ""."""
        for line in self.lines[count:]:
            if line.kind in (kinds.Restored.kind, kinds.Released.kind, kinds.MadeOfficial.kind):
                yield line, ""
        # Under a new judge, every vote may differ.
        for line, judge in self.judges:
            if line.number > count and self.judge in (judge.judge, judge.continues):
                yield line, ""
        for entry_id, entry in self.entries.items():
            own = {line.number: line for line in (*entry.lines, *entry.on_board)}
            first_judged = next((x for x in entry.on_board if x.kind == kinds.Judged.kind), None)
            for number, line in own.items():
                said = line.content
                if isinstance(said, kinds.OnBoard) and not self.is_here(said):
                    continue
                is_later = entry.published and number > entry.published.number
                is_change = is_later or line.kind == kinds.Detached.kind
                if number > count and is_change and line is not first_judged:
                    yield line, entry_id
