"""Measuring a judge against people's ratings (`Label` rows). Rulings are ignored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import combinations
from operator import add

from judging import jobs
from judging.core.agreement import Agreement, measure_agreement
from judging.core.verdicts import Outcome, majority
from judging.costs import estimates
from judging.llm.estimates import Estimate
from judging.models import Book, Claim, ClaimSet, Job, Judge, Verdict
from judging.models.calibration import Label

Cell = tuple[int, int]  # the ids of its book and its claim
# Every pair of raters is compared, so only those with the most ratings are shown one by one.
_MOST_RATERS = 6
# Two people who work apart rarely agree this often on this many cells.
_COPY_SHARE, _COPY_CELLS = 0.98, 10


@dataclass(frozen=True)
class Rater:
    """Names are not public, so raters are numbered in the order of their first rating."""

    number: int
    labels: dict[Cell, str]
    first_label: Label | None = field(default=None, compare=False)
    # Cells that they were given because the judges dispute the first rating.
    picked: frozenset[Cell] = frozenset()

    @property
    def unpicked(self) -> dict[Cell, str]:
        """The picked cells would make raters seem to disagree more than they do."""
        return {cell: value for cell, value in self.labels.items() if cell not in self.picked}


@dataclass(frozen=True)
class Calibration:
    raters: list[Rater]
    # Compares the ratings (first) with the judge (second). None until a rated cell has a verdict.
    agreement: Agreement | None
    unjudged: int
    # Compared cells whose votes differ. None for a judge that votes only once.
    split: int | None
    split_disagreements: int | None
    # Both are empty with a single rater.
    by_rater: list[tuple[int, Agreement]]
    between_raters: list[tuple[int, int, Agreement]]

    @property
    def split_share(self) -> float | None:
        if self.agreement is None or self.split is None:
            return None
        return self.split / self.agreement.cells


def raters_of(labels: Iterable[Label]) -> list[Rater]:
    """Each rater's latest rating for each cell."""
    latest: dict[tuple[int | None, str], dict[Cell, Label]] = defaultdict(dict)
    first: dict[tuple[int | None, str], Label] = {}
    for label in sorted(labels, key=lambda label: label.pk):
        first.setdefault((label.user_id, label.rater), label)
        latest[label.user_id, label.rater][label.book_id, label.claim_id] = label
    return [
        Rater(
            number,
            {cell: label.value for cell, label in own.items()},
            first[who],
            frozenset(cell for cell, label in own.items() if label.is_hand_picked),
        )
        for number, (who, own) in enumerate(latest.items(), 1)
    ]


def is_copy(labels: Mapping[Cell, str], original: Mapping[Cell, str]) -> bool:
    """Whether these look like one person's ratings under two names, which gives a false kappa."""
    same = [value == original[cell] for cell, value in labels.items() if cell in original]
    is_enough = len(same) >= _COPY_CELLS or labels.keys() == original.keys()
    return is_enough and len(same) > 1 and sum(same) >= _COPY_SHARE * len(same)


def likely_copies(raters: list[Rater]) -> list[tuple[Rater, Rater]]:
    """Among the pairs whose agreement is shown."""
    return [(a, b) for a, b in combinations(_shown(raters), 2) if is_copy(b.unpicked, a.unpicked)]


def _shown(raters: list[Rater]) -> list[Rater]:
    busiest = sorted(raters, key=lambda rater: -len(rater.labels))[:_MOST_RATERS]
    return sorted(busiest, key=lambda rater: rater.number) if len(raters) > 1 else []


def labelled_cells(raters: Iterable[Rater]) -> set[Cell]:
    return {cell for rater in raters for cell in rater.labels}


def agreed_ratings(raters: Iterable[Rater]) -> dict[Cell, str]:
    """Where raters differ on a cell, their majority counts. A tie goes to the worse rating."""
    given: dict[Cell, list[str]] = defaultdict(list)
    for rater in raters:
        for cell, value in rater.labels.items():
            given[cell].append(value)
    return {cell: majority(values) for cell, values in given.items()}


