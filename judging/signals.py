"""Signals for the packages that import this one. Both are sent inside the transaction."""

from django.dispatch import Signal

# A job finished or a cell was ruled on. Arguments: book_ids, judge. The benchmark is locked.
verdicts_changed = Signal()

# Something was added to the audit log. Arguments: event, subject.
event_recorded = Signal()
