"""The download of the sources that statements are checked against."""

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.core.source_packs.pack_file import SUFFIX
from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.views.texts import stored_download


@require_safe
@never_cache
def sources(request: HttpRequest, slug: str) -> StreamingHttpResponse:
    viewer = Viewer(request.user)
    setup = PrecisionSetup.current(viewer.benchmark_or_404(slug))
    if not (setup and setup.pack and setup.sources_are_public) or setup.benchmark.is_sealed:
        raise Http404("This benchmark has no public sources.")
    return stored_download(setup.pack, f"{slug}-sources{SUFFIX}")
