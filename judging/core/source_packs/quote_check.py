"""Whether a text contains a quote. Only white space may differ: in code, punctuation matters."""

import re

from judging.core.formats.text import composed, storable

_FEWEST_CHARACTERS = 12
_FEWEST_WORDS = 3
_WORD = re.compile(r"[\u3041-\u9fff]|[^\W_]+")
_ONE_NAME = re.compile(r"\W*+[\w./:-]++\W*+")
# A space counts only between two words, or where removing it makes a number: "1, 200", "- 5".
_IDLE_SPACE = re.compile(r" (?!(?<=\w )\w|(?:(?<=[.−-] )|(?<=\d[,:/] ))\d)", re.ASCII)
_INSIDE_WORD_OR_NUMBER = re.compile(
    r"(?<=\w)\w|(?<=\d)[.,:/-]\d|(?:(?<=[.−-])|(?<=\d[,:/]))\d", re.ASCII
)


def squeezed(text: str) -> str:
    """The form in which quotes and sources are compared."""
    return _IDLE_SPACE.sub("", " ".join(composed(storable(text)).split()))


def is_long_enough(quote: str) -> bool:
    """A word or two, or one name or date, can be found in any sources and proves nothing."""
    is_one_name = quote.isascii() and _ONE_NAME.fullmatch(quote)
    is_short = len(squeezed(quote)) < _FEWEST_CHARACTERS
    return not (is_one_name or is_short or len(_WORD.findall(quote)) < _FEWEST_WORDS)


def contains(text: str, quote: str) -> bool:
    """Both are `squeezed`. "The fee is 2.9" does not contain "The fee is 2"."""
    start = -1
    while (start := text.find(quote, start + 1)) >= 0:
        if not any(_INSIDE_WORD_OR_NUMBER.match(text, at) for at in (start, start + len(quote))):
            return True
    return False
