"""Searching the sources with SQLite's FTS5. An index is a cache: it can be deleted at any time."""

import fcntl
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from itertools import chain
from pathlib import Path
from typing import IO

from judging.core.claims import ClaimSpec
from judging.core.digests import digest_json
from judging.core.errors import InputError
from judging.core.source_packs.pack_file import Source, check_pack, read_pack
from judging.core.source_packs.passages import Passage, claim_sources, cut
from judging.core.source_packs.quote_check import contains, is_long_enough, squeezed
from judging.core.source_packs.search_terms import fts_query, indexed_words

# Raise it when the tables or the words in them change, so that old files are not used.
_VERSION = 2
_PACK = "The source pack"
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE sources (name TEXT, squeezed TEXT);
    CREATE TABLE passages (source TEXT, line INTEGER, text TEXT);
    CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='porter unicode61');
    -- Merging as it goes would make a large index slower to build, and it is written only once.
    INSERT INTO words (words, rank) VALUES ('automerge', 0);
"""
_SEARCH = """
    SELECT source, line, text
    FROM (SELECT rowid AS id, rank FROM words WHERE words MATCH ? ORDER BY rank, rowid LIMIT ?)
    JOIN passages ON passages.rowid = id ORDER BY rank, id
"""


class SourceIndex:
    """Threads can share one."""

    def __init__(self, path: Path) -> None:
        self._address = f"{path.resolve().as_uri()}?immutable=1&mode=ro"

    def search(self, text: str, limit: int = 5) -> list[Passage]:
        """The best passages for any text, best first. Nothing in the text is query syntax."""
        if not (query := fts_query(text)):
            return []
        with self._connect() as database:
            return [Passage(*row) for row in database.execute(_SEARCH, (query, limit))]

    def find_quote(self, quote: str) -> str | None:
        """The name of the first source that has the quote. None also for a very short quote."""
        if not is_long_enough(quote):
            return None
        quote = squeezed(quote)
        with self._connect() as database:
            rows = database.execute("SELECT * FROM sources WHERE instr(squeezed, ?)", (quote,))
            return next((name for name, text in rows if contains(text, quote)), None)

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._address, uri=True))


def open_index(
    cache: Path,
    claims: Iterable[ClaimSpec],
    pack_digest: str = "",
    open_pack: Callable[[], AbstractContextManager[IO[bytes]]] | None = None,
) -> SourceIndex:
    """The index of the claims, their evidence and the pack, if there is one.

    The first caller builds it in `cache`, and other processes wait for that.
    """
    gold = list(claim_sources(claims))
    path = cache / f"{pack_digest or 'claims'}-{digest_json([_VERSION, gold])[:16]}.sqlite3"
    if not path.exists():
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists() and open_pack:
                with open_pack() as file:
                    if check_pack(file, _PACK).digest != pack_digest:
                        raise InputError(
                            "It does not match its digest. Upload it again.", file=_PACK
                        )
                    _build(path, chain(gold, read_pack(file, _PACK)))
            elif not path.exists():
                _build(path, gold)
    return SourceIndex(path)


def _build(path: Path, sources: Iterable[Source]) -> None:
    unfinished = path.with_suffix(".unfinished")
    unfinished.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(unfinished)) as database:
            database.executescript(_TABLES)
            for source in sources:
                database.execute(
                    "INSERT INTO sources VALUES (?, ?)", (source.name, squeezed(source.text))
                )
                for passage in cut(source):
                    row = (passage.source, passage.line, passage.text)
                    added = database.execute("INSERT INTO passages VALUES (?, ?, ?)", row)
                    words = indexed_words(f"{passage.source}\n{passage.text}")
                    database.execute(
                        "INSERT INTO words (rowid, text) VALUES (?, ?)", (added.lastrowid, words)
                    )
            database.commit()
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
