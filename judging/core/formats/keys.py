"""Guessing which key a person meant, for a message."""

import difflib
import re
from collections.abc import Iterable, Mapping


def key_meant(typed: str, known: Iterable[str], synonyms: Mapping[str, str] | None = None) -> str:
    """A known key that is spelled almost the same or, failing that, means the same; or "".

    `synonyms` has, for a known key, a pattern of the words that people use in its place.
    """
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", typed[:80].strip()).lower()
    if close := difflib.get_close_matches(words, list(known), 1, 0.8):
        return close[0]
    patterns = (synonyms or {}).items()
    return next((key for key, other in patterns if re.search(f"(^|_)({other})(_|$)", words)), "")
