from django.apps import AppConfig


class SubmissionsConfig(AppConfig):
    name = "portal.submissions"

    def ready(self) -> None:
        from judging.signals import event_recorded
        from portal.submissions.notices.events import on_event

        event_recorded.connect(on_event)
