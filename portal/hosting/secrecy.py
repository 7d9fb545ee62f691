"""Keeping the canary out of the claims, which judges are sent and pages show."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple

from judging.core.checks.canary import find_canary
from judging.core.claims import TaggedClaim


def claims_holding(claims: Iterable[TaggedClaim], canary: str) -> list[str]:
    if not canary:
        return []
    return [c.spec.code for c in claims if find_canary(" ".join(_texts(astuple(c))), canary)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    else:
        yield str(value)
