"""Turning precision on and off, and drawing and queueing each entry's statements.

Who may do so, and with which judges, is decided by the caller.
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from judging import audit, benchmarks, claimsets, jobs, leases
from judging.core.errors import Conflict, InputError
from judging.core.source_packs.passages import claim_sources
from judging.core.statements.draw import METHOD, draw_order
from judging.costs import estimates
from judging.llm import statement_prompt
from judging.llm.estimates import Estimate
from judging.models import PENDING, Benchmark, Book, ClaimSet, Job, Judge
from judging.models.statements import PrecisionSetup, SourcePack, Statement
from judging.signals import statements_changed
from judging.statements import drawn
from leaderboard.boards import counting_boards
from leaderboard.entries import judgeable
from leaderboard.models import Entry, Run, Score

DEFAULT_PER_BOOK = 50
MOST_PER_BOOK = 500
# Splitting a book takes time, so the sweeper draws for the other entries.
_ENTRIES_AT_ONCE = 10


def estimate(
    benchmark: Benchmark, *, pack: SourcePack | None, judge: Judge | None, per_book: int
) -> Estimate | None:
    """What `turn_on` would approve. None with no judge, or with nothing left to ask."""
    if judge is None:
        return None
    runs = Run.objects.filter(entry__in=judgeable(benchmark))
    wanted = runs.count() * per_book
    if setup := _earlier(benchmark, pack, judge, per_book):
        known = setup.statements.filter(book__in=runs.values("book"))
        sizes = known.filter(position=0).values_list("drawn_from", flat=True)
        wanted -= known.exclude(PENDING).count() + sum(max(0, per_book - size) for size in sizes)
    return estimates.for_statements(judge, wanted)


def turn_on(
    benchmark: Benchmark,
    *,
    pack: SourcePack | None = None,
    judge: Judge | None = None,
    per_book: int = DEFAULT_PER_BOOK,
    actor: audit.Actor = None,
) -> PrecisionSetup:
    """Start or change the checking. This approves its cost for the entries that exist now."""
    if not benchmark.has_books:
        raise Conflict(f"{benchmark.name} is graded elsewhere, so it has no books to check.")
    if not 1 <= per_book <= MOST_PER_BOOK:
        raise InputError(f"Give a number from 1 to {MOST_PER_BOOK}.", place="per_book")
    with transaction.atomic():
        benchmarks.lock(benchmark)
        if pack and not benchmark.source_packs.stored().filter(pk=pack.pk).exists():
            raise InputError("These sources are not stored here. Upload them again.", place="pack")
        setup = _earlier(benchmark, pack, judge, per_book) or new_setup(benchmark, pack, judge)
        if judge and (cause := drawn.obstacle(setup)):
            raise InputError(cause, place="judge")
        if (old := PrecisionSetup.current(benchmark)) and old != setup:
            _end(old)
            if old.pack_id == setup.pack_id:
                setup.sources_are_public = old.sources_are_public
        is_larger = per_book > setup.per_book
        setup.per_book, setup.is_current, setup.approved_at = per_book, True, timezone.now()
        setup.save()
        if is_larger:
            setup.drawn_books.clear()
        if judge:
            benchmark.allowed_judges.add(judge)
        for job in drawn.unfinished_jobs(setup.statements.all()).filter(state=Job.State.WAITING):
            jobs.approve(job, actor=actor)
        sources = pack.digest if pack else "the claims only"
        terms = {"sources": sources, "judge": str(judge or "reviewers"), "per_book": per_book}
        _announce("precision.turned_on", setup, actor, **terms)
    keep_up(benchmark)
    return setup


def new_setup(benchmark: Benchmark, pack: SourcePack | None, judge: Judge | None) -> PrecisionSetup:
    """Not saved, and not current."""
    return PrecisionSetup(
        benchmark=benchmark,
        pack=pack,
        claim_set=claimsets.require_current(benchmark),
        judge=judge,
        per_book=0,
        method=str(METHOD),
        prompt_version=statement_prompt.VERSION if judge else "",
        prompt_digest=statement_prompt.digest() if judge else "",
        is_current=False,
    )


@transaction.atomic
def turn_off(benchmark: Benchmark, *, actor: audit.Actor = None) -> None:
    """The answers are kept, and count again if it is turned on with the same sources and judge."""
    benchmarks.lock(benchmark)
    if setup := PrecisionSetup.current(benchmark):
        _end(setup)
        _announce("precision.turned_off", setup, actor)


@transaction.atomic
def set_public(setup: PrecisionSetup, is_public: bool, *, actor: audit.Actor = None) -> None:
    benchmarks.lock(setup.benchmark)
    setup.sources_are_public = is_public
    # An earlier setup with these sources may come back.
    alike = setup.benchmark.precision_setups.filter(pack=setup.pack_id)
    alike.update(sources_are_public=is_public)
    _announce("sources.made_public" if is_public else "sources.made_private", setup, actor)


def failed(setup: PrecisionSetup) -> QuerySet[Statement]:
    """The statements that the judge gave up on, and that `retry` would ask about."""
    live = setup.statements.filter(book__run__entry__in=judgeable(setup.benchmark))
    return live.filter(is_unanswered=True, value="", ruled_value="")


@transaction.atomic
def retry(setup: PrecisionSetup, *, actor: audit.Actor = None) -> int:
    """Ask again about the failed statements, and return how many. This approves the cost."""
    benchmarks.lock(setup.benchmark)
    if PrecisionSetup.current(setup.benchmark) != setup:
        raise Conflict("Precision has just been turned off or changed.")
    if cause := drawn.obstacle(setup):
        raise Conflict(cause)
    entries = list(Entry.objects.filter(runs__book__statements__in=failed(setup)).distinct())
    if count := failed(setup).update(**drawn.UNASKED):
        for entry in entries:
            drawn.queue(setup, setup.statements.filter(book__run__entry=entry), approved=True)
        _announce("precision.retried", setup, actor, statements=count)
    return count


def keep_up(benchmark: Benchmark) -> bool:
    """Follow an erratum, and draw and queue for a few entries. Returns whether more may wait."""
    setup = PrecisionSetup.current(benchmark)
    if setup is None or setup.method != str(METHOD):
        return False
    if setup.claim_set != (latest := claimsets.require_current(benchmark)):
        _follow_erratum(benchmark, latest)
    runs = Run.objects.filter(entry=OuterRef("pk"))
    needs_work = Q(Exists(runs.exclude(book__in=setup.drawn_books.values("pk"))))
    if not drawn.obstacle(setup):
        unqueued = setup.statements.filter(drawn.UNQUEUED)
        needs_work |= Q(pk__in=unqueued.values("book__run__entry"))
    entries = list(_due(benchmark).filter(needs_work).order_by("created_at")[:_ENTRIES_AT_ONCE])
    for entry in entries:
        _draw_and_queue(benchmark, entry)
    return len(entries) == _ENTRIES_AT_ONCE


def stop(entry: Entry) -> None:
    """Stop paying for the entry. If it is reinstated, `keep_up` goes on from here."""
    drawn.cancel(Statement.objects.filter(book__run__entry=entry))


def _due(benchmark: Benchmark) -> QuerySet[Entry]:
    """A submission waits for its score, so that it learns nothing without using its quota."""
    scores = Score.objects.filter(entry=OuterRef("pk"), board__in=counting_boards(benchmark))
    return judgeable(benchmark).filter(Q(state=Entry.State.PUBLISHED) | Exists(scores))


def _draw_and_queue(benchmark: Benchmark, entry: Entry) -> None:
    runs = entry.runs.select_related("book")
    orders = {run.book: draw_order(run.book.text, entry.nonce, run.number) for run in runs}
    with transaction.atomic():
        benchmarks.lock(benchmark)
        setup = PrecisionSetup.current(benchmark)
        if setup is None or not judgeable(benchmark).filter(pk=entry.pk).exists():
            return
        for book, order in orders.items():
            drawn.store(setup, book, order)
        is_covered = setup.approved_at is not None and entry.created_at <= setup.approved_at
        drawn.queue(setup, setup.statements.filter(book__in=orders), approved=is_covered)
        statements_changed.send(Entry, benchmark=benchmark, book_ids=[book.pk for book in orders])


@transaction.atomic
def _follow_erratum(benchmark: Benchmark, latest: ClaimSet) -> None:
    """Ask again where an answer quotes a claim, or evidence, that the erratum has changed."""
    benchmarks.lock(benchmark)
    setup = PrecisionSetup.current(benchmark)
    if setup is None or setup.claim_set == latest:
        return
    old, new = (
        set(claim_sources(c.spec for c in each.claims)) for each in (setup.claim_set, latest)
    )
    changed = {source.name for source in old - new}
    setup.claim_set = latest
    setup.save(update_fields=["claim_set"])
    drawn.unfinished_jobs(setup.statements.all()).update(claim_set=latest)
    # A reply that is on its way may quote the old claims. Without its lease, it is dropped.
    setup.statements.filter(PENDING).update(**leases.RELEASED)
    answers = setup.statements.exclude(value="").values_list("pk", "quotes")
    stale = [pk for pk, quotes in answers if any(quote["path"] in changed for quote in quotes)]
    if not drawn.obstacle(setup):
        statements = Statement.objects.filter(pk__in=stale)
        statements.update(value="", quotes=[], justification="", decided_at=None, **drawn.UNASKED)
        for entry in _due(benchmark).filter(runs__book__statements__in=statements).distinct():
            drawn.queue(setup, statements.filter(book__run__entry=entry), approved=False)
    _announce("precision.claims_updated", setup, None, version=latest.version)


def _earlier(
    benchmark: Benchmark, pack: SourcePack | None, judge: Judge | None, per_book: int
) -> PrecisionSetup | None:
    """The setup whose statements and answers can be used again."""
    new = new_setup(benchmark, pack, judge)
    alike = benchmark.precision_setups.filter(
        pack=pack, judge=judge, method=new.method, prompt_digest=new.prompt_digest, is_scratch=False
    )
    return alike.filter(per_book__lte=per_book).order_by("per_book", "pk").last()


def _end(setup: PrecisionSetup) -> None:
    drawn.cancel(setup.statements.all())
    setup.is_current = False
    setup.save(update_fields=["is_current"])


def _announce(action: str, setup: PrecisionSetup, actor: audit.Actor, **detail: object) -> None:
    benchmark = setup.benchmark
    audit.record(action, setup, benchmark=benchmark, actor=actor, reason="", **detail)
    books = Book.objects.filter(benchmark=benchmark, run__isnull=False).values_list("pk", flat=True)
    statements_changed.send(PrecisionSetup, benchmark=benchmark, book_ids=list(books))
