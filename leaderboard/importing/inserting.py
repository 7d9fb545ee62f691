"""Inserting many plain rows quickly."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection, models


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[tuple[float | str | None, ...]],
    **shared: Any,
) -> None:
    """`bulk_create` without an object for each row. Other fields are `shared` or default."""
    fields = {field.attname: field for field in model._meta.fields if not field.primary_key}
    rest = [name for name in fields if name not in names]
    defaults: tuple[Any, ...] = tuple(
        fields[name].get_db_prep_save(shared.get(name, fields[name].get_default()), connection)
        for name in rest
    )
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    columns = ", ".join(quote(str(fields[name].column)) for name in (*names, *rest))
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + defaults)
        else:
            marks = ", ".join(["%s"] * len(fields))
            statement = f"INSERT INTO {table} ({columns}) VALUES ({marks})"
            cursor.executemany(statement, [row + defaults for row in rows])


def refresh_statistics(*tables: type[models.Model]) -> None:
    """PostgreSQL cannot sample uncommitted rows by itself, and would plan to scan every vote."""
    if connection.vendor == "postgresql":
        names = ", ".join(connection.ops.quote_name(table._meta.db_table) for table in tables)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {names}")
