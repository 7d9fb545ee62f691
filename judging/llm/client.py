"""Sending one request for one vote, from any thread."""

import asyncio
import os
import threading
import time
from copy import deepcopy
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module

from anyio.to_thread import current_default_thread_limiter
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    CachePoint,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from judging.core.claims import ClaimSpec
from judging.core.formats.text import storable
from judging.llm.classify_errors import classify
from judging.llm.config import ModelConfig
from judging.llm.cut_input import is_far_below
from judging.llm.keys import find_key
from judging.llm.parse_reply import UnreadableReply
from judging.llm.prompt import Prompt
from judging.llm.providers import LIBRARIES, MOST_CONNECTIONS, build_model, request_settings
from judging.llm.results import Answer, Cause, Failure, Usage

_SETUP = threading.Lock()


def ask(
    config: ModelConfig, prompt: Prompt, claim: ClaimSpec, *, more_passes: bool = False
) -> Answer | Failure:
    """Exactly one request, never retried here.

    With `more_passes` the claim is cached along with the book, for the cell's later votes.
    """
    started = time.monotonic()
    try:
        with _SETUP:
            loop = _event_loop(os.getpid())
            model = _model(config, find_key(config), os.getpid())
        started = time.monotonic()
        sending = _send(model, config, prompt, claim, more_passes)
        response = asyncio.run_coroutine_threadsafe(sending, loop).result()
        return _interpret(response, config, prompt, claim, time.monotonic() - started)
    except Exception as error:
        return replace(
            classify(error, flex=config.service_tier == "flex"), seconds=time.monotonic() - started
        )


def preload(config: ModelConfig) -> None:
    """Import the provider's library, without looking for credentials or sending anything."""
    with _SETUP:
        import_module(LIBRARIES[config.provider])


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """A model's connections belong to one loop, so all of a process's threads send through one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-requests", daemon=True).start()
    return loop


@lru_cache(maxsize=32)
def _model(config: ModelConfig, key: str, process: int) -> Model:
    return build_model(config, key)


async def _send(
    model: Model, config: ModelConfig, prompt: Prompt, claim: ClaimSpec, more_passes: bool
) -> ModelResponse:
    # Bedrock's SDK blocks a thread for each request.
    current_default_thread_limiter().total_tokens = MOST_CONNECTIONS
    content: list[UserContent] = [prompt.book, CachePoint(), prompt.claim]
    if more_passes:
        content.append(CachePoint())
    return await model_request(
        model,
        [ModelRequest([SystemPromptPart(prompt.system), UserPromptPart(content)])],
        model_settings=request_settings(config, prompt),
        model_request_parameters=_reply_format(model, config, claim),
        instrument=False,
    )


def _reply_format(model: Model, config: ModelConfig, claim: ClaimSpec) -> ModelRequestParameters:
    if config.reply_format == "text" or not model.profile.get("supports_json_schema_output"):
        return ModelRequestParameters()
    schema = deepcopy(config.protocol.reply_schema)
    if config.reply_format == "counted":
        for name, items in (("points", claim.points), ("forbidden", claim.must_not_say)):
            schema["properties"][name] |= {"minItems": len(items), "maxItems": len(items)}
        schema["$defs"]["Finding"]["properties"]["quotes"]["maxItems"] = 3
    reply = OutputObjectDefinition(schema, name="reply", strict=True)
    return ModelRequestParameters(output_mode="native", output_object=reply)


def _interpret(
    response: ModelResponse, config: ModelConfig, prompt: Prompt, claim: ClaimSpec, seconds: float
) -> Answer | Failure:
    raw = storable(response.text or "")
    usage = _usage(response)

    def failure(cause: Cause, detail: str = "") -> Failure:
        return Failure(cause, detail, usage, raw=raw, seconds=seconds)

    if usage and is_far_below(usage.input, prompt.system + prompt.book + prompt.claim):
        advice = "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
        return failure(Cause.TOO_LONG, f"The server read only {usage.input:,} tokens. {advice}")
    if response.finish_reason == "content_filter":
        return failure(Cause.REFUSAL)
    if response.finish_reason == "length":
        return failure(Cause.TRUNCATED)
    try:
        reply = config.protocol.read_reply(raw, claim)
    except UnreadableReply as error:
        return failure(Cause.UNREADABLE, str(error))
    return Answer(reply, raw, storable(response.model_name or config.model)[:200], usage, seconds)


def _usage(response: ModelResponse) -> Usage | None:
    counted = response.usage
    if counted.input_tokens <= 0:
        return None
    read = max(0, min(counted.cache_read_tokens, counted.input_tokens))
    written = max(0, min(counted.cache_write_tokens, counted.input_tokens - read))
    return Usage(counted.input_tokens, max(0, counted.output_tokens), read, written)
