"""Each provider's wire format: reading its requests, writing its replies and its errors."""

from dataclasses import dataclass
from urllib.parse import unquote


@dataclass(frozen=True)
class Block:
    text: str
    marked: bool = False  # a cache marker follows it


@dataclass(frozen=True)
class Bill:
    """Input tokens by how they are charged, and output tokens."""

    fresh: int = 0
    read: int = 0
    written: int = 0
    output: int = 0

    @property
    def input(self):
        return self.fresh + self.read + self.written

    @property
    def billed_input(self):
        return self.fresh + 0.1 * self.read + 1.25 * self.written


def _blocks(content, marker):
    if isinstance(content, str):
        return [Block(content)]
    return [Block(part["text"], marker in part) for part in content]


class Anthropic:
    caches_unasked = False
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

    def read(self, path, body):
        contents = [body.get("system", []), *(message["content"] for message in body["messages"])]
        blocks = [block for content in contents for block in _blocks(content, "cache_control")]
        return body["model"], body.get("output_config"), blocks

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
        return body, {"Retry-After": retry_after} if status == 429 else {}


class Bedrock:
    caches_unasked = False
    endings = {"stop": "end_turn", "truncated": "max_tokens", "refusal": "content_filtered"}
    errors = {
        "rate_limit": (429, "ThrottlingException", "Too many requests."),
        "server_error": (500, "InternalServerException", "Internal failure."),
        "overloaded": (503, "ServiceUnavailableException", "Try again later."),
        "bad_key": (403, "UnrecognizedClientException", "The token in {key} is invalid."),
        "quota": (400, "ServiceQuotaExceededException", "The account's quota is used up."),
        "retired": (404, "ResourceNotFoundException", "{model} has reached the end of its life."),
        "too_long": (400, "ValidationException", "Input is too long for requested model."),
        "rejected": (400, "ValidationException", "temperature is not supported"),
    }

    def read(self, path, body):
        blocks = []
        content = [part for message in body["messages"] for part in message["content"]]
        for part in [*body.get("system", []), *content]:
            marker = "cachePoint" in part
            blocks.append(Block(blocks.pop().text, True) if marker else Block(part["text"]))
        return unquote(path.split("/")[-2]), body.get("outputConfig"), blocks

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
        }

    def error(self, status, code, message, retry_after):
        wait = {"Retry-After": retry_after} if status == 429 else {}
        return {"message": message}, {"x-amzn-ErrorType": code, **wait}


class Gemini:
    caches_unasked = True
    endings = {"stop": "STOP", "truncated": "MAX_TOKENS", "refusal": "SAFETY"}
    errors = {
        "rate_limit": (429, "RESOURCE_EXHAUSTED", "Too many requests this minute."),
        "server_error": (500, "INTERNAL", "An internal error has occurred."),
        "overloaded": (503, "UNAVAILABLE", "The model is overloaded."),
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

    def read(self, path, body):
        contents = [body.get("systemInstruction", {"parts": []}), *body["contents"]]
        blocks = [Block(part["text"]) for content in contents for part in content["parts"]]
        schema = body.get("generationConfig", {}).get("responseJsonSchema")
        return path.split("/")[-1].partition(":")[0], schema, blocks

    def reply(self, model, text, ending, bill):
        content = {"content": {"role": "model", "parts": [{"text": text}]}} if text else {}
        return {
            "candidates": [{**content, "finishReason": self.endings[ending]}],
            "modelVersion": model,
            "usageMetadata": {
                "promptTokenCount": bill.input,
                "cachedContentTokenCount": bill.read,
                "candidatesTokenCount": bill.output,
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
        if status == 429 or kind == "ErrorInfo":
            error["details"] = details
        return {"error": error}, {}


class OpenAI:
    caches_unasked = True
    endings = {"stop": "stop", "truncated": "length", "refusal": "stop"}
    errors = {
        "rate_limit": (429, "rate_limit_exceeded", "Too many requests this minute."),
        "server_error": (500, "server_error", "The server had an error."),
        "overloaded": (503, "server_error", "The engine is overloaded."),
        "bad_key": (401, "invalid_api_key", "Incorrect API key provided: {key}"),
        "quota": (429, "insufficient_quota", "You exceeded your current quota."),
        "retired": (404, "model_not_found", "The model {model} does not exist."),
        "too_long": (400, "context_length_exceeded", "The maximum context length is 8 tokens."),
        "rejected": (400, "unsupported_parameter", "temperature is not supported"),
    }

    def read(self, path, body):
        contents = [message["content"] for message in body["messages"]]
        marker = "prompt_cache_breakpoint"
        blocks = [block for content in contents for block in _blocks(content, marker)]
        return body["model"], body.get("response_format"), blocks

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
                "prompt_tokens_details": {"cached_tokens": bill.read},
            },
        }

    def error(self, status, code, message, retry_after):
        body = {"error": {"code": code, "type": code, "message": message, "param": None}}
        return body, {"Retry-After": retry_after} if status == 429 else {}


def wire_for(path):
    endings = {
        "/messages": Anthropic,
        "/converse": Bedrock,
        ":generateContent": Gemini,
        "/chat/completions": OpenAI,
    }
    return next((wire() for ending, wire in endings.items() if path.endswith(ending)), None)
