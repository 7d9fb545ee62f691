"""Making, correcting and deleting an experiment. Nothing here is logged: staff read the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from judging.core.digests import digest_bytes, digest_json
from judging.core.errors import InputError
from judging.core.formats.text import MEGABYTE
from judging.enqueue import wake
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.uploads import pages
from leaderboard.core.uploads.corrections import CORRECTABLE, changes_to
from leaderboard.core.uploads.metadata import Metadata
from leaderboard.core.uploads.runs import (
    are_numbered_in_full,
    choose_books,
    possible_books,
    uploaded_role_of,
)
from leaderboard.models import Role, Team
from leaderboard.models.experiments import Experiment, ExperimentBook, ExperimentResult
from portal.accounts.models import User
from portal.submissions.create import RETRY_WINDOW, Order, choose_team, digest_of, locked_team
from portal.submissions.experiments import limits, private_metadata
from portal.submissions.experiments.reported_votes import read_votes
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.form_overrides import amend, is_about_metadata, require_system_name
from portal.submissions.upload.parse import UPLOAD_LIMITS, Upload, survey
from portal.submissions.upload.unpack import NamedFile, gather


@dataclass(frozen=True)
class Prepared:
    """An upload that has been read and checked, but not stored."""

    upload: Upload
    books: list[ExperimentBook]
    reported: ExperimentResult | None

    @property
    def size(self) -> int:
        return sum(book.size for book in self.books) + (self.reported.size if self.reported else 0)


def prepare(benchmark: Benchmark, order: Order, votes: NamedFile | None) -> Prepared:
    limits.require_open(benchmark)
    typed = dict(order.typed)
    files_are = str(typed.pop("files_are", "")).strip().lower()
    upload = amend(_read(order.files, files_are), typed, benchmark, "")
    require_system_name(upload)
    private_metadata.checked(upload.metadata.extras)
    # Nobody reviews an experiment, so the warnings about blind review do not apply.
    warnings = [warning for warning in upload.warnings if not is_about_metadata(warning)]
    if upload.prompts or upload.trajectories:
        warnings.append(
            "An experiment keeps only its books, so prompts and trajectories are left out."
        )
    books = [
        ExperimentBook(
            number=book.run,
            file_name=book.path,
            text=book.text,
            sha256=digest_bytes(book.text.encode()),
            size=len(book.text.encode()),
        )
        for book in upload.books
    ]
    reported = read_votes(votes, benchmark, books) if votes else None
    return Prepared(
        replace(upload, warnings=warnings, prompts=[], trajectories=[]), books, reported
    )


def _read(sent: Sequence[NamedFile] | FileList, files_are: str) -> Upload:
    """As a submission is read, but with one run for each book that was sent."""
    with SpooledTemporaryFile(8 * MEGABYTE) as spool:
        warnings: list[str] = []
        if not isinstance(sent, FileList):
            parts, warnings = gather(sent, spool, UPLOAD_LIMITS)
            sent = FileList(parts)
        count = _run_count([part.path for part in sent.parts], files_are)
        reading = survey(sent, count, warnings, files_are=files_are)
        if reading.upload is None:
            # The metadata may have named some of the files as prompts.
            others = [path for path, role in reading.roles.items() if role != "prompt"]
            if (fewer := _run_count(others, files_are)) != count:
                reading = survey(sent, fewer, warnings, files_are=files_are)
        if reading.upload is None:
            raise InputError(reading.problems)
        return reading.upload


def _run_count(paths: list[str], files_are: str) -> int:
    if files_are == pages.PAGES:
        count = len(pages.by_run(list(filter(pages.is_page, paths))).keys() - {None})
    else:
        books = possible_books({path: uploaded_role_of(path) for path in paths}, 1)
        count = len(books if are_numbered_in_full(books, len(books)) else choose_books(books))
    if count > limits.MOST_BOOKS:
        cause = f"An experiment can have {limits.MOST_BOOKS} books, and this has {count:,}."
        raise InputError(f"{cause} Split it into several.")
    return max(count, 1)


def create(
    benchmark: Benchmark, user: User, order: Order, votes: NamedFile | None = None
) -> Experiment:
    """Repeating the request within an hour returns the same experiment."""
    team_name = choose_team(user, order.team_name).name
    digest = digest_json([digest_of(order), digest_of(Order([votes] if votes else []))])
    prepared = prepare(benchmark, order, votes)
    with transaction.atomic():
        team = locked_team(user, team_name)
        own = Experiment.objects.filter(benchmark=benchmark, team=team, request_digest=digest)
        recent = own.filter(created_at__gt=timezone.now() - RETRY_WINDOW)
        if earlier := recent.filter(preview_failed=False).first():
            return earlier
        limits.usage_of(team, benchmark).require_room(experiments=1, size=prepared.size)
        experiment = Experiment.objects.create(
            benchmark=benchmark,
            team=team,
            metadata=_stored(prepared.upload.metadata),
            extras=prepared.upload.metadata.extras,
            warnings=prepared.upload.warnings,
            request_digest=digest,
        )
        experiment.books.add(*prepared.books, bulk=False)
        if prepared.reported:
            experiment.results.add(prepared.reported, bulk=False)
        wake("portal.submissions.tasks.preview_experiments")
    return experiment


def _stored(metadata: Metadata) -> dict[str, Any]:
    return {key: getattr(metadata, key) for key in CORRECTABLE}


def metadata_of(experiment: Experiment) -> Metadata:
    stored: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in experiment.metadata.items()
    }
    return Metadata(**stored)


def lock(experiment: Experiment) -> Experiment:
    """As it is now. The team's lock also guards its limits."""
    Team.objects.select_for_update(no_key=True).filter(pk=experiment.team_id).first()
    if fresh := Experiment.objects.select_for_update().filter(pk=experiment.pk).first():
        return fresh
    raise Http404("This experiment has just been deleted.")


