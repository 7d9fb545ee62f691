from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "leaderboard"

    def ready(self) -> None:
        from judging.signals import statements_changed, verdicts_changed
        from leaderboard.precision.figures import on_statements_changed
        from leaderboard.workflow.after_verdicts import on_verdicts_changed

        verdicts_changed.connect(on_verdicts_changed)
        statements_changed.connect(on_statements_changed)
