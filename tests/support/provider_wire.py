"""Each provider's wire format: reading its requests, writing its replies and its errors."""

from dataclasses import dataclass
from urllib.parse import unquote


@dataclass(frozen=True)
class Block:
    text: str
    marked: bool = False  # a cache marker follows it


@dataclass(frozen=True)
class Asked:
    model: str
    schema: object
    blocks: list
    flex: bool = False
    stored_cache: str | None = None
    only_marked: bool = False  # it turns off caching without markers


def _blocks(content, *markers):
    if isinstance(content, str):
        return [Block(content)]
    return [Block(part["text"], any(marker in part for marker in markers)) for part in content]


def _wait(status, retry_after):
    return {"Retry-After": retry_after} if status == 429 and retry_after is not None else {}


class _Wire:
    bills_writes = True

    def caches_unasked(self, model, tokens):
        return False

    def reply_headers(self, bill):
        return {}


class Anthropic(_Wire):
    endings = {"stop": "end_turn", "truncated": "max_tokens", "refusal": "refusal"}
    errors = {
        "rate_limit": (429, "rate_limit_error", "Too many requests this minute."),
        "server_error": (500, "api_error", "Internal server error"),
        "overloaded": (529, "overloaded_error", "Overloaded"),
        "bad_key": (401, "authentication_error", "invalid x-api-key: {key}"),
        "quota": (400, "invalid_request_error", "Your credit balance is too low."),
        "retired": (404, "not_found_error", "model: {model}"),
        "too_long": (400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
        "rejected": (400, "invalid_request_error", "temperature is not supported"),
    }

    def read(self, path, headers, body):
        contents = [body.get("system", []), *(message["content"] for message in body["messages"])]
        blocks = [block for content in contents for block in _blocks(content, "cache_control")]
        return Asked(body["model"], body.get("output_config"), blocks)

    def reply(self, model, text, ending, bill):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": self.endings[ending],
            "usage": {
                "input_tokens": bill.fresh,
                "cache_read_input_tokens": bill.read,
                "cache_creation_input_tokens": bill.written,
                "output_tokens": bill.output,
            },
        }

    def error(self, status, code, message, retry_after):
        body = {"type": "error", "error": {"type": code, "message": message}}
        return body, _wait(status, retry_after)


class Bedrock(_Wire):
    endings = {"stop": "end_turn", "truncated": "max_tokens", "refusal": "content_filtered"}
    errors = {
        "rate_limit": (429, "ThrottlingException", "Too many requests."),
        "server_error": (500, "InternalServerException", "Internal failure."),
        "overloaded": (503, "ServiceUnavailableException", "Try again later."),
        "shed": (503, "ServiceUnavailableException", "No spare capacity."),
        "bad_key": (403, "UnrecognizedClientException", "The token in {key} is invalid."),
        "quota": (400, "ServiceQuotaExceededException", "The account's quota is used up."),
        "retired": (404, "ResourceNotFoundException", "{model} has reached the end of its life."),
        "too_long": (400, "ValidationException", "Input is too long for requested model."),
        "rejected": (400, "ValidationException", "temperature is not supported"),
    }

    def read(self, path, headers, body):
        blocks = []
        content = [part for message in body["messages"] for part in message["content"]]
        for part in [*body.get("system", []), *content]:
            marker = "cachePoint" in part
            blocks.append(Block(blocks.pop().text, True) if marker else Block(part["text"]))
        model = unquote(path.partition("/model/")[2].removesuffix("/converse"))
        flex = body.get("serviceTier") == {"type": "flex"}
        return Asked(model, body.get("outputConfig"), blocks, flex)

    def reply(self, model, text, ending, bill):
        return {
            "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
            "stopReason": self.endings[ending],
            "usage": {
                "inputTokens": bill.fresh,
                "cacheReadInputTokens": bill.read,
                "cacheWriteInputTokens": bill.written,
                "outputTokens": bill.output,
                "totalTokens": bill.input + bill.output,
            },
            "metrics": {"latencyMs": 1},
            "serviceTier": {"type": "flex" if bill.flex else "default"},
        }

    def error(self, status, code, message, retry_after):
        wait = _wait(status, retry_after)
        return {"message": message}, {"x-amzn-ErrorType": code, **wait}


