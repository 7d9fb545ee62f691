"""An explicit cache at Gemini or Vertex, whose automatic cache misses many books."""

import asyncio
import logging
import time
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from judging.llm.caching import shortest_prefix, stored_lifetime
from judging.llm.config import ModelConfig
from judging.llm.prompt import Prompt
from judging.llm.results import Usage

if TYPE_CHECKING:
    from google.genai import Client

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30
_RETRY_AFTER_SECONDS = 60
_FEWEST_BYTES_A_TOKEN = 2
_ONE_TRY: Any = {"retry_options": {"attempts": 1}}


def split(prompt: Prompt) -> tuple[str, str]:
    """The part of the user message to store, and the rest. A request cannot be empty."""
    if prompt.shared_by_book:
        return prompt.shared_by_book, prompt.shared_by_cell
    last_line = prompt.user.rstrip().rfind("\n") + 1
    return prompt.user[:last_line], prompt.user[last_line:]


class StoredCache:
    """The system prompt and one book, or one cell where the claim comes first.

    It is made by the first request that uses it. If that fails, requests are sent whole.
    """

    def __init__(self) -> None:
        self.name = ""
        self._tokens = 0
        self._ends_at = self._retry_at = 0.0
        self._lock = asyncio.Lock()
        self._made_with: tuple[Client, asyncio.AbstractEventLoop] | None = None

    async def prepare(self, client: "Client", config: ModelConfig, prompt: Prompt) -> Usage:
        """Make or extend the cache, so that it outlives one request. Returns what that cost.

        Storage is charged in advance, up to the new expiry.
        """
        async with self._lock:
            now, lifetime = time.monotonic(), stored_lifetime(config)
            if self._ends_at <= now:
                self.name = ""
            if now < self._retry_at or (self.name and now + config.timeout < self._ends_at):
                return Usage()
            if not self.name:
                return await self._make(client, config, prompt)
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await client.aio.caches.update(
                        name=self.name, config={"ttl": f"{lifetime}s", "http_options": _ONE_TRY}
                    )
            except Exception as error:
                self._give_up_for_now(error)
                return Usage()
            added, self._ends_at = now + lifetime - self._ends_at, now + lifetime
            return Usage(stored_token_seconds=round(self._tokens * added))

    async def _make(self, client: "Client", config: ModelConfig, prompt: Prompt) -> Usage:
        now, lifetime, text = time.monotonic(), stored_lifetime(config), split(prompt)[0]
        most_tokens = len((prompt.system + text).encode())
        if not text or most_tokens < _FEWEST_BYTES_A_TOKEN * shortest_prefix(config):
            return Usage()
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                made = await client.aio.caches.create(
                    model=config.model,
                    config={
                        "system_instruction": prompt.system or None,
                        "contents": [text],
                        "ttl": f"{lifetime}s",
                        "http_options": _ONE_TRY,
                    },
                )
        except Exception as error:
            self._give_up_for_now(error)
            # With no answer, the cache may have been made and billed all the same.
            tokens = most_tokens if isinstance(error, TimeoutError) else 0
        else:
            counted = made.usage_metadata and made.usage_metadata.total_token_count
            tokens = self._tokens = counted or most_tokens
            self.name, self._ends_at = made.name or "", now + lifetime
            self._made_with = client, asyncio.get_running_loop()
        return Usage(stored=tokens, stored_token_seconds=tokens * lifetime)

    def forget(self, name: str) -> None:
        """The provider no longer has the cache of this name."""
        if self.name == name:
            self.name, self._retry_at = "", time.monotonic() + _RETRY_AFTER_SECONDS

    def _give_up_for_now(self, error: Exception) -> None:
        self._retry_at = time.monotonic() + _RETRY_AFTER_SECONDS
        logger.info("A cache at Google could not be made or extended: %s", _status(error))

    def delete(self) -> Future[None] | None:
        """Start deleting it. Call this from any thread, once no request is using it."""
        if not (self.name and self._made_with):
            return None
        client, loop = self._made_with
        return asyncio.run_coroutine_threadsafe(self._delete(client), loop)

    async def _delete(self, client: "Client") -> None:
        name, self.name = self.name, ""
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await client.aio.caches.delete(name=name, config={"http_options": _ONE_TRY})
        except Exception as error:
            logger.info("A cache at Google was not deleted, and will expire: %s", _status(error))


def _status(error: Exception) -> str:
    """Not the message, which may repeat a key or quote a book."""
    return str(getattr(error, "status", None) or type(error).__name__)
