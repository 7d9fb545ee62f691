"""Finding names in a book that reveal who wrote it."""

from judging.core.checks.passages import Passage
from judging.core.masking.mask import Mask


def find_own_names(text: str, mask: Mask) -> list[Passage]:
    return [Passage(start, end) for start, end in mask.spans(text)]
