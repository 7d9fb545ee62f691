"""A board in plain words, on one printed page."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse

from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import Words, words_for
from leaderboard.display.report import Report, report_of
from leaderboard.display.resolution import gap_advice
from leaderboard.models import Entry, Flag
from leaderboard.workflow.status import statuses_of

# The others say nothing about whether a score is deserved.
_DOUBTS = (*Flag.HOLDS_PUBLICATION, Flag.Kind.ADDRESSES_JUDGE, Flag.Kind.DUPLICATE)


@board_page
def report(request: HttpRequest, scene: Scene) -> HttpResponse:
    found, words = report_of(scene), words_for(scene.benchmark)
    if scene.has_books:
        words = replace(words, claim="fact")  # the report's reader has not seen the glossary
    pending = _pending(scene)
    return scene.render(
        request,
        "report",
        "report",
        report=found,
        advice=found and _advice(found, words),
        fact=words.claim,
        unlisted=scene.board.entry_count - len(found.lines) if found else 0,
        awaited=scene.published_count - scene.board.entry_count + len(pending),
        is_busy="judging" in pending,
        is_held=bool(pending) and "judging" not in pending,
        flagged=found and _flagged(scene, found),
        latest=scene.scores.order_by("-entry__date").values_list("entry__date", flat=True).first(),
        is_ruled=not scene.omits_rulings and scene.scores.exclude(raised=0, lowered=0).exists(),
        maintains=scene.viewer.maintains(scene.benchmark),
    )


def _advice(found: Report, words: Words) -> str:
    rival = found.rival
    if rival is None or rival.gap is None:
        return ""
    return gap_advice(rival.gap, found.leader.score, rival.score, words)


def _pending(scene: Scene) -> list[str]:
    """The status of each unpublished document. A team's unpublished work is never counted."""
    if scene.benchmark.has_teams:
        return []
    received = scene.benchmark.entries.filter(state=Entry.State.RECEIVED, team=None)
    statuses = [status.name for status in statuses_of(list(received))]
    # With automatic publishing, a judged document is on the board a moment later.
    is_automatic = scene.benchmark.auto_publish
    return ["judging" if name == "judged" and is_automatic else name for name in statuses]


def _flagged(scene: Scene, found: Report) -> set[object]:
    """The ids of the entries with a flag that casts doubt on the score. Only for maintainers."""
    if not scene.viewer.maintains(scene.benchmark):
        return set()
    entries = [line.score.entry_id for line in found.lines]
    flags = Flag.objects.filter(entry__in=entries, kind__in=_DOUBTS, cleared_at=None)
    return set(flags.values_list("entry", flat=True))
