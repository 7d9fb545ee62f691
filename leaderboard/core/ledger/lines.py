"""A ledger's lines: each commits to its content, and to the line before it."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field

from judging.core.digests import digest_json
from leaderboard.core.ledger.kinds import KINDS, Content, OnBoard, Time, stamp

FORMAT = 1
NO_LINE = "0" * 64  # the first line's `previous`


def digest(purpose: str, *values: object) -> str:
    """The purpose keeps a hash that was made for one use from passing as another."""
    return digest_json([f"claimboard-ledger-{FORMAT}/{purpose}", *values])


def mark_of(nonce: str, entry: str, version: int, judge: int) -> str:
    """Once the nonce is public, this finds an entry's lines on a board, even if they are closed."""
    return digest("mark", nonce, entry, version, judge)


class Opening(BaseModel):
    """What a line commits to. Free text is only here as digests, under a salt of its own."""

    salt: str
    content: dict[str, Any]
    texts: dict[str, str] = Field(default={}, exclude_if=lambda given: not given)
    # Removing this erases the texts: nobody can test a guess, and the rest can still be checked.
    text_salt: str = Field(default="", exclude_if=lambda given: not given)

    @property
    def commitment(self) -> str:
        return digest("content", self.salt, self.content, self.texts)

    def read_as(self, kind: str) -> Content:
        if kind not in self._read:
            self._read[kind] = KINDS[kind].model_validate(self.content)
        return self._read[kind]

    @cached_property
    def _read(self) -> dict[str, Content]:
        return {}

    def has_text(self, key: str, text: str) -> bool:
        return self.texts.get(key) == _text_digest(self.text_salt, key, text)

    def without_texts(self) -> "Opening":
        return self.model_copy(update={"text_salt": ""})


class Line(BaseModel):
    """Everything but the opening is always public. Without one, the line is closed."""

    number: int
    time: Time
    kind: str
    mark: str = Field(default="", exclude_if=lambda given: not given)
    commitment: str
    previous: str
    opening: Opening | None = Field(default=None, exclude_if=lambda given: given is None)

    @property
    def hash(self) -> str:
        public = (self.number, stamp(self.time), self.kind, self.mark, self.commitment)
        return digest("line", *public, self.previous)

    @property
    def content(self) -> Content | None:
        return self.opening.read_as(self.kind) if self.opening else None

    def closed(self) -> "Line":
        return self.model_copy(update={"opening": None})

    def words(self, name: str = "") -> str:
        content = self.content
        return content.describe(name) if content else KINDS[self.kind].summary


def next_line(
    last: Line | None,
    time: datetime,
    content: Content,
    *,
    texts: Mapping[str, str] | None = None,
    nonce: str = "",
) -> Line:
    """An open line. Content that is `OnBoard` needs its entry's nonce."""
    text_salt = secrets.token_hex(16) if texts else ""
    opening = Opening(
        salt=secrets.token_hex(16),
        content=content.model_dump(mode="json"),
        texts={key: _text_digest(text_salt, key, texts[key]) for key in texts} if texts else {},
        text_salt=text_salt,
    )
    mark = ""
    if isinstance(content, OnBoard):
        if not nonce:
            raise ValueError("A line about a board needs the entry's nonce.")
        mark = mark_of(nonce, content.entry, content.version, content.judge)
    return Line(
        number=last.number + 1 if last else 1,
        time=max(time, last.time) if last else time,  # clocks differ between machines
        kind=content.kind,
        mark=mark,
        commitment=opening.commitment,
        previous=last.hash if last else NO_LINE,
        opening=opening,
    )


def _text_digest(salt: str, key: str, text: str) -> str:
    # Writing metadata to a file and reading it again can change its white space.
    return digest("text", salt, key, " ".join(text.split()))
