"""The review queue: the cells most likely to be wrong come first. Nothing of it is stored."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextChoices

from judging import claimsets
from judging.core.verdicts import Outcome
from judging.models import (
    FINAL_VALUE,
    PENDING,
    UNANSWERED,
    Benchmark,
    Book,
    ClaimSet,
    Judge,
    ListedClaim,
    Ruling,
    Verdict,
)
from leaderboard.access import Viewer
from leaderboard.boards import counting_boards, record_board, second_opinions
from leaderboard.models import Board, Entry, Run
from portal.review.models import Appeal
from portal.review.ruling import barred_teams

SAMPLE_SHARE = 0.1
SMALLEST_SAMPLE = 5


class Reason(TextChoices):
    """Why a cell is queued, the most urgent first."""

    APPEAL = "appeal", "appealed"
    UNANSWERED = "unanswered", "unanswered"
    OVERTURNS = "overturns", "differs from an earlier ruling"
    SECOND_OPINION = "second_opinion", "a second opinion disagrees"
    SPLIT = "split", "split votes"
    NO_QUOTE = "no_quote", "quote not found"
    AT_ODDS = "at_odds", "verdict does not match its points"
    CONTRADICTED = "contradicted", "contradiction"
    SAMPLE = "sample", "sampled"


_URGENCY = {reason: rank for rank, reason in enumerate(Reason)}
_DOUBTS = {
    Reason.SPLIT: Q(is_split=True),
    Reason.NO_QUOTE: Q(lacks_quote=True),
    Reason.AT_ODDS: Q(is_at_odds=True),
    Reason.CONTRADICTED: Q(value=Outcome.CONTRADICTED),
}


@dataclass(frozen=True)
class Filters:
    claim: str = ""
    # The start of a book's label, or of a submission's reference for all of its books.
    label: str = ""
    reason: str = ""
    judge: str = ""
    # Whether to include doubtful cells of entries whose review is closed.
    closed: bool = False


@dataclass
class Item:
    verdict_id: int
    entry_id: UUID
    label: str
    claim: str
    judge: str
    value: str
    reasons: list[Reason] = field(default_factory=list)

    @property
    def reference(self) -> str:
        return Entry(id=self.entry_id).reference

    def matches(self, filters: Filters) -> bool:
        label = filters.label.lower()
        return (
            filters.claim in ("", self.claim)
            and (self.label.lower().startswith(label) or self.reference.startswith(label))
            and filters.reason in ("", *self.reasons)
        )


def queued(benchmark: Benchmark, viewer: Viewer, filters: Filters | None = None) -> list[Item]:
    """The cells for this viewer to review. The order does not show who submitted, or when."""
    filters = filters or Filters()
    items: dict[int, Item] = {}
    runs = Run.objects.filter(entry__benchmark=benchmark, entry__state__in=Entry.LIVE)
    runs = runs.exclude(entry__team__in=barred_teams(viewer, benchmark))
    if filters.label:
        # Keep the entry's other books too, because its sample is drawn from all of them.
        named = Q(book__label__istartswith=filters.label) | Q(entry__pk__istartswith=filters.label)
        runs = runs.filter(entry__in=runs.filter(named).values("entry"))
    for reason, cells in _by_reason(benchmark, runs, filters):
        rows = cells.values_list(
            "pk", "book__run__entry", "book__label", "claim__code", "judge__name", FINAL_VALUE
        )
        for row in rows:
            items.setdefault(row[0], Item(*row)).reasons.append(reason)
    return sorted(
        (item for item in items.values() if item.matches(filters)),
        key=lambda item: (_URGENCY[item.reasons[0]], item.claim, item.label, item.judge),
    )


def appealed_statements(
    benchmark: Benchmark, viewer: Viewer, filters: Filters | None = None
) -> list[Appeal]:
    """The open appeals on statements, which are listed before the cells."""
    filters = filters or Filters()
    if filters.claim or filters.judge or filters.reason not in ("", Reason.APPEAL):
        return []
    named = Q(statement__book__label__istartswith=filters.label) | Q(
        entry__pk__istartswith=filters.label
    )
    found = Appeal.objects.open().filter(named, entry__benchmark=benchmark, verdict=None)
    found = found.select_related("entry").order_by("entry", "statement")
    if not found:
        return []
    barred = barred_teams(viewer, benchmark)
    return [appeal for appeal in found if appeal.entry.team_id not in barred]


def following(items: list[Item], verdict: Verdict) -> Item | None:
    """The item after this cell's item. After the last one comes the first."""
    by_id = {item.verdict_id: item for item in items}
    next_id = id_after(list(by_id), verdict.pk)
    return None if next_id is None else by_id[next_id]


def id_after(ids: list[int], current: int) -> int | None:
    at = ids.index(current) if current in ids else len(ids)
    return next(iter(ids[at + 1 :] + ids[:at]), None)


