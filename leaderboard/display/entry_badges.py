"""What a reader should know about an entry before trusting its figures."""

from dataclasses import dataclass

from judging.models import Judge
from judging.vendors import same_vendor
from leaderboard.models import Entry


@dataclass(frozen=True)
class Mark:
    name: str
    meaning: str


CUSTOM = Mark("custom prompt", "The team declared a prompt of its own, not the released brief.")
PROMPT = Mark("prompt attached", "A prompt file came with the entry.")
MAINTAINERS = Mark("maintainers’", "The benchmark’s own maintainers ran it.")
IMPORTED = Mark("imported", "Imported from outside records. It was not judged blind on this site.")
ADDED = Mark("imported", "The maintainers added these results from a harness’s files.")
SELF_REPORTED = Mark("self-reported", "Its team ran the tasks and uploaded its own results.")
ELSEWHERE = Mark("judged elsewhere", "The maintainers judged its books with their own harness.")
CONTINUED = Mark("judged here", "The judge that took over this board judged its books.")
PARTLY = Mark("partly judged here", "Only its corrected claims were judged on this site.")
TRAJECTORIES = Mark("trajectories", "Logs of the runs were submitted. They are not public.")
SAME_VENDOR = Mark("judge’s vendor", "Its model and this board’s judge come from the same vendor.")


def marks_of(
    entry: Entry, judge: Judge, continued: str = "", *, has_books: bool = True
) -> list[Mark]:
    """`continued` is that of the entry's score."""
    is_judged_elsewhere = judge.is_imported and not (entry.is_self_reported or continued)
    is_custom = entry.track == Entry.Track.CUSTOM
    applies = {
        CUSTOM: is_custom,
        PROMPT: entry.has_prompt and not is_custom,
        MAINTAINERS: entry.by_maintainers,
        IMPORTED: entry.is_imported and has_books,
        ADDED: entry.is_imported and not has_books,
        SELF_REPORTED: entry.is_self_reported,
        ELSEWHERE: is_judged_elsewhere and not entry.is_imported,
        CONTINUED: continued == "here",
        PARTLY: continued == "both",
        TRAJECTORIES: entry.has_trajectories,
        SAME_VENDOR: bool(same_vendor(entry.model, judge)),
    }
    return [mark for mark, is_true in applies.items() if is_true]


def judged_submissions(entry: Entry) -> int | None:
    """How many submissions the team had judged here when this entry was published."""
    return entry.judged_submissions if entry.published_at else entry.count_judged_submissions()
