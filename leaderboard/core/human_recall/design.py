"""A round's design: one entry's cells in groups by a judge's votes, and those that were drawn."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, field_validator

from judging.core.formats.labelfiles import MAX_RATER_LENGTH
from judging.core.verdicts import Outcome
from leaderboard.core.human_recall.allocation import Outlook

Cell = tuple[str, str]  # a book's name, such as book_r1, and a claim's id
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
Groups = dict[Name, dict[str, list[str]]]  # the ids of claims, by group and then by book
State = Literal["open", "finished", "withdrawn"]

# The share of each group that people are expected to call correct. It is rounded from NovaMart's
# ratings. Few groups are used, because each one needs ratings of its own.
_EXPECTED = {
    "correct, unanimous": 0.8,
    "correct, split": 0.5,
    "partial": 0.2,
    "missing or contradicted": 0.04,
}


class DrawnCell(BaseModel):
    book: str
    claim: str
    # Of being drawn in this round. Over several rounds, the chances add up.
    chance: float


class Design(BaseModel):
    judge: Name  # whose votes formed the groups
    # The sample was drawn elsewhere, and is only assumed to be random within each group.
    approximate: bool = False
    drawn_at: AwareDatetime
    seed: int | None = None
    groups: Groups
    cells: list[DrawnCell]

    @field_validator("groups")
    @classmethod
    def _in_order(cls, groups: Groups) -> Groups:
        """PostgreSQL does not keep the order of keys."""
        return {name: dict(sorted(books.items())) for name, books in sorted(groups.items())}

    @property
    def drawn(self) -> set[Cell]:
        return {(cell.book, cell.claim) for cell in self.cells}

    def pools_with(self, other: "Design") -> bool:
        return (self.approximate, self.groups) == (other.approximate, other.groups)

    def is_same_draw(self, other: "Design") -> bool:
        """An approximate design's date is only that of its import."""
        is_same_time = self.approximate or self.drawn_at == other.drawn_at
        return is_same_time and self.pools_with(other) and self.drawn == other.drawn


class Rating(BaseModel):
    book: str
    claim: str
    rater: Annotated[Name, Field(max_length=MAX_RATER_LENGTH)]
    verdict: Outcome


class FirstCredit(BaseModel):
    """What a cell's ratings gave when they were first published."""

    book: str
    claim: str
    credit: Annotated[float, Field(ge=0, le=1, multiple_of=0.5)]


class Round(BaseModel):
    design: Design
    state: State
    # Only a finished round has these.
    ratings: list[Rating] = []
    first_credits: list[FirstCredit] = []


def credits_of(ratings: Iterable[Rating]) -> dict[Cell, float]:
    """1 where most raters say correct, and a half for a tie.

    If a tie counted as wrong, two raters would give a lower recall than either of them alone.
    """
    rated: dict[Cell, dict[str, bool]] = defaultdict(dict)
    for each in ratings:
        rated[each.book, each.claim][each.rater] = each.verdict == Outcome.CORRECT
    leads = {cell: 2 * sum(by.values()) - len(by) for cell, by in rated.items()}
    return {cell: float(lead > 0) if lead else 0.5 for cell, lead in leads.items()}


def fine_group(verdict: str, is_split: bool) -> str:
    """The groups that are assumed for an imported sample."""
    return f"{verdict}, {'split' if is_split else 'unanimous'}" if verdict else "unanswered"


def coarse_group(verdict: str, is_split: bool) -> str:
    """The groups for a sample that is drawn here."""
    if verdict == Outcome.CORRECT:
        return fine_group(verdict, is_split)
    is_absent = verdict in (Outcome.MISSING, Outcome.CONTRADICTED)
    return "missing or contradicted" if is_absent else "partial"


def grouped(group_of: Mapping[Cell, str]) -> Groups:
    groups: Groups = defaultdict(dict)
    for (book, claim), name in sorted(group_of.items()):
        groups[name].setdefault(book, []).append(claim)
    return dict(sorted(groups.items()))


def members(groups: Groups) -> dict[str, list[Cell]]:
    return {
        name: sorted((book, claim) for book, claims in books.items() for claim in claims)
        for name, books in groups.items()
    }


def outlooks(groups: Groups, taken: Collection[Cell]) -> list[Outlook]:
    return [
        Outlook(len(cells), _EXPECTED.get(name, 0.5), sum(cell in taken for cell in cells))
        for name, cells in members(groups).items()
    ]


def draw(
    groups: Groups, taken: Collection[Cell], counts: Sequence[int], seed: int
) -> list[DrawnCell]:
    """So many more cells from each group, beside those that earlier rounds have taken."""
    left = ([c for c in cells if c not in taken] for cells in _shuffled(groups, counts, seed))
    picks = (cells[:count] for cells, count in zip(left, counts, strict=True))
    return with_chances(groups, (cell for picked in picks for cell in picked))


def follows_its_seed(design: Design, in_earlier_rounds: Collection[Cell]) -> bool:
    """Whether `draw` gives these cells. It passes over only those that earlier rounds have."""
    if design.seed is None:
        return False
    drawn = design.drawn
    counts = [len(drawn.intersection(cells)) for cells in members(design.groups).values()]
    replayed = draw(design.groups, set(in_earlier_rounds) - drawn, counts, design.seed)
    return {(cell.book, cell.claim) for cell in replayed} == drawn


def _shuffled(groups: Groups, counts: Sequence[int], seed: int) -> list[list[Cell]]:
    """By hashes, which no version of Python changes. Other groups or counts give another order."""
    listed = members(groups)
    key = hashlib.sha256(json.dumps([seed, list(counts), listed]).encode()).hexdigest()

    def place(cell: Cell) -> bytes:
        return hashlib.sha256("\n".join([key, *cell]).encode()).digest()

    return [sorted(cells, key=place) for cells in listed.values()]


def with_chances(groups: Groups, drawn: Iterable[Cell]) -> list[DrawnCell]:
    chosen = set(drawn)
    chances: dict[Cell, float] = {}
    for cells in members(groups).values():
        picked = chosen.intersection(cells)
        chances |= {cell: len(picked) / len(cells) for cell in picked}
    return [DrawnCell(book=b, claim=c, chance=chances[b, c]) for b, c in sorted(chances)]
