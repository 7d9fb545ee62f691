"""The words that are indexed, and those that are searched for. FTS5 folds case and stems them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from judging.core.offline.vocabulary import MONTHS, STOP_WORDS

_LONGEST_QUERY = 2000
_MOST_TERMS = 150

# Within camelCase, and around each character of Chinese and Japanese, which have no spaces.
_WORD_BREAK = re.compile(r"[a-z](?=[A-Z])|[\u3041-\u9fff]|\w(?=[\u3041-\u9fff])")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"[^\W_]+(?:[_.:/-][^\W_]+)*")
_MONTH = {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])}


def indexed_words(text: str) -> str:
    return _WORD_BREAK.sub(r"\g<0> ", _THOUSANDS.sub("", text))


def fts_query(text: str) -> str:
    """Any of the terms. Each has only letters, digits and spaces, so none is query syntax."""
    terms = list(dict.fromkeys(_terms(indexed_words(text[:_LONGEST_QUERY]).lower())))
    return " OR ".join(f'"{term}"' for term in terms[:_MOST_TERMS])


def _terms(text: str) -> Iterator[str]:
    """The words; whole names, dates and numbers; and pairs of neighbours, which rank higher."""
    words = _WORD.findall(text)
    wholes = (" ".join(_WORD.findall(compound)) for compound in _COMPOUND.findall(text))
    yield from (term for term in (*words, *wholes) if term not in STOP_WORDS)
    for first, second in pairwise(words):
        if first in _MONTH and second.isdecimal():
            yield f"{_MONTH[first]:02} {second:0>2}"  # "Nov 5" finds 2019-11-05
        if STOP_WORDS.isdisjoint((first, second)):
            yield f"{first} {second}"
