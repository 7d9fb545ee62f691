"""The models whose votes are on a judge's boards, for its public page and for exports."""

from typing import Any

from django.db.models import Q

from judging.models import AnsweringModel, Benchmark, Job, Judge
from leaderboard.core.export_format.voting import ANSWERING_MODELS, RecordedModel


def models_of(judge: Judge, benchmark: Benchmark) -> list[RecordedModel]:
    """Those that its records named, then those that answered here, for it or in its place."""
    recorded = judge.settings.get(ANSWERING_MODELS) if judge.is_imported else None
    in_its_place = Job.objects.filter(continues=judge, claim_set__benchmark=benchmark)
    answered = AnsweringModel.objects.filter(
        Q(judge=judge) | Q(judge__in=in_its_place.values("judge")),
        # A model that was never accepted has no note, and no votes.
        Q(benchmark=None) | Q(benchmark=benchmark) & ~Q(note=""),
    )
    found = [RecordedModel.model_validate(each) for each in recorded or []]
    for each in answered:
        if each.note or each.name not in {known.model for known in found}:
            day = each.first_seen_at.date()
            found.append(RecordedModel(model=each.name, first_seen=day, note=each.note))
    return found


def for_export(judge: Judge, benchmark: Benchmark) -> dict[str, Any]:
    """The key that they add to a record's `judge` object, if there are any."""
    models = [each.model_dump(mode="json") for each in models_of(judge, benchmark)]
    return {ANSWERING_MODELS: models} if models else {}
