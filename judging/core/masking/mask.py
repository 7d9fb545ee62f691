"""Hide declared team, system, model and file names from what a reviewer reads.

The search uses only a text's letters and digits, so case, accents, separators and invisible
characters make no difference. Each match is then checked against the text around it.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from judging.core.masking.everyday_words import EVERYDAY_WORDS
from judging.core.masking.spellings import (
    UNMISTAKABLE,
    Fit,
    Spelling,
    detail_spellings,
    fold,
    name_words,
    spellings,
)
from judging.core.text_offsets import Retyped

Span = tuple[int, int]

# The same for every name, so that its length reveals nothing.
PLACEHOLDER = "[masked]"

_ESCAPED_SEPARATOR = re.compile(r"%(?:2[0bdef]|5[cf])|&(?:nbsp|amp|#32|#45);", re.IGNORECASE)
_TRAILING_VERSION = re.compile(r"(?:[-_.]?v?\d{1,8}(?!\d)){1,5}")
_BETWEEN_PARTS = re.compile(r"[-_./\\ ]{0,3}")
_BEFORE_A_DETAIL = re.compile(
    r"[-_/ ,:=@(*`]{0,5}(?:(?:v|ver|version|release|build|effort|mode)[ .:=*`]{0,4})?",
    re.IGNORECASE,
)
_MORE_DIGITS = re.compile(r"[.,]?\d|%")
_SENTENCE_BREAK = re.compile(r"[.,;:!?|]\s|\n\s*\n")
_CREDIT = re.compile(r"\b(?:by|via|using|am)\s$|[/\\-]\.?$")
_FILE_ENDING = re.compile(r"\.\w+$")
_MAX_GAP = 6


class MaskedText:
    """A masked text that can convert offsets in the original to its own."""

    def __init__(self, original: str, spans: list[Span]) -> None:
        self._spans = spans
        self._starts = [start for start, _ in spans]
        self._shifts = [0, *accumulate(len(PLACEHOLDER) - (end - start) for start, end in spans)]
        kept = zip([0, *(end for _, end in spans)], [*self._starts, len(original)], strict=True)
        self.text = PLACEHOLDER.join(original[start:end] for start, end in kept)

    def span(self, start: int, end: int) -> Span:
        """Where `original[start:end]` is now. If it cuts a name, it includes the whole mask."""
        return self._place(start, round_up=False), self._place(end, round_up=True)

    def _place(self, offset: int, *, round_up: bool) -> int:
        before = bisect_right(self._starts, offset - 1)
        if before and offset < self._spans[before - 1][1]:
            mask_start = self._starts[before - 1] + self._shifts[before - 1]
            return mask_start + len(PLACEHOLDER) * round_up
        return offset + self._shifts[before]


class Mask:
    """Finds the given names in all their spellings.

    `vocabulary` is text whose words any book may use, such as the benchmark's name and claims.
    Like everyday words, they are masked only inside a longer name or when used as a name.
    `details` are versions, settings and email addresses. One that any book may contain, such as
    "2.0" or "high", is masked only straight after a name.
    """

    def __init__(
        self, names: Iterable[str], *, vocabulary: str = "", details: Iterable[str] = ()
    ) -> None:
        self._names = list(dict.fromkeys(names))
        everyday = _everyday_with(vocabulary)
        self._owners: dict[Spelling, list[str]] = defaultdict(list)
        for name in self._names:
            for spelling in spellings(name, everyday):
                self._owners[spelling].append(name)
        for detail in details:
            for spelling in detail_spellings(detail, everyday):
                self._owners.setdefault(spelling, [])

    def spans(self, text: str) -> list[Span]:
        """Where the names appear, in order. Neighbouring parts of names make one span."""
        merged: list[Span] = []
        hits = ((span, spelling.fit is Fit.AFTER_A_NAME) for spelling, span in self._hits(text))
        for (start, end), needs_name in sorted(hits):
            if needs_name and _MORE_DIGITS.match(text, end):
                continue
            if version := _TRAILING_VERSION.match(text, end):
                end = version.end()
            between = _BEFORE_A_DETAIL if needs_name else _BETWEEN_PARTS
            if merged and (start <= merged[-1][1] or between.fullmatch(text, merged[-1][1], start)):
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            elif not needs_name:
                merged.append((start, end))
        return merged

    def found(self, text: str) -> list[str]:
        """The declared names that occur, whole or in part."""
        spelled = {spelling for spelling, _ in self._hits(text)}
        named = {name for spelling in spelled for name in self._owners[spelling]}
        return [name for name in self._names if name in named]

    def masked(self, text: str) -> MaskedText:
        return MaskedText(text, self.spans(text))

    def apply(self, text: str) -> str:
        return self.masked(text).text

    def _hits(self, text: str) -> Iterator[tuple[Spelling, Span]]:
        if not self._owners:
            return
        text = _ESCAPED_SEPARATOR.sub(lambda match: "-" * len(match[0]), text)
        bare = Retyped(text, fold)
        letters = bare.text
        for spelling in self._owners:
            size = len(spelling.letters)
            at = letters.find(spelling.letters)
            while at >= 0:
                places: list[int] = bare.origins[at : at + size].tolist()
                end = _past_accents(text, places[-1] + 1)
                is_apart = _stands_apart(spelling, text, places[0], end)
                fits = is_apart and _holds_together(spelling, text, places)
                if fits:
                    yield spelling, (places[0], end)
                at = letters.find(spelling.letters, at + (size if fits else 1))


@lru_cache(maxsize=16)
def _everyday_with(vocabulary: str) -> frozenset[str]:
    return frozenset(EVERYDAY_WORDS).union(name_words(vocabulary))


def _past_accents(text: str, end: int) -> int:
    while end < len(text) and unicodedata.category(text[end]) in ("Mn", "Mc"):
        end += 1
    return end


def _stands_apart(spelling: Spelling, text: str, start: int, end: int) -> bool:
    whole = _is_word_edge(text, start) and _is_word_edge(text, end)
    if spelling.fit is Fit.ANYWHERE:
        return whole or not any(char.isspace() for char in text[start:end])
    if spelling.fit is Fit.AS_A_NAME and whole:
        return (
            not text[start].islower()
            or bool(_CREDIT.search(text[max(0, start - 8) : start]))
            or text[end : end + 1] in ("/", "\\", "-")
        )
    return whole


def _is_word_edge(text: str, at: int) -> bool:
    if at == 0 or at >= len(text):
        return True
    before, after = text[at - 1], text[at]
    if before.isdigit() and after.isdigit():
        return False
    # Scripts without case often have no spaces either, so a name can start anywhere in them.
    if not all(char.islower() or char.isupper() for char in (before, after)):
        return True
    if text[max(0, at - 2) : at] in ("\\n", "\\t"):
        return True
    return after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())


def _holds_together(spelling: Spelling, text: str, places: list[int]) -> bool:
    gaps = {}
    for joint in range(1, len(places)):
        between = text[places[joint - 1] + 1 : places[joint]]
        if gap := "".join(c for c in between if unicodedata.category(c) not in ("Cf", "Mn", "Mc")):
            gaps[joint] = gap
    if spelling.letters.isdigit():
        return gaps.keys() == spelling.joints and all(gap in "._-" for gap in gaps.values())
    for joint, gap in gaps.items():
        if len("".join(gap.split())) > _MAX_GAP:
            return False
        if joint in spelling.joints:
            has_stray_space = spelling.fit is Fit.UNSPACED and any(map(str.isspace, gap))
            if has_stray_space and not _FILE_ENDING.search(text, places[0], places[-1] + 1):
                return False
        elif _SENTENCE_BREAK.search(gap) or (
            len(places) < UNMISTAKABLE and (len(places) < 5 or gap.strip() != gap)
        ):
            return False
    return True
