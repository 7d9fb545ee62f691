"""What a judge's settings give up without the provider saying so."""

from judging.llm.caching import hides_its_model
from judging.llm.config import ModelConfig
from judging.llm.prices import is_priced


def caveats(config: ModelConfig) -> list[str]:
    found = []
    if hides_its_model(config):
        found.append(
            "This Bedrock ARN does not say which model it is. Requests get no cache markers, no "
            "reply schema and no thinking setting, so judging can cost several times as much. "
            "Use the model's ID or a system inference profile if you can."
        )
    if config.provider == "bedrock" and config.model.startswith("arn:") and not is_priced(config):
        found.append(
            "The price of this ARN is unknown, so the caps on tokens apply. "
            "To count dollars, give --input-price and --output-price."
        )
    return found
