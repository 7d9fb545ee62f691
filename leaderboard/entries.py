"""Creating entries and starting their judging. Uploads and imports share this path."""

import re
import secrets
import uuid
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from judging import benchmarks, claimsets, jobs, storage
from judging.core.digests import mint_label
from judging.enqueue import wake
from judging.models import Benchmark, Book, Job
from judging.models.base import STORED
from leaderboard import canary
from leaderboard.boards import boards_for_uploads
from leaderboard.core.uploads.metadata import RUN_FIELDS, Metadata
from leaderboard.ledger import record
from leaderboard.models import Attachment, Board, Entry, Run

TEXT_FIELDS = (
    "system_name",
    "version",
    "model",
    "effort",
    "environment_mode",
    "track",
    "submitted_by",
    "contact",
    "notes",
)
# Metadata keys that the portal does not know, but whose values are names.
_NAMING_KEY = re.compile(
    r"(?:agent|affiliation|author|company|harness|institution|lab|org|organi[sz]ation|team)s?"
    r"(?:[-_ ]name)?|(?:contact[-_ ])?e-?mail|name",
    re.IGNORECASE,
)


def create_entry(
    benchmark: Benchmark, metadata: Metadata, *, run_count: int | None = None, **fields: Any
) -> Entry:
    """Create an entry with empty books. Their labels do not depend on anything uploaded."""
    entry_id = fields.pop("id", None) or uuid.uuid4()
    defaults = {
        "slug": slug_for(metadata, entry_id),
        "nonce": secrets.token_hex(16),
        "extras": dict(metadata.extras),
        "has_prompt": bool(metadata.prompt_files),
        "has_trajectories": metadata.trajectories_included,
        "total_cost": total_cost(metadata),
        **{field: getattr(metadata, field) for field in TEXT_FIELDS},
    }
    entry = Entry.objects.create(id=entry_id, benchmark=benchmark, **(defaults | fields))
    for number in range(1, (run_count or benchmark.run_count) + 1):
        add_run(entry, number, metadata)
    return entry


def slug_for(metadata: Metadata, entry_id: uuid.UUID) -> str:
    # Always add a suffix, so that a slug never shows that an unpublished entry has the same name.
    name = slugify(f"{metadata.system_name} {metadata.version}".replace(".", "-"))[:60]
    return f"{name or 'entry'}-{entry_id.hex[:8]}"


def metadata_of(entry: Entry) -> Metadata:
    """The entry's texts and its runs' figures, as they are now."""
    values = {field: getattr(entry, field) for field in TEXT_FIELDS}
    runs = list(entry.runs.all())
    for field in RUN_FIELDS:
        reported = tuple(getattr(run, field) for run in runs)
        values[field] = reported if any(each is not None for each in reported) else ()
    return Metadata(**values)


def earlier_values(entry: Entry, *keys: str) -> list[str]:
    """The texts that these metadata keys had before they were corrected."""
    changes = (change for each in entry.corrections.all() for change in each.changes)
    before = (change["before"] for change in changes if change["key"] in keys)
    return [value for value in before if value and isinstance(value, str)]


def add_run(entry: Entry, number: int, metadata: Metadata) -> None:
    label = mint_label(entry.nonce, str(entry.id), number)
    book = Book.objects.create(benchmark=entry.benchmark, label=label)
    Run.objects.create(entry=entry, number=number, book=book, **reported_for(metadata, number))


def reported_for(metadata: Metadata, number: int) -> dict[str, Any]:
    """One run's costs, tokens and time; None where the team gave none."""
    return {f: dict(enumerate(getattr(metadata, f), 1)).get(number) for f in RUN_FIELDS}


def total_cost(metadata: Metadata) -> float | None:
    costs = [cost for cost in (*metadata.model_cost, *metadata.warehouse_cost) if cost is not None]
    return round(sum(costs), 6) if costs else None


