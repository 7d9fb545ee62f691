"""Storing the statements drawn from a book, queueing them for the judge, and erasing them."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import Q, QuerySet

from judging import jobs, leases
from judging.core.statements import split
from judging.llm import statement_prompt
from judging.models import PENDING, Attempt, Book, Job
from judging.models.statements import PrecisionSetup, Statement, StatementLabel
from judging.signals import statements_changed
from judging.statements import labels

# No unfinished job will ask about it.
UNQUEUED = PENDING & (Q(job=None) | Q(job__state__in=[Job.State.CANCELLED, Job.State.DONE]))
UNASKED = {"is_unanswered": False, "failures": 0, "retry_at": None, "last_error": "", "job": None}
_LABEL_FIELDS = [f.attname for f in StatementLabel._meta.concrete_fields if not f.primary_key]


def store(setup: PrecisionSetup, book: Book, order: Sequence[split.Statement]) -> None:
    """Store those of the first `per_book` of `order` that it lacks. Lock the benchmark first."""
    known = setup.statements.filter(book=book).count()
    added = Statement.objects.bulk_create(
        Statement(setup=setup, book=book, position=position, drawn_from=len(order), **asdict(each))
        for position, each in enumerate(order[known : setup.per_book], known)
    )
    setup.drawn_books.add(book)
    if not setup.is_scratch:
        _carry_labels(setup, book, added)


def _carry_labels(setup: PrecisionSetup, book: Book, added: list[Statement]) -> None:
    """What people have found in the same sources holds under another judge too."""
    earlier = StatementLabel.objects.filter(
        statement__book=book, statement__setup__pack=setup.pack_id
    ).order_by("statement__setup", "pk")
    by_place: dict[tuple[int, int], dict[int, list[StatementLabel]]] = {}
    for label in earlier.select_related("statement"):
        old = label.statement
        by_place.setdefault((old.start, old.end), {}).setdefault(old.pk, []).append(label)
    for statement in added:
        if found := by_place.get((statement.start, statement.end)):
            for label in list(found.values())[-1]:
                fields = {name: getattr(label, name) for name in _LABEL_FIELDS}
                StatementLabel.objects.create(**fields | {"statement_id": statement.pk})
            labels.copy_latest(statement, statement.labels.standing())
            statement.save()


def obstacle(setup: PrecisionSetup) -> str:
    """Why the setup's judge cannot be asked on this site; "" if it can."""
    if setup.judge is None or not setup.judge.is_paid:
        return "Statements are checked by an LLM judge of this site. Choose one."
    if setup.pack and not setup.pack.is_stored:
        return "The sources are not stored on this site. Upload them again."
    if setup.prompt_digest != statement_prompt.digest():
        return "The prompt for statements has changed. Set up precision again."
    return ""


def queue(setup: PrecisionSetup, statements: QuerySet[Statement], *, approved: bool) -> Job | None:
    """Open one job for those that need one, if any do. Lock the benchmark first."""
    ids = list(statements.filter(UNQUEUED).values_list("pk", flat=True))
    if not ids or setup.judge is None or obstacle(setup):
        return None
    job = jobs.open_job(
        setup.claim_set,
        setup.judge,
        [],
        approved=approved,
        priority=Job.Priority.STATEMENTS,
        is_local=setup.is_scratch,
    )
    Statement.objects.filter(pk__in=ids).update(job=job)
    return job


def unfinished_jobs(statements: QuerySet[Statement]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=statements.values("job"), state__in=Job.UNFINISHED)


def cancel(statements: QuerySet[Statement]) -> None:
    for job in unfinished_jobs(statements):
        jobs.cancel(job)


def erase(book: Book) -> None:
    """Forget all words that may come from the book. Answers and labels keep their values."""
    statements = book.statements.all()
    if not statements.exists():
        return
    # A job that has ended may have asked about a statement that now has another job.
    ended = Q(claim_set__benchmark=book.benchmark_id) & ~Q(state__in=Job.UNFINISHED)
    asked = Job.objects.filter(
        ended | Q(pk__in=statements.values("job")), priority=Job.Priority.STATEMENTS
    )
    asked.update(pause_detail="")
    Attempt.objects.filter(job__in=asked).exclude(detail="").update(detail="")
    # Without its lease, a reply that is on its way is dropped.
    statements.filter(PENDING).update(is_unanswered=True, **leases.RELEASED)
    words = ("text", "heading", "before", "after", "justification", "last_error")
    statements.update(quotes=[], **dict.fromkeys(words, ""))
    StatementLabel.objects.filter(statement__book=book).update(quotes=[], reason="")
    for job in unfinished_jobs(statements):
        if not (jobs.finish_if_done(job) or job.statements.filter(PENDING).exists()):
            jobs.cancel(job)
    statements_changed.send(Book, benchmark=book.benchmark, book_ids=[book.pk])
