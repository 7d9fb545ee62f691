"""The cache in the database, in which throttles count."""

from collections.abc import Callable
from typing import Any

from django.core.cache.backends.db import DatabaseCache
from django.db import DatabaseError, IntegrityError, connection, transaction


class SharedCache(DatabaseCache):
    def add(self, *args: Any, **kwargs: Any) -> bool:
        """Raise a fault of the database. Django returns False, which a throttle turns into 429."""
        faults: list[DatabaseError] = []

        def note_fault(execute: Callable[..., Any], *query: Any) -> Any:
            try:
                return execute(*query)
            except DatabaseError as error:
                if not isinstance(error, IntegrityError):  # someone else has just added the key
                    faults.append(error)
                raise

        # With a transaction of our own, a failed commit is raised too.
        with transaction.atomic(), connection.execute_wrapper(note_fault):
            added = super().add(*args, **kwargs)
            if faults:
                raise faults[0]
        return added
