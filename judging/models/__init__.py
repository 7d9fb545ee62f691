from judging.models import calibration, statements, study
from judging.models.answering import AnsweringModel
from judging.models.audit import AuditEvent
from judging.models.base import StoredFile
from judging.models.benchmarks import Benchmark, Claim, ClaimSet, FormerSlug, ListedClaim
from judging.models.books import Book
from judging.models.jobs import Job
from judging.models.judges import Judge, ProviderHealth
from judging.models.spend import Attempt, MonthlySpend, SiteCeiling, Trial
from judging.models.verdicts import FINAL_VALUE, PENDING, UNANSWERED, Ruling, Verdict, Vote

__all__ = [
    "FINAL_VALUE",
    "PENDING",
    "UNANSWERED",
    "AnsweringModel",
    "Attempt",
    "AuditEvent",
    "Benchmark",
    "Book",
    "Claim",
    "ClaimSet",
    "FormerSlug",
    "Job",
    "Judge",
    "ListedClaim",
    "MonthlySpend",
    "ProviderHealth",
    "Ruling",
    "SiteCeiling",
    "StoredFile",
    "Trial",
    "Verdict",
    "Vote",
    "calibration",
    "statements",
    "study",
]
