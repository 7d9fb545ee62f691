"""What a record says about how its judge voted: when a cell ends, and which models answered."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from judging.core.early_stop import StopRule
from judging.core.humanize import counted

ANSWERING_MODELS = "answering_models"
_Count = Annotated[int, Field(ge=1, le=99, strict=True)]


class RecordedModel(BaseModel):
    """A model that answered for the judge. Each one after the first has its maintainers' note."""

    model: str
    first_seen: date
    note: str = ""


class Voting(BaseModel):
    """The keys of a record's `judge` object that this site acts on."""

    stop_after_agreeing: _Count | None = None
    most_passes: _Count | None = None
    answering_models: list[RecordedModel] = []

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.stop_after_agreeing and not self.most_passes:
            raise ValueError("stop_after_agreeing needs most_passes, the most votes on one cell")
        return self

    @property
    def rule(self) -> StopRule | None:
        """Only a rule that can change a verdict is recorded, and checked."""
        if not (self.stop_after_agreeing and self.most_passes):
            return None
        return StopRule(self.most_passes, True, self.stop_after_agreeing)


def describe_rule(rule: StopRule) -> dict[str, Any]:
    if not rule.after_agreeing:
        return {}
    return {"stop_after_agreeing": rule.after_agreeing, "most_passes": rule.passes}


def why_broken(rule: StopRule, votes: Mapping[int, str]) -> str:
    """Why a cell with these votes, by pass number, cannot have ended under the rule, or ""."""
    if list(votes) != list(range(1, len(votes) + 1)):
        return "A pass is missing here, although a later one has a vote."
    if (end := rule.ends_after(list(votes.values()))) != len(votes):
        verdict = "needs more" if end is None else f"ends it after {end}"
        has = counted(len(votes), "vote")
        return f"This cell has {has}, but the judge's rule ({rule}) {verdict}."
    return ""
