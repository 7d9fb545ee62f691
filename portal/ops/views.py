"""Health checks and metrics, for monitoring tools."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from portal.ops.monitoring.health import readiness
from portal.ops.monitoring.metrics import CONTENT_TYPE, exposition


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Checks only this process, because restarting it would not fix any other service."""
    return HttpResponse("ok\n", content_type="text/plain")


@require_safe
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    checks = readiness()
    is_ready = all(checks.values())
    return JsonResponse({"ready": is_ready, "checks": checks}, status=200 if is_ready else 503)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.CLAIMBOARD_METRICS_TOKEN
    given = request.headers.get("Authorization", "")
    if not (token and constant_time_compare(given, f"Bearer {token}")):
        raise Http404
    return HttpResponse(exposition(), content_type=CONTENT_TYPE)
