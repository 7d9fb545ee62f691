"""The pages that show a submitted text: any book or prompt that the viewer may read."""

from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging import storage
from judging.core.errors import InputError
from judging.core.formats.text import decode_text
from judging.models import Benchmark, StoredFile
from leaderboard.access import Viewer
from leaderboard.display.board_context import NoBoardYet, Scene, board_page
from leaderboard.display.caching import public_page
from leaderboard.display.cells import Cell, Reader, verdict_or_404
from leaderboard.display.parameters import spell_out
from leaderboard.display.precision import false_statements
from leaderboard.display.responses import saved_as
from leaderboard.models import Attachment, Entry, Run


@public_page
def book(request: HttpRequest, slug: str, label: str) -> HttpResponse:
    """Marks the false statements or, with `?cell=`, the passages quoted for that verdict."""
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    runs = Run.objects.select_related("entry", "book").defer("book__text")
    run = runs.filter(entry__benchmark=benchmark, book__label=label).first()
    if run is None or not (sight := viewer.sight(run.entry)).contents:
        raise Http404
    reader, cell = Reader(viewer, run.entry), None
    if cell_id := request.GET.get("cell"):
        is_staff = viewer.reviews(benchmark)
        cell = reader.cell(verdict_or_404(run.book.verdicts.all(), cell_id, drafts=is_staff))
    scene = _scene_of(request, viewer, benchmark, run.entry, cell)
    if scene:
        spell_out(request, scene.query)
        entry_url = scene.url("entry", run.entry.slug)
    elif run.entry.is_published:
        entry_url = reverse("entry", args=[slug, run.entry.slug])
    elif run.entry.team_id is None and not benchmark.has_teams:
        entry_url = reverse("documents", args=[slug])
    else:
        route = "submission" if viewer.owns(run.entry) else "review_submission"
        entry_url = reverse(route, args=[run.entry_id])
    false = [] if cell else [s for s in false_statements(viewer, run.entry) if s.run == run.number]
    context = {
        "benchmark": benchmark,
        "tab": "board",
        "scene": scene,
        "run": run,
        "entry": run.entry if sight.identity else None,
        "entry_url": entry_url,
        "text": reader.text(run.book),
        "absence": reader.absence(run.book),
        "cell": cell,
        "false": false,
        "spans": cell.spans if cell else [s.passage.span for s in false if s.passage.span],
        "as_typed": request.GET.get("view") == "source",
    }
    return render(request, "leaderboard/book.html", context)


def _scene_of(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, entry: Entry, cell: Cell | None
) -> Scene | None:
    """The board that a published book's links lead back to: the URL's, or else the cell's."""
    if not entry.is_published:
        return None
    try:
        scene = Scene.asked_for(viewer, benchmark, request.GET).following(entry.slug, request.GET)
    except NoBoardYet:
        return None
    if cell is None or "judge" in request.GET:
        return scene
    return scene.following(entry.slug, QueryDict(urlencode({"judge": cell.judge.name})))


@board_page
def prompt(request: HttpRequest, scene: Scene, entry_slug: str, number: int) -> HttpResponse:
    scene = scene.following(entry_slug, request.GET)
    entry = scene.entry_or_404(entry_slug)
    file = _prompt_or_404(scene.viewer, entry, number)
    most = settings.CLAIMBOARD_SHOWN_KB * 1024
    text, absence = "", Reader(scene.viewer, entry).absence(file)
    try:
        text = "" if absence else decode_text(storage.read_start(file, most), file.name)
    except (InputError, FileNotFoundError):
        absence = "This file cannot be shown as text."
    is_cut = file.size > most
    return scene.render(
        request,
        "prompt",
        "board",
        entry=entry,
        file=file,
        number=number,
        # The cut may fall inside a character.
        text=text.removesuffix("\ufffd") if is_cut else text,
        shown_bytes=most if is_cut else None,
        absence=absence,
    )


@require_safe
@never_cache
def prompt_file(
    request: HttpRequest, slug: str, entry_slug: str, number: int
) -> StreamingHttpResponse:
    viewer = Viewer(request.user)
    published = viewer.benchmark_or_404(slug).entries.filter(state=Entry.State.PUBLISHED)
    entry = get_object_or_404(published, slug=entry_slug)
    return attachment_download(_prompt_or_404(viewer, entry, number))


def attachment_download(file: Attachment) -> StreamingHttpResponse:
    return stored_download(file, PurePosixPath(file.name).name)


def stored_download(file: StoredFile, name: str) -> StreamingHttpResponse:
    """The bytes as uploaded, for a browser to save and never to show."""
    if not file.is_servable:
        raise Http404("This file is withheld or was taken down.")
    chunks = storage.chunks(file.storage_name)
    try:
        first = next(chunks, b"")  # so that a failure is an error page, not an empty file
    except FileNotFoundError:
        raise Http404("This file is missing from the site's storage.") from None
    return StreamingHttpResponse(
        chain([first], chunks),
        content_type="application/octet-stream",
        headers=saved_as(name) | {"Content-Length": str(file.size)},
    )


def _prompt_or_404(viewer: Viewer, entry: Entry, number: int) -> Attachment:
    prompts = list(entry.attachments.filter(kind=Attachment.Kind.PROMPT))
    if not (viewer.sight(entry).contents and 1 <= number <= len(prompts)):
        raise Http404
    return prompts[number - 1]
