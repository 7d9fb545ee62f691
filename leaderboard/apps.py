from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "leaderboard"

    def ready(self) -> None:
        from judging.signals import verdicts_changed
        from leaderboard.workflow.after_verdicts import on_verdicts_changed

        verdicts_changed.connect(on_verdicts_changed)
