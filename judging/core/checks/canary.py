"""Does a text hold the secret string that exists only in the answer key?"""

import secrets

from judging.core.checks.passages import Passage
from judging.core.errors import InputError
from judging.core.retyping import Retyped
from judging.core.spellings import fold

_FEWEST_LETTERS = 12
_PIECE, _PIECE_OVERLAP = 1_000_000, 10_000


def mint_canary() -> str:
    return "-".join(secrets.token_hex(4) for _ in range(4))


def check_canary(canary: str) -> None:
    if len(fold(canary)) < _FEWEST_LETTERS:
        raise InputError(
            f"A canary needs at least {_FEWEST_LETTERS} letters or digits, "
            "or honest books may hold it by chance.",
            place="canary",
        )


def find_canary(text: str, canary: str) -> list[Passage]:
    """Where it stands, in any case and however it is spaced, wrapped or punctuated."""
    letters = fold(canary)
    if not letters:
        return []
    found = set()
    for offset in range(0, len(text), _PIECE):
        bare = Retyped(text[offset : offset + _PIECE + _PIECE_OVERLAP], fold)
        at = bare.text.find(letters)
        while at >= 0:
            start, end = bare.original_span(at, at + len(letters))
            found.add(Passage(offset + start, offset + end))
            at = bare.text.find(letters, at + len(letters))
    return sorted(found)


def without_canary(text: str, canary: str) -> str:
    pieces, kept_from = [], 0
    for passage in find_canary(text, canary):
        pieces.append(text[kept_from : passage.start])
        kept_from = passage.end
    return "[canary]".join([*pieces, text[kept_from:]])
