"""A server with OpenAI's API, with what OpenRouter adds to that API."""

from typing import Any, cast

from openai.types import chat
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import CachePoint, UserContent
from pydantic_ai.models.openai import OpenAIChatModel


class CompatibleModel(OpenAIChatModel):
    async def _map_user_prompt_content_item(
        self, item: UserContent, content: list[chat.ChatCompletionContentPartParam]
    ) -> None:
        if isinstance(item, CachePoint):
            cast(dict[str, Any], content[-1])["cache_control"] = {"type": "ephemeral"}
        else:
            await super()._map_user_prompt_content_item(item, content)

    def validate_completion(self, response: chat.ChatCompletion) -> Any:
        """An error can come with status 200, in place of the reply or after a part of it."""
        for part in (response, *(response.choices or [])):
            if error := getattr(part, "error", None):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                status = int(code) if code.isdecimal() else 502
                has_begun = part is not response
                raise ModelHTTPError(status, self.model_name, error, in_stream=has_begun)
        return super().validate_completion(response)
