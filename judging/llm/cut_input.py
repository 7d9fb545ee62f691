"""Noticing that a server read only part of a request, from the tokens that it says it read."""

import re

_LATIN = r"A-Za-z\u00c0-\u036f\u1e00-\u1eff"
_OTHER_LETTERS = r"\u0370-\u1dff\u1f00-\u1fff"
_EAST_ASIAN = r"\u3040-\u9fff\uac00-\ud7af"
# Tokenizers first split text into pieces like these, and give each piece at least one token.
_PIECE = re.compile(
    rf"""[!-/:-@\[-`{{-~]? [{_LATIN}]+
    | [0-9]{{1,3}}
    | [{_OTHER_LETTERS}]{{1,8}}
    | [{_EAST_ASIAN}]{{1,3}}
    | [^\s0-9{_LATIN}{_OTHER_LETTERS}{_EAST_ASIAN}]+""",
    re.VERBOSE,
)
# A few tokenizers join common words, so leave a margin.
_FEWEST_TOKENS_A_PIECE = 0.7
_BYTES_A_TOKEN_NEVER_DOUBTED = 5
_USUAL_CONTEXTS = frozenset(2**power + few for power in range(11, 21) for few in (-1, 0, 1, 2))

# Added to a request, this raises the count of any server that reads the whole request.
PADDING = "\n" + " 0" * 32


def is_far_below(tokens: int, text: str) -> bool:
    """Whether no tokenizer could count so few tokens in this text."""
    if tokens * _BYTES_A_TOKEN_NEVER_DOUBTED >= len(text.encode()):
        return False
    return tokens < _FEWEST_TOKENS_A_PIECE * len(_PIECE.findall(text))


def fills_a_context(tokens: int) -> bool:
    """Ollama cuts a long message to fit its context, which is usually a power of two."""
    return tokens in _USUAL_CONTEXTS
