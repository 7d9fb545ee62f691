"""The sample of imported cells that a judge is tried on, and how well it agrees with them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations

from django.db.models import Q

from judging import calibration
from judging.core.agreement import Agreement, measure_agreement
from judging.core.digests import digest_bytes
from judging.models import Benchmark, Book, ClaimSet, Judge, Verdict, Vote
from leaderboard.models import Entry, Takeover

DEFAULT_CELLS, MOST_CELLS = 50, 2000


def draw(claim_set: ClaimSet, imported: Judge, size: int) -> list[Verdict]:
    """Recorded verdicts on published books that are stored here.

    The seed is each cell's own book and claim. So the same records give the same sample on any
    site, a second try cannot draw a luckier one, and a larger sample includes a smaller one.
    """
    books = Book.objects.stored().filter(
        benchmark=claim_set.benchmark, run__entry__state=Entry.State.PUBLISHED
    )
    recorded = Verdict.objects.filter(
        book__in=books, judge=imported, job=None, claim__listings__claim_set=claim_set
    ).exclude(value="")
    lots = sorted(
        (digest_bytes(f"{sha256} {code}".encode()), pk)
        for pk, sha256, code in recorded.values_list("pk", "book__sha256", "claim__code")
    )
    return list(Verdict.objects.filter(pk__in=[pk for _, pk in lots[:size]]))


def outstanding(claim_set: ClaimSet, judge: Judge, drawn: list[Verdict]) -> calibration.Outstanding:
    return calibration.outstanding(claim_set, judge, {(v.book_id, v.claim_id) for v in drawn})


@dataclass(frozen=True)
class Result:
    cells: int
    pending: int
    # The recorded verdicts (first) and the judge's (second). None until it has decided a cell.
    with_records: Agreement | None
    # Every pair of recorded passes on the same cells. None if the records have only one pass.
    between_passes: Agreement | None

    @property
    def compared(self) -> int:
        return self.with_records.cells if self.with_records else 0

    @property
    def done(self) -> int:
        return self.cells - self.pending

    @property
    def unanswered(self) -> int:
        return self.done - self.compared

    @property
    def is_worse(self) -> bool:
        """A majority is steadier than one pass, so the same judge should do at least as well."""
        ours, theirs = self.with_records, self.between_passes
        return bool(ours and theirs and ours.raw < theirs.raw)


def result_of(takeover: Takeover) -> Result:
    """Rulings are left out on both sides."""
    drawn = takeover.sample.values_list("pk", "book", "claim", "value", "book__taken_down_at")
    own = calibration.verdicts_on(takeover.judge, {(book, claim) for _, book, claim, *_ in drawn})
    pairs, pending, cells = {}, 0, 0
    for pk, book, claim, value, taken_down_at in drawn:
        verdict = own.get((book, claim))
        is_pending = verdict is None or verdict.is_pending
        if verdict and verdict.value:
            pairs[pk] = (value, verdict.value)
        if not (is_pending and taken_down_at):
            cells, pending = cells + 1, pending + is_pending
    votes = defaultdict(list)
    for pk, value in Vote.objects.filter(verdict__in=pairs).values_list("verdict", "value"):
        votes[pk].append(value)
    passes = [pair for cast in votes.values() for pair in permutations(cast, 2)]
    return Result(
        cells,
        pending,
        measure_agreement(pairs.values()) if pairs else None,
        measure_agreement(passes) if passes else None,
    )


def history(benchmark: Benchmark, judge: Judge) -> list[tuple[Takeover, Result]]:
    """The accepted takeovers by or from this judge, the latest first."""
    own = benchmark.takeovers.accepted().filter(Q(judge=judge) | Q(imported=judge))
    return [(takeover, result_of(takeover)) for takeover in own.order_by("-pk")]