def _by_reason(
    benchmark: Benchmark, runs: QuerySet[Run], filters: Filters
) -> Iterator[tuple[Reason, QuerySet[Verdict]]]:
    """The broad conditions are `Exists`, so that the database starts from the narrow ones."""
    current = claimsets.current(benchmark)
    under_review = Q(book__in=runs.filter(entry__review_closed_at=None).values("book"))
    live = Verdict.objects.filter(Exists(runs.filter(book=OuterRef("book"))))
    judges = Judge.objects.filter(name__in=[filters.judge] if filters.judge else _in_use(benchmark))
    judged = live.filter(Exists(judges.filter(pk=OuterRef("judge"))))
    listed = judged.filter(_listed_in([current]))
    readable = Exists(Book.objects.servable().filter(pk=OuterRef("book")))
    is_unruled = Q(readable, ruled_value="") & ~Q(value="")
    unruled = listed.filter(is_unruled)
    appealed = Appeal.objects.open().filter(entry__benchmark=benchmark).values("verdict")

    yield Reason.APPEAL, (judged if filters.judge else live).filter(pk__in=appealed)
    # A draft version's unanswered cells block its release, so they are queued as well.
    versions = _listed_in([current, claimsets.open_draft(benchmark)])
    yield Reason.UNANSWERED, judged.filter(versions, UNANSWERED)
    yield Reason.OVERTURNS, unruled.filter(pk__in=_differing_from_a_ruling(benchmark))
    if seconds := set(second_opinions(benchmark).values_list("judge", flat=True)):
        checked = judged if filters.judge else live.filter(_deciding(benchmark))
        disputed = checked.filter(_listed_in([current]), is_unruled, _disputed_by(seconds))
        yield Reason.SECOND_OPINION, disputed
    for reason, doubt in _DOUBTS.items():
        yield reason, unruled.filter(doubt, Q() if filters.closed else under_review)
    yield Reason.SAMPLE, unruled.filter(pk__in=_sample(listed.filter(under_review)))


def _listed_in(versions: list[ClaimSet | None]) -> Exists:
    listings = ListedClaim.objects.filter(claim_set__in=[each for each in versions if each])
    return Exists(listings.filter(claim=OuterRef("claim")))


def _in_use(benchmark: Benchmark) -> list[str]:
    """The judges whose verdicts count, and the judge that is about to become official."""
    successors = Board.objects.filter(claim_set__benchmark=benchmark, is_successor=True)
    return [board.judge.name for board in (*counting_boards(benchmark), *successors)]


def _same_cell() -> QuerySet[Verdict]:
    return Verdict.objects.filter(book=OuterRef("book"), claim=OuterRef("claim"))


def _deciding(benchmark: Benchmark) -> Q:
    """The verdicts that count. Where the board is made of records, they replace the preview's."""
    counting = Q(judge__in=[board.judge_id for board in counting_boards(benchmark)])
    if board := record_board(benchmark):
        return Q(judge=board.judge) | counting & ~Q(Exists(_same_cell().filter(judge=board.judge)))
    return counting


def _disputed_by(judges: set[int]) -> Q:
    """One of the judges disagrees on whether the cell is correct."""
    theirs = _same_cell().filter(judge__in=judges).alias(final=FINAL_VALUE).exclude(final="")
    credited = Q(value=Outcome.CORRECT)
    return (credited & Exists(theirs.exclude(final=Outcome.CORRECT))) | (
        ~credited & Exists(theirs.filter(final=Outcome.CORRECT))
    )


def _differing_from_a_ruling(benchmark: Benchmark) -> list[int]:
    """Unruled verdicts that differ from the latest ruling on the cell under another judge."""
    twin = "verdict__book__verdicts"
    pairs = Ruling.objects.filter(
        verdict__book__benchmark=benchmark,
        **{f"{twin}__claim": F("verdict__claim"), f"{twin}__ruled_value": ""},
    )
    rows = pairs.order_by("created_at", "pk").values_list(twin, f"{twin}__value", "value")
    latest = {pk: (judged, ruled) for pk, judged, ruled in rows}
    return [pk for pk, (judged, ruled) in latest.items() if judged != ruled]


def _sample(cells: QuerySet[Verdict]) -> list[int]:
    """A share of each fully judged submission's unanimous `correct` cells, under each judge.

    The entry's nonce is the seed, so a team cannot predict the sample. Ruled cells stay in it,
    because otherwise each ruling would pull another cell into the queue.
    """
    group = ("book__run__entry__nonce", "judge")
    unfinished = set(cells.filter(PENDING).values_list(*group).distinct())
    unanimous = cells.filter(value=Outcome.CORRECT, is_split=False)
    lots: dict[tuple[str, int], list[tuple[bytes, int]]] = defaultdict(list)
    for nonce, judge, label, code, pk in unanimous.values_list(
        *group, "book__label", "claim__code", "pk"
    ):
        if (nonce, judge) not in unfinished:
            lot = hashlib.sha256(f"{nonce} {label} {code}".encode()).digest()
            lots[nonce, judge].append((lot, pk))
    return [
        pk
        for drawn in lots.values()
        for _, pk in sorted(drawn)[: max(SMALLEST_SAMPLE, math.ceil(len(drawn) * SAMPLE_SHARE))]
    ]
