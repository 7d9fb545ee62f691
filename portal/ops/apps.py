from importlib import import_module

from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "portal.ops"

    def ready(self) -> None:
        from judging.signals import event_recorded
        from portal.ops import worker_hooks
        from portal.ops.monitoring import logs

        import_module("portal.celery")
        worker_hooks.install()
        event_recorded.connect(logs.log_event)
