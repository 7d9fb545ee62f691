"""Finds a model's vendor from its family name. Where it is hosted makes no difference."""

import re

_FAMILIES = {
    # These come first: their models are often named after another vendor's base model too.
    "DeepSeek": "deepseek",
    "NVIDIA": "nemotron",
    "Anthropic": "anthropic|claude|opus|sonnet|haiku|fable",
    "Google": "gemini|gemma",
    "OpenAI": "gpt|chatgpt|codex|o[1-9]",
    "Meta": "llama|codellama",
    "Mistral": "mistral|mixtral|codestral|devstral|magistral|ministral",
    "Alibaba": "qwen|qwq",
    "xAI": "grok",
    "Amazon": "nova|titan",
    "Cohere": "cohere|command[- ][ar]",
    "Moonshot": "kimi",
    "Zhipu": "glm",
    "MiniMax": "minimax",
    "Microsoft": "phi",
}
_PATTERNS = {
    vendor: re.compile(rf"(?<![a-z])(?:{names})(?![a-z])", re.IGNORECASE)
    for vendor, names in _FAMILIES.items()
}
_BETWEEN_MODELS = re.compile(r"[,;+&]| and ")


def vendors_of(models: str) -> set[str]:
    """The vendor of each model in the text. Unknown families are skipped."""
    named = (
        next((vendor for vendor, pattern in _PATTERNS.items() if pattern.search(model)), "")
        for model in _BETWEEN_MODELS.split(models)
    )
    return set(filter(None, named))
