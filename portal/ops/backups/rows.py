"""Any table's rows as lines of JSON, and back."""

import base64
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connection, connections
from django.db.models import Field, Model

# A book's row can be megabytes long.
_BATCH = 100


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.local_concrete_fields}


def columns(model: type[Model]) -> list[str]:
    return list(_fields(model))


def dump(model: type[Model]) -> Iterator[bytes]:
    names = [field.attname for field in _fields(model).values()]
    for row in model._base_manager.order_by("pk").values_list(*names).iterator(_BATCH):
        yield json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    """What `Field.to_python` reads back. Django's own encoder would cut off microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)


def load(model: type[Model], names: list[str], lines: Iterable[bytes]) -> None:
    """Insert in plain SQL: `save` and `bulk_create` would put today's date in `created_at`."""
    database = connections[connection.alias]
    fields = [_fields(model)[name] for name in names]
    quote = database.ops.quote_name
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, names))}) "
        f"VALUES ({', '.join(['%s'] * len(names))})"
    )
    rows = (
        [
            field.get_db_prep_save(field.to_python(value), database)
            for field, value in zip(fields, json.loads(line), strict=True)
        ]
        for line in lines
    )
    with database.cursor() as cursor:
        while batch := list(islice(rows, _BATCH)):
            cursor.executemany(statement, batch)
