"""Finds a judge's quotes in a book, even with different spacing, punctuation or omissions."""

import re
import unicodedata
from array import array
from collections.abc import Iterator
from functools import cache, partial

Span = tuple[int, int]

_ELLIPSIS = re.compile(r"(?:\. ?){2}\.|…")
# Markup that contains letters or digits, which a judge may or may not copy.
_MARKUP = r"\]\([^()\s]{1,500}\)|</?(?i:br|b|i|em|strong|code|sub|sup) ?/?>|&[a-z]{2,6};"
_LINE_MARKS = r"^[ \t>]+"
_LIST_NUMBER = r"^[ \t>]*\d{1,3}[.)](?=\s)"
# Punctuation is ignored, unless it changes a number or a comparison.
_MEANINGFUL = r"[^\W_]+|(?<=\d)\.(?=\d)|(?<![\w*`-])[-−](?=\d)|[<>!](?==)|[<>](?= ?\d)|[=%≤≥≠]"

# Without these limits, "a … of … the" would be found in any book.
_SHORTEST_ANCHOR = 8
_LONGEST_OMISSION = 3000
_MOST_PLACES_TRIED = 200


class _Skeleton:
    """A text's meaningful characters, each with its offset in the original."""

    def __init__(self, text: str, *, list_numbers: bool) -> None:
        skipped = _LINE_MARKS if list_numbers else f"{_LIST_NUMBER}|{_LINE_MARKS}"
        self.offsets = array("I")
        pieces = []
        for match in re.finditer(f"{skipped}|{_MARKUP}|({_MEANINGFUL})", text, re.MULTILINE):
            run = match[1]
            if run is None:
                continue
            if run.isascii():
                pieces.append(run.lower())
                self.offsets.extend(range(*match.span()))
                continue
            for offset, character in enumerate(run, match.start()):
                pieces.append(folded := _fold(character))
                self.offsets.extend([offset] * len(folded))
        self.letters = "".join(pieces)


def _fold(character: str) -> str:
    if character == "−":
        return "-"
    return "".join(filter(_is_base, unicodedata.normalize("NFKD", character).casefold()))


def _is_base(character: str) -> bool:
    return not unicodedata.category(character).startswith("M")


class QuoteFinder:
    """Locates quotes in one text. Reuse it for many quotes, so that the text is indexed once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._skeleton = cache(partial(_Skeleton, text))

    def locate(self, quote: str) -> Span | None:
        """The quote's start and end, as offsets in the text, or None if the text lacks it.

        Whitespace, case, accents, punctuation and Markdown marks may differ, and an ellipsis may
        mark an omission. Words and numbers must be the same and in order.
        """
        quote = quote.strip()
        if not any(map(str.isalnum, quote)):
            return None
        for start in _occurrences(self._text, quote):
            if self._keeps_numbers_whole(start, start + len(quote)):
                return start, start + len(quote)
        found = self._locate_loosely(quote, list_numbers=True)
        return found or self._locate_loosely(quote, list_numbers=False)

    def _locate_loosely(self, quote: str, *, list_numbers: bool) -> Span | None:
        skeletons = (_Skeleton(part, list_numbers=list_numbers) for part in _ELLIPSIS.split(quote))
        parts = [skeleton.letters for skeleton in skeletons if skeleton.letters]
        if not parts or (len(parts) > 1 and max(map(len, parts)) < _SHORTEST_ANCHOR):
            return None
        book = self._skeleton(list_numbers=list_numbers)
        spans = []
        for chain in _chains(book.letters, parts):
            places = [(book.offsets[start], book.offsets[end - 1] + 1) for start, end in chain]
            if all(self._keeps_numbers_whole(*place) for place in places):
                spans.append((places[0][0], places[-1][1]))
        if not spans:
            return None
        start, end = min(spans, key=lambda span: span[1] - span[0])
        while end < len(self._text) and not _is_base(self._text[end]):
            end += 1
        return start, end

    def _keeps_numbers_whole(self, start: int, end: int) -> bool:
        """A book that says "130 orders" does not say "30 orders"."""
        return not any(
            edge > 0 and re.fullmatch(r"\d\d", self._text[edge - 1 : edge + 1])
            for edge in (start, end)
        )


def _occurrences(text: str, part: str) -> Iterator[int]:
    start = -1
    for _ in range(_MOST_PLACES_TRIED):
        if (start := text.find(part, start + 1)) < 0:
            return
        yield start


def _chains(letters: str, parts: list[str]) -> Iterator[list[Span]]:
    """Each way to find the parts in order, as near as possible around the longest of them."""
    anchor = max(range(len(parts)), key=lambda index: len(parts[index]))
    for start in _occurrences(letters, parts[anchor]):
        chain = [(start, start + len(parts[anchor]))]
        for part in reversed(parts[:anchor]):
            limit = chain[0][0]
            found = letters.rfind(part, max(0, limit - _LONGEST_OMISSION - len(part)), limit)
            if found < 0:
                break
            chain.insert(0, (found, found + len(part)))
        for part in parts[anchor + 1 :]:
            limit = chain[-1][1]
            found = letters.find(part, limit, limit + _LONGEST_OMISSION + len(part))
            if found < 0:
                break
            chain.append((found, found + len(part)))
        if len(chain) == len(parts):
            yield chain
