"""Signals for the packages that import this one. All are sent inside the transaction."""

from django.dispatch import Signal

# A job finished or a cell was ruled on. Arguments: book_ids, judge. The benchmark is locked.
verdicts_changed = Signal()

# What counts for these books' statements may have changed: they were drawn, checked, labelled,
# ruled on or erased, or the setup changed. Arguments: benchmark, book_ids. The benchmark is locked.
statements_changed = Signal()

# A version of the claims was released. Argument: claim_set. The benchmark is locked.
claims_released = Signal()

# Something was added to the audit log. Arguments: event, subject.
event_recorded = Signal()
