"""An LLM judge's fixed settings. They include the name of a key's variable, but never a key."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from judging.core.claims import ClaimSpec
from judging.core.errors import InputError, Problem
from judging.core.formats.numbers import check_whole_number
from judging.llm.own_protocol import OwnProtocol
from judging.llm.prompt import DEFAULT_INSTRUCTIONS, Prompt
from judging.llm.protocols import PROTOCOLS, Protocol, from_file

ProviderName = Literal["google", "vertex", "anthropic", "bedrock", "openai", "openai-compatible"]
Thinking = Literal["off", "minimal", "low", "medium", "high"]
ReplyFormat = Literal["schema", "counted", "text"]
ServiceTier = Literal["flex"]
PROVIDERS: tuple[str, ...] = get_args(ProviderName)

# The key is read from the first of these variables that is set. A compatible server has its own
# variable, so that the OpenAI key is never sent to somebody else's machine.
KEY_VARIABLES = {
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "vertex": ("GOOGLE_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "bedrock": (),
    "openai": ("OPENAI_API_KEY",),
    "openai-compatible": ("OPENAI_COMPATIBLE_API_KEY",),
}

# Seconds. A reply on a flex tier can take 15 minutes.
DEFAULT_TIMEOUT, FLEX_TIMEOUT = 180, 960

PerMillionTokens = Annotated[Decimal, Field(ge=0, le=100_000)]


class ModelConfig(BaseModel):
    """Stored judges lack fields that are added later, so a default must keep the old behaviour."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    provider: ProviderName
    model: str = Field(min_length=1, max_length=200, pattern=r"^[!-~]+$")
    base_url: str = Field("", max_length=500)
    key_variable: str = ""
    # From a protocol file. Its system prompt is `instructions`, and the digest covers both.
    own_protocol: OwnProtocol | None = None
    protocol_digest: str = ""
    instructions: str = Field(DEFAULT_INSTRUCTIONS, max_length=100_000)
    temperature: float | None = Field(None, ge=0, le=2)
    thinking: Thinking | None = None
    max_output_tokens: int = Field(8192, ge=16, le=200_000)
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, le=3600)
    # "counted" also fixes the number of points in the schema, which small models need, but which
    # breaks a hosted provider's caching. "text" is for a server that rejects a JSON schema.
    reply_format: ReplyFormat = "schema"
    # US dollars, for a model that genai-prices lacks or that is bought at another price.
    input_price: PerMillionTokens | None = None
    cached_price: PerMillionTokens | None = None
    output_price: PerMillionTokens | None = None
    protocol_version: str = "1"
    service_tier: ServiceTier | None = None

    @property
    def protocol(self) -> Protocol:
        return (
            from_file(self.own_protocol) if self.own_protocol else PROTOCOLS[self.protocol_version]
        )

    @property
    def protocol_file(self) -> str:
        """The judge's own protocol as one file, or "" if it has the built-in protocol."""
        return self.own_protocol.as_file(self.instructions) if self.own_protocol else ""

    def prompt_for(self, book_text: str, claim: ClaimSpec) -> Prompt:
        return self.protocol.build_prompt(self.instructions, book_text, claim)

    @property
    def key_variables(self) -> tuple[str, ...]:
        return (self.key_variable,) if self.key_variable else KEY_VARIABLES[self.provider]

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        if not url:
            return url
        parts = urlsplit(url)
        printable = re.fullmatch(r"[!-~]+", url)
        if not (printable and parts.scheme in ("http", "https") and parts.hostname):
            raise ValueError("give a full URL, such as http://localhost:8080/v1")
        if parts.port == 0:
            raise ValueError("the port must be between 1 and 65535")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("leave out any password or query; keys come from the environment")
        return url

    @field_validator("max_output_tokens", mode="before")
    @classmethod
    def _whole(cls, typed: object) -> object:
        check_whole_number(typed)
        return typed

    @field_validator("key_variable")
    @classmethod
    def _names_a_key(cls, name: str) -> str:
        # If any name were allowed, a judge could send the site's other secrets to a server.
        if name and not re.fullmatch(r"[A-Z][A-Z0-9_]{0,80}_API_KEY", name):
            raise ValueError("give the name of a variable that ends in _API_KEY, not the key")
        return name

    @field_validator("instructions")
    @classmethod
    def _readable(cls, text: str, info: ValidationInfo) -> str:
        if not text.strip() or "\0" in text:
            raise ValueError("the prompt is empty or is not text")
        return text if info.data.get("own_protocol") else text.replace("\r\n", "\n").strip()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.provider == "openai-compatible" and not self.base_url:
            raise ValueError("An openai-compatible judge needs its server's base URL.")
        if self.provider == "bedrock" and self.key_variable:
            raise ValueError("Bedrock uses the usual AWS credentials. Remove the key variable.")
        if self.reply_format == "counted" and self.provider != "openai-compatible":
            raise ValueError("The counted reply format is for openai-compatible servers only.")
        if self.service_tier and self.provider == "anthropic":
            raise ValueError("Anthropic has no flex tier. Leave out the service tier.")
        if self.own_protocol and self.reply_format != "text":
            raise ValueError("A protocol file sends no schema. Leave out the reply format.")
        prices = (self.input_price, self.output_price)
        if None in prices and any(price is not None for price in (*prices, self.cached_price)):
            raise ValueError("Give both the input price and the output price, or no price.")
        return self


def configure(model: str, **settings: Any) -> ModelConfig:
    """Validate a user's settings for `PROVIDER:MODEL`. Blank settings get their defaults."""
    provider, _, name = model.strip().partition(":")
    if provider not in PROVIDERS or not name:
        raise InputError(f"Write the model as PROVIDER:MODEL, with one of {', '.join(PROVIDERS)}.")
    given = {key: value for key, value in settings.items() if value not in (None, "")}
    given.setdefault("protocol_version", list(PROTOCOLS)[-1])
    if given.get("thinking") in ("medium", "high"):
        # Thinking counts as output, and Claude's budget for it must fit within the limit.
        given.setdefault("max_output_tokens", 24_576)
    if own := given.get("own_protocol"):
        given.setdefault("reply_format", "text")
        given["protocol_digest"] = own.digest(given["instructions"])
    if given.get("service_tier") == "flex":
        given.setdefault("timeout", FLEX_TIMEOUT)
    try:
        return ModelConfig.model_validate({"provider": provider, "model": name, **given})
    except ValidationError as error:
        # Leave out the values and the original error: a key may be pasted into the wrong field.
        raise InputError(
            Problem(e["msg"].removeprefix("Value error, "), place="".join(map(str, e["loc"])))
            for e in error.errors(include_input=False)
        ) from None
