"""Sending one request for one vote, from any thread."""

import asyncio
import os
import threading
import time
from collections.abc import Coroutine
from copy import deepcopy
from dataclasses import replace
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, TypeVar, cast

from anyio.to_thread import current_default_thread_limiter
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError, ModelRequestRejectedError
from pydantic_ai.messages import (
    CachePoint,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from judging.core.claims import ClaimSpec
from judging.core.formats.text import storable
from judging.core.statements.split import Statement
from judging.llm import statement_prompt
from judging.llm.caching import Method, method_of
from judging.llm.classify_errors import classify
from judging.llm.config import ModelConfig
from judging.llm.cut_input import PADDING, fills_a_context, is_far_below
from judging.llm.keys import find_key
from judging.llm.parse_reply import UnreadableReply
from judging.llm.prices import worst_case
from judging.llm.prompt import Prompt
from judging.llm.providers import LIBRARIES, MOST_CONNECTIONS, build_model, request_settings
from judging.llm.results import Answer, Cause, Failure, Usage
from judging.llm.stored_cache import StoredCache, split

_Result = TypeVar("_Result")
# What a request asks about. It decides the form of the reply.
_Subject = ClaimSpec | Statement

_SETUP = threading.Lock()
# The compatible servers that have rejected `max_tokens`, as Azure does for GPT-5 and later.
_WANT_NEWER_LIMIT_NAME: set[ModelConfig] = set()


def ask(
    config: ModelConfig,
    prompt: Prompt,
    claim: _Subject,
    *,
    more_passes: bool = False,
    more_claims: bool = True,
    stored: StoredCache | None = None,
) -> Answer | Failure:
    """Ask for one vote, within `worst_case`. A failure is never retried here.

    Writing to a cache costs extra, so the book is cached only with `more_claims`, and the whole
    cell only with `more_passes`. Gemini uses `stored` in place of those.
    """
    started, storing = time.monotonic(), Usage()
    result: Answer | Failure
    try:
        model = _model_for(config)
        started = time.monotonic()
        if stored:
            storing = _run(stored.prepare(cast(Any, model).client, config, prompt))
        name = stored.name if stored else ""
        content = _content(config, prompt, more_claims=more_claims, more_passes=more_passes)
        try:
            response = _run(_send(model, config, prompt, claim, content, name))
        except ModelHTTPError as error:
            if stored and name and _names_the_cache(error):
                stored.forget(name)
            elif config.provider == "openai-compatible" and _wants_newer_limit_name(error):
                _WANT_NEWER_LIMIT_NAME.add(config)
            else:
                raise
            response = _run(_send(_model_for(config), config, prompt, claim, content))
        result = _interpret(response, config, prompt, claim)
        if isinstance(result, Answer) and method_of(config) is Method.AUTOMATIC:
            result = _unless_cut(result, config, prompt, claim)
    except Exception as error:
        result = classify(error, flex=config.service_tier == "flex")
    usage = result.usage and replace(
        result.usage, stored=storing.stored, stored_token_seconds=storing.stored_token_seconds
    )
    return replace(result, usage=usage, seconds=time.monotonic() - started)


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


def _run(work: Coroutine[Any, Any, _Result]) -> _Result:
    with _SETUP:
        loop = _event_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(work, loop).result()


def _model_for(config: ModelConfig) -> Model:
    with _SETUP:
        return _model(config, find_key(config), config in _WANT_NEWER_LIMIT_NAME, os.getpid())


@lru_cache(maxsize=32)
def _model(config: ModelConfig, key: str, newer_limit_name: bool, process: int) -> Model:
    return build_model(config, key, newer_limit_name=newer_limit_name)


def _names_the_cache(error: ModelHTTPError) -> bool:
    return error.status_code in (400, 403, 404) and "cache" in str(error.body).lower()


def _wants_newer_limit_name(error: ModelHTTPError) -> bool:
    said = str(error.body).lower()
    return error.status_code == 400 and "max_completion_tokens" in said and "support" in said


def _content(
    config: ModelConfig, prompt: Prompt, *, more_claims: bool, more_passes: bool
) -> str | list[UserContent]:
    if method_of(config) is not Method.MARKERS:
        # Ollama makes a message of each part, and drops whole messages that do not fit.
        return prompt.user
    book: list[UserContent] = [prompt.shared_by_book, CachePoint()]
    content = book if more_claims and prompt.shared_by_book else []
    content.append(prompt.shared_by_cell if content else prompt.user)
    return [*content, CachePoint()] if more_passes else content


async def _send(
    model: Model,
    config: ModelConfig,
    prompt: Prompt,
    claim: _Subject,
    content: str | list[UserContent],
    stored_name: str = "",
) -> ModelResponse:
    # Bedrock's SDK blocks a thread for each request.
    current_default_thread_limiter().total_tokens = MOST_CONNECTIONS
    settings: Any = request_settings(config, prompt)
    parts: list[ModelRequestPart] = [SystemPromptPart(prompt.system), UserPromptPart(content)]
    if stored_name:
        settings["google_cached_content"] = stored_name
        parts = [UserPromptPart(split(prompt)[1])]
    if config.provider == "openai" and model.profile.get(
        "openai_supports_prompt_cache_breakpoints"
    ):
        # Otherwise these models write every request to the cache, and charge for it.
        settings["openai_prompt_cache_options"] = {"mode": "explicit"}
    return await model_request(
        model,
        [ModelRequest(parts)],
        model_settings=settings,
        model_request_parameters=_reply_format(model, config, claim),
        instrument=False,
    )


def _reply_format(model: Model, config: ModelConfig, claim: _Subject) -> ModelRequestParameters:
    if config.reply_format == "text" or not model.profile.get("supports_json_schema_output"):
        return ModelRequestParameters()
    schema: dict[str, Any] = deepcopy(
        config.protocol.reply_schema if isinstance(claim, ClaimSpec) else statement_prompt.SCHEMA
    )
    if config.reply_format == "counted" and isinstance(claim, ClaimSpec):
        for name, items in (("points", claim.points), ("forbidden", claim.must_not_say)):
            schema["properties"][name] |= {"minItems": len(items), "maxItems": len(items)}
        schema["$defs"]["Finding"]["properties"]["quotes"]["maxItems"] = 3
    reply = OutputObjectDefinition(schema, name="reply", strict=True)
    return ModelRequestParameters(output_mode="native", output_object=reply)


def _interpret(
    response: ModelResponse, config: ModelConfig, prompt: Prompt, claim: _Subject
) -> Answer | Failure:
    raw = storable(response.text or "")
    usage = _usage(response, config, prompt)

    def failure(cause: Cause, detail: str = "") -> Failure:
        return Failure(cause, detail, usage, raw=raw)

    if response.finish_reason == "content_filter":
        return failure(Cause.REFUSAL)
    if usage and is_far_below(usage.input, prompt.system + prompt.user):
        return _cut(config, prompt, usage.input, usage)
    if response.finish_reason == "length":
        return failure(Cause.TRUNCATED)
    try:
        reply = (
            config.protocol.read_reply(raw, claim)
            if isinstance(claim, ClaimSpec)
            else statement_prompt.read_reply(raw)
        )
    except UnreadableReply as error:
        return failure(Cause.UNREADABLE, str(error))
    return Answer(reply, raw, storable(response.model_name or config.model)[:200], usage, 0.0)


def _unless_cut(
    answer: Answer, config: ModelConfig, prompt: Prompt, claim: _Subject
) -> Answer | Failure:
    """A count that just fills a context is a small cut, or chance. A longer request tells which."""
    usage = answer.usage
    if usage is None or not fills_a_context(usage.input):
        return answer
    if 2 * usage.input + 2 * len(PADDING) > worst_case(config, prompt).input:
        return _cut(config, prompt, usage.input, usage)  # too little was reserved to find out
    brief = config.model_copy(update={"max_output_tokens": 16})
    try:
        longer = _run(_send(_model_for(config), brief, prompt, claim, prompt.user + PADDING)).usage
    except ModelRequestRejectedError:
        return answer  # a server that cuts would not have refused it
    except Exception as error:
        return replace(classify(error), usage=None)
    both = Usage(usage.input + longer.input_tokens, usage.output + longer.output_tokens)
    if longer.input_tokens <= usage.input:
        return _cut(config, prompt, usage.input, both)
    return replace(answer, usage=both)


def _cut(config: ModelConfig, prompt: Prompt, read: int, billed: Usage) -> Failure:
    detail = f"The server read only {read:,} tokens of {prompt.size:,} bytes."
    if config.provider == "openai-compatible":
        detail += " Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH)."
    return Failure(Cause.TOO_LONG, detail, replace(billed, sent_bytes=0))


def _usage(response: ModelResponse, config: ModelConfig, prompt: Prompt) -> Usage | None:
    counted = response.usage
    read, written = max(0, counted.cache_read_tokens), max(0, counted.cache_write_tokens)
    total = max(0, counted.input_tokens)
    if total < read + written:
        total += read + written  # some gateways leave cached tokens out of the input
    if not total:
        return None
    output, flex = max(0, counted.output_tokens), _was_flex(response, config)
    return Usage(total, output, read, written, flex, sent_bytes=prompt.size)


def _was_flex(response: ModelResponse, config: ModelConfig) -> bool:
    details = response.provider_details or {}
    if served := details.get("traffic_type") or details.get("service_tier"):
        return "flex" in str(served).lower()
    # A compatible server that names no tier has probably ignored the setting.
    return config.service_tier == "flex" and config.provider != "openai-compatible"
