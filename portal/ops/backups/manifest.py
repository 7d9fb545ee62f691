from datetime import datetime
from typing import Literal

from pydantic import BaseModel

NAME = "manifest.json"


class Table(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal["claimboard-backup-1"] = "claimboard-backup-1"
    taken_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table] = {}
    # The SHA-256 of each file as it was found.
    files: dict[str, str] = {}
    # Files that were missing, or had changed, when the backup was taken.
    warnings: list[str] = []
    # Of the site's signing keys. The keys themselves are never in a backup.
    fingerprints: list[str] = []

    @property
    def summary(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows and {len(self.files):,} files"


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_member(storage_name: str) -> str:
    return f"files/{storage_name}"