class Gemini(_Wire):
    bills_writes = False
    endings = {"stop": "STOP", "truncated": "MAX_TOKENS", "refusal": "SAFETY"}
    errors = {
        "rate_limit": (429, "RESOURCE_EXHAUSTED", "Too many requests this minute."),
        "server_error": (500, "INTERNAL", "An internal error has occurred."),
        "overloaded": (503, "UNAVAILABLE", "The model is overloaded."),
        "shed": (503, "UNAVAILABLE", "No spare capacity."),
        "bad_key": (400, "INVALID_ARGUMENT", "API key not valid: {key}"),
        "quota": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."),
        "retired": (404, "NOT_FOUND", "models/{model} is not found."),
        "too_long": (
            400,
            "INVALID_ARGUMENT",
            "The input token count (9) exceeds the maximum number of tokens allowed (8).",
        ),
        "rejected": (400, "INVALID_ARGUMENT", "temperature is not supported"),
    }

    def caches_unasked(self, model, tokens):
        return not 9000 <= tokens <= 17_000  # the gap that its users report

    def read(self, path, headers, body):
        contents = [body.get("systemInstruction", {"parts": []}), *body["contents"]]
        blocks = [Block(part["text"]) for content in contents for part in content["parts"]]
        schema = body.get("generationConfig", {}).get("responseJsonSchema")
        tier = body.get("serviceTier") or headers.get("x-vertex-ai-llm-shared-request-type")
        model = body.get("model", path).split("/")[-1].partition(":")[0]
        return Asked(model, schema, blocks, tier == "flex", body.get("cachedContent"))

    def reply_headers(self, bill):
        return {"x-gemini-service-tier": "flex" if bill.flex else "standard"}

    def reply(self, model, text, ending, bill):
        content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
        return {
            "candidates": [{**content, "finishReason": self.endings[ending]}],
            "modelVersion": model,
            "usageMetadata": {
                "promptTokenCount": bill.input,
                "cachedContentTokenCount": bill.read,
                "candidatesTokenCount": bill.output - bill.thinking,
                "thoughtsTokenCount": bill.thinking,
                "totalTokenCount": bill.input + bill.output,
            },
        }

    def error(self, status, code, message, retry_after):
        kind, detail = "RetryInfo", {"retryDelay": f"{retry_after}s"}
        if "quota" in message:
            daily = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
            kind, detail = "QuotaFailure", {"violations": [daily]}
        elif "API key" in message:
            kind, detail = "ErrorInfo", {"reason": "API_KEY_INVALID"}
        details = [{"@type": f"type.googleapis.com/google.rpc.{kind}", **detail}]
        error = {"code": status, "status": code, "message": message}
        if (status == 429 and retry_after is not None) or kind == "ErrorInfo":
            error["details"] = details
        return {"error": error}, {}


class Vertex(Gemini):
    def reply(self, model, text, ending, bill):
        reply = super().reply(model, text, ending, bill)
        reply["usageMetadata"]["trafficType"] = "ON_DEMAND_FLEX" if bill.flex else "ON_DEMAND"
        return reply

    def reply_headers(self, bill):
        return {}


class OpenAI(_Wire):
    endings = {"stop": "stop", "truncated": "length", "refusal": "stop"}
    errors = {
        "rate_limit": (429, "rate_limit_exceeded", "Too many requests this minute."),
        "server_error": (500, "server_error", "The server had an error."),
        "overloaded": (503, "server_error", "The engine is overloaded."),
        "shed": (429, "resource_unavailable", "Resource Unavailable. You were not charged."),
        "bad_key": (401, "invalid_api_key", "Incorrect API key provided: {key}"),
        "quota": (429, "insufficient_quota", "You exceeded your current quota."),
        "retired": (404, "model_not_found", "The model {model} does not exist."),
        "too_long": (400, "context_length_exceeded", "The maximum context length is 8 tokens."),
        "rejected": (400, "unsupported_parameter", "temperature is not supported"),
    }

    def caches_unasked(self, model, tokens):
        return "claude" not in model  # as through OpenRouter

    def read(self, path, headers, body):
        contents = [message["content"] for message in body["messages"]]
        markers = ("prompt_cache_breakpoint", "cache_control")
        blocks = [block for content in contents for block in _blocks(content, *markers)]
        flex = body.get("service_tier") == "flex"
        only_marked = body.get("prompt_cache_options") == {"mode": "explicit"}
        schema = body.get("response_format")
        return Asked(body["model"], schema, blocks, flex, only_marked=only_marked)

    def reply(self, model, text, ending, bill):
        said = {"content": None, "refusal": "No."} if ending == "refusal" else {"content": text}
        message = {"role": "assistant", **said}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": self.endings[ending]}],
            "usage": {
                "prompt_tokens": bill.input,
                "completion_tokens": bill.output,
                "total_tokens": bill.input + bill.output,
                "prompt_tokens_details": {
                    "cached_tokens": bill.read,
                    "cache_write_tokens": bill.written,
                },
                "completion_tokens_details": {"reasoning_tokens": bill.thinking},
            },
            "service_tier": "flex" if bill.flex else "default",
        }

    def error(self, status, code, message, retry_after):
        body = {"error": {"code": code, "type": code, "message": message, "param": None}}
        return body, _wait(status, retry_after)


def wire_for(path):
    endings = {
        "/messages": Anthropic,
        "/converse": Bedrock,
        ":generateContent": Vertex if "/publishers/" in path else Gemini,
        "/chat/completions": OpenAI,
    }
    return next((wire() for ending, wire in endings.items() if path.endswith(ending)), None)
