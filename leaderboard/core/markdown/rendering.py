"""Untrusted Markdown as HTML, with passages of the source highlighted.

Raw HTML stays text, nothing is fetched from elsewhere, and no word of the source is dropped.
Text that would cost too much to parse is shown as it was typed.
"""

import re
from collections.abc import Iterable, Sequence
from html import escape
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from leaderboard.core.markdown.highlighting import Highlighter, Span

_LONGEST_PARSED_TEXT = 500_000
# Some inline rules are quadratic in the length of one paragraph.
_LONGEST_PARSED_PARAGRAPH = 5_000
_MOST_BLOCK_TOKENS = 100_000
_DEEPEST_NESTING = 24
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)


class _TooIntricate(Exception):
    pass


def render_markdown(text: str, spans: Iterable[Span] = ()) -> str:
    """Safe HTML, with `<mark>` around each span of `text` and `anchor(span)` as an id before it."""
    if len(text) > _LONGEST_PARSED_TEXT:
        return render_source(text, spans)
    try:
        tokens = _PARSER.parse(text)
    except _TooIntricate:
        return render_source(text, spans)
    highlighter = Highlighter(text, spans)
    line_starts = [0, *accumulate(map(len, re.findall(r".*?(?:\r\n?|\n)|.+", text)))]
    parts = []
    for index, token in enumerate(tokens):
        if token.map and token.content:
            highlighter.confine(line_starts[token.map[0]], line_starts[token.map[1]])
        parts.append(_html(tokens, index, highlighter))
    return "".join(parts) + highlighter.remaining_anchors()


def render_source(text: str, spans: Iterable[Span] = ()) -> str:
    """The text as it was typed, with the same marks and anchors."""
    highlighter = Highlighter(text, spans)
    body = highlighter.between(0, len(text)) + highlighter.remaining_anchors()
    return f'<pre class="source">{body}</pre>'


def _html(tokens: Sequence[Token], index: int, highlighter: Highlighter) -> str:
    token = tokens[index]
    match token.type:
        case "inline" if token.children:
            children = token.children
            return "".join(_html(children, i, highlighter) for i in range(len(children)))
        case "inline" | "text":
            return highlighter.follow(token.content)
        case "text_special":
            return escape(token.content)
        case "softbreak":
            return "\n"
        case "code_inline":
            return f"<code>{highlighter.follow(token.content)}</code>"
        case "fence" | "code_block":
            info = token.info.strip()
            caption = f"<small>{highlighter.follow(info)}\n</small>" if info else ""
            return f"<pre>{caption}<code>{highlighter.follow(token.content)}</code></pre>\n"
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
    renderer: Any = _PARSER.renderer
    return str(renderer.renderToken(tokens, index, _PARSER.options, {}))


def _check_size(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if len(state.tokens) > _MOST_BLOCK_TOKENS or state.level > _DEEPEST_NESTING:
        raise _TooIntricate
    return False


def _end_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A quote ends with its last `>`. Looking further for its end can take quadratic time."""
    return silent and state.parentType == "blockquote"


def _keep_surplus_cells(state: StateCore) -> None:
    """Markdown drops what follows a row's last column, as after `a || b` in a cell's SQL."""
    lines = state.src.split("\n")
    row: list[Token] = []
    for token in state.tokens:
        if token.type == "tr_open":
            row = []
        elif token.type == "inline":
            row.append(token)
        elif token.type == "tr_close" and row[-1].map:
            line = lines[row[-1].map[0]].lstrip("> \t").rstrip()
            cells = escapedSplit(line.removeprefix("|").removesuffix("|"))
            if len(cells) > len(row):
                row[-1].content = "|".join(cells[len(row) - 1 :]).strip()


def _parse_short_paragraphs(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline" and len(token.content) <= _LONGEST_PARSED_PARAGRAPH:
            token.children = state.md.inline.parse(token.content, state.md, state.env, [])


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "maxNesting": _DEEPEST_NESTING + 4})
        self.enable(["table", "strikethrough"])
        # An image becomes a link. Link definitions stay visible, as they can hide a comment.
        self.disable(["image", "reference", "text_join"])
        self.block.ruler.before("table", "check_size", _check_size, {"alt": ["blockquote"]})
        self.block.ruler.before("table", "end_quote", _end_quote, {"alt": ["blockquote"]})
        self.core.ruler.after("block", "keep_surplus_cells", _keep_surplus_cells)
        self.core.ruler.at("inline", _parse_short_paragraphs)

    def validateLink(self, url: str) -> bool:
        return bool(_LINKABLE.match(url))


_PARSER = _Parser()