def verdicts_on(judge: Judge, cells: Collection[Cell]) -> dict[Cell, Verdict]:
    """The judge's rows for these cells, decided or not."""
    rows = Verdict.objects.filter(judge=judge, book_id__in={book for book, _ in cells}).only(
        "book_id", "claim_id", "job_id", "value", "is_split", "is_unanswered"
    )
    return {cell: row for row in rows if (cell := (row.book_id, row.claim_id)) in cells}


@dataclass(frozen=True)
class Outstanding:
    """The work that is left before a judge has a verdict on every rated cell that it can judge."""

    judge: Judge
    claim_set: ClaimSet
    cells: list[tuple[Book, Claim]]  # cells that belong to no unfinished job
    running: list[Job]  # the site's running jobs that include some of the other cells

    @cached_property
    def estimate(self) -> Estimate | None:
        claims: dict[Book, list[Claim]] = defaultdict(list)
        for book, claim in self.cells:
            claims[book].append(claim)
        own = estimates.for_claims(self.judge, [(book.size, claims[book]) for book in claims])
        queued = estimates.for_jobs(self.running)
        return own + queued if own and queued else own or queued

    def open_job(self) -> Job:
        books = list({book for book, _ in self.cells})
        return jobs.open_job(
            self.claim_set, self.judge, books, cells=self.cells, approved=True, is_local=True
        )


def total_estimate(work: Iterable[Outstanding]) -> Estimate | None:
    found = [estimate for each in work if (estimate := each.estimate)]
    return reduce(add, found) if found else None


def outstanding(claim_set: ClaimSet, judge: Judge, cells: Collection[Cell]) -> Outstanding:
    if not Judge.objects.runnable().filter(pk=judge.pk).exists():
        return Outstanding(judge, claim_set, [], [])
    rows = verdicts_on(judge, cells)
    pending = {cell: row for cell, row in rows.items() if row.is_pending}
    holders = Job.objects.filter(
        pk__in={row.job_id for row in pending.values()}, state__in=Job.UNFINISHED, is_local=False
    ).in_bulk()
    books = Book.objects.defer("text").in_bulk({book for book, _ in cells})
    claims = {claim.pk: claim for claim in claim_set.claims}
    free = {cell for cell, row in pending.items() if row.job_id not in holders}
    wanted = sorted(free.union(cell for cell in cells if cell not in rows))
    return Outstanding(
        judge,
        claim_set,
        [(books[b], claims[c]) for b, c in wanted if books[b].is_stored and c in claims],
        [job for job in holders.values() if job.state == Job.State.RUNNING],
    )


def calibrate(judge: Judge, raters: list[Rater]) -> Calibration:
    agreed = agreed_ratings(raters)
    verdicts = {cell: row for cell, row in verdicts_on(judge, agreed).items() if row.value}
    judged = {cell: row.value for cell, row in verdicts.items()}
    split = [cell for cell, row in verdicts.items() if row.is_split]
    wrong = [c for c in split if (agreed[c] == Outcome.CORRECT) != (judged[c] == Outcome.CORRECT)]
    shown = _shown(raters)
    shows_splits = judge.passes > 1 and not judge.stop_after_agreeing
    return Calibration(
        raters,
        _agreement(agreed, judged),
        unjudged=len(agreed) - len(judged),
        split=len(split) if shows_splits else None,
        split_disagreements=len(wrong) if shows_splits else None,
        by_rater=[(r.number, found) for r in shown if (found := _agreement(r.unpicked, judged))],
        between_raters=[
            (first.number, second.number, found)
            for first, second in combinations(shown, 2)
            if (found := _agreement(first.unpicked, second.unpicked))
        ],
    )


def _agreement(first: dict[Cell, str], second: dict[Cell, str]) -> Agreement | None:
    pairs = [(value, second[cell]) for cell, value in first.items() if cell in second]
    return measure_agreement(pairs) if pairs else None