@transaction.atomic
def correct(experiment: Experiment, typed: Mapping[str, object]) -> None:
    """It was never public, so the earlier values are not kept."""
    experiment = lock(experiment)
    private_metadata.change(experiment.entry, typed)
    known = {key: value for key, value in typed.items() if key not in private_metadata.KEYS}
    metadata, _ = changes_to(metadata_of(experiment), known, experiment.books.count())
    experiment.metadata = _stored(metadata)
    experiment.save(update_fields=["metadata"])


def attach_votes(experiment: Experiment, votes: NamedFile | None) -> None:
    """They replace any that it has. If they are refused, the earlier ones stay."""
    if votes is None:
        raise InputError("Choose the file with the output of `claimboard score --json`.")
    result = read_votes(votes, experiment.benchmark, list(experiment.books.all()))
    with transaction.atomic():
        result.experiment = lock(experiment)
        remove_votes(experiment)
        usage = limits.usage_of(experiment.team, experiment.benchmark)
        usage.require_room(experiments=0, size=result.size)
        result.save()


def remove_votes(experiment: Experiment) -> None:
    experiment.results.filter(judge=None).delete()


@transaction.atomic
def delete(experiment: Experiment) -> None:
    lock(experiment).delete()


def hidden_from_their_team(viewer: Viewer) -> QuerySet[Experiment]:
    """Those that no member can read. They can still be counted and deleted."""
    admitted = Role.objects.filter(
        Q(benchmark=OuterRef("benchmark")) | Q(benchmark=None),
        user__is_active=True,
        user__memberships__team=OuterRef("team"),
    )
    is_sealed = Q(benchmark__visibility=Benchmark.Visibility.SEALED)
    is_shut_out = Q(benchmark__visibility=Benchmark.Visibility.PRIVATE) & ~Exists(admitted)
    return Experiment.objects.filter(is_sealed | is_shut_out, team__in=viewer.team_ids)
