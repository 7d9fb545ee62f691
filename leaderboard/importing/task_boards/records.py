"""An entry's graded tasks as a judge record, with one vote for each cell."""

from judging.core.verdicts import Outcome
from leaderboard.core.export_format.additions import book_name
from leaderboard.core.export_format.entries import Judging
from leaderboard.core.export_format.records import JudgeRecord, RecordedJudge, RecordedPass
from leaderboard.core.export_format.results import Results
from leaderboard.core.graded_tasks.results import GradedEntry

JUDGE = "graded-elsewhere"


def judging_of(entry: GradedEntry) -> Judging:
    """The entry's results as a record of the judge `JUDGE`, with its runs as books in order."""
    outcomes = {True: Outcome.CORRECT, False: Outcome.MISSING}
    books = {
        book_name(index + 1): {
            1: RecordedPass(
                {item: outcomes[passed] for item, passed in run.items()},
                scores=entry.scores[index] if entry.scores else {},
                reasons=entry.reasons[index] if entry.reasons else {},
            )
        }
        for index, run in enumerate(entry.runs)
    }
    results = Results(JudgeRecord(RecordedJudge(JUDGE), books), list(entry.runs[0]))
    return Judging(entry.metadata.system_name, results)
