"""What a judge's past requests show about its next ones."""

from dataclasses import replace

from django.db.models import Avg, Count, Q, Sum

from judging.costs import cache_share
from judging.judges import config_of
from judging.llm.estimates import PLAIN_REPLY_TOKENS, Habits
from judging.models import Attempt, Judge, Verdict

_LATEST = 300
# The trial's reply is about this long unless the model thinks first.
_PLAIN_TRIAL_TOKENS = 250
# Cells that agree end first, so the first few would suggest too few votes.
_CELLS_OF_DOUBT = 20


def habits_of(judge: Judge, *, for_statements: bool = False) -> Habits:
    habits = Habits.assumed(config_of(judge), judge.stop_rule)
    if judge.pk is None:
        return habits
    counted = judge.attempts.filter(sent_bytes__gt=0).order_by("-pk")
    alike = counted.exclude(benchmark=None).filter(is_for_statement=for_statements)
    latest = list(alike.values_list("pk", flat=True)[:_LATEST])
    is_trial = not latest
    trial = counted.filter(benchmark=None).values_list("pk", flat=True)[:1]
    attempts = Attempt.objects.filter(pk__in=latest or list(trial))
    seen = attempts.aggregate(
        requests=Count("pk"),
        answers=Count("pk", filter=Q(outcome=Attempt.ANSWERED)),
        flex=Count("pk", filter=Q(on_flex=True)),
        size=Sum("sent_bytes"),
        input=Sum("input_tokens"),
        output=Avg("output_tokens"),
    )
    if not seen["requests"]:
        return habits
    habits = replace(
        habits,
        bytes_a_token=seen["size"] / seen["input"],
        flex_share=seen["flex"] / seen["requests"],
    )
    if is_trial:
        return replace(habits, reply_tokens=_reply_after_trial(judge, habits, seen["output"]))
    hits = cache_share.measure(judge, attempts).hit_rate
    jobs = set(attempts.values_list("job", flat=True))
    return replace(
        habits,
        reply_tokens=seen["output"],
        votes_a_cell=_votes_a_cell(judge, jobs, habits.votes_a_cell),
        cache_hits=habits.cache_hits if hits is None else hits,
        requests_a_vote=seen["requests"] / max(seen["answers"], 1),
        answers=seen["answers"],
    )


def statement_size(judge: Judge) -> float | None:
    """The mean bytes of its latest requests about statements."""
    sent = judge.attempts.filter(is_for_statement=True, sent_bytes__gt=0).order_by("-pk")
    sizes = list(sent.values_list("sent_bytes", flat=True)[:_LATEST])
    return sum(sizes) / len(sizes) if sizes else None


def _reply_after_trial(judge: Judge, assumed: Habits, tokens: float) -> float:
    """The trial's claim is easy, so a real reply is at least as long as the trial's."""
    if tokens <= _PLAIN_TRIAL_TOKENS and config_of(judge).thinking is None:
        return min(assumed.reply_tokens, PLAIN_REPLY_TOKENS)
    return max(assumed.reply_tokens, tokens)


def _votes_a_cell(judge: Judge, jobs: set[int], assumed: float) -> float:
    if judge.stop_rule.still_needs() == judge.passes:
        return judge.passes
    decided = Verdict.objects.filter(job__in=jobs).exclude(value="").order_by("-pk")
    cells = Verdict.objects.filter(pk__in=decided.values("pk")[:_LATEST])
    seen = cells.aggregate(cells=Count("pk", distinct=True), cast=Count("votes"))
    return float(seen["cast"] + assumed * _CELLS_OF_DOUBT) / int(seen["cells"] + _CELLS_OF_DOUBT)
