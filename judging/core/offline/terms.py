"""Turn text into terms: stems, figures and dates, each in one spelling.

Every kind of white space counts alike, so the terms don't depend on how lines are wrapped.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import snowballstemmer

from judging.core.offline.vocabulary import MONTHS, NEGATIONS, NUMBER_WORDS, STOP_WORDS

_FIGURE = "#"
_LONGEST_WORD = 40
# Stems are cut short, which joins "deduplication" to "dedupe" and helps in unstemmed languages.
_STEM_LENGTH = 5

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: words have no spaces, or have particles attached.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
# `\w` leaves out combining marks, which would cut Indic and decomposed words to pieces.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_TOKEN = re.compile(
    rf"""
    (?P<year>[12][0-9]{{3}})[-/](?P<month>0[1-9]|1[0-2])(?:[-/](?P<day>{_DAY}))?(?!\d)
    | (?P<day_before>{_DAY})(?:st|nd|rd|th)?\s+(?:of\s+)?(?P<month_after>{_MONTH})\b
        (?!\.?\s+{_DAY}\b)
    | (?P<month_before>{_MONTH})\.?\s+(?P<day_after>{_DAY})(?:st|nd|rd|th)?\b(?![.,]\d)
    | (?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)(?:(?P<scale>k|m|bn)\b)?
    | (?P<unspaced>[{_UNSPACED}][{_UNSPACED}\s]*)
    | (?P<word>{_LETTER}(?:{_LETTER}|[{_MARKS}\xad])*(?:\d{_LETTER}*)*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), 0xAD])
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_MONTH_NAMES = frozenset(_MONTH.split("|")) - {"may"}
_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9}


class Term(NamedTuple):
    key: str
    start: int
    end: int


def is_figure(key: str) -> bool:
    """Whether a term is a number or a day of the year."""
    return key.startswith(_FIGURE)


def number_of(key: str) -> float | None:
    """The value of a term that is a number."""
    return float(key[1:]) if is_figure(key) and key[1].isdigit() else None


def read_terms(text: str) -> Iterator[Term]:
    """The terms of `text` in order, each with the span that it came from."""
    for match in _TOKEN.finditer(text):
        if match["unspaced"]:
            yield from _character_pairs(match["unspaced"], match.start())
        else:
            for key in _keys(match):
                yield Term(key if is_figure(key) else key[:_STEM_LENGTH], *match.span())


def _keys(match: re.Match[str]) -> tuple[str, ...]:
    if word := match["word"]:
        return _word_keys(word[:_LONGEST_WORD])
    if number := match["number"]:
        return (_number_key(number, match["scale"]),)
    if match["year"]:
        return (_number_key(match["year"]), *_date_keys(int(match["month"]), match["day"]))
    month = _MONTH_NUMBERS.get(_fold(match["month_before"] or match["month_after"])[:3])
    return _date_keys(month, match["day_before"] or match["day_after"]) if month else ()


def _date_keys(month: int, day: str | None) -> tuple[str, ...]:
    name = MONTHS[month - 1]
    return (name, f"{_FIGURE}{name} {int(day)}") if day else (name,)


def _number_key(digits: str, scale: str | None = None) -> str:
    value = float(digits.replace(",", "")[:_LONGEST_WORD]) * _SCALES.get((scale or "").lower(), 1)
    return f"{_FIGURE}{value:.15g}"


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold().translate(_ACCENTS)


@lru_cache(maxsize=50_000)
def _word_keys(word: str) -> tuple[str, ...]:
    keys = []
    for part in map(_fold, _CAMEL_HUMP.split(word)):
        if part in NEGATIONS:
            keys.append("not")
        elif part in NUMBER_WORDS:
            keys.append(_FIGURE + NUMBER_WORDS[part])
        elif part in _MONTH_NAMES:
            keys.append(MONTHS[_MONTH_NUMBERS[part[:3]] - 1])
        elif part not in STOP_WORDS:
            # A stemmer keeps state while it works, so threads can't share one.
            keys.append(snowballstemmer.stemmer("english").stemWord(part))
    return tuple(keys)


def _character_pairs(run: str, offset: int) -> Iterator[Term]:
    """In scripts without spaces, overlapping pairs of characters are used instead of words."""
    characters = [
        (unicodedata.normalize("NFKC", c), at)
        for at, c in enumerate(run, offset)
        if not c.isspace()
    ]
    if len(characters) == 1:
        yield Term(characters[0][0], offset, offset + 1)
    for (first, start), (second, last) in pairwise(characters):
        yield Term(first + second, start, last + 1)
