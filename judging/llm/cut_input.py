"""Noticing that a server read only part of a request, from the tokens that it says it read."""

import re

# Tokenizers first split text into pieces like these, and give each piece at least one token.
_PIECE = re.compile(
    r"""[A-Za-z]+ | [0-9]{1,3}
    | [\u3040-\u9fff\uac00-\ud7af]{1,3}             # Chinese, Japanese and Korean
    | [A-Za-z\u00c0-\u1fff]{1,8}                    # other scripts, with or without spaces
    | (?![!-/:-@\[-`{-~][A-Za-z]) [^\s0-9A-Za-z\u00c0-\u1fff\u3040-\u9fff\uac00-\ud7af]+
    """,
    re.VERBOSE,
)
# A few tokenizers join common words, so leave a margin.
_FEWEST_TOKENS_A_PIECE = 0.7
_BYTES_A_TOKEN_NEVER_DOUBTED = 5


def is_far_below(tokens: int, text: str) -> bool:
    """Whether no tokenizer could count so few tokens in this text."""
    if tokens * _BYTES_A_TOKEN_NEVER_DOUBTED >= len(text.encode()):
        return False
    return tokens < _FEWEST_TOKENS_A_PIECE * len(_PIECE.findall(text))
