"""A version's claims by position, for pages that show a few of thousands."""

from collections.abc import Iterable

from judging.models import Claim, ClaimSet


class ClaimIndex:
    """Positions are those of `ClaimSet.listing` and of a score's letters: in order of code."""

    def __init__(self, claim_set: ClaimSet) -> None:
        listed = sorted(claim_set.listed_claims.values_list("claim__code", "claim_id"))
        self.codes: list[str] = [code for code, _ in listed]
        self.ids: list[int] = [pk for _, pk in listed]

    def __len__(self) -> int:
        return len(self.ids)

    def at(self, positions: Iterable[int]) -> list[Claim]:
        ids = [self.ids[position] for position in positions]
        found = Claim.objects.in_bulk(ids)
        return [found[pk] for pk in ids]
