"""The id of a row that has none."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from judging.core.claims import TaggedClaim
from judging.core.digests import digest_json
from judging.core.formats.claimsheets.wording import plain
from judging.core.humanize import listed

_ALIKE = 0.8  # the share of words that an edited claim keeps
_MOST_COMPARED = 100_000  # pairs of texts


@dataclass(frozen=True)
class Known:
    """What a benchmark has already. An id that was ever released is not given to another claim."""

    claims: Sequence[TaggedClaim] = ()
    released: Mapping[str, str] = field(default_factory=dict)  # texts by id


def ids_for(rows: Sequence[tuple[str, str]], known: Known | None, notes: list[str]) -> list[str]:
    """`rows` have the typed id, if any, and the text.

    New claims are numbered in the order of their rows. With no `known`, nothing remembers the
    numbers when rows move, so each id is made from the text.
    """
    codes, texts = [code for code, _ in rows], [_compared(text) for _, text in rows]
    current = {c.spec.code: _compared(c.spec.text) for c in (known.claims if known else ())}
    released = known.released if known else {}
    past = {code: _compared(text) for code, text in released.items() if code not in current}
    typed = set(codes)
    by_text = {text: code for code, text in (past | current).items() if code not in typed}
    codes = [code or by_text.get(text, "") for code, text in zip(codes, texts, strict=True)]
    absent = {code: current[code] for code in current.keys() - codes}
    # Only the whole list shows that a claim was edited. A part of it may add a similar one.
    if not any(typed) and 2 * len(absent) < len(current):
        edited = _edited({n: texts[n] for n, code in enumerate(codes) if not code}, absent)
        codes = [edited.get(n, code) for n, code in enumerate(codes)]
        if edited:
            notes.append(
                f"A row is much like each of these claims, so it is read as an edit: "
                f"{listed(list(edited.values()))}. To have both, add the new claim alone."
            )
    taken = {*codes, *current, *past}
    numbered = _numbered(taken, len(rows))
    for n in (n for n, code in enumerate(codes) if not code):
        made = numbered if known else (f"C-{digest_json(texts[n])[:size]}" for size in range(6, 65))
        codes[n] = next(each for each in made if each not in taken)
        taken.add(codes[n])
    return codes


def _compared(text: str) -> str:
    return plain(text).casefold()


def _numbered(taken: set[str], rows: int) -> Iterator[str]:
    """Ids are sorted as text, so the numbers have leading zeros."""
    digits = [code[2:] for code in taken if re.fullmatch(r"C-[0-9]{3,5}", code)]
    width = max(map(len, digits), default=max(3, len(str(rows))))
    return (f"C-{number:0{width}}" for number in count(max(map(int, digits), default=0) + 1))


def _edited(new: Mapping[int, str], absent: Mapping[str, str]) -> dict[int, str]:
    """Each new row that is like just one absent claim, if no other row is like that claim."""
    if len(new) * len(absent) > _MOST_COMPARED:
        return {}
    words = {text: set(re.findall(r"\w+", text)) for text in (*new.values(), *absent.values())}
    pairs = [
        (row, code)
        for row, text in new.items()
        for code, old in absent.items()
        if 2 * len(words[text] & words[old]) >= _ALIKE * (len(words[text]) + len(words[old]))
    ]
    uses = Counter(side for pair in pairs for side in pair)
    return {row: code for row, code in pairs if uses[row] == uses[code] == 1}
