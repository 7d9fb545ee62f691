"""Keeping an import on SQLite out of sight until its last transaction.

Before each step commits, the rows that it added or changed move to temporary tables, which only
this connection sees, and the old rows are put back. The bulk of an import stays where it is: new
books, new judges, and their verdicts and votes. No entry or board leads to them yet, and each
has a `LooseEnd`. So the last transaction copies only a few rows for each entry.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, connection
from django.db.models import Model

from judging import storage
from judging.core.errors import Conflict
from judging.models import Book, Judge, Ruling, Verdict, Vote
from leaderboard.models import (
    Attachment,
    Board,
    Correction,
    Entry,
    LooseEnd,
    Registration,
    Run,
    Score,
)

CHANGED_MEANWHILE = "The benchmark changed during the import. Nothing was imported. Run it again."
# Every table that importing an entry writes to, except the judges'.
_MODELS = (
    *(Board, Registration, Entry, Run, Attachment, Correction, Score, LooseEnd),
    *(Book, Verdict, Vote, Ruling),
)
# These change whenever another entry is published. The import computes them again.
_RANKS = {"ahead", "better", "worse", "entry_count"}


def _sql(statement: str) -> list[Any]:
    with connection.cursor() as cursor:
        return [row[0] for row in cursor.execute(statement).fetchall()]


def _last_row(model: type[Model]) -> int:
    return int(_sql(f"SELECT max(rowid) FROM {model._meta.db_table}")[0] or 0)


class _Table:
    def __init__(self, model: type[Model]) -> None:
        self.name = model._meta.db_table
        self.columns = [str(field.column) for field in model._meta.concrete_fields]
        # The import's rows; the rows that they will replace; the rows that this step replaced.
        self.held, self.old, self.undo = (f"{kind}_{self.name}" for kind in ("held", "old", "undo"))

    def create(self) -> None:
        for name in (self.held, self.old, self.undo):
            _sql(f"CREATE TEMP TABLE {name} AS SELECT {self._listed()} FROM {self.name} LIMIT 0")
            _sql(f"CREATE UNIQUE INDEX temp.{name}_id ON {name} (id)")

    def drop(self) -> None:
        for name in (self.held, self.old, self.undo):
            _sql(f"DROP TABLE IF EXISTS temp.{name}")

    def watch(self, last_row: int) -> None:
        """Remember each older row as it was before its first change."""
        _sql(
            f"""CREATE TEMP TRIGGER watch_{self.name} BEFORE UPDATE ON {self.name}
            WHEN OLD.rowid <= {last_row} AND OLD.id NOT IN (SELECT id FROM {self.undo}) BEGIN
                INSERT INTO {self.undo} SELECT {self._listed()} FROM {self.name} WHERE id = OLD.id;
            END"""
        )

    def hold_back(self, is_new: str) -> None:
        _sql(f"DROP TRIGGER temp.watch_{self.name}")
        _sql(f"DELETE FROM {self.undo} WHERE id IN (SELECT id FROM {self.name} WHERE {is_new})")
        self._copy(self.name, self.held, is_new)
        self._copy(self.name, self.held, f"id IN (SELECT id FROM {self.undo})")
        _sql(f"DELETE FROM {self.name} WHERE {is_new}")
        self._copy(self.undo, self.name)
        _sql(f"INSERT OR IGNORE INTO {self.old} SELECT * FROM {self.undo}")
        _sql(f"DELETE FROM {self.undo}")

    def show(self) -> None:
        """Refuse if someone else has changed or added one of the same rows."""
        same = " AND ".join(f'now."{c}" IS old."{c}"' for c in self.columns if c not in _RANKS)
        still_there = f"SELECT 1 FROM {self.name} now WHERE now.id = old.id AND {same}"
        if _sql(f"SELECT 1 FROM {self.old} old WHERE NOT EXISTS ({still_there}) LIMIT 1"):
            raise Conflict(CHANGED_MEANWHILE)
        try:
            self._copy(self.held, self.name)
        except IntegrityError:
            raise Conflict(CHANGED_MEANWHILE) from None

    def _listed(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)

    def _copy(self, source: str, target: str, where: str = "true") -> None:
        changes = ", ".join(f'"{c}" = excluded."{c}"' for c in self.columns if c != "id")
        _sql(
            f"INSERT INTO {target} ({self._listed()}) SELECT {self._listed()} FROM {source} "
            f"WHERE {where} ON CONFLICT (id) DO UPDATE SET {changes}"
        )


class Stage:
    def __init__(self) -> None:
        self.tables = {model: _Table(model) for model in _MODELS}

    def __enter__(self) -> "Stage":
        for table in self.tables.values():
            table.create()
        return self

    def __exit__(self, *_: object) -> None:
        for table in self.tables.values():
            table.drop()

    @contextmanager
    def step(self) -> Iterator[None]:
        """A transaction. It sees the boards of earlier steps, but not their entries."""
        with storage.atomic_with_files():
            last: dict[type[Model], int] = {model: _last_row(model) for model in (*_MODELS, Judge)}
            is_new = {model: f"rowid > {last[model]}" for model in _MODELS}
            shown_boards = ", ".join(map(str, Board.objects.values_list("pk", flat=True)))
            for model, table in self.tables.items():
                table.watch(last[model])
            self.tables[Board].show()
            yield
            self._note_loose_ends(last)
            held_verdicts = f"verdict_id IN (SELECT id FROM {self.tables[Verdict].held})"
            hidden = LooseEnd.objects.exclude(judge=None).values_list("judge", flat=True)
            new_judges = ", ".join(map(str, hidden))
            is_new[Board] = f"id NOT IN ({shown_boards})"
            is_new[LooseEnd] += " AND entry_id IS NOT NULL"
            is_new[Book] = "false"
            is_new[Verdict] += f" AND +book_id <= {last[Book]} AND judge_id NOT IN ({new_judges})"
            is_new[Vote] += f" AND +{held_verdicts}"
            is_new[Ruling] += f" AND (+verdict_id <= {last[Verdict]} OR +{held_verdicts})"
            for model, table in self.tables.items():
                table.hold_back(is_new[model])

    def _note_loose_ends(self, last: dict[type[Model], int]) -> None:
        book = self.tables[Book]
        had_no_file = f"SELECT id FROM {book.undo} WHERE storage_name = ''"
        files = _sql(f"SELECT storage_name FROM {book.name} WHERE id IN ({had_no_file})")
        files += Attachment.objects.filter(pk__gt=last[Attachment]).values_list(
            "storage_name", flat=True
        )
        books = Book.objects.filter(pk__gt=last[Book]).values_list("pk", flat=True)
        judges = Judge.objects.filter(pk__gt=last[Judge], kind=Judge.Kind.IMPORTED)
        LooseEnd.objects.bulk_create(
            [
                *(LooseEnd(storage_name=name) for name in files if name),
                *(LooseEnd(book_id=pk) for pk in books),
                *(LooseEnd(judge=judge) for judge in judges),
            ]
        )

    def scores(self) -> Iterator[Score]:
        fields = "id, board_id, entry_id, basis, counts, run_recalls, scale, clusters"
        return Score.objects.raw(f"SELECT {fields} FROM {self.tables[Score].held}").iterator()

    def show(self) -> None:
        """Call in the import's last transaction."""
        for table in self.tables.values():
            table.show()
