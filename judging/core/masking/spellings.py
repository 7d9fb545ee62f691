"""The spellings by which a declared name can be recognised."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate

from judging.core.masking.everyday_words import FILLER_WORDS

_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_FILE_ENDING = re.compile(
    r"\.(?:md|markdown|txt|ya?ml|jsonl?|ndjson|log|csv|tsv|toml|xml|html|py|sh|zip|tgz|tar(?:\.gz)?)$",
    re.IGNORECASE,
)
_HEX_ID = re.compile(r"(?=[a-f]{0,7}\d)[0-9a-f]{8}", re.IGNORECASE)
_HEX_LETTERS = re.compile("[a-f]+")
_LONG_VERSION = re.compile(r"\d+(?:\.\d+){2,}")
_VERSION_MARK = re.compile(r"^v(?:ersion)?\W*(?=\d)", re.IGNORECASE)
_MAX_WORDS = 12
# A name with this many letters does not appear by chance inside or across other words.
UNMISTAKABLE = 8


class Fit(Enum):
    """What must surround or separate a spelling's letters for them to count as the name."""

    ANYWHERE = auto()
    WHOLE_WORDS = auto()
    UNSPACED = auto()  # everyday words from a file's name: only when written as a file name
    AS_A_NAME = auto()  # one everyday word: only when capitalised, credited or in a path
    VERSION = auto()  # digits only: only with the same grouping
    AFTER_A_NAME = auto()  # a short version or a setting: only straight after a name


@dataclass(frozen=True)
class Spelling:
    letters: str
    joints: frozenset[int]  # where one word ends and the next begins
    fit: Fit


def fold(text: str) -> str:
    """Letters and digits only, without case or accents."""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(char for char in plain if char.isalnum())


def name_words(name: str) -> list[str]:
    unmarked = (c for c in unicodedata.normalize("NFKC", name) if unicodedata.category(c)[0] != "M")
    return [word for word in map(fold, _WORD.findall("".join(unmarked))) if word]


def spellings(name: str, everyday: Set[str]) -> set[Spelling]:
    """The whole name, and each part of it that is enough to identify its owner."""
    name = name.strip()
    if not _FILE_ENDING.search(name):
        return {*_of_name(name, everyday), *_long_versions(name)}
    found = {
        spelling
        for part in re.split(r"[/\\]", name)
        for spelling in _of_file(_FILE_ENDING.sub("", part), everyday)
    }
    words = name_words(re.split(r"[/\\]", name)[-1])
    if not all(_is_filler(word) for word in words[:-1]):
        found.add(_spelling(words, Fit.UNSPACED))
    return found


def detail_spellings(detail: str, everyday: Set[str]) -> set[Spelling]:
    """A version, setting or email address. Its single words identify nobody, so it stays whole."""
    words = name_words(_VERSION_MARK.sub("", detail.strip()))
    letters = "".join(words)
    if not letters:
        return set()
    found = {_spelling(words, Fit.AFTER_A_NAME), *_long_versions(detail)}
    if letters.isdigit():
        found.update(_of_name(".".join(words), everyday))
    elif letters.isalpha() and "@" not in detail:
        if len(words) == 1 and len(letters) >= UNMISTAKABLE and letters not in everyday:
            found.add(_spelling(words, Fit.WHOLE_WORDS))
    elif len(letters) >= 6 or len(words) >= 3:
        found.add(_spelling(words, Fit.WHOLE_WORDS))
    return found


def _long_versions(name: str) -> Iterator[Spelling]:
    return (_spelling(name_words(found), Fit.VERSION) for found in _LONG_VERSION.findall(name))


def _of_name(name: str, everyday: Set[str]) -> Iterator[Spelling]:
    words = name_words(name)
    letters = "".join(words)
    if letters.isdigit():
        if len(words) >= 3 or len(letters) >= 6:
            yield _spelling(words, Fit.VERSION)
        return
    if letters in FILLER_WORDS or (len(letters) < 2 and letters.isascii()):
        return
    if len(words) == 1 and letters in everyday:
        yield _spelling(words, Fit.AS_A_NAME)
        return
    yield _telling(name_words(_CAMEL_JOINT.sub(" ", name)))
    words = words[:_MAX_WORDS]
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            part = words[start:end]
            if part != words and _still_tells(part, everyday):
                yield _telling(part)


def _of_file(stem: str, everyday: Set[str]) -> Iterator[Spelling]:
    words = name_words(stem)
    # The letters in a hash or UUID spell "fee" or "ecb" by chance, so mask only the whole id.
    has_id = bool(_HEX_ID.search(stem))
    telling = [
        at
        for at, word in enumerate(words)
        if _is_distinctive(word, everyday) and not (has_id and _HEX_LETTERS.fullmatch(word))
    ]
    if telling:
        yield _telling(words)
        yield _telling(words[telling[0] : telling[-1] + 1])
    elif has_id:
        yield _telling(words)
    elif sum(not _is_filler(word) for word in words) > 1:
        yield _spelling(words, Fit.UNSPACED)


def _still_tells(part: Sequence[str], everyday: Set[str]) -> bool:
    if any(_is_distinctive(word, everyday) for word in part):
        # A number before the word is usually not part of the name: "5 fable runs", "line 6 sol".
        return not part[0].isdigit() or (len(part) > 2 and part[1].isdigit())
    # Everyday words identify someone only in pairs, or with a version ("large-2", "3-flash", "o3").
    words = [word for word in part if not word.isdigit()]
    if len(words) == 1 and len(part) > 1:
        return words[0] not in FILLER_WORDS and (len(words[0]) > 1 or words[0] == part[0])
    return len(words) > 1 and not _is_filler(words[0]) and not _is_filler(words[-1])


def _is_distinctive(word: str, everyday: Set[str]) -> bool:
    is_everyday = word in everyday or word.removesuffix("s") in everyday
    return not word.isdigit() and not is_everyday and len(word) > (2 if word.isascii() else 1)


def _is_filler(word: str) -> bool:
    return word.isdigit() or word in FILLER_WORDS or (len(word) == 1 and word.isascii())


def _telling(words: Sequence[str]) -> Spelling:
    letters = "".join(words)
    return _spelling(words, Fit.ANYWHERE if len(letters) >= UNMISTAKABLE else Fit.WHOLE_WORDS)


def _spelling(words: Sequence[str], fit: Fit) -> Spelling:
    return Spelling("".join(words), frozenset(accumulate(map(len, words[:-1]))), fit)
