"""Whether a judge that runs here is the one that an imported judge's records describe."""

import re
from dataclasses import dataclass, field

from judging.judges import config_of
from judging.llm.config import PROVIDERS
from judging.llm.own_protocol import system_digest
from judging.models import Judge

# How a host lists a model, around the model's own name: "bedrock/us.anthropic.NAME-v1:0".
_HOSTS_PREFIX = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)*(?=[a-z])")
_HOSTS_SUFFIX = re.compile(r"-v\d+:\d+$")
_PROVIDER = re.compile(rf"^(?:{'|'.join(PROVIDERS)}):")


@dataclass(frozen=True)
class Comparison:
    """Sentences for the public. Only `differences` need a maintainer's reason."""

    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def compare(judge: Judge, imported: Judge) -> Comparison:
    found, config = Comparison(), config_of(judge)

    def check(what: str, recorded: object, own: object, is_same: bool) -> None:
        if not recorded:
            found.notes.append(f"The records give no {what}, so it was not checked.")
        elif not is_same:
            found.differences.append(
                f"The {what} differs: the records have {recorded}, and {judge.name} has {own}."
            )

    # An outside harness hashes the system prompt. An export gives the judge's whole digest.
    own_hash, recorded_hash = system_digest(judge.prompt), imported.prompt_digest.lower()
    check("prompt hash", recorded_hash, own_hash, recorded_hash in (own_hash, judge.prompt_digest))
    check("model", imported.model, config.model, is_same_model(imported.model, config.model))
    check("number of passes", imported.passes, judge.passes, imported.passes == judge.passes)
    effort = imported.settings.get("effort")
    if effort and effort != config.thinking:
        thinking = config.thinking or "the model's default"
        found.notes.append(f"The records have effort {effort}, and {judge.name} has {thinking}.")
    return found


def is_same_model(first: str, second: str) -> bool:
    """The same model counts as the same wherever it is hosted."""
    return _own_name(first) == _own_name(second)


def _own_name(model: str) -> str:
    name = _PROVIDER.sub("", model.strip().lower())
    return _HOSTS_SUFFIX.sub("", _HOSTS_PREFIX.sub("", name))
