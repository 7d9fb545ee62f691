"""The pages that show a submitted text: any book or prompt that the viewer may read."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from judging import storage
from judging.core.errors import InputError
from judging.core.formats.text import decode_text
from leaderboard.access import Viewer
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.caching import public_page
from leaderboard.display.cells import Reader, verdict_or_404
from leaderboard.models import Attachment, Run


@public_page
def book(request: HttpRequest, slug: str, label: str) -> HttpResponse:
    """`?cell=` highlights the passages that the judge quoted for that verdict."""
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
    if run.entry.is_published:
        entry_url = reverse("entry", args=[slug, run.entry.slug])
    else:
        route = "submission" if viewer.owns(run.entry) else "review_submission"
        entry_url = reverse(route, args=[run.entry_id])
    context = {
        "benchmark": benchmark,
        "tab": "board",
        "run": run,
        "entry": run.entry if sight.identity else None,
        "entry_url": entry_url,
        "text": reader.text(run.book),
        "absence": reader.absence(run.book),
        "cell": cell,
        "spans": cell.spans if cell else [],
        "as_typed": request.GET.get("view") == "source",
    }
    return render(request, "leaderboard/book.html", context)


@board_page
def prompt(request: HttpRequest, scene: Scene, entry_slug: str, number: int) -> HttpResponse:
    entry = scene.entry_or_404(entry_slug)
    prompts = list(entry.attachments.filter(kind=Attachment.Kind.PROMPT))
    if not (scene.viewer.sight(entry).contents and 1 <= number <= len(prompts)):
        raise Http404
    file = prompts[number - 1]
    text, absence = "", Reader(scene.viewer, entry).absence(file)
    try:
        text = "" if absence else decode_text(storage.read(file), file.name)
    except (InputError, FileNotFoundError):
        absence = "This file cannot be shown as text."
    return scene.render(
        request, "prompt", "board", entry=entry, file=file, text=text, absence=absence
    )
