"""Storing the result of a paid request. A failure never becomes a verdict."""

import random
from dataclasses import replace
from typing import Any, cast

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from judging import answering_models, jobs, leases
from judging.core.replies import Reply, is_at_odds, lacks_quote, locate_quotes
from judging.core.verdicts import majority
from judging.costs import spend
from judging.llm.estimates import uncounted_usage
from judging.llm.results import Answer, Cause, Failure, Remedy
from judging.llm.statement_prompt import StatementReply
from judging.models import PENDING, Book, Job, ProviderHealth, Verdict, Vote
from judging.models.statements import Statement
from judging.worker import provider_backoff
from judging.worker.job_inputs import Materials
from judging.worker.reserve_requests import Request

# After this many failures in a row that are not due to an outage, a cell goes to a maintainer.
MOST_FAILURES = 8
_A_FEW_CELLS = 3
# These are multiples of CLAIMBOARD_BACKOFF_SECONDS.
_LONGEST_RETRY_WAIT = 4
_NO_LONGER_AN_OUTAGE = 3600

_Item = Verdict | Statement
_CHANGING = [
    *("value", "decided_at", "lacks_quote", "is_unanswered"),
    *("lease_token", "leased_until", "retry_at", "failures", "last_error"),
]
_ANSWER_FIELDS = {
    Verdict: ["is_split", "is_at_odds"],
    Statement: ["quotes", "justification", "model"],
}


def record(request: Request, result: Answer | Failure) -> bool:
    """Store the result, and say whether that closed its cell or statement. Safe to repeat."""
    vote = _vote(request, result) if isinstance(result, Answer) else None
    counted = result
    if isinstance(result, Answer) and result.usage is None:
        # Estimate missing token counts. At their worst case, they would use up the job's cap.
        counted = replace(result, usage=uncounted_usage(request.prompt, result.raw))
    with transaction.atomic():
        job, item = _lock(request)
        billed = spend.settle(request.attempt, request.config, counted)
        # If the worker has lost its lease, the cost is recorded but the answer is not.
        if billed is None or item is None or job is None:
            return False
        item.lease_token = item.leased_until = None
        if isinstance(result, Failure):
            _fail(job, item, request, result)
        elif not _was_taken_down(job, item):
            provider_backoff.note_reply(job, request.attempt.started_at)
            if _is_from_the_judge(job, result.model, request):
                item.failures, item.retry_at, item.last_error = 0, None, ""
                if isinstance(item, Statement):
                    _answer(item, result)
                elif vote is not None:
                    vote.cost_usd = None if result.usage is None else billed.cost_usd
                    _count(item, vote, request)
        item.save(update_fields=[*_CHANGING, *_ANSWER_FIELDS[type(item)]])
    return not item.is_pending


def _lock(request: Request) -> tuple[Job | None, _Item | None]:
    """The job, and the item if its lease is still this request's. A slot is idle meanwhile."""
    held = _held(request)
    if not connection.features.has_select_for_update:
        # On SQLite the transaction has locked everything, so one query does for three.
        for item in held.select_related("job"):
            if item.job_id == request.materials.job.pk:
                return item.job, item
    leases.lock_judge(request.materials.job.judge_id)
    job = Job.objects.select_for_update(no_key=True).filter(pk=request.materials.job.pk).first()
    return job, held.select_for_update().first()


def _held(request: Request) -> QuerySet[Any]:
    return leases.held(request.cell.pk, request.token, leases.table_of(request.materials.job))


@transaction.atomic
def give_back(request: Request) -> None:
    """Undo the reservation of a request that was never sent. Safe to repeat."""
    leases.lock_judge(request.materials.job.judge_id)
    if spend.cancel(request.attempt):
        Job.objects.filter(pk=request.materials.job.pk).update(served=F("served") - 1)
        _held(request).update(**leases.RELEASED)


def _was_taken_down(job: Job, item: _Item) -> bool:
    """A vote quotes its book. A takedown stops the job, so a running job can skip the query."""
    taken_down = Book.objects.filter(pk=item.book_id, taken_down_at__isnull=False)
    return job.state != Job.State.RUNNING and taken_down.exists()


