from judging.models import calibration, spend
from judging.models.audit import AuditEvent
from judging.models.base import StoredFile
from judging.models.benchmarks import Benchmark, Claim, ClaimSet, ListedClaim
from judging.models.books import Book
from judging.models.jobs import Job
from judging.models.judges import Judge
from judging.models.verdicts import PENDING, Ruling, Verdict, Vote

__all__ = [
    "PENDING",
    "AuditEvent",
    "Benchmark",
    "Book",
    "Claim",
    "ClaimSet",
    "Job",
    "Judge",
    "ListedClaim",
    "Ruling",
    "StoredFile",
    "Verdict",
    "Vote",
    "calibration",
    "spend",
]
