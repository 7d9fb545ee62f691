"""The OpenAPI schema, and the Swagger UI page that shows it."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularSwaggerSplitView

from leaderboard.display.caching import public_page

Schema = dict[str, Any]


@cache
def openapi() -> Schema:
    generator: Any = SchemaGenerator
    return dict(generator().get_schema(public=True))


@public_page
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi(), json_dumps_params={"indent": 1})


# The split view sends its script as a separate file, as the Content-Security-Policy requires.
docs = require_safe(
    SpectacularSwaggerSplitView.as_view(
        url_name="api_schema", template_name="leaderboard/api_docs.html", authentication_classes=[]
    )
)
