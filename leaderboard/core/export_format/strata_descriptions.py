"""`strata_descriptions` in `benchmark.yaml`: what a tag and each of its groups mean."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

LONGEST_DESCRIPTION = 500

_Text = Annotated[str, Field(max_length=LONGEST_DESCRIPTION)]
_Tags = Mapping[str, Mapping[str, str]]  # by claim id


class StratumDescription(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    description: _Text = ""
    groups: dict[str, _Text] = {}

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, given: Any) -> Any:
        return {"description": given} if isinstance(given, str) else given


Descriptions = dict[str, StratumDescription]


def unknown_names(descriptions: Descriptions, tags: _Tags) -> Iterator[str]:
    """A sentence for each described tag or group that no claim has."""
    groups = _groups(tags)
    for tag, described in descriptions.items():
        if tag not in groups:
            known = ", ".join(sorted(groups)) or "none"
            yield f"No claim has the tag {tag!r}. The tags are: {known}."
            continue
        for group in sorted(described.groups.keys() - groups[tag]):
            known = ", ".join(sorted(groups[tag])[:30])
            yield f"The tag {tag!r} has no group {group!r}. Its groups are: {known}."


def in_use(descriptions: Descriptions, tags: _Tags) -> Descriptions:
    """Without the tags and groups that these claims lack, and in a fixed order."""
    groups = _groups(tags)
    return {
        tag: StratumDescription(
            description=each.description,
            groups={name: each.groups[name] for name in sorted(each.groups.keys() & groups[tag])},
        )
        for tag, each in sorted(descriptions.items())
        if tag in groups
    }


def _groups(tags: _Tags) -> dict[str, set[str]]:
    groups: dict[str, set[str]] = {}
    for claim_tags in tags.values():
        for tag, group in claim_tags.items():
            groups.setdefault(tag, set()).add(group)
    return groups
