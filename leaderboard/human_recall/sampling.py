"""Planning, drawing and finishing a round. Its size is fixed before any of its cells is rated."""

import random
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judging import audit, benchmarks, claimsets
from judging.core.errors import Conflict, InputError
from judging.models import Benchmark, Book, ClaimSet
from judging.models.calibration import Sample, SampledCell
from leaderboard.access import Viewer
from leaderboard.core.human_recall import design
from leaderboard.core.human_recall.allocation import Allocation, allocate
from leaderboard.core.human_recall.design import Cell, Design, Groups
from leaderboard.human_recall import figures
from leaderboard.human_recall.cells import CellIds, cells_of, groups_by, judges_of
from leaderboard.models import Entry, Run, Score
from leaderboard.models.human_recall import RecallRound

MOST_CELLS = 5000
MOST_ENTRIES = 50
State = RecallRound.State


@dataclass(frozen=True)
class Plan:
    """The next round for one entry."""

    entry: Entry
    cells: dict[CellIds, Cell]
    judge: str
    groups: Groups
    taken: set[Cell]  # by earlier rounds
    allocation: Allocation

    @property
    def size(self) -> int:
        return sum(self.allocation.counts)


def entries_to_check(claim_set: ClaimSet) -> QuerySet[Entry]:
    """Published entries with a score and readable books, and no round that is being rated."""
    runs = Run.objects.filter(entry=OuterRef("pk"))
    rounds = claim_set.recall_rounds.filter(entry=OuterRef("pk"), sample__withdrawal=None)
    return claim_set.benchmark.entries.filter(
        Exists(Score.objects.filter(entry=OuterRef("pk"), board__claim_set=claim_set)),
        ~Exists(runs.exclude(book__in=Book.objects.servable())),
        ~Exists(rounds.filter(state=State.OPEN)),
        state=Entry.State.PUBLISHED,
    ).order_by("slug")


def plan_round(claim_set: ClaimSet, entries: Sequence[Entry], margin: float) -> list[Plan]:
    """`margin` is the half width that each entry's interval should have, as a share."""
    if len(entries) > MOST_ENTRIES:
        raise InputError(f"Choose at most {MOST_ENTRIES} entries for one round.", place="entries")
    if unfit := set(entries) - set(entries_to_check(claim_set)):
        raise Conflict(
            f"{min(entry.slug for entry in unfit)} cannot be sampled now. An entry must be "
            "published, have all its books, and have no round that is still being rated."
        )
    plans = [_plan(entry, claim_set, margin) for entry in entries]
    if (size := sum(plan.size for plan in plans)) > MOST_CELLS:
        raise InputError(
            f"This takes {size:,} ratings, and a round may have {MOST_CELLS:,}. "
            "Choose a wider margin or fewer entries.",
            place="margin",
        )
    return plans


def _plan(entry: Entry, claim_set: ClaimSet, margin: float) -> Plan:
    """A later round keeps the groups of the earlier ones, so that they form one sample."""
    cells, rounds = cells_of(entry, claim_set), figures.rounds_of(entry, claim_set)
    earlier = [r.design for r in rounds if r.state == "finished" and not r.design.approximate]
    if earlier:
        name, groups = earlier[-1].judge, earlier[-1].groups
    else:
        judge = judges_of(entry, claim_set)[0]
        name, groups = judge.name, groups_by(judge, cells, design.coarse_group)
    taken = {cell for each in earlier if each.groups == groups for cell in each.drawn}
    return Plan(entry, cells, name, groups, taken, allocate(design.outlooks(groups, taken), margin))


@transaction.atomic
def draw_round(benchmark: Benchmark, by: Viewer, entries: Sequence[Entry], margin: float) -> Sample:
    """The site chooses the seed, so that nobody can try seeds until the cells suit them."""
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    claim_set = claimsets.require_current(benchmark)
    plans = [plan for plan in plan_round(claim_set, entries, margin) if plan.size]
    if not plans:
        cause = "Earlier rounds already have enough cells for this margin. Choose a smaller one."
        raise InputError(cause, place="margin")
    seed, total = secrets.randbits(31), sum(len(plan.cells) for plan in plans)
    sample = Sample.objects.create(claim_set=claim_set, seed=seed, drawn_from=total)
    now = timezone.now()
    drawn: list[CellIds] = []
    for plan in plans:
        cells = design.draw(plan.groups, plan.taken, plan.allocation.counts, seed)
        made = Design(judge=plan.judge, drawn_at=now, seed=seed, groups=plan.groups, cells=cells)
        sample.recall_rounds.create(
            entry=plan.entry,
            claim_set=claim_set,
            design=made.model_dump(mode="json"),
            state=State.OPEN,
        )
        names = made.drawn
        drawn += [ids for ids, cell in plan.cells.items() if cell in names]
    add_cells(sample, drawn, random.Random(seed))
    figures.after_ratings(benchmark)
    benchmarks.touch(benchmark)
    size = len(drawn)
    audit.record("sample.drawn", sample, benchmark=benchmark, actor=by.user, size=size, seed=seed)
    return sample


def add_cells(sample: Sample, cells: list[CellIds], source: random.Random) -> None:
    """Book by book, since reading one is most of the work. The order reveals no vote or entry."""
    source.shuffle(cells)
    books = list(dict.fromkeys(book for book, _ in cells))
    source.shuffle(books)
    place = {book: at for at, book in enumerate(books)}
    SampledCell.objects.bulk_create(
        SampledCell(sample=sample, position=position, book_id=book, claim_id=claim)
        for position, (book, claim) in enumerate(sorted(cells, key=lambda c: place[c[0]]), 1)
    )


@transaction.atomic
def finish_round(sample: Sample, by: Viewer) -> int:
    """Publish it although some cells have no rating. Return how many are skipped."""
    benchmark = sample.claim_set.benchmark
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    still_open = sample.recall_rounds.filter(state=State.OPEN, sample__withdrawal=None)
    if not still_open.update(state=State.FINISHED):
        raise Conflict(f"Sample {sample.pk} is not a round that is still being rated.")
    skipped = figures.unrated(sample.cells.all()).count()
    figures.store(sample.recall_rounds.all())
    benchmarks.touch(benchmark)
    audit.record("sample.finished", sample, benchmark=benchmark, actor=by.user, skipped=skipped)
    return skipped
