"""Proposing a takeover, which judges a sample, and then accepting, ending or correcting it."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging import audit, benchmarks, claimsets, jobs, sources
from judging.core.errors import Conflict, InputError, Problem
from judging.costs import estimates
from judging.llm.estimates import Estimate
from judging.models import UNANSWERED, Benchmark, Book, ClaimSet, Job, Judge, Verdict
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence, ensure_board, released_boards
from leaderboard.models import Board, Takeover
from leaderboard.takeover import matching, sample
from leaderboard.workflow import switch_judge
from leaderboard.workflow.publish import advance
from leaderboard.workflow.records_due import lacking_record
from leaderboard.workflow.successor import record_takeover, stop_judging

_NO_SAMPLE = "No imported entry has its books here, so the agreement cannot be measured."


@dataclass(frozen=True)
class Plan:
    """What proposing a takeover would do. Making one changes nothing."""

    claim_set: ClaimSet
    judge: Judge
    imported: Judge
    comparison: matching.Comparison
    drawn: list[Verdict]

    @property
    def estimate(self) -> Estimate | None:
        return sample.outstanding(self.claim_set, self.judge, self.drawn).estimate

    def checked_reason(self, typed: str) -> str:
        """The public reason for going on, which only a difference needs."""
        if not self.comparison.differences:
            return ""
        if not typed.strip():
            raise InputError(Problem(each) for each in self.comparison.differences)
        return audit.public_reason(typed, "Overriding a difference", self.claim_set.benchmark)


def imported_judges(benchmark: Benchmark) -> list[Judge]:
    """The judges whose boards can be continued."""
    if benchmark.kind != Benchmark.Kind.BOOKS:
        return []
    return [b.judge for b in by_precedence(released_boards(benchmark)) if b.judge.is_imported]


def plan(
    benchmark: Benchmark, judge: Judge, imported_name: str, size: int = sample.DEFAULT_CELLS
) -> Plan:
    """`judge` need not be saved yet."""
    known = {each.name: each for each in imported_judges(benchmark)}
    if imported_name not in known:
        raise InputError(
            f"{benchmark.slug} has no imported board of books under the name {imported_name!r}. "
            f"Its imported judges are: {', '.join(known) or 'none'}."
        )
    if not judge.is_paid:
        raise InputError("Only an LLM judge can continue an imported board.")
    for each in (judge, known[imported_name]):
        if each.stop_after_agreeing:
            raise InputError(
                f"{each.name} ends a cell when its first votes agree, which changes some verdicts. "
                "A takeover needs two judges without that setting."
            )
    if not 1 <= size <= sample.MOST_CELLS:
        raise InputError(f"Give a number from 1 to {sample.MOST_CELLS}.", place="sample")
    claim_set, imported = switch_judge.version_to_judge(benchmark), known[imported_name]
    sources.require_for(claim_set, judge)
    comparison, drawn = matching.compare(judge, imported), sample.draw(claim_set, imported, size)
    if not drawn:
        comparison.differences.append(_NO_SAMPLE)
    return Plan(claim_set, judge, imported, comparison, drawn)


@transaction.atomic
def propose(plan: Plan, by: Viewer, reason: str = "", *, is_local: bool = False) -> Takeover:
    """Approve and queue the sample. It replaces an earlier proposal, and reuses its verdicts."""
    benchmark, judge = plan.claim_set.benchmark, plan.judge
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    switch_judge.adopt(benchmark, judge, by)
    if benchmark.takeovers.active().filter(judge=judge, imported=plan.imported).exists():
        raise Conflict(f"{judge.name} already continues the board of {plan.imported.name}.")
    reason = plan.checked_reason(reason)
    if earlier := benchmark.takeovers.proposed().first():
        cancel(earlier, by)
    takeover = Takeover(benchmark=benchmark, judge=judge, imported=plan.imported, reason=reason)
    takeover.differences, takeover.notes = plan.comparison.differences, plan.comparison.notes
    samples = Verdict.objects.filter(book__benchmark=benchmark, judge=judge, job__books=None)
    samples.filter(UNANSWERED, job__isnull=False).update(is_unanswered=False, failures=0, job=None)
    if cells := sample.outstanding(plan.claim_set, judge, plan.drawn).cells:
        # With no books of its own, the job is not taken for an entry's, and it rescores nothing.
        takeover.job = jobs.open_job(
            plan.claim_set, judge, [], cells=cells, approved=True, is_local=is_local
        )
    takeover.save()
    takeover.sample.set(plan.drawn)
    record_takeover("takeover.proposed", takeover, by.user, reason)
    return takeover


def board_of(takeover: Takeover) -> Board:
    """The board on the current claims. After an erratum it may not be saved yet."""
    wanted = {
        "claim_set": claimsets.require_current(takeover.benchmark),
        "judge": takeover.imported,
    }
    return Board.objects.filter(**wanted).first() or Board(**wanted)


def catch_up(board: Board, judge: Judge) -> tuple[int, Estimate | None]:
    """How many entries accepting would judge for the board, and what that would cost."""
    claim_set, imported = board.claim_set, board.judge
    lacking = lacking_record(claim_set.benchmark, imported.name)
    entries = switch_judge.covered_by_approval(claim_set.benchmark).filter(pk__in=lacking)
    books = Book.objects.filter(run__entry__in=entries)
    return entries.count(), estimates.for_books(claim_set, judge, books, continues=imported)


def obstacle(takeover: Takeover) -> str:
    """Why the proposal cannot be accepted yet; "" if it can."""
    result = sample.result_of(takeover)
    if result.pending:
        if takeover.job and takeover.job.state == Job.State.CANCELLED:
            return "The sample was stopped. Start it again to finish it."
        return "The sample is not finished. The dashboard shows its judging."
    if not result.compared and _NO_SAMPLE not in takeover.differences:
        return f"{takeover.judge.name} answered no cell of the sample. Check the judge."
    return ""


@transaction.atomic
def accept(takeover: Takeover, by: Viewer) -> Board:
    """Make the imported board the official one, and approve judging the entries that it lacks."""
    benchmark = takeover.benchmark
    _lock(takeover, by, benchmark.takeovers.proposed())
    if cause := obstacle(takeover):
        raise Conflict(cause)
    switch_judge.adopt(benchmark, takeover.judge, by)
    board = ensure_board(switch_judge.version_to_judge(benchmark), takeover.imported)
    stop_judging(board, f"{takeover.judge.name} took over.", by.user)
    takeover.accepted_at = timezone.now()
    takeover.save(update_fields=["accepted_at"])
    record_takeover("takeover.accepted", takeover, by.user, takeover.reason)
    return switch_judge.nominate(board, by, approved=True)


@transaction.atomic
def cancel(takeover: Takeover, by: Viewer) -> None:
    """Drop a proposal. It was never public."""
    _lock(takeover, by, takeover.benchmark.takeovers.proposed())
    if takeover.job:
        jobs.cancel(takeover.job)
    record_takeover("takeover.cancelled", takeover, by.user)
    takeover.delete()


@transaction.atomic
def end(takeover: Takeover, by: Viewer, reason: str) -> None:
    """The board keeps its entries, but is no longer official and gets no more verdicts."""
    benchmark = takeover.benchmark
    _lock(takeover, by, benchmark.takeovers.active())
    reason = audit.public_reason(reason, "Ending a takeover", benchmark)
    board = board_of(takeover)
    stop_judging(board, reason, by.user)
    Board.objects.filter(pk=board.pk).update(is_official=False, is_successor=False)
    benchmarks.touch(benchmark)
    advance(benchmark)


@transaction.atomic
def reword(takeover: Takeover, by: Viewer, which: str, typed: str) -> None:
    """Correct the public `reason` or `end_reason`. The audit log keeps the earlier words."""
    benchmark = takeover.benchmark
    _lock(takeover, by, benchmark.takeovers.all())
    takeover.refresh_from_db(fields=["reason", "end_reason", "ended_at"])
    if not {"reason": takeover.differences, "end_reason": takeover.ended_at}.get(which):
        raise InputError("This takeover has no such reason to reword.")
    reason = audit.public_reason(typed, "Rewording", benchmark)
    if reason != getattr(takeover, which):
        setattr(takeover, which, reason)
        takeover.save(update_fields=[which])
        benchmarks.touch(benchmark)
        record_takeover(f"takeover.{which}_reworded", takeover, by.user, reason)


def _lock(takeover: Takeover, by: Viewer, expected: QuerySet[Takeover]) -> None:
    by.require_maintainer(takeover.benchmark)
    benchmarks.lock(takeover.benchmark)
    if not expected.filter(pk=takeover.pk).exists():
        raise Conflict("This takeover has changed meanwhile. Look at it again.")
