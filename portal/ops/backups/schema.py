"""The tables as they were after a given set of migrations, which may be older than today's."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from judging.core.errors import Refusal

Migrations = Collection[tuple[str, str]]


def applied() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def require_known(migrations: Migrations, what: str) -> None:
    if unknown := sorted(set(migrations) - set(MigrationLoader(None).graph.nodes)):
        raise Refusal(
            f"{what} comes from a later version of Claimboard (it has the migration "
            f"{'.'.join(unknown[0])}). Install that version."
        )


def is_current(migrations: Migrations) -> bool:
    return set(MigrationLoader(None).graph.leaf_nodes()) <= set(migrations)


def models_after(migrations: Migrations) -> dict[str, type[Model]]:
    """By table name, many-to-many tables included."""
    graph = MigrationLoader(None).graph
    apps = graph.make_state(nodes=list(migrations)).apps
    return {
        model._meta.db_table: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def rebuild_as(migrations: Migrations) -> None:
    """Give the database exactly these migrations. This may drop every table of the site."""
    present = applied()
    if set(present) - set(migrations):
        with connection.schema_editor() as editor:
            for model in models_after(present).values():
                if not model._meta.auto_created:
                    editor.delete_model(model)
            MigrationRecorder(connection).flush()
    executor = MigrationExecutor(connection)
    outstanding = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in outstanding if (step[0].app_label, step[0].name) in migrations]
    executor.migrate(list(migrations), plan=plan)
