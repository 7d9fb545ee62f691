"""Users' Markdown on pages. Wrap it in `class="prose"`, from css/reading.css."""

from collections.abc import Iterable

from django import template
from django.utils.safestring import SafeString

from leaderboard.core.highlighting import Span
from leaderboard.core.rendering import render_markdown, render_source

register = template.Library()


@register.filter
def markdown(text: str, spans: Iterable[Span] = ()) -> SafeString:
    return SafeString(render_markdown(text, spans))


@register.filter
def as_typed(text: str, spans: Iterable[Span] = ()) -> SafeString:
    return SafeString(render_source(text, spans))
