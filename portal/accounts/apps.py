from typing import Any

from django.apps import AppConfig
from django.core.management import call_command
from django.db.models.signals import post_migrate


def _create_throttle_table(*, using: str, **_: Any) -> None:
    call_command("createcachetable", database=using, verbosity=0)


class AccountsConfig(AppConfig):
    name = "portal.accounts"

    def ready(self) -> None:
        post_migrate.connect(_create_throttle_table, sender=self)
