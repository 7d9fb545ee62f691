"""Making a submission. The submit page, the API and `claimboard submit` all call this module."""

import hashlib
import io
import secrets
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from tempfile import SpooledTemporaryFile

from django.db.models import Q
from django.utils import timezone

from judging import audit, books, storage
from judging.core.digests import digest_json
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import MEGABYTE
from judging.models import Benchmark
from leaderboard import entries
from leaderboard.access import roles_on
from leaderboard.models import Attachment, Entry, Registration, Role, Team
from portal.accounts import teams
from portal.accounts.models import User
from portal.submissions import quotas, results
from portal.submissions.models import Receipt
from portal.submissions.registrations import filling
from portal.submissions.upload import result_files
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.form_overrides import amend, require_system_name
from portal.submissions.upload.parse import Upload, read_upload
from portal.submissions.upload.parse_results import Choices
from portal.submissions.upload.unpack import NamedFile, Part

# Within this time, an identical request counts as a retry and not as a new submission.
RETRY_WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class Order:
    """The files and fields that a person submits."""

    files: Sequence[NamedFile] | FileList
    # Metadata fields; each one given replaces the metadata file's.
    typed: Mapping[str, object] = field(default_factory=dict)
    # One of the person's teams, a name for their first team, or "" if they have only one.
    team_name: str = ""
    keep_private: bool = False
    choices: Choices = field(default_factory=Choices)
    registration: str = ""  # the id of the one that it fills


@contextmanager
def read(benchmark: Benchmark, order: Order) -> Iterator[Upload]:
    """The order's books or results, or else an `InputError`. Use its parts inside the block."""
    if benchmark.has_books:
        with read_upload(order.files, benchmark.run_count, order.choices.files_are) as upload:
            yield upload
        return
    quotas.require_uploads(benchmark)
    with SpooledTemporaryFile(8 * MEGABYTE) as spool:
        if isinstance(order.files, FileList):
            files = order.files
        else:
            files = FileList()
            if refused := result_files.add(files, order.files, spool):
                raise InputError(refused)
        reading = results.survey(benchmark, files, order.choices)
        if reading.upload is None:
            raise InputError(reading.problems)
        yield replace(reading.upload, warnings=files.notes + reading.upload.warnings)


def submit(
    benchmark: Benchmark, user: User, order: Order, *, entry_id: uuid.UUID | None = None
) -> Entry:
    """Store the upload and queue its judging, or refuse with nothing stored or counted."""
    quotas.require_uploads(benchmark)
    registration, team = registration_and_team(benchmark, user, order)
    # The labels are computed from these two values, so choose them before any file is read.
    entry_id, nonce = entry_id or uuid.uuid4(), secrets.token_hex(16)
    team_name = team.name
    request_digest = digest_of(order)
    with read(benchmark, order) as sent:
        upload = amend(sent, order.typed, benchmark, team_name, registration)
        require_system_name(upload)
        with storage.atomic_with_files():
            team = locked_team(user, team_name)
            if earlier := _made_before(benchmark, team, entry_id, request_digest):
                return earlier
            if registration:
                registration.refresh_from_db()  # it is only filled or abandoned under this lock
                entry_id, nonce = registration.pk, registration.nonce
            quotas.require_open(benchmark)
            filling.require_fillable(benchmark, team, registration)
            quotas.require_slot(team, benchmark)
            quotas.require_storage(team, stored_size(upload))
            warnings = filling.warnings(benchmark, team, registration, upload.metadata.system_name)
            entry = entries.create_entry(
                benchmark,
                upload.metadata,
                run_count=upload.run_count,
                id=entry_id,
                nonce=nonce,
                registration=registration,
                team=team,
                uploader=user,
                team_emails=list(team.memberships.values_list("user__email", flat=True)),
                keep_private=order.keep_private,
                by_maintainers=_is_maintainers_team(team, benchmark),
                is_self_reported=upload.graded is not None,
                warnings=upload.warnings + warnings,
                understood=upload.summary,
            )
            Receipt.objects.create(entry=entry, request_digest=request_digest)
            store_files(entry, upload)
            entries.start_processing(entry)
            # The run count can change until an entry exists. By now the benchmark is locked.
            same = Benchmark.objects.filter(pk=benchmark.pk, run_count=benchmark.run_count)
            if benchmark.has_books and not same.exists():
                raise Conflict("The number of runs has just changed. Check it and submit again.")
            audit.record("entry.received", entry, benchmark=benchmark, actor=user)
            if upload.graded:
                results.score(entry, upload.graded)
                entry.refresh_from_db()  # it may be published already
    return entry


