"""Finding the canary, a secret string that appears only in the claim files."""

import re
import secrets
from collections.abc import Iterator
from itertools import islice

from judging.core.checks.passages import Passage, joined
from judging.core.checks.wordruns import without_escaped_spaces
from judging.core.errors import InputError
from judging.core.masking.spellings import fold
from judging.core.text_offsets import Retyped

_FEWEST_LETTERS = 12
_PIECE, _PIECE_OVERLAP = 1_000_000, 10_000
_ENOUGH = 1000


def mint_canary() -> str:
    return "-".join(secrets.token_hex(4) for _ in range(4))


def check_canary(canary: str) -> None:
    if len(fold(canary)) < _FEWEST_LETTERS:
        raise InputError(
            f"A canary needs at least {_FEWEST_LETTERS} letters or digits, "
            "or an honest book could contain it by chance.",
            place="canary",
        )


def find_canary(text: str, canary: str) -> list[Passage]:
    """Where the canary appears, in any case and with any spacing, wrapping or punctuation."""
    letters = fold(canary)
    return sorted(set(islice(_occurrences(text, letters), _ENOUGH))) if letters else []


def without_canary(text: str, canary: str) -> str:
    letters = fold(canary)
    pieces, kept_from = [], 0
    for passage in joined(_occurrences(text, letters)) if letters else []:
        pieces.append(text[kept_from : passage.start])
        kept_from = passage.end
    return "[canary]".join([*pieces, text[kept_from:]])


def _occurrences(text: str, letters: str) -> Iterator[Passage]:
    for offset in range(0, len(text), _PIECE):
        piece = text[offset : offset + _PIECE + _PIECE_OVERLAP]
        for form in {piece, without_escaped_spaces(piece)}:
            bare = Retyped(form, fold)
            for match in re.finditer(re.escape(letters), bare.text):
                start, end = bare.original_span(*match.span())
                yield Passage(offset + start, offset + end)
