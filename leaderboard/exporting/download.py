"""The download of a whole board, as a zip archive that is written while it is sent."""

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.text import slugify
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag, require_safe

from judging.core.digests import digest_json
from leaderboard.access import Viewer
from leaderboard.boards import board_or_404, released_boards
from leaderboard.core.export_format.additions import FORMAT
from leaderboard.core.export_format.packing import zipped
from leaderboard.display.responses import saved_as
from leaderboard.exporting import Export
from leaderboard.models import Board


@require_safe
@cache_control(private=True, no_cache=True)
def export(request: HttpRequest, slug: str) -> HttpResponseBase:
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    asked = request.GET.get("judge", ""), request.GET.get("version", "")
    board = board_or_404(released_boards(benchmark), *asked)
    sees_claims = viewer.sees_claims(benchmark)
    version = digest_json([FORMAT, str(benchmark.revision), board.pk, sees_claims])[:32]

    @etag(lambda _: f'W/"{version}"')
    def archive(request: HttpRequest) -> HttpResponseBase:
        name = _archive_name(board, sees_claims)
        pieces = [] if request.method == "HEAD" else zipped(Export(board, viewer).files(), name)
        headers = saved_as(f"{name}.zip") | {"X-Robots-Tag": "noindex"}
        return StreamingHttpResponse(pieces, content_type="application/zip", headers=headers)

    return archive(request)


def _archive_name(board: Board, sees_claims: bool) -> str:
    benchmark = board.claim_set.benchmark
    name = f"{benchmark.slug}-v{board.claim_set.version}-{slugify(board.judge.name) or 'judge'}"
    if benchmark.visibility == benchmark.Visibility.PUBLIC:
        return name
    return f"{name}-{'confidential' if sees_claims else 'figures'}"
