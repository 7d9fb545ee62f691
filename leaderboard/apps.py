from django.apps import AppConfig


class LeaderboardConfig(AppConfig):
    name = "leaderboard"

    def ready(self) -> None:
        from judging.signals import claims_released, statements_changed, verdicts_changed
        from leaderboard.ledger.record import on_claims_released
        from leaderboard.precision.figures import on_statements_changed
        from leaderboard.workflow.after_verdicts import on_verdicts_changed

        claims_released.connect(on_claims_released)
        verdicts_changed.connect(on_verdicts_changed)
        statements_changed.connect(on_statements_changed)
