"""Finding and adding judges."""

import re

from django.db import transaction
from django.db.models import ProtectedError, Q, Value
from django.db.models.functions import Concat

from judging import audit
from judging.core import offline
from judging.core.errors import Conflict, InputError
from judging.core.replies import OFFLINE as OFFLINE
from judging.llm.config import ModelConfig
from judging.llm.own_protocol import OwnProtocol
from judging.models import Job, Judge

DEFAULT_PASSES, MOST_PASSES = 5, 15
DEFAULT_CONCURRENCY, MOST_CONCURRENCY = 16, 256

# Names appear in URLs and in the names of exported files.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


def offline_judge() -> Judge:
    """The current offline judge. Others keep their votes and boards as `offline@VERSION`."""
    if judge := Judge.objects.filter(name=OFFLINE, model=offline.VERSION).first():
        return judge
    with transaction.atomic():
        versions = Judge.objects.filter(kind=Judge.Kind.OFFLINE)
        versions.exclude(model=offline.VERSION).update(name=Concat(Value(f"{OFFLINE}@"), "model"))
        versions.filter(model=offline.VERSION).update(name=OFFLINE)
        defaults = {"kind": Judge.Kind.OFFLINE, "model": offline.VERSION, "passes": 1}
        return Judge.objects.get_or_create(name=OFFLINE, defaults=defaults)[0]


def find_judge(name: str) -> Judge:
    judges = Judge.objects.exclude(kind=Judge.Kind.REMOVED)
    judge = offline_judge() if name == OFFLINE else judges.filter(name=name).first()
    if judge is None:
        added = judges.exclude(kind=Judge.Kind.FAILED).with_trial_result()
        known = ", ".join(sorted({OFFLINE, *(j.name for j in added if not j.has_failed_trial)}))
        raise InputError(f"There is no judge named {name!r}. The judges are: {known}.")
    return judge


def config_of(judge: Judge) -> ModelConfig:
    provider, _, model = judge.model.partition(":")
    columns = {"base_url": judge.base_url, "instructions": judge.prompt}
    return ModelConfig.model_validate(
        {"provider": provider, "model": model, **columns, **judge.settings}
    )


def own_protocol_of(judge: Judge) -> OwnProtocol | None:
    """None unless the judge was added with a protocol file."""
    return config_of(judge).own_protocol if judge.is_paid else None


def is_as_pinned(judge: Judge) -> bool:
    """Whether an LLM judge's prompt and protocol still give the digests that it was added with."""
    config = config_of(judge)
    if config.own_protocol and config.own_protocol.digest(judge.prompt) != config.protocol_digest:
        return False
    return config.protocol.prompt_digest(judge.prompt) == judge.prompt_digest


def define_judge(
    name: str,
    config: ModelConfig,
    *,
    passes: int = DEFAULT_PASSES,
    stop_when_decided: bool = False,
    stop_after_agreeing: int = 0,
    concurrency: int = DEFAULT_CONCURRENCY,
) -> Judge:
    """An unsaved LLM judge, or the saved one if it has the same name and the same settings."""
    if not _NAME.fullmatch(name):
        raise InputError(
            "Use up to 80 letters, digits, dots, hyphens and underscores, such as haiku-5.5.",
            place="name",
        )
    if name.lower() == OFFLINE:
        raise InputError("That name belongs to the built-in judge. Choose another.", place="name")
    _check_count("passes", passes, MOST_PASSES)
    _check_count("concurrency", concurrency, MOST_CONCURRENCY)
    _check_agreeing(stop_after_agreeing, passes)
    columns = {"provider", "model", "base_url", "instructions"}
    judge = Judge(
        name=name,
        kind=Judge.Kind.LLM,
        model=f"{config.provider}:{config.model}",
        base_url=config.base_url,
        settings=config.model_dump(mode="json", exclude=columns),
        passes=passes,
        # A cell whose first passes differ goes on only until its majority is decided.
        stop_when_decided=stop_when_decided or bool(stop_after_agreeing),
        stop_after_agreeing=stop_after_agreeing,
        prompt=config.instructions,
        prompt_digest=config.protocol.prompt_digest(config.instructions),
        concurrency=concurrency,
    )
    namesake = Judge.objects.exclude(kind=Judge.Kind.FAILED).filter(name__iexact=name).first()
    if namesake is None:
        return judge
    if namesake.is_imported:
        raise InputError(
            f"{namesake.name} is an imported judge, so give this one another name. "
            "It can still continue the imported board: see --continues, or Judges and boards.",
            place="name",
        )
    if not namesake.is_paid or _chosen_settings(namesake) != _chosen_settings(judge):
        raise InputError(
            f"There is already a judge named {namesake.name}, with other settings. "
            "A judge's settings cannot be changed, so give this one another name.",
            place="name",
        )
    return namesake


