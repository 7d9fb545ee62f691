"""Parsing untrusted Markdown within a budget that grows with its length.

The parser's work is counted in steps, not timed, so a text gets the same result on any machine.
"""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# Real books take 1,100 to 1,900.
STEPS_PER_KB = 3_500
# A short text may be all markup, such as one table.
_SMALLEST_BUDGET = 30_000
# The steps for each kind of work, in proportion to its measured time.
_TOKEN, _BLOCK_RULE, _INLINE_RULE, _LINE, _LOOK_AHEAD = 7, 7, 4, 3, 2
_CHARACTERS_PER_STEP = 3

_LONGEST_PARSED_TEXT = 500_000
# Some inline rules are quadratic in the length of one paragraph.
_LONGEST_PARSED_PARAGRAPH = 5_000
_DEEPEST_NESTING = 24
_LINKABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MARKUP = re.compile(r"[\n\\`~*_[<&]")
_LINK_TARGET = re.compile(r"\]\((?=(\s*[^ \n]*))")


class TooIntricate(Exception):
    """The text is too long, or its markup takes too much work."""


def parse(text: str, steps_per_kb: int) -> list[Token]:
    if len(text) > _LONGEST_PARSED_TEXT:
        raise TooIntricate
    return _parser_for(text, max(_SMALLEST_BUDGET, len(text) * steps_per_kb / 1024)).parse(text)


def parse_blocks(text: str, steps: int) -> list[Token]:
    """Without the markup inside paragraphs, for a text of any length."""
    return _parser_for(text, steps).disable("inline").parse(text)


def _parser_for(text: str, steps: float) -> MarkdownIt:
    budget = _Budget(steps)
    budget.spend(_LINE * (text.count("\n") + text.count("\r")))
    # Quotes, tables and emphasis read these marks in loops of their own.
    budget.spend(2 * sum(map(text.count, ">|*~")))
    return _Parser(budget)


class _Budget:
    def __init__(self, steps: float) -> None:
        self._left = steps

    def spend(self, steps: float) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooIntricate


class _CountedTokens(list[Token]):
    """One rule can make any number of tokens, so each is counted as it is added."""

    def __init__(self, budget: _Budget) -> None:
        self._budget = budget

    def append(self, token: Token) -> None:
        self._budget.spend(_TOKEN)
        super().append(token)


class _InlineParser(ParserInline):
    def __init__(self, budget: _Budget) -> None:
        super().__init__()
        self._budget = budget

    def skipToken(self, state: StateInline) -> None:
        """Each `[` calls this for all that follows it, until it finds its `]`."""
        self._budget.spend(_LOOK_AHEAD)
        super().skipToken(state)


class _Parser(MarkdownIt):
    """For one text."""

    def __init__(self, budget: _Budget) -> None:
        super().__init__()
        self._budget = budget
        self.inline = _InlineParser(budget)
        self.configure("commonmark", {"html": False, "maxNesting": _DEEPEST_NESTING + 4})
        self.enable(["table", "strikethrough"])
        # An image becomes a link. Link definitions stay visible, as they can hide a comment.
        self.disable(["image", "reference", "text_join"])
        everywhere: Any = {"alt": ["paragraph", "blockquote", "list"]}
        self.block.ruler.before("table", "count", self._count_block, everywhere)
        self.block.ruler.before("table", "end_quote", _end_quote, {"alt": ["blockquote"]})
        self.inline.ruler.before("text", "count", self._count_inline)
        self.core.ruler.before("block", "count", self._count_tokens)
        self.core.ruler.after("block", "keep_surplus_cells", _keep_surplus_cells)
        self.core.ruler.at("inline", self._parse_short_paragraphs)

    def validateLink(self, url: str) -> bool:
        return bool(_LINKABLE.match(url))

    def normalizeLink(self, url: str) -> str:
        # A host that is not ASCII is converted to Punycode, which is quadratic in its length.
        self._budget.spend(4 * _TOKEN + len(url) * (1 if url.isascii() else 40))
        return super().normalizeLink(url)

    def normalizeLinkText(self, link: str) -> str:
        self._budget.spend(4 * _TOKEN + 2 * len(link))
        return super().normalizeLinkText(link)

    def _count_tokens(self, state: StateCore) -> None:
        state.tokens = _CountedTokens(self._budget)

    def _count_block(self, state: StateBlock, start: int, end: int, silent: bool) -> bool:
        if state.level > _DEEPEST_NESTING:
            raise TooIntricate
        # Each nested block reads the same line again, from deeper in the call stack.
        length = state.eMarks[start] - state.bMarks[start] if state.level else 0
        self._budget.spend(_BLOCK_RULE + state.level**2 / 4 + length / _CHARACTERS_PER_STEP)
        return False

    def _count_inline(self, state: StateInline, silent: bool) -> bool:
        self._budget.spend(_INLINE_RULE)
        return False

    def _parse_short_paragraphs(self, state: StateCore) -> None:
        for token in state.tokens:
            is_short = token.type == "inline" and len(token.content) <= _LONGEST_PARSED_PARAGRAPH
            if is_short and _MARKUP.search(token.content):
                # Each `](` reads on to the end of its address, and these can overlap.
                for target in _LINK_TARGET.finditer(token.content):
                    self._budget.spend(len(target[1]) / 2)
                self._budget.spend(_TOKEN)
                children = _CountedTokens(self._budget)
                token.children = self.inline.parse(token.content, self, state.env, children)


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
