"""How well a judge's answers on statements agree with the reviewers' blind labels."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import F, QuerySet

from judging.core.agreement import Agreement, measure_agreement
from judging.core.verdicts import Outcome
from judging.models.statements import PrecisionSetup, Statement, Truth
from portal.precision.order import drawn


@dataclass(frozen=True)
class Comparison:
    # On whether a statement is false. Its `cells` are statements.
    agreement: Agreement
    same_share: float
    # By the label, then by the judge's answer.
    confusion: dict[str, dict[str, int]]
    model_labelled: int
    differing: QuerySet[Statement]


def compare(setup: PrecisionSetup) -> Comparison | None:
    """Rulings are ignored. None until a statement has both a label and the judge's answer."""
    both = drawn(setup).exclude(value="").exclude(labelled_value="")
    pairs = Counter(both.values_list("labelled_value", "value"))
    if not pairs:
        return None
    return Comparison(
        measure_agreement((_outcome(a), _outcome(b)) for a, b in pairs.elements()),
        same_share=sum(pairs[value, value] for value in Truth.values) / pairs.total(),
        confusion={a: {b: pairs[a, b] for b in Truth.values} for a in Truth.values},
        model_labelled=both.filter(is_model_labelled=True).count(),
        differing=both.exclude(value=F("labelled_value")),
    )


def _outcome(value: str) -> Outcome:
    return Outcome.CONTRADICTED if value == Truth.FALSE else Outcome.CORRECT
