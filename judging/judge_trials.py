"""Testing a judge with one small request. For a page, a worker sends it, as it has the keys."""

from datetime import timedelta
from typing import cast

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from judging import answering_models, audit
from judging.core.claims import ClaimSpec
from judging.core.errors import Conflict
from judging.core.humanize import dollars
from judging.core.replies import Reply
from judging.costs import spend
from judging.enqueue import wake
from judging.judges import add_after_all, config_of
from judging.llm.prices import cost_of, worst_case
from judging.llm.results import Answer, Failure
from judging.models import Attempt, Judge, Trial

_BOOK = "# Lighthouse notes\n\nThe lamp is lit at dusk. Its lens is cleaned every Monday.\n"
_CLAIM = ClaimSpec(
    "TRIAL",
    "The lighthouse lens is cleaned weekly.",
    points=("The lens is cleaned once a week.",),
    forbidden=("The lens is never cleaned.",),
)
WRONG_VERDICT = "but the expected verdict was correct."


def ask_once(judge: Judge) -> Answer | Failure:
    from judging.llm.client import ask

    config = config_of(judge)
    return ask(config, config.prompt_for(_BOOK, _CLAIM), _CLAIM, more_claims=False)


def describe(judge: Judge, result: Answer | Failure) -> str:
    if isinstance(result, Failure):
        return str(result)
    verdict = result.reply.verdict
    said = f"{result.model} answered in {result.seconds:.1f} s with the verdict {verdict}"
    said += "." if verdict == "correct" else f", {WRONG_VERDICT}"
    if lacking := _lacking(judge, cast(Reply, result.reply)):
        said += f" Its reply had no usable {', '.join(lacking)}; check the protocol file."
    if result.usage is None:
        return f"{said} It reported no token counts, so spending will be an estimate."
    cost = cost_of(config_of(judge), result.usage)
    price = "at an unknown price" if cost is None else f"about {dollars(cost)}"
    return f"{said} That used {result.usage.total:,} tokens, {price}."


def _lacking(judge: Judge, reply: Reply) -> list[str]:
    """The keys that a protocol file names in vain."""
    own = config_of(judge).own_protocol
    parts = ("points", "forbidden", "justification", "book_evidence") if own else ()
    return [key for part in parts if (key := getattr(own, part)) and not getattr(reply, part)]


@transaction.atomic
def keep(judge: Judge, result: Answer | Failure) -> None:
    """Store a trial that was made before the judge was saved."""
    _finish(Trial.objects.create(judge=judge, attempt=_reserve(judge)), result)


@transaction.atomic
def request_trial(judge: Judge, *, actor: audit.Actor, is_required: bool = False) -> None:
    """If a required trial fails, the judge is left out until a later one succeeds."""
    if judge.kind not in (Judge.Kind.LLM, Judge.Kind.FAILED):
        raise Conflict("Only an LLM judge can be tried.")
    latest = judge.trials.order_by("pk").last()
    if latest is None or not is_open(latest):
        Trial.objects.create(judge=judge, is_required=is_required)
        audit.record("judge.tried", judge, benchmark=None, actor=actor, judge=judge.name)
        wake("judging.tasks.try_judges")


def is_open(trial: Trial) -> bool:
    """Whether the trial is still waiting for a worker or an answer, and has not timed out."""
    if trial.report or trial.attempt is None:
        return not trial.report
    patience = config_of(trial.judge).timeout + settings.CLAIMBOARD_LEASE_SECONDS
    return timezone.now() - trial.attempt.started_at < timedelta(seconds=patience)


def run_waiting() -> None:
    while (trial := _take_next()) is not None:
        _finish(trial, ask_once(trial.judge))


@transaction.atomic
def _take_next() -> Trial | None:
    trial = Trial.objects.select_for_update().filter(attempt=None).order_by("pk").first()
    if trial is not None:
        trial.attempt = _reserve(trial.judge)
        trial.save(update_fields=["attempt"])
    return trial


def _reserve(judge: Judge) -> Attempt:
    config = config_of(judge)
    usage = worst_case(config, config.prompt_for(_BOOK, _CLAIM))
    attempt = spend.price(Attempt(judge=judge), config, usage)
    spend.reserve([attempt])
    return attempt


@transaction.atomic
def _finish(trial: Trial, result: Answer | Failure) -> None:
    assert trial.attempt is not None
    spend.settle(trial.attempt, config_of(trial.judge), result)
    report = describe(trial.judge, result)
    if isinstance(result, Answer):
        answering_models.note_answer(trial.judge, result.model)
        report += f" {answering_models.describe_change(trial.judge, [result.model])}".rstrip()
    Trial.objects.filter(pk=trial.pk).update(report=report)
    if isinstance(result, Answer):
        add_after_all(trial.judge)
    elif trial.is_required and not _is_chosen(trial.judge):
        Judge.objects.filter(pk=trial.judge_id).update(kind=Judge.Kind.FAILED)


def _is_chosen(judge: Judge) -> bool:
    """A maintainer may choose a judge while its trial waits for a worker."""
    return judge.allowed_for.exists() or judge.jobs.exists()