def add_attachment(
    entry: Entry,
    kind: Attachment.Kind,
    name: str,
    data: bytes | IO[bytes],
    book: Book | None = None,
) -> Attachment:
    """Store a prompt, a trajectory or a book's original. Call inside `files.atomic_with_files`."""
    attachment = Attachment(entry=entry, kind=kind, name=name, book=book)
    storage.store(attachment, f"attachments/{uuid.uuid4().hex}", data)
    attachment.save()
    return attachment


def titled_attachments(entry: Entry) -> Iterator[tuple[str, Attachment]]:
    """Each attachment with a title, such as "Prompt 2", that does not identify the submitter."""
    numbers: Counter[str] = Counter()
    for attachment in entry.attachments.all():
        numbers[attachment.kind] += 1
        yield f"{attachment.kind.title()} {numbers[attachment.kind]}", attachment


def declared_names(entry: Entry) -> list[str]:
    """The names that would tell a reviewer who submitted the entry, for `Mask`."""
    names = [
        *([entry.team.name, *entry.team.former_names] if entry.team else []),
        entry.system_name,
        entry.registration.system_name if entry.registration else "",
        entry.model,
        entry.submitted_by,
        entry.contact,
        *earlier_values(entry, "system_name", "model", "submitted_by", "contact"),
        *(run.file_name for run in entry.runs.all()),
        *(attachment.name for attachment in entry.attachments.all()),
    ]
    for key, value in entry.extras.items():
        if _NAMING_KEY.fullmatch(key):
            names += value if isinstance(value, list) else [value]
    return [name for name in names if name and isinstance(name, str)]


def entered_books() -> QuerySet[Book]:
    """The stored books of uploaded and imported entries. Scratch books are left out."""
    return Book.objects.stored().filter(run__isnull=False)


def has_books(entry: Entry) -> bool:
    return all(book.is_stored for book in entry.books)


def jobs_of(entry: Entry) -> QuerySet[Job]:
    """The entry's own jobs, without the local jobs in which `calibrate` judges some cells."""
    return Job.objects.filter(books__run__entry=entry, is_local=False).distinct()


def job_on(entry: Entry, board: Board) -> Job | None:
    """The latest job that judges the entry for this board."""
    # Filter in Python, because SQLite would otherwise scan all of the claim set's jobs.
    own = jobs_of(entry).order_by("-pk")
    wanted = (board.judge_id, board.claim_set_id)
    return next((job for job in own if (job.board_judge_id, job.claim_set_id) == wanted), None)


def start_judging(
    entry: Entry,
    board: Board,
    *,
    approved: bool = False,
    priority: Job.Priority = Job.Priority.SUBMISSION,
) -> Job:
    """Open a job that judges the entry for this board, unless there is one already."""
    job = job_on(entry, board)
    if job is not None and job.state != Job.State.CANCELLED:
        return job
    return jobs.open_job(
        board.claim_set,
        board.runner,
        entry.books,
        approved=approved,
        priority=priority,
        continues=board.judge,
    )


def start_processing(entry: Entry) -> None:
    """Queue the checks and the judging of an upload whose files are attached."""
    benchmarks.lock(entry.benchmark)
    record.upload(entry)
    canary.withhold_until_searched(entry)
    for board in boards_for_uploads(claimsets.require_current(entry.benchmark)):
        start_judging(entry, board)
    start_checks(entry)


def start_checks(entry: Entry) -> None:
    """Call under the benchmark's lock. Graded results are checked only for the canary."""
    is_due = entry.benchmark.has_books or bool(canary.current(entry.benchmark))
    entry.checked_at = None if is_due else timezone.now()
    entry.save(update_fields=["checked_at"])
    if is_due:
        wake("leaderboard.tasks.screen", str(entry.pk))


def judgeable(benchmark: Benchmark) -> QuerySet[Entry]:
    """The received and published entries whose books are all stored on this site."""
    absent = benchmark.books.exclude(STORED)
    return benchmark.entries.filter(state__in=Entry.LIVE).exclude(runs__book__in=absent)
