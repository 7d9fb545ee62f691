"""Cuts one paragraph into sentences. Every kind of white space counts alike."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]

LONGEST = 700
# Takes the place of a mark of emphasis, so that offsets stay as they are.
_GONE = "\0"
_FEWEST_WORDS = 4

_CODE = re.compile(r"(?<!`)(`{1,2})[^`]{1,500}\1(?!`)")
_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3}|_{1,3})(?![\s*_])(?:(?!\1).){1,2000}(?<!\s)(\1)(?![^\W_])", re.S
)
_IN_A_NAME = re.compile(r"(?<=[^\W_])_(?=[^\W_])")
_BRACKETS = re.compile(r"\([^()]{1,400}\)|\[[^\[\]]{1,400}\]")
_ABBREVIATION = re.compile(
    r"\b(?:e\.g|i\.e|vs|cf|approx|incl|excl|esp|resp|ca|fig|sec|mrs?|dr|u\.s|et al)\."
    r"|\b(?:no|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.(?=\s+\d)"
    r"|\.\.\.|(?:\betc\.|[?!][\"”’']?)(?=[\s\0]+(?-i:[a-z(—–]))",
    re.IGNORECASE,
)
# A citation in brackets belongs to the sentence before it.
_END = re.compile(
    r"[.!?][\"”’')\]*_\0]{0,6}(?:\s+\0*[\[(]x*[\])]\0*\.?(?=\s*$|\s+[^\sa-z—–]))?(?=\s|$)|[。！？]"
)
_RUN = re.compile(rf"\S{{1,{LONGEST - 1}}}")
# Chinese and Japanese have no spaces, so two characters count as a word.
_WORD = re.compile(r"[\u3041-\u9fff]{1,2}|[^\W_][^\s\u3041-\u9fff]*")


def without_code(text: str) -> str:
    """A text of the same length, in which no mark of code can be taken for punctuation."""
    return _CODE.sub(_blanked, text)


def without_emphasis(text: str) -> str:
    """A text of the same length, for `sentences` and `plain`."""
    letters, outside_code = list(text), _IN_A_NAME.sub("x", without_code(text))
    for _ in range(2):  # italics within bold
        for match in _EMPHASIS.finditer(outside_code):
            for start, end in (match.span(1), match.span(2)):
                letters[start:end] = _GONE * (end - start)
        outside_code = _EMPHASIS.sub(_without_marks, outside_code)
    return "".join(letters)


def plain(text: str) -> str:
    return " ".join(text.replace(_GONE, "").split())


def says_enough(text: str) -> bool:
    """Such as “Refunds are free” or “Fee: 5%”, but not “Known problems”."""
    words = len(_WORD.findall(text))
    return words > 2 or (words == 2 and any(map(str.isdigit, text)))


def sentences(text: str) -> Iterator[Span]:
    """A few words, such as a bold label, stay with the sentence after them, or else before them."""
    masked = _ABBREVIATION.sub(lambda match: "x" * len(match[0]), without_code(text))
    masked = _BRACKETS.sub(_blanked, masked)
    cuts, last, words = [0], 0, 0
    for end in [*(match.end() for match in _END.finditer(masked)), len(text)]:
        words, last = words + len(_WORD.findall(text, last, end)), end
        if words >= _FEWEST_WORDS:
            cuts.append(end)
            words = 0
    cuts[max(1, len(cuts) - 1) :] = [len(text)]
    for start, end in pairwise(cuts):
        yield from pieces(masked, start, end)


def pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without white space at its ends, cut after a semicolon or word if it is too long."""
    first = last = clause = -1
    length = clause_length = 0
    for word in _RUN.finditer(text, start, end):
        size = len(word[0]) - word[0].count(_GONE) + 1
        if length + size > LONGEST and first >= 0:
            cut, cut_length = (clause, clause_length) if clause > first else (last, length)
            yield first, cut
            following = _RUN.search(text, cut)
            first, length = following.start() if following else cut, length - cut_length
        first = word.start() if first < 0 else first
        last, length = word.end(), length + size
        if word[0].rstrip(_GONE).endswith(";"):
            clause, clause_length = last, length
    if first >= 0:
        yield first, last


def _blanked(match: re.Match[str]) -> str:
    return match[0][0] + "x" * (len(match[0]) - 2) + match[0][-1]


def _without_marks(match: re.Match[str]) -> str:
    marks = len(match[1])
    return _GONE * marks + match[0][marks:-marks] + _GONE * marks
