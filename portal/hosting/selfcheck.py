"""The self-check: would a right book pass each new claim, and a wrong one fail?

A probe is a small test book. It is judged once, and later drafts reuse its verdict.
"""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from judging import audit, benchmarks, claimsets, jobs
from judging.core.digests import digest_bytes
from judging.core.selfcheck_books import Probe, probes, why_bundled
from judging.core.verdicts import Outcome
from judging.costs import estimates
from judging.enqueue import wake
from judging.judges import offline_judge
from judging.llm.estimates import Estimate
from judging.models import PENDING, Claim, ClaimSet, Job, Judge, Verdict
from judging.scratch_books import scratch_book
from leaderboard.access import Viewer
from leaderboard.boards import boards_in_use
from leaderboard.workflow import release_claims
from portal.hosting.models import SelfCheck

_BOOKS = {
    Outcome.CORRECT: "States the claim",
    Outcome.MISSING: "Is about something else",
    Outcome.CONTRADICTED: "States a forbidden point or trap",
}


@dataclass(frozen=True)
class Trial:
    """A probe and its cell. The cell is None until the judge has answered or refused."""

    claim: Claim
    probe: Probe
    cell: Verdict | None

    @property
    def title(self) -> str:
        return _BOOKS[self.probe.expected]

    @property
    def value(self) -> str:
        return self.cell.value if self.cell else ""

    @property
    def has_passed(self) -> bool:
        return self.value == self.probe.expected

    @property
    def justification(self) -> str:
        vote = self.cell.votes.filter(value=self.value).first() if self.cell else None
        return str(vote.reply["justification"]) if vote and vote.reply else ""


@dataclass(frozen=True)
class Count:
    title: str
    expected: Outcome
    passed: int
    total: int
    waiting: int = 0


@dataclass(frozen=True)
class Report:
    judge: Judge
    trials: list[Trial]
    request: SelfCheck | None

    @property
    def job(self) -> Job | None:
        return self.request.job if self.request else None

    @property
    def is_under_way(self) -> bool:
        return self.request is not None and (self.job is None or self.job.state in Job.UNFINISHED)

    @property
    def undecided(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.value]

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.cell and not trial.has_passed]

    @property
    def has_passed(self) -> bool:
        return all(trial.has_passed for trial in self.trials)

    @property
    def counts(self) -> list[Count]:
        by_book = {e: [t for t in self.trials if t.probe.expected == e] for e in _BOOKS}
        return [
            Count(
                _BOOKS[expected],
                expected,
                passed=sum(t.has_passed for t in trials),
                total=len(trials),
                waiting=sum(t.cell is None for t in trials),
            )
            for expected, trials in by_book.items()
            if trials
        ]

    @property
    def estimate(self) -> Estimate | None:
        claims = _claims_by_book(self.undecided)
        sizes = [(len(book.encode()), claims[book]) for book in claims]
        return estimates.for_claims(self.judge, sizes)


@dataclass(frozen=True)
class Bundle:
    code: str
    point: str
    why: str


def judge_of(draft: ClaimSet) -> Judge:
    """The judge whose verdicts will count."""
    if (current := claimsets.current(draft.benchmark)) is None:
        return draft.benchmark.first_judge or offline_judge()
    board = boards_in_use(current).filter(is_official=True).first()
    return board.runner if board else offline_judge()


def report(draft: ClaimSet) -> Report:
    judge = judge_of(draft)
    request = draft.self_checks.filter(judge=judge).select_related("job").first()
    return Report(judge, _trials(draft, judge), request)


def bundles(draft: ClaimSet) -> list[Bundle]:
    """The rubric points of new claims that seem to contain several facts."""
    return [
        Bundle(claim.code, point, why)
        for claim in _new_claims(draft)
        for point in claim.points
        if (why := why_bundled(point))
    ]


@transaction.atomic
def start(draft: ClaimSet, by: Viewer) -> None:
    """Start judging the probes that have no verdict yet. This approves the cost."""
    benchmark = draft.benchmark
    by.require_maintainer(benchmark)
    release_claims.lock_draft(draft)
    found = report(draft)
    if found.undecided and not found.is_under_way:
        _request(draft, found.judge)
        name = found.judge.name
        audit.record(
            "claimset.check_started", draft, benchmark=benchmark, actor=by.user, judge=name
        )


def start_if_free(draft: ClaimSet) -> None:
    """Start the self-check if the judge is the offline one. Call with the benchmark locked."""
    judge = judge_of(draft)
    if draft.benchmark.auto_release:
        wake("portal.hosting.tasks.sweep")  # which releases it without a check
    elif judge.is_offline and not draft.self_checks.filter(judge=judge).exists():
        _request(draft, judge)


def prepare_waiting() -> None:
    """Write the probe books for each request that has no job yet, and queue their judging."""
    waiting = SelfCheck.objects.filter(job=None).select_related("claim_set__benchmark", "judge")
    for request in waiting:
        _prepare(request)


def _prepare(request: SelfCheck) -> None:
    draft, judge = request.claim_set, request.judge
    trials = [trial for trial in _trials(draft, judge) if not trial.value]
    # A cell that the judge refused to answer is closed, so asking again needs a new book.
    declined = {trial.probe.book for trial in trials if trial.cell}
    books = {
        text: scratch_book(draft.benchmark, text, fresh=text in declined)
        for text in _claims_by_book(trials)
    }
    with transaction.atomic():
        benchmarks.lock(draft.benchmark)
        waiting = SelfCheck.objects.filter(pk=request.pk, job=None)
        if not trials or claimsets.open_draft(draft.benchmark) != draft:
            waiting.delete()
        elif waiting.exists():
            cells = [(books[trial.probe.book], trial.claim) for trial in trials]
            job = jobs.open_job(draft, judge, list(books.values()), cells=cells, approved=True)
            waiting.update(job=job)


def _request(draft: ClaimSet, judge: Judge) -> None:
    SelfCheck.objects.update_or_create(claim_set=draft, judge=judge, defaults={"job": None})
    wake("portal.hosting.tasks.sweep")


def _new_claims(draft: ClaimSet) -> list[Claim]:
    latest = claimsets.current(draft.benchmark)
    released = set(latest.claims) if latest else set()
    return [claim for claim in draft.claims if claim not in released]


def _trials(draft: ClaimSet, judge: Judge) -> list[Trial]:
    settled = Verdict.objects.filter(
        claim__listings__claim_set=draft, judge=judge, book__is_scratch=True
    ).exclude(PENDING)
    # An answer replaces an earlier refusal to give one.
    ordered = settled.annotate(book_digest=F("book__text_sha256")).order_by("-is_unanswered", "pk")
    cells = {(cell.claim_id, cell.book_digest): cell for cell in ordered}
    return [
        Trial(claim, probe, cells.get((claim.pk, digest_bytes(probe.book.encode()))))
        for claim in _new_claims(draft)
        for probe in probes(claim.spec, with_contradictions=not judge.is_offline)
    ]


def _claims_by_book(trials: list[Trial]) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for trial in trials:
        claims[trial.probe.book].append(trial.claim)
    return claims
