"""The design of a sample that was drawn elsewhere, from a table that names its sampling judge."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from judging.core.formats.labelfiles import SampledRow
from judging.core.humanize import counted, listed
from judging.models import ClaimSet, Judge, Vote
from judging.models.calibration import Label
from leaderboard.core.human_recall import design
from leaderboard.core.human_recall.design import Design, Groups
from leaderboard.human_recall.cells import CellIds, cells_of, groups_by, judges_of
from leaderboard.models import Entry, Run
from leaderboard.models.human_recall import RecallRound

Rows = Sequence[tuple[CellIds, SampledRow]]


@dataclass
class Adopted:
    """The slugs of the entries whose design is new, or could not be worked out."""

    new: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        said = []
        if self.new:
            entries = counted(len(self.new), "entry", "entries")
            said.append(f"They give an approximate human-checked recall for {entries}.")
        causes = {
            "No judge on this version's boards matches sampling_judge and sampling_judge_votes. "
            "Import that judge's record, then this table again.": self.unmatched,
            "Several judges cast the votes in sampling_judge_votes. "
            "Name one in a sampling_judge column.": self.ambiguous,
        }
        said += [
            f"Warning: the ratings of {listed(slugs)} give no human-checked recall. {cause}"
            for cause, slugs in causes.items()
            if slugs
        ]
        return " ".join(said)


def adopt_designs(claim_set: ClaimSet, rows: Rows) -> Adopted:
    """Call under the benchmark's lock, once the table's ratings are stored. Safe to repeat."""
    runs = Run.objects.filter(book__in={book for (book, _), _ in rows}).select_related("entry")
    entry_of = {run.book_id: run.entry for run in runs}
    listed_claims = {claim.pk for claim in claim_set.claims}
    by_entry: dict[Entry, list[tuple[CellIds, SampledRow]]] = defaultdict(list)
    for (book, claim), row in rows:
        if claim in listed_claims:
            by_entry[entry_of[book]].append(((book, claim), row))
    matching = {
        entry: [judge for judge in judges_of(entry, claim_set) if _matches(judge, own)]
        for entry, own in by_entry.items()
        if _has_counted_rating(own)
    }
    adopted = Adopted()
    for entry, judges in matching.items():
        # A few rows may fit several judges. The table's other entries can tell them apart.
        judges = [j for j in judges if all(j in m for m in matching.values() if m)] or judges
        cells = cells_of(entry, claim_set)
        groups = [groups_by(judge, cells, design.fine_group) for judge in judges]
        if not judges:
            adopted.unmatched.append(entry.slug)
        elif any(each != groups[0] for each in groups):
            adopted.ambiguous.append(entry.slug)
        elif _store(
            entry, claim_set, judges[0], groups[0], [(cells[i], r) for i, r in by_entry[entry]]
        ):
            adopted.new.append(entry.slug)
    return adopted


def _has_counted_rating(rows: Rows) -> bool:
    labels = Label.objects.counted().filter(book__in={book for (book, _), _ in rows}, user=None)
    stored = set(labels.values_list("book", "claim", "rater", "value"))
    return any((*ids, row.rater, row.outcome) in stored for ids, row in rows)


def _matches(judge: Judge, rows: Rows) -> bool:
    if any(row.judge.casefold() not in ("", judge.name.casefold()) for _, row in rows):
        return False
    books = {book for (book, _), _ in rows}
    votes = Vote.objects.filter(verdict__judge=judge, verdict__book__in=books)
    cast = defaultdict(list)
    for book, claim, value in votes.values_list("verdict__book", "verdict__claim", "value"):
        cast[book, claim].append(value)
    return all(sorted(row.votes) == sorted(cast[ids]) for ids, row in rows if row.votes)


def _store(
    entry: Entry,
    claim_set: ClaimSet,
    judge: Judge,
    groups: Groups,
    rows: Sequence[tuple[design.Cell, SampledRow]],
) -> bool:
    """A table with the same cells, such as a corrected one, adds to the round that is there."""
    cells = design.with_chances(groups, (cell for cell, _ in rows))
    made = Design(
        judge=judge.name, approximate=True, drawn_at=timezone.now(), groups=groups, cells=cells
    )
    stored = known_round(entry, claim_set, made) or RecallRound(
        entry=entry, claim_set=claim_set, design=made.model_dump(mode="json")
    )
    keys = ("book", "claim", "rater", "verdict")
    before = {tuple(rating[key] for key in keys) for rating in stored.ratings}
    given = {(*cell, row.rater, row.outcome.value) for cell, row in rows if row.outcome}
    if given <= before:
        return False
    stored.ratings = [dict(zip(keys, each, strict=True)) for each in sorted(before | given)]
    stored.state, stored.from_export = RecallRound.State.FINISHED, False
    stored.save()
    return True


def known_round(entry: Entry, claim_set: ClaimSet, made: Design) -> RecallRound | None:
    stored = entry.recall_rounds.filter(claim_set=claim_set)
    return next((r for r in stored if made.is_same_draw(Design.model_validate(r.design))), None)
