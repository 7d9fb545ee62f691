from leaderboard.models.boards import Board, Score
from leaderboard.models.entries import Attachment, Entry, Run
from leaderboard.models.flags import Flag
from leaderboard.models.importing import LooseEnd
from leaderboard.models.people import Membership, Role, Team
from leaderboard.models.screening import BookCitations, Fingerprint, ScreeningLease

__all__ = [
    "Attachment",
    "Board",
    "BookCitations",
    "Entry",
    "Fingerprint",
    "Flag",
    "LooseEnd",
    "Membership",
    "Role",
    "Run",
    "Score",
    "ScreeningLease",
    "Team",
]
