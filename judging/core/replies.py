"""One judge's answer for one cell, in the shape that every judge gives and every vote stores."""

from typing import Literal

from pydantic import BaseModel

from judging.core.verdicts import Outcome


class Finding(BaseModel):
    quotes: list[str]
    found: bool


class Reply(BaseModel):
    points: list[Finding]
    forbidden: list[Finding]
    justification: str
    book_evidence: Literal["specific", "weak", "none"]
    verdict: Outcome
