"""Turns an exception from a request into a `Failure` with a cause."""

import re

from pydantic_ai import exceptions as errors

from judging.core.formats.text import storable
from judging.llm.keys import without_secrets
from judging.llm.providers import MissingCredentials
from judging.llm.results import Cause, Failure, Usage

_LONGEST_DETAIL = 500

# The first match wins, so each subclass comes before its parent.
_CAUSES: list[tuple[type[Exception], Cause]] = [
    (MissingCredentials, Cause.BAD_KEY),
    (errors.ModelQuotaExceededError, Cause.QUOTA),
    (errors.ModelRateLimitError, Cause.RATE_LIMIT),
    (errors.ModelAuthenticationError, Cause.BAD_KEY),
    (errors.ModelNotFoundError, Cause.NO_MODEL),
    (errors.ModelContextWindowExceededError, Cause.TOO_LONG),
    (errors.ModelRequestRejectedError, Cause.REJECTED),
    (errors.ModelRequestTimeout, Cause.TIMEOUT),
    (errors.ModelTimeoutError, Cause.TIMEOUT),
    (errors.ModelConnectionError, Cause.UNREACHABLE),
    (errors.ContentFilterError, Cause.REFUSAL),
    (errors.OutputTokenLimitExceeded, Cause.TRUNCATED),
    (errors.ModelAPIError, Cause.SERVER_ERROR),
    (errors.UnexpectedModelBehavior, Cause.UNREADABLE),
    (errors.UserError, Cause.REJECTED),
]
# For an error that came with status 200 and has only a number, as OpenRouter's do.
_STATUSES = {
    400: Cause.REJECTED,
    401: Cause.BAD_KEY,
    403: Cause.REJECTED,
    404: Cause.NO_MODEL,
    408: Cause.TIMEOUT,
    429: Cause.RATE_LIMIT,
}
# These causes show only in the words of a rejection. The first match wins.
_REJECTIONS = [
    (r"content[_ ](filter|policy|management)|invalid_prompt|usage policy|flagged", Cause.REFUSAL),
    (r"output limit was reached", Cause.TRUNCATED),
    (r"max_?(completion_|output_?)?tokens\W* is too large", Cause.REJECTED),
    (r"context (size|length|window)|too long|too large|maximum model length", Cause.TOO_LONG),
    (r"model identifier is invalid|end of its life|decommissioned|retired", Cause.NO_MODEL),
]
# These come with the status of a rate limit, but waiting a minute does not help.
_USED_UP = r"credits are depleted|too many tokens per day"
_OVER_A_MINUTES_LIMIT = r"request too large"
_NAMES_THE_OUTPUT_LIMIT = r"max_?(completion_|output_?)?tokens"


def classify(error: Exception, *, flex: bool = False) -> Failure:
    detail = storable(without_secrets(_describe(error)))[:_LONGEST_DETAIL]
    cause = _cause(error, detail)
    if flex and cause in (Cause.RATE_LIMIT, Cause.SERVER_ERROR) and _is_shed(error, detail):
        cause = Cause.SHED
    detail += _advice(cause, detail)
    usage = None if _may_be_billed(error, cause) else Usage()
    return Failure(cause, detail, usage, getattr(error, "retry_after", None))


def _cause(error: Exception, detail: str) -> Cause:
    if type(error).__module__.startswith("google.auth"):
        return Cause.UNREACHABLE if type(error).__name__ == "TransportError" else Cause.BAD_KEY
    # An SDK can raise any exception on an unexpected body, such as a proxy's error page.
    cause = next((cause for kind, cause in _CAUSES if isinstance(error, kind)), Cause.SERVER_ERROR)
    status = getattr(error, "status_code", 0)
    if type(error) is errors.ModelHTTPError:
        cause = _STATUSES.get(status, cause)
    if status == 402 or (400 <= status < 500 and re.search(_USED_UP, detail, re.I)):
        return Cause.QUOTA
    if status == 413 or (status == 429 and re.search(_OVER_A_MINUTES_LIMIT, detail, re.I)):
        return Cause.TOO_LONG
    if cause is not Cause.REJECTED:
        return cause
    return next((found for words, found in _REJECTIONS if re.search(words, detail, re.I)), cause)


def _advice(cause: Cause, detail: str) -> str:
    if cause is Cause.TOO_LONG and re.search(_OVER_A_MINUTES_LIMIT + r".*per min", detail, re.I):
        return " One request is over this account's limit for a minute. Have that limit raised."
    if cause is Cause.REJECTED and re.search(_NAMES_THE_OUTPUT_LIMIT, detail, re.I):
        return " Add a judge with a --max-output-tokens that the model accepts."
    return ""


def _is_shed(error: Exception, detail: str) -> bool:
    status = getattr(error, "status_code", None)
    return status == 503 or (
        status == 429 and bool(re.search("unavailable|capacity", detail, re.I))
    )


def _may_be_billed(error: Exception, cause: Cause) -> bool:
    """Whether the model may have done the work, although no token count came back."""
    if cause is Cause.TRUNCATED or getattr(error, "in_stream", False):
        return True
    if isinstance(error, errors.ModelHTTPError | errors.UserError) or cause is Cause.BAD_KEY:
        return False
    return getattr(error, "phase", None) not in ("pool", "connect")


def _describe(error: Exception) -> str:
    if not isinstance(error, errors.ModelHTTPError):
        return str(error) or type(error).__name__
    said = error.body
    for key in ("error", "Error", "message", "Message"):
        if isinstance(said, dict) and key in said:
            said = said[key]
    code = f" ({error.provider_error_code})" if error.provider_error_code else ""
    return f"HTTP {error.status_code}{code}: {said}"
