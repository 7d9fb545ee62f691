from leaderboard.models.boards import Board, Score
from leaderboard.models.entries import Attachment, Entry, Run
from leaderboard.models.flags import Flag
from leaderboard.models.people import Membership, Role, Team

__all__ = ["Attachment", "Board", "Entry", "Flag", "Membership", "Role", "Run", "Score", "Team"]
