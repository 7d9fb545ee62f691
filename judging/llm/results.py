"""The result of one request: an answer, or a failure that says what to do about it."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from judging.core.replies import Reply
from judging.llm.statement_prompt import StatementReply


@dataclass(frozen=True)
class Usage:
    """Tokens billed. `input` includes those read from the cache and those written to it."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # Served on the flex tier, whichever tier was asked for.
    flex: bool = False
    # For a stored cache: the tokens put in it, which `input` leaves out, and its storage.
    stored: int = 0
    stored_token_seconds: int = 0
    # The size of the request, if the provider itself counted its tokens.
    sent_bytes: int = field(default=0, compare=False)

    @property
    def total(self) -> int:
        return self.input + self.output + self.stored


class _Timed:
    seconds: float

    @property
    def milliseconds(self) -> int:
        return round(1000 * self.seconds)


@dataclass(frozen=True)
class Answer(_Timed):
    reply: Reply | StatementReply
    raw: str
    model: str
    # None where the server gave no count.
    usage: Usage | None
    seconds: float


class Remedy(Enum):
    WAIT = auto()  # The provider is failing: retry, and pause if that continues.
    ASK_AGAIN = auto()  # The reply is unusable: retry, then give the cell to a maintainer.
    PAUSE = auto()  # Nothing will work until a person acts.


class Cause(StrEnum):
    TIMEOUT = "timeout"
    RATE_LIMIT = "rate_limit"
    SHED = "shed"  # a flex request, turned away for lack of spare capacity
    SERVER_ERROR = "server_error"
    UNREACHABLE = "unreachable"
    REFUSAL = "refusal"
    TRUNCATED = "truncated"
    UNREADABLE = "unreadable"
    BAD_KEY = "bad_key"
    QUOTA = "quota"
    NO_MODEL = "no_model"
    REJECTED = "rejected"
    TOO_LONG = "too_long"
    NO_SOURCES = "no_sources"


_MEANINGS = {
    Cause.TIMEOUT: (Remedy.WAIT, "The provider did not answer in time"),
    Cause.RATE_LIMIT: (Remedy.WAIT, "The provider's rate limit was reached"),
    Cause.SHED: (Remedy.WAIT, "The provider's flex tier had no spare capacity"),
    Cause.SERVER_ERROR: (Remedy.WAIT, "The provider had a server error"),
    Cause.UNREACHABLE: (Remedy.WAIT, "The provider could not be reached"),
    Cause.REFUSAL: (Remedy.ASK_AGAIN, "The model refused to answer"),
    Cause.TRUNCATED: (
        Remedy.ASK_AGAIN,
        "The reply was cut off at the limit on output tokens, which includes thinking. "
        "If this is common, add a judge with a higher --max-output-tokens",
    ),
    Cause.UNREADABLE: (Remedy.ASK_AGAIN, "The reply could not be read"),
    Cause.BAD_KEY: (Remedy.PAUSE, "The provider's key is missing or was not accepted"),
    Cause.QUOTA: (Remedy.PAUSE, "The quota or credit at the provider is used up"),
    Cause.NO_MODEL: (Remedy.PAUSE, "The model is retired or unknown, or the base URL is wrong"),
    Cause.REJECTED: (Remedy.PAUSE, "The provider rejected the request"),
    Cause.TOO_LONG: (Remedy.PAUSE, "The book is too long for the model, and books are never cut"),
    Cause.NO_SOURCES: (Remedy.PAUSE, "The sources could not be searched"),
}


@dataclass(frozen=True)
class Failure(_Timed):
    cause: Cause
    # The provider's message, with keys removed. It may quote a claim, so only maintainers see it.
    detail: str = ""
    # None where the request may have been billed but no count came back.
    usage: Usage | None = Usage()
    retry_after: float | None = None
    raw: str = ""
    seconds: float = 0.0

    @property
    def remedy(self) -> Remedy:
        return _MEANINGS[self.cause][0]

    @property
    def is_throttling(self) -> bool:
        """The provider works, and asks for fewer requests. This is not an outage."""
        return self.cause in (Cause.RATE_LIMIT, Cause.SHED)

    @property
    def summary(self) -> str:
        """The cause in a sentence that anyone may see."""
        return f"{_MEANINGS[self.cause][1]}."

    def __str__(self) -> str:
        return f"{self.summary} {self.detail}".strip()
