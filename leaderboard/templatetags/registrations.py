from typing import Any

from django import template

from leaderboard.core.stats.predictions import Check
from leaderboard.display.names import full_name
from leaderboard.display.registrations import shown_registration
from leaderboard.models import Entry, Score
from leaderboard.scores.predictions import checks_of, rival_of

register = template.Library()


@register.inclusion_tag("registrations/of_entry.html")
def registration_of(entry: Entry, score: Score | None = None, own: bool = False) -> dict[str, Any]:
    """Only for a reader with `Sight.identity`. With `own`, texts with the canary are shown too."""
    context: dict[str, Any] = {"entry": entry, "others": entry.other_registrations}
    if entry.other_registrations and entry.team_id:
        # Otherwise a team could publish every run, and then withdraw all but the best. These were
        # public, so counting them live tells reviewers nothing about a blind submission.
        others = entry.benchmark.entries.filter(team=entry.team_id).exclude(pk=entry.pk)
        once_public = others.filter(registration__isnull=False, published_at__isnull=False)
        context["removed"] = once_public.exclude(state=Entry.State.PUBLISHED).count()
    if registration := entry.registration:
        canary = "" if own else entry.benchmark.canary
        rival = rival_of(registration, score) if score else None
        context |= {
            "registration": registration,
            "texts": shown_registration(entry, [], canary),
            "is_renamed": not registration.names(entry.system_name),
            "checks": {check.kind: check for check in checks_of(score)} if score else {},
            "rival": full_name(rival.entry) if rival else "",
        }
    return context


@register.filter
def check_in_words(check: Check) -> str:
    if check.held is None:
        return "cannot be checked"
    return ("held" if check.held else "did not hold") + ", within the noise" * (not check.resolved)