def _is_from_the_judge(job: Job, model: str, request: Request) -> bool:
    """If another model answered, its reply is dropped and the benchmark's judging pauses."""
    materials = request.materials
    judge, benchmark = materials.job.judge, materials.job.claim_set.benchmark
    if model == materials.own_model:
        return True
    first = answering_models.note_answer(judge, model).name
    transaction.on_commit(lambda: setattr(materials, "own_model", first))
    # The answers for `score` reach no board, and it prints a warning itself.
    if job.is_local and Book.objects.filter(pk=request.cell.book_id, is_scratch=True).exists():
        return True
    if answering_models.counts(judge, benchmark, model):
        return True
    answering_models.pause_for(job, model)
    return False


def _answer(statement: Statement, answer: Answer) -> None:
    reply = cast(StatementReply, answer.reply)
    statement.value, statement.lacks_quote = reply.value, reply.lacks_quote
    statement.quotes = [{"quote": quote, "path": path} for quote, path in reply.found_in.items()]
    statement.justification, statement.model = reply.justification, answer.model
    statement.decided_at = timezone.now()


def _vote(request: Request, answer: Answer) -> Vote | None:
    if not (isinstance(answer.reply, Reply) and isinstance(request.materials, Materials)):
        return None
    return Vote(
        verdict_id=request.cell.pk,
        pass_number=request.cell.votes + 1,
        value=answer.reply.verdict,
        reply=answer.reply.model_dump(mode="json"),
        passages=locate_quotes(answer.reply, request.materials.finders[request.cell.book_id]),
        raw_text=answer.raw,
        model=answer.model,
        input_tokens=answer.usage.input if answer.usage else None,
        output_tokens=answer.usage.output if answer.usage else None,
        latency_ms=answer.milliseconds,
    )


def _count(cell: Verdict, vote: Vote, request: Request) -> None:
    judge = request.materials.job.judge
    vote.save()
    if vote.pass_number < judge.stop_rule.still_needs():
        return
    votes = list(cell.votes.defer("raw_text"))
    values = [each.value for each in votes]
    if not judge.stop_rule.is_met(values):
        return
    cell.value, cell.decided_at = majority(values), timezone.now()
    cell.is_split = len(set(values)) > 1
    for each in votes:
        reply = Reply.model_validate(each.reply)
        cell.lacks_quote |= lacks_quote(reply, each.passages or [])
        cell.is_at_odds |= is_at_odds(reply)


def _fail(job: Job, cell: _Item, request: Request, failure: Failure) -> None:
    cell.last_error = failure.summary
    if failure.cause in (Cause.TOO_LONG, Cause.REJECTED, Cause.NO_SOURCES):
        label = Book.objects.values_list("label", flat=True).get(pk=cell.book_id)
        jobs.pause(job, f"Book {label}: {failure.summary}", detail=failure.detail)
        return
    if failure.remedy is Remedy.ASK_AGAIN:
        provider_backoff.note_reply(job, request.attempt.started_at)
        cell.failures += 1
    else:
        provider = provider_backoff.note_failure(job, failure, request.attempt)
        cell.failures += _is_the_cells_own(job, failure, provider)
    cell.is_unanswered = cell.failures >= MOST_FAILURES
    wait = min(2 ** (cell.failures - 1), _LONGEST_RETRY_WAIT) * random.uniform(0.5, 1)
    cell.retry_at = timezone.now() + provider_backoff.backoff(wait)


def _is_the_cells_own(job: Job, failure: Failure, provider: ProviderHealth) -> bool:
    """Whether a time-out or server error seems to be caused by this cell, not by an outage."""
    if failure.cause not in (Cause.TIMEOUT, Cause.SERVER_ERROR):
        return False
    if provider.failures == 1:
        return True
    # If only failing cells are left, no other answer shows that the provider works. Use the time.
    since = provider.failing_since or timezone.now()
    if timezone.now() - since < provider_backoff.backoff(_NO_LONGER_AN_OUTAGE):
        return False
    items = leases.items_of(job)
    pending, total = items.filter(PENDING).count(), items.count()
    return pending < total and pending <= max(_A_FEW_CELLS, total // 10)
