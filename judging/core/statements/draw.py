"""Draws the statements of a book that are checked."""

import hmac
import re

from judging.core.errors import Refusal
from judging.core.formats.text import composed
from judging.core.statements.split import Statement, split_book

# `verify` draws again, so a change to splitting or drawing needs a new number.
METHOD = 1

# Punctuation is ignored, unless it changes an amount or a comparison.
_MEANINGFUL = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|(?<![\w-])-(?=\d)|[<>=%≤≥≠$€£¥]|!(?==)")
# So that an invisible character inside a word does not make a repeat look new.
_IN_WORDS = re.compile(r"(?<!\d) | (?!\d)")


def normalised(text: str) -> str:
    """The same for two statements that differ only in case, spacing, punctuation or markup."""
    return _IN_WORDS.sub("", " ".join(_MEANINGFUL.findall(composed(text).casefold())))


def distinct_statements(book: str) -> dict[str, Statement]:
    """The first place of each statement, by its normalised text."""
    found: dict[str, Statement] = {}
    for statement in split_book(book):
        found.setdefault(normalised(statement.text), statement)
    return found


def draw_order(book: str, nonce: str, run: int, method: int = METHOD) -> list[Statement]:
    """All distinct statements, shuffled so that the first n are a random sample for any n."""
    if method != METHOD:
        raise Refusal(
            f"These statements were drawn by method {method}, which this version does not know. "
            "Upgrade Claimboard."
        )
    found, key = distinct_statements(book), f"{nonce}:{run}".encode()
    order = sorted(found, key=lambda text: hmac.digest(key, text.encode(), "sha256"))
    return [found[text] for text in order]
