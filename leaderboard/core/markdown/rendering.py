"""Untrusted Markdown as HTML, with passages of the source highlighted.

Raw HTML stays text, nothing is fetched from elsewhere, and no word of the source is dropped.
Text that would cost too much to parse is shown as it was typed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from judging.core.markdown import STEPS_PER_KB, TooIntricate, parse
from leaderboard.core.markdown.highlighting import Highlighter, Span

# A rendered text before highlighting, so one serves for any spans. A piece is finished HTML,
# a list with one run of words, or a list with the start and end of the source of the next words.
Piece = str | list[str] | list[int]

_RENDERER, _OPTIONS = RendererHTML(), MarkdownIt("commonmark").options


def render_markdown(text: str, spans: Iterable[Span] = ()) -> str:
    """Safe HTML, with `<mark>` around each span of `text` and `anchor(span)` as an id before it."""
    pieces = lay_out(text)
    return render_source(text, spans) if pieces is None else highlighted(pieces, text, spans)


def render_source(text: str, spans: Iterable[Span] = ()) -> str:
    """The text as it was typed, with the same marks and anchors."""
    highlighter = Highlighter(text, spans)
    body = highlighter.between(0, len(text)) + highlighter.remaining_anchors()
    return f'<pre class="source">{body}</pre>'


def lay_out(text: str, steps_per_kb: int = STEPS_PER_KB) -> list[Piece] | None:
    """The costly part of rendering. None if the text is over its budget."""
    try:
        tokens = parse(text, steps_per_kb)
    except TooIntricate:
        return None
    line_starts = [0, *accumulate(map(len, re.findall(r".*?(?:\r\n?|\n)|.+", text)))]
    pieces: list[Piece] = []
    for index, token in enumerate(tokens):
        if token.map and token.content:
            pieces.append([line_starts[token.map[0]], line_starts[token.map[1]]])
        pieces += _pieces(tokens, index)
    return pieces


def highlighted(pieces: list[Piece], text: str, spans: Iterable[Span]) -> str:
    """The HTML of `lay_out(text)`."""
    highlighter = Highlighter(text, spans)
    parts = []
    for piece in pieces:
        match piece:
            case str():
                parts.append(piece)
            case [str(words)]:
                parts.append(highlighter.follow(words))
            case [int(start), int(end)]:
                highlighter.confine(start, end)
    return "".join(parts) + highlighter.remaining_anchors()


def _pieces(tokens: Sequence[Token], index: int) -> Iterator[Piece]:
    token = tokens[index]
    match token.type:
        case "inline" if token.children:
            for child in range(len(token.children)):
                yield from _pieces(token.children, child)
        case "inline" | "text":
            yield [token.content]
        case "code_inline":
            yield from ("<code>", [token.content], "</code>")
        case "fence" | "code_block":
            info = token.info.strip()
            yield from ("<pre><small>", [info], "\n</small>") if info else ("<pre>",)
            yield from ("<code>", [token.content], "</code></pre>\n")
        case _:
            yield _html(tokens, index)


def _html(tokens: Sequence[Token], index: int) -> str:
    token = tokens[index]
    match token.type:
        case "text_special":
            return escape(token.content)
        case "softbreak":
            return "\n"
        case "table_open":
            return '<div class="scroll" tabindex="0"><table>'
        case "table_close":
            return "</table></div>\n"
        case "heading_open" | "heading_close":
            # The page has the one <h1>.
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        case "link_open":
            token.attrs["rel"] = "nofollow noreferrer ugc"
        case "th_open" | "td_open":
            # The Content-Security-Policy allows no inline style.
            token.attrs = {"class": "num"} if token.attrs.get("style") == "text-align:right" else {}
    return _RENDERER.renderToken(tokens, index, _OPTIONS, {})