@transaction.atomic
def add_judge(judge: Judge, *, actor: audit.Actor = None) -> Judge:
    """Save the result of `define_judge`. Safe to repeat."""
    if judge.pk is None:
        Judge.objects.filter(kind=Judge.Kind.FAILED, name__iexact=judge.name).delete()
        judge.save()
        _record("judge.added", judge, actor, model=judge.model)
    return judge


@transaction.atomic
def add_after_all(judge: Judge, *, actor: audit.Actor = None) -> None:
    """Add a judge that was left out because its trial failed."""
    if Judge.objects.filter(pk=judge.pk, kind=Judge.Kind.FAILED).update(kind=Judge.Kind.LLM):
        judge.kind = Judge.Kind.LLM
        _record("judge.added", judge, actor, model=judge.model)


@transaction.atomic
def set_concurrency(judge: Judge, concurrency: int, *, actor: audit.Actor = None) -> None:
    """The one setting that may change, since no verdict depends on it."""
    _check_count("concurrency", concurrency, MOST_CONCURRENCY)
    if concurrency != judge.concurrency:
        judge.concurrency = concurrency
        Judge.objects.filter(pk=judge.pk).update(concurrency=concurrency)
        _record("judge.throttled", judge, actor, concurrency=concurrency)


@transaction.atomic
def remove_judge(judge: Judge, *, actor: audit.Actor = None) -> None:
    """Remove a judge that has no boards or verdicts, so that its name is free again."""
    in_use = Conflict(f"{judge.name} has been used, so it cannot be removed.")
    needed = judge.jobs.filter(Q(state__in=Job.UNFINISHED) | Q(continues__isnull=False))
    if judge.verdicts.exists() or needed.exists():
        raise in_use
    _record("judge.removed", judge, actor)
    if judge.attempts.exclude(benchmark=None).exists():
        # Its requests and jobs stay, because a team's monthly spending is counted from them.
        name = f"{judge.name} (removed judge {judge.pk})"
        Judge.objects.filter(pk=judge.pk).update(kind=Judge.Kind.REMOVED, name=name)
        judge.allowed_for.clear()
        return
    try:
        judge.jobs.all().delete()
        judge.delete()
    except ProtectedError:
        raise in_use from None


def _chosen_settings(judge: Judge) -> tuple[object, ...]:
    """Fills in the current defaults, so that a judge from an earlier release can be compared."""
    settings = config_of(judge).model_dump(exclude={"protocol_version"})
    return settings, judge.passes, judge.stop_when_decided, judge.stop_after_agreeing


def _check_count(name: str, count: int, most: int) -> None:
    if not 1 <= count <= most:
        raise InputError(f"Give a number from 1 to {most}.", place=name)


def _check_agreeing(agreeing: int, passes: int) -> None:
    if agreeing and not 2 <= agreeing < passes:
        raise InputError(
            f"Give a number that is at least 2, and less than the votes for each cell ({passes}).",
            place="stop_after_agreeing",
        )


def _record(action: str, judge: Judge, actor: audit.Actor, **detail: str | int) -> None:
    audit.record(action, judge, benchmark=None, actor=actor, reason="", judge=judge.name, **detail)
