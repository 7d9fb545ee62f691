"""What the form of a text suggests: a sentence, a heading, or an item of a list."""

import re

from judging.core.formats.text import tidied

BULLET = re.compile(
    r"\s*(?:(?:[-–—*+]|o(?=\t|  )|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d+(?:\.\d+)+(?=\t))(?:\s+|$)"
    r"|[•◦▪▫■●○‣⁃·☐☑✓✔➢►\uf0a7\uf0b7\uf0d8]\s*|\d{1,3}[.)](?=[A-Z][a-z]))(?:\[[ xX]\]\s+)?"
)
_END = re.compile(r"[.!?。！？][\"'”’)\]*]*$")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Scripts without spaces. About two of their characters make a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def count_words(text: str) -> int:
    return len(text.split()) + len(_UNSPACED.findall(text)) // 2


def ends_sentence(text: str) -> bool:
    return bool(_END.search(text))


def is_heading(text: str, most_words: int = 2) -> bool:
    if text.endswith((":", ":**")) or re.fullmatch(r"#+ .*|\*\*[^*.]*\*\*|[\W_]+", text):
        return True
    is_short = count_words(text) <= most_words
    return is_short and not ends_sentence(text) and not re.search(r"\d", text)


def for_cell(text: str) -> str:
    """As much of the text as a cell can hold."""
    return _CONTROL.sub(" ", tidied(text)).strip()


def plain(text: str) -> str:
    """The same for a text before and after a trip through a spreadsheet."""
    return " ".join(for_cell(text).split())
