"""Whether an entry's model and its judge come from the same vendor."""

from judging.core.vendors import vendors_of
from judging.models import Judge


def same_vendor(model: str, judge: Judge) -> str:
    """The vendor that they share, or "". An imported judge may be known only by its name."""
    judges = vendors_of(judge.model) or (vendors_of(judge.name) if judge.is_imported else set())
    return min(vendors_of(model) & judges, default="")
