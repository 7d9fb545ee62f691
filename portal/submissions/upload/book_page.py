"""What the submit page shows about converted books, and about runs or pages. No Django."""

from dataclasses import replace
from typing import Any

from leaderboard.core.uploads import pages
from portal.submissions.upload.file_list import PAGE
from portal.submissions.upload.parse import Reading

# The reader's messages name the API's field. The page has buttons instead.
_REWORDED = {
    pages.HOW_TO_CHOOSE: "Choose below.",
    pages.HOW_TO_JOIN: "If they are the pages of one book, press “Join them as pages”.",
}


def for_the_page(reading: Reading) -> Reading:
    def reworded(message: str) -> str:
        for field_words, button_words in _REWORDED.items():
            message = message.replace(field_words, button_words)
        return message

    return replace(
        reading, problems=[replace(p, cause=reworded(p.cause)) for p in reading.problems]
    )


def runs_or_pages(reading: Reading, chosen: str) -> dict[str, Any]:
    """Whether the page asks, and which answer it shows as given."""
    read_as = pages.PAGES if PAGE in reading.roles.values() else reading.upload and pages.RUNS
    return {"has_several_pages": reading.has_several_pages, "read_as": chosen or read_as or ""}


def suggested_name(reading: Reading) -> str:
    """The system's name from the books' file names, unless the metadata gives one."""
    if reading.upload is None or reading.upload.metadata.system_name:
        return ""
    # A page's title is no name for a system.
    return pages.system_name_from(b.path for b in reading.upload.books if not b.sources[1:])
