"""Labelling statements and ruling on them. Who may do so is decided by the caller."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from judging import benchmarks
from judging.models.statements import Statement, StatementLabel
from judging.signals import statements_changed


@transaction.atomic
def add(statement: Statement, value: str, **fields: Any) -> StatementLabel:
    """Store a label, or a ruling with `is_ruling=True`. A `value` of "" removes the earlier one."""
    benchmark = statement.setup.benchmark
    benchmarks.lock(benchmark)
    label = StatementLabel.objects.create(statement=statement, value=value, **fields)
    copy_latest(statement, statement.labels.standing())
    statement.save(update_fields=["ruled_value", "labelled_value", "is_model_labelled"])
    statements_changed.send(StatementLabel, benchmark=benchmark, book_ids=[statement.book_id])
    return label


def copy_latest(statement: Statement, standing: Iterable[StatementLabel]) -> None:
    """Set the statement's copies, without saving it. A person's label wins over a model's."""
    in_order = sorted(standing, key=lambda label: not label.is_model_labelled)
    latest = {label.is_ruling: label for label in in_order}
    ruling, label = latest.get(True, StatementLabel()), latest.get(False, StatementLabel())
    statement.ruled_value, statement.labelled_value = ruling.value, label.value
    statement.is_model_labelled = label.is_model_labelled
