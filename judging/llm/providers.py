"""A pydantic-ai model for each provider. Each SDK is imported only if a judge uses it."""

import os
from collections.abc import Callable
from typing import Any, cast

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from judging.core.digests import digest_bytes
from judging.llm.config import ModelConfig
from judging.llm.prompt import Prompt

MOST_CONNECTIONS = 256
LIBRARIES = {
    "google": "pydantic_ai.models.google",
    "vertex": "pydantic_ai.models.google",
    "anthropic": "pydantic_ai.models.anthropic",
    "bedrock": "pydantic_ai.models.bedrock",
    "openai": "pydantic_ai.models.openai",
    "openai-compatible": "pydantic_ai.models.openai",
}


class MissingCredentials(Exception):
    pass


def build_model(config: ModelConfig, key: str, *, newer_limit_name: bool = False) -> Model:
    """`newer_limit_name` is for a compatible server that wants `max_completion_tokens`."""
    if not (key.isascii() and key.isprintable()):
        raise MissingCredentials(f"{config.key_variables[0]} contains invalid characters.")
    if newer_limit_name:
        return _openai(config, key, newer_limit_name=True)
    return _BUILDERS[config.provider](config, key)


def request_settings(config: ModelConfig, prompt: Prompt) -> ModelSettings:
    settings: dict[str, Any] = {
        "max_tokens": config.max_output_tokens,
        "request_timeout": config.timeout,
    }
    if config.provider != "bedrock":
        # The SDK's own retries would not be counted against the spending caps.
        settings |= {"max_retries": 0, "timeout": config.timeout}
    if config.provider == "openai":
        # Routes the requests that share a prefix to the machine that has it cached.
        shared = prompt.shared_by_book or prompt.user
        settings["openai_prompt_cache_key"] = digest_bytes(shared.encode())[:32]
    if config.service_tier:
        settings["service_tier"] = config.service_tier
    if config.temperature is not None:
        settings["temperature"] = config.temperature
    if config.thinking is not None:
        settings["thinking"] = False if config.thinking == "off" else config.thinking
    return cast(ModelSettings, settings)


def _required(config: ModelConfig, key: str, alternative: str = "") -> str:
    if not key:
        raise MissingCredentials(f"Set {config.key_variables[0]}{alternative} where judging runs.")
    return key


def _google(config: ModelConfig, key: str) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(api_key=_required(config, key), base_url=config.base_url or None)
    return GoogleModel(config.model, provider=provider)


def _vertex(config: ModelConfig, key: str) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    base_url = config.base_url or None
    project = os.environ.get("GOOGLE_CLOUD_PROJECT")
    if project and not config.key_variable:
        location = os.environ.get("GOOGLE_CLOUD_LOCATION") or "global"
        provider = GoogleCloudProvider(project=project, location=location, base_url=base_url)
    else:
        key = _required(config, key, ", or GOOGLE_CLOUD_PROJECT and Google Cloud credentials,")
        provider = GoogleCloudProvider(api_key=key, base_url=base_url)
    return GoogleModel(config.model, provider=provider)


def _anthropic(config: ModelConfig, key: str) -> Model:
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    provider = AnthropicProvider(api_key=_required(config, key), base_url=config.base_url or None)
    return AnthropicModel(config.model, provider=provider)


def _bedrock(config: ModelConfig, key: str) -> Model:
    import boto3
    from botocore.config import Config
    from pydantic_ai.providers.bedrock import BedrockProvider

    from judging.llm.bedrock_model import BedrockModel

    session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
    if not session.region_name:
        raise MissingCredentials("Set AWS_REGION where judging runs.")
    if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
        raise MissingCredentials("Set AWS credentials where judging runs.")
    client = session.client(
        "bedrock-runtime",
        endpoint_url=config.base_url or None,
        config=Config(
            read_timeout=config.timeout,
            retries={"total_max_attempts": 1},
            max_pool_connections=MOST_CONNECTIONS,
        ),
    )
    return BedrockModel(config.model, provider=BedrockProvider(bedrock_client=client))


def _openai(config: ModelConfig, key: str, *, newer_limit_name: bool = False) -> Model:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    from judging.llm.compatible_model import CompatibleModel

    if config.provider == "openai" or config.key_variable:
        _required(config, key)
    # Given no key at all, the SDK would send OPENAI_API_KEY.
    provider = OpenAIProvider(api_key=key or "none", base_url=config.base_url or None)
    if config.provider == "openai":
        return OpenAIChatModel(config.model, provider=provider)
    profile = OpenAIModelProfile(
        # Ollama ignores the newer name, which would leave a reply's length unbounded.
        openai_chat_supports_max_completion_tokens=newer_limit_name,
        # Otherwise a chat-template token in a book could end the message before the book's end.
        may_tokenize_special_tokens_in_content=True,
        supports_thinking=config.thinking is not None,
    )
    return CompatibleModel(config.model, provider=provider, profile=profile)


_BUILDERS: dict[str, Callable[[ModelConfig, str], Model]] = {
    "google": _google,
    "vertex": _vertex,
    "anthropic": _anthropic,
    "bedrock": _bedrock,
    "openai": _openai,
    "openai-compatible": _openai,
}
