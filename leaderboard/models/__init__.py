from leaderboard.models.boards import Board, Score
from leaderboard.models.entries import Attachment, Correction, Entry, Run
from leaderboard.models.experiments import Baseline, Experiment
from leaderboard.models.flags import Flag
from leaderboard.models.human_recall import HumanRecall, RecallRound
from leaderboard.models.importing import LooseEnd
from leaderboard.models.ledger import LedgerLine
from leaderboard.models.people import Membership, Role, Team
from leaderboard.models.record_changes import RecordChange
from leaderboard.models.registrations import Registration
from leaderboard.models.screening import BookCitations, Fingerprint, ScreeningLease
from leaderboard.models.takeovers import Takeover

__all__ = [
    "Attachment",
    "Baseline",
    "Board",
    "BookCitations",
    "Correction",
    "Entry",
    "Experiment",
    "Fingerprint",
    "Flag",
    "HumanRecall",
    "LedgerLine",
    "LooseEnd",
    "Membership",
    "RecallRound",
    "RecordChange",
    "Registration",
    "Role",
    "Run",
    "Score",
    "ScreeningLease",
    "Takeover",
    "Team",
]
