"""Keys are read from the environment when a request is sent, and kept out of every message."""

import os
import re

from judging.llm.config import ModelConfig

_SECRET_NAME = re.compile(r"API_KEY|ACCESS_KEY|SECRET|TOKEN|PASSWORD")
# Providers repeat a rejected key with stars in its middle, and AWS repeats the signed request.
_ECHOES = re.compile(r"\b(?:sk-|AIza|ya29\.)[\w*.-]{8,}|(?<=Bearer )\S+|[\w-]{1,20}\*{4,}[\w-]*")
_SHORTEST_SECRET = 8


def find_key(config: ModelConfig) -> str:
    values = (os.environ.get(name, "").strip() for name in config.key_variables)
    return next(filter(None, values), "")


def without_secrets(text: str) -> str:
    for name, value in list(os.environ.items()):
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), "[key]")
    return _ECHOES.sub("[key]", text)
