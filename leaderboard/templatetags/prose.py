"""Users' Markdown on pages. Wrap it in `class="prose"`, from css/reading.css."""

import re
from collections.abc import Iterable
from html import unescape

from django import template
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from leaderboard.core.markdown.highlighting import Span
from leaderboard.core.markdown.rendering import render_markdown, render_source

register = template.Library()


@register.filter
def markdown(text: str, spans: Iterable[Span] = ()) -> SafeString:
    return SafeString(render_markdown(text, spans))


@register.filter
def as_typed(text: str, spans: Iterable[Span] = ()) -> SafeString:
    return SafeString(render_source(text, spans))


@register.filter
def opening(text: str) -> str:
    """The first paragraph, shortened and without its markup."""
    found = re.search(r"<p>(.*?)</p>", render_markdown(text[:2_000]), re.DOTALL)
    return Truncator(unescape(strip_tags(found[1]))).chars(260) if found else ""
