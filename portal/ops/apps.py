from importlib import import_module

from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "portal.ops"

    def ready(self) -> None:
        import_module("portal.celery")