def registration_and_team(
    benchmark: Benchmark, user: User, order: Order
) -> tuple[Registration | None, Team]:
    """An order that names a registration need not name its team."""
    registration = filling.named(benchmark, user, order.registration)
    registered_by = registration.team.name if registration and registration.team else ""
    return registration, choose_team(user, order.team_name or registered_by)


def choose_team(user: User, name: str) -> Team:
    """The team that submits. A person with no team gets a new one, which is not yet saved."""
    own = list(teams.teams_of(user))
    if not own:
        if not name.strip():
            raise InputError("You have no team yet. Enter a name to create one.", place="team")
        return Team(name=teams.clean_name(name))
    wanted = " ".join(name.split()).lower()
    matching = [team for team in own if wanted in ("", team.name.lower())]
    if len(matching) != 1:
        choices = ", ".join(team.name for team in own)
        raise InputError(f"Choose which of your teams submits: {choices}.", place="team")
    return matching[0]


def locked_team(user: User, name: str) -> Team:
    """Each team has its own quota, so lock only this team while its files are stored.

    The person is locked first, so that a double click cannot create their team twice.
    """
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    team = choose_team(user, name)
    if team.pk is None:
        return teams.create_team(team.name, user)
    return Team.objects.select_for_update(no_key=True).get(pk=team.pk)


def _is_maintainers_team(team: Team, benchmark: Benchmark) -> bool:
    """Only the founder counts, so that a team gains nothing when a maintainer joins it."""
    maintainers = roles_on(benchmark).filter(level=Role.Level.MAINTAINER, user__is_active=True)
    return maintainers.filter(user__founded_teams=team, user__memberships__team=team).exists()


def stored_size(upload: Upload) -> int:
    attached = sum(part.size for part in (*upload.prompts, *upload.trajectories, *upload.results))
    attached += sum(part.size for book in upload.books for part in book.sources)
    return attached + sum(len(book.data) for book in upload.books)


def digest_of(order: Order) -> str:
    if isinstance(order.files, FileList):
        parts, roles = order.files.parts, order.files.roles
    else:
        parts, roles = [Part(name, f.seek(0, io.SEEK_END), f) for name, f in order.files], {}
    hashes = []
    for part in parts:
        digest = hashlib.sha256(roles.get(part.path, "").encode())
        for chunk in part.chunks():
            digest.update(chunk)
        hashes.append((part.path, digest.hexdigest()))
    choices = [asdict(order.choices)] if order.choices != Choices() else []
    more = [*choices, *filter(None, [order.registration])]
    return digest_json([sorted(hashes), dict(order.typed), order.keep_private, *more])


def _made_before(
    benchmark: Benchmark, team: Team, entry_id: uuid.UUID, request_digest: str
) -> Entry | None:
    retried = Q(
        team=team,
        receipt__request_digest=request_digest,
        state__in=Entry.LIVE,
        created_at__gt=timezone.now() - RETRY_WINDOW,
    )
    return benchmark.entries.filter(Q(pk=entry_id) | retried).first()


def store_files(entry: Entry, upload: Upload) -> None:
    runs = entry.runs.select_related("book") if upload.books else []
    for run, book in zip(runs, upload.books, strict=True):
        books.attach(run.book, book.data, book.text)
        run.file_name = book.path
        run.save(update_fields=["file_name"])
        if book.sources:
            entries.add_attachment(entry, Attachment.Kind.ORIGINAL, *book.original(), run.book)
    kept = {Attachment.Kind.PROMPT: upload.prompts, Attachment.Kind.TRAJECTORY: upload.trajectories}
    for kind, parts in kept.items():
        for part in parts:
            entries.add_attachment(entry, kind, part.path, part.open())
    results.keep_files(entry, upload.results)
