"""Which models answer for a judge. A provider can move an alias to another model.

The model that answers first is the judge's own. Whether another may vote beside it is a question
about one benchmark's board, so each benchmark's maintainers decide it for themselves.
"""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from judging import audit, benchmarks, jobs, leases
from judging.core.errors import Conflict, InputError
from judging.enqueue import wake
from judging.models import AnsweringModel, Attempt, Benchmark, Book, Job, Judge, Vote
from judging.models.statements import Statement

LONGEST_NOTE = 2000


def first_model(judge: Judge) -> AnsweringModel | None:
    return judge.answering_models.filter(benchmark=None).first()


def note_answer(judge: Judge, name: str) -> AnsweringModel:
    """The judge's first model, which is `name` if nothing has answered before."""
    return first_model(judge) or _from_earlier_votes(judge) or _set_first(judge, name=name)


def counts(judge: Judge, benchmark: Benchmark, name: str) -> bool:
    """Note that this model answered, and say whether its reply may become a vote."""
    if note_answer(judge, name).name == name:
        return True
    return judge.answering_models.get_or_create(benchmark=benchmark, name=name)[0].counts


def describe_change(judge: Judge, names: Iterable[str]) -> str:
    """A sentence on those of `names` that are not the judge's first model, or "" if none is."""
    first = first_model(judge)
    if first is None or not (others := sorted(set(names) - {first.name, ""})):
        return ""
    return f"Another model answered for {judge.name}: {', '.join(others)} in place of {first.name}."


def warning_for(judge: Judge, benchmark: Benchmark, books: Iterable[Book]) -> str:
    """For a command: a warning if a model that the benchmark has not accepted voted on these."""
    cast = Vote.objects.filter(verdict__book__in=books, verdict__judge=judge).order_by()
    names = set(cast.values_list("model", flat=True).distinct())
    checked = Statement.objects.filter(book__in=books, setup__judge=judge).order_by()
    names |= set(checked.values_list("model", flat=True).distinct())
    accepted = {
        each.name for each in judge.answering_models.filter(benchmark=benchmark) if each.counts
    }
    change = describe_change(judge, names - accepted)
    return change and f"{change} This score may not compare with the judge's earlier scores."


def pause_for(job: Job, name: str) -> None:
    """Pause the benchmark's jobs under this job's judge. Call with the judge locked."""
    affected = Job.objects.filter(pk=job.pk) if job.is_local else _site_jobs(job)
    remedy = (
        "Its replies do not count. "
        "Under Judges and boards, a maintainer can accept it or choose a new judge."
    )
    reason = f"{describe_change(job.judge, [name])} {remedy}"
    jobs.pause_all(affected, Job.Pause.NEW_MODEL, reason, "")


@transaction.atomic
def accept(model: AnsweringModel, note: str, *, actor: audit.Actor) -> None:
    """Let its replies count on its benchmark, and resume judging. Repeat to correct the note."""
    benchmark = _lock(model)
    note = audit.public_reason(note, "Accepting another model", benchmark)
    if len(note) > LONGEST_NOTE:
        raise InputError(f"Use at most {LONGEST_NOTE:,} characters.", place="reason")
    model.accepted_at, model.note = model.accepted_at or timezone.now(), note
    _save(model, benchmark, "model.accepted", actor, note)
    paused = Job.objects.filter(
        judge=model.judge_id,
        claim_set__benchmark=benchmark,
        is_local=False,
        state=Job.State.PAUSED,
        pause_kind=Job.Pause.NEW_MODEL,
    )
    if first := paused.first():
        jobs.resume_all(paused, actor=actor)
        wake("judging.tasks.work", first.pk)


@transaction.atomic
def stop_accepting(model: AnsweringModel, *, actor: audit.Actor) -> None:
    """Its next reply pauses judging again. Its votes so far stay, and so does the public note."""
    benchmark = _lock(model)
    if model.accepted_at is None:
        raise Conflict(f"{model.name} is not accepted.")
    model.accepted_at = None
    _save(model, benchmark, "model.no_longer_accepted", actor)


def fill_in_earlier_judges() -> None:
    """Find the first model of each judge that voted before first models were stored."""
    for judge in Judge.objects.filter(kind=Judge.Kind.LLM, answering_models=None):
        _from_earlier_votes(judge)


def _from_earlier_votes(judge: Judge) -> AnsweringModel | None:
    answered = judge.attempts.filter(outcome=Attempt.ANSWERED, book__isnull=False).order_by("pk")
    # The book leads to the votes through an index; the judge alone would not.
    for book_id, seen_at in answered.values_list("book", "started_at").iterator():
        cast = Vote.objects.filter(verdict__book=book_id, verdict__judge=judge).exclude(model="")
        if name := cast.order_by("pk").values_list("model", flat=True).first():
            return _set_first(judge, name=name, first_seen_at=seen_at)
    return None


def _set_first(judge: Judge, **fields: object) -> AnsweringModel:
    return judge.answering_models.get_or_create(benchmark=None, defaults=fields)[0]


def _site_jobs(job: Job) -> QuerySet[Job]:
    benchmark = job.claim_set.benchmark_id
    return Job.objects.filter(judge=job.judge_id, claim_set__benchmark=benchmark, is_local=False)


def _lock(model: AnsweringModel) -> Benchmark:
    if model.benchmark is None:
        raise Conflict(f"{model.name} is the judge's first model, so it always counts.")
    benchmarks.lock(model.benchmark)
    leases.lock_judge(model.judge_id)
    model.refresh_from_db(fields=["accepted_at", "note"])
    return model.benchmark


def _save(
    model: AnsweringModel, benchmark: Benchmark, action: str, actor: audit.Actor, reason: str = ""
) -> None:
    model.save(update_fields=["accepted_at", "note"])
    benchmarks.touch(benchmark)
    names = {"judge": model.judge.name, "model": model.name}
    audit.record(action, model.judge, benchmark=benchmark, actor=actor, reason=reason, **names)
