"""The download of a whole board, as a zip archive that is built once for each revision."""

from collections.abc import Iterator

from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_safe

from judging.core.digests import digest_json
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import board_or_404, released_boards
from leaderboard.core.export_format.additions import FORMAT
from leaderboard.core.export_format.packing import zipped
from leaderboard.display.responses import saved_as
from leaderboard.exporting import Export, copies
from leaderboard.exporting.ledger import ChangedMeanwhile, line_count
from leaderboard.ledger.site_keys import site_fingerprints
from leaderboard.models import Attachment, Board

_ZIP = "application/zip"


@require_safe
@cache_control(private=True, no_cache=True)
def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    asked = request.GET.get("judge", ""), request.GET.get("version", "")
    board = board_or_404(released_boards(benchmark), *asked)
    sees_claims = viewer.sees_claims(benchmark)
    name = _archive_name(board, sees_claims)
    kind = [FORMAT, str(benchmark.revision), board.pk, sees_claims, name, site_fingerprints()]
    # A closed line leaves the revision, and so every cached page, as it is.
    edition = line_count(benchmark)
    version = digest_json(kind)[:32]

    @etag(lambda _: f'W/"{version}-{edition}"')
    def archive(request: HttpRequest) -> HttpResponseBase:
        file_name = f"{name}.zip"
        headers = saved_as(file_name) | {"X-Robots-Tag": "noindex"}
        if request.method == "HEAD":
            return StreamingHttpResponse([], content_type=_ZIP, headers=headers)
        copy = copies.open_copy(benchmark, version, lambda: _build(board, viewer, name), edition)
        return FileResponse(
            copy, as_attachment=True, filename=file_name, content_type=_ZIP, headers=headers
        )

    try:
        return archive(request)
    except ChangedMeanwhile:
        return export(request, slug)


def _build(board: Board, viewer: Viewer, name: str) -> Iterator[bytes]:
    benchmark = board.claim_set.benchmark
    before = _secrecy(benchmark)
    yield from zipped(Export(board, viewer).files(), name)
    if before != _secrecy(Benchmark.objects.get(pk=benchmark.pk)):
        raise ChangedMeanwhile


def _secrecy(benchmark: Benchmark) -> tuple[object, ...]:
    files = benchmark.books, Attachment.objects.filter(entry__benchmark=benchmark)
    taken_down = (each.exclude(taken_down_at=None).count() for each in files)
    public_sources = tuple(benchmark.precision_setups.filter(sources_are_public=True))
    return benchmark.visibility, benchmark.canary, public_sources, *taken_down


def _archive_name(board: Board, sees_claims: bool) -> str:
    benchmark = board.claim_set.benchmark
    name = f"{benchmark.slug}-v{board.claim_set.version}-{slugify(board.judge.name) or 'judge'}"
    if benchmark.visibility == benchmark.Visibility.PUBLIC:
        return name
    return f"{name}-{'confidential' if sees_claims else 'figures'}"
