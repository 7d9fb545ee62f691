"""pydantic-ai's Bedrock model, which leaves out the tier that served a request."""

from typing import Any

from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.bedrock import BedrockConverseModel


class BedrockModel(BedrockConverseModel):
    async def _process_response(self, response: Any) -> ModelResponse:
        processed = await super()._process_response(response)
        tier = response.get("serviceTier", {}).get("type")
        processed.provider_details = {**(processed.provider_details or {}), "service_tier": tier}
        return processed
