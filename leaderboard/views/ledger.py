"""A benchmark's ledger in plain words. Staff get no more lines opened, so a review stays blind."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import by_precedence
from leaderboard.core.ledger.kinds import JudgeNamed
from leaderboard.core.ledger.lines import Line
from leaderboard.display.board_context import NoBoardYet, Scene
from leaderboard.display.names import full_name
from leaderboard.display.parameters import drop_unused, spell_out
from leaderboard.display.responses import page_of
from leaderboard.display.throttle import metered
from leaderboard.ledger import record
from leaderboard.ledger.opening import once_published, public_lines
from leaderboard.ledger.site_keys import site_fingerprints
from leaderboard.models import Entry, LedgerLine, Score

PAGE_SIZE = 50


@dataclass(frozen=True)
class _Link:
    name: str
    url: str
    changes_board: bool


@dataclass(frozen=True)
class _Row:
    line: Line
    link: _Link | None
    words: str  # those after the link


# Not a `public_page`: a closed line is added without a new revision, so a cached copy would lag.
@require_safe
@never_cache
def ledger(request: HttpRequest, slug: str) -> HttpResponse:
    drop_unused(request)
    with metered(request):
        viewer = Viewer(request.user)
        return _page(request, viewer, viewer.benchmark_or_404(slug))


def _page(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    try:
        scene = Scene.asked_for(viewer, benchmark, request.GET)
        spell_out(request, scene.query)
    except NoBoardYet:
        scene = None
    last = benchmark.ledger_lines.last()
    # Paged by number, so that an old page costs no more than the first.
    page = page_of(request, range(last.number if last else 0, 0, -1), PAGE_SIZE)
    stored = list(benchmark.ledger_lines.filter(number__in=list(page)).reverse())
    context = {
        "benchmark": benchmark,
        "tab": "about",
        "scene": scene,
        "page": page,
        "rows": _rows(benchmark, stored, scene),
        "start": record.start_line(benchmark),
        "last": last and last.as_line(is_open=False),
        "fingerprints": site_fingerprints(),
        "maintains": viewer.maintains(benchmark),
    }
    return render(request, "leaderboard/ledger.html", context)


def _rows(benchmark: Benchmark, stored: list[LedgerLine], scene: Scene | None) -> list[_Row]:
    entries = list(once_published(benchmark).filter(pk__in={row.entry_id for row in stored}))
    published = {entry.pk for entry in entries}
    lines = public_lines(stored, published, sees_claims=not benchmark.is_sealed)
    links = _links(scene, entries) if scene else {}
    judges = {board.judge_id: board.judge.name for board in scene.boards} if scene else {}
    return [_row(line, links, judges) for line in lines]


def _row(line: Line, links: dict[str, _Link], judges: dict[int, str]) -> _Row:
    if (said := line.content) is None:
        return _Row(line, None, line.words())
    # A line has only the judge's number, which means nothing to a reader.
    if not isinstance(said, JudgeNamed) and (judge := judges.get(getattr(said, "judge", 0))):
        said = said.model_copy(update={"judge": judge})
    link = links.get(getattr(said, "entry", ""))
    name = link.name if link else ""
    return _Row(line, link, said.describe(name).removeprefix(name))


def _links(scene: Scene, entries: list[Entry]) -> dict[str, _Link]:
    """By entry id. An entry that has left every board has no page, and is not named."""
    scores = Score.objects.filter(entry__in=entries, is_listed=True)
    listed = set(scores.values_list("entry", "board"))
    links = {}
    for entry in entries:
        if boards := [board for board in scene.boards if (entry.pk, board.pk) in listed]:
            there = scene if scene.board in boards else scene.on(by_precedence(boards)[0])
            url = there.url("entry", entry.slug)
            links[str(entry.pk)] = _Link(full_name(entry), url, there is not scene)
    return links
