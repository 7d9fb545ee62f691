"""How each provider's cache is used, and what part of a request is worth caching."""

import re
from enum import Enum, auto

from judging.core.claims import ClaimSpec
from judging.llm.config import ModelConfig

# The first match wins. Other models cache a prefix of 1,024 tokens.
_SHORTEST_PREFIXES = [
    (r"claude-(haiku-4.5|opus-4.[56])", 4096),
    (r"claude-3(.5)?-haiku|gemini-2", 2048),
    (r"gemini", 4096),
]
_HIDES_ITS_MODEL = re.compile(r"arn:.*:(?!inference-profile/|foundation-model/)[a-z-]+/")
# A stored cache must outlive each request that uses it. It is extended about this often.
_SPARE_SECONDS = 120


class Method(Enum):
    MARKERS = auto()  # the request marks where each cached prefix ends
    STORED = auto()  # we make a cache at the provider, name it in requests, and delete it
    AUTOMATIC = auto()  # the server caches what it likes
    NONE = auto()


def method_of(config: ModelConfig) -> Method:
    if config.provider in ("google", "vertex"):
        return Method.STORED
    if config.provider == "openai-compatible":
        # OpenRouter's names for Claude, which caches nothing without markers.
        is_claude = config.model.lstrip("~").startswith("anthropic/")
        return Method.MARKERS if is_claude else Method.AUTOMATIC
    return Method.NONE if hides_its_model(config) else Method.MARKERS


def hides_its_model(config: ModelConfig) -> bool:
    """Whether the model is named by a Bedrock ARN that does not say which model it is."""
    return config.provider == "bedrock" and bool(_HIDES_ITS_MODEL.match(config.model))


def puts_claim_first(config: ModelConfig) -> bool:
    """If so, only the passes of one cell share a prefix."""
    return config.prompt_for("", ClaimSpec("any", "Any claim.")).claim_first


def shortest_prefix(config: ModelConfig) -> int:
    """The fewest tokens that the model caches."""
    found = (tokens for name, tokens in _SHORTEST_PREFIXES if re.search(name, config.model))
    return next(found, 1024)


def stored_lifetime(config: ModelConfig) -> int:
    """In seconds. A cache that could not be deleted is gone this long after its last use."""
    return round(config.timeout) + _SPARE_SECONDS
