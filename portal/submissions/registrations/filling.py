"""Which registration an upload fills, and whether it may."""

from judging.core.errors import Conflict, InputError
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.models import Registration, Team
from portal.accounts.models import User
from portal.submissions.quotas import moment
from portal.submissions.upload.pending import parse_id


def pop_id(benchmark: Benchmark, typed: dict[str, object]) -> str:
    """While the setting is off, a value that is no id stays free metadata, as it was in 1.0.0."""
    given = str(typed.get("registration", "")).strip()
    if not (benchmark.takes_registrations or parse_id(given)):
        return ""
    typed.pop("registration", None)
    return given


def named(benchmark: Benchmark, user: User, given: str) -> Registration | None:
    """Another team's registration gets the same answer as one that does not exist."""
    if not given:
        return None
    if own := Viewer(user).registrations().filter(benchmark=benchmark).with_id(given):
        return own
    cause = "Your team has no registration with this id on this benchmark. Give its whole id."
    raise InputError(cause, place="registration")


def require_fillable(benchmark: Benchmark, team: Team, registration: Registration | None) -> None:
    if registration is None:
        if benchmark.requires_registration:
            advice = "Register first, and give the registration's id with the upload."
            if _has_open(benchmark, team):
                advice = "Your team has an open one: give its id with the upload."
            cause = f"Each upload to {benchmark.name} must fill a registration. {advice}"
            raise InputError(cause, place="registration")
        return
    if registration.team_id != team.pk:
        cause = f"Another of your teams made this registration, so {team.name} cannot fill it."
        raise InputError(cause, place="team")
    causes = {
        "filled": "Another upload has filled this registration",
        "abandoned": "This registration was abandoned",
        "expired": f"The deadline of this registration was {moment(registration.deadline)}",
    }
    if why := causes.get(registration.status):
        raise Conflict(f"{why}. Choose another, or register again.")


def warnings(
    benchmark: Benchmark, team: Team, registration: Registration | None, system_name: str
) -> list[str]:
    """Maintainers read these after review, so they name none of the team's registrations."""
    if registration and not registration.names(system_name):
        return ["The system's name differs from the registered one. The entry will show both."]
    if registration is None and _has_open(benchmark, team):
        return ["Your team has an open registration, but this upload does not name one to fill."]
    return []


def _has_open(benchmark: Benchmark, team: Team) -> bool:
    own = Registration.objects.filter(benchmark=benchmark, team=team.pk)
    return team.pk is not None and own.open().exists()
