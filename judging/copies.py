"""Copying decided cells, so that the same votes are never paid for twice."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Model

from judging.models import Ruling, Verdict, Vote

_Row = TypeVar("_Row", bound=Model)
_CELLS_AT_ONCE = 500
# Nothing was spent on a copy.
_NO_USAGE = dict.fromkeys(("input_tokens", "output_tokens", "cost_usd", "latency_ms"))


def copy_verdicts(originals: Iterable[Verdict], *, with_rulings: bool, **changed: Any) -> None:
    """Store copies of the verdicts, with their votes. `changed` must make each another cell."""
    if not with_rulings:
        changed["ruled_value"] = ""
    remaining = iter(originals)
    while batch := list(islice(remaining, _CELLS_AT_ONCE)):
        copies = Verdict.objects.bulk_create(copy_of(each, **changed) for each in batch)
        ids = {original.pk: copy.pk for original, copy in zip(batch, copies, strict=True)}
        Vote.objects.bulk_create(_moved(Vote.objects.filter(verdict__in=ids), ids, **_NO_USAGE))
        if with_rulings:
            Ruling.objects.bulk_create(_moved(Ruling.objects.filter(verdict__in=ids), ids))


def copy_of(row: _Row, **changed: Any) -> _Row:
    """An unsaved copy. Name a foreign key by its column, as in `claim_id`."""
    names = (field.attname for field in row._meta.fields if not field.primary_key)
    return type(row)(**{name: getattr(row, name) for name in names} | changed)


def _moved(rows: Iterable[Any], verdict_ids: dict[int, int], **changed: Any) -> list[Any]:
    return [copy_of(row, verdict_id=verdict_ids[row.verdict_id], **changed) for row in rows]
