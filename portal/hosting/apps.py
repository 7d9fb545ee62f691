from typing import Any

from django.apps import AppConfig

from judging.signals import event_recorded


class HostingConfig(AppConfig):
    name = "portal.hosting"

    def ready(self) -> None:
        event_recorded.connect(_on_event)


def _on_event(*, event: Any, subject: Any, **_: Any) -> None:
    from leaderboard.workflow import release_claims  # models cannot load before the apps have

    if event.action == "entry.published":
        release_claims.keep_up(subject)
