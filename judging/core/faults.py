"""Naming the faults of a disk or database that are nobody's input, such as a full disk."""

import errno
import sqlite3
from collections.abc import Iterator

FULL = "The disk is full"
READ_ONLY = "The disk or folder is read-only"
BUSY = "The database is busy with another long change, such as an import"

_BY_ERRNO: dict[int | None, str] = {
    errno.ENOSPC: FULL,
    errno.EDQUOT: FULL,
    errno.EROFS: READ_ONLY,
    errno.EACCES: "The folder or file is read-only, or belongs to another user",
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_READONLY: "The database file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "The database's folder is missing, read-only or full",
    sqlite3.SQLITE_IOERR: "The database's disk is full or failing",
}
_BY_POSTGRESQL_CODE = {
    "53100": "The database server's disk is full",
    "53300": "The database server has too many connections",
    "25006": "The database server is read-only",
}


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap the first error in their own, and a failed rollback can add another."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


def name_fault(error: BaseException | None) -> str:
    """A sentence without its full stop, or "" if this is no such fault. It contains no path."""
    return next(filter(None, map(_name, causes(error))), "")


def _name(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno)
    if code := getattr(error, "sqlite_errorcode", 0):
        return _BY_SQLITE_CODE.get(code & 0xFF)  # the higher bits only add detail
    return _BY_POSTGRESQL_CODE.get(getattr(error, "sqlstate", ""))
