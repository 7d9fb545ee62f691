"""Users' Markdown on pages. Wrap it in `class="prose"`, from css/reading.css."""

import re
from collections.abc import Iterable
from html import unescape

from django import template
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from leaderboard.core.markdown.highlighting import Span
from leaderboard.core.markdown.rendering import highlighted, render_source
from leaderboard.display.stored_layouts import layout_of

register = template.Library()

_UNFORMATTED = (
    '<p class="note">This text is shown as it was typed. '
    "It is too long, or has too much markup, for this site to format it.</p>"
)
# Many times what a judge or a reviewer writes about one cell.
_LONGEST_REMARK = 5_000


@register.filter
def markdown(text: str, spans: Iterable[Span] = ()) -> SafeString:
    pieces = layout_of(text)
    if pieces is None:
        return SafeString(_UNFORMATTED + render_source(text, spans))
    return SafeString(highlighted(pieces, text, spans))


@register.filter
def as_typed(text: str, spans: Iterable[Span] = ()) -> SafeString:
    return SafeString(render_source(text, spans))


@register.filter
def remark(text: str) -> str:
    """A justification or a reason. An imported record can have one of any length."""
    left_out = len(text) - _LONGEST_REMARK
    return f"{text[:_LONGEST_REMARK]} [… {left_out:,} more characters]" if left_out > 0 else text


@register.filter
def opening(text: str) -> str:
    """The first paragraph, shortened and without its markup."""
    found = re.search(r"<p>(.*?)</p>", markdown(text[:2_000]), re.DOTALL)
    return Truncator(unescape(strip_tags(found[1]))).chars(260) if found else ""
