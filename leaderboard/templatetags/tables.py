from typing import Any

from django import template
from django.template import RequestContext

from leaderboard.display.parameters import PARAMETERS, with_query

register = template.Library()


@register.inclusion_tag("parts/downloads.html", takes_context=True)
def downloads(context: RequestContext, *words: object) -> dict[str, Any]:
    """Links to the table just above, as files. The words name it, uniquely on its page."""
    request, name = getattr(context, "request", None), " ".join(map(str, words))
    route = request and request.resolver_match
    if not request or not route or "table" not in PARAMETERS.get(route.view_name, ()):
        return {}  # the same table on a page that is not public
    query = dict(request.GET.lists()) | {"table": name}
    formats = {"CSV": "csv", "Markdown": "md", "LaTeX": "tex"}
    links = [(title, with_query("", query | {"as": each})) for title, each in formats.items()]
    return {"name": name, "links": links}
