"""Adding a definition and its entries to a benchmark, whatever they were read from."""

import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from judging import audit, benchmarks, claimsets, sources, storage
from judging.core.checks.canary import check_canary
from judging.core.errors import Conflict, InputError, Problem, collecting
from judging.core.humanize import listed
from judging.core.redacting import holds_canary, redacted
from judging.enqueue import wake
from judging.models import Benchmark, ClaimSet, Job, Judge, Verdict, Vote
from leaderboard import boards
from leaderboard.core.export_format.additions import ClaimSetNote
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH
from leaderboard.importing import corrections, loose_ends, records, registrations, versions, votes
from leaderboard.importing import entries as imported
from leaderboard.importing.inserting import refresh_statistics
from leaderboard.importing.staging import CHANGED_MEANWHILE, Stage
from leaderboard.importing.steps import in_steps, is_one_writer, only_import
from leaderboard.ledger import facts, record
from leaderboard.models import Board, Entry, LooseEnd
from leaderboard.scores import measuring, standings
from leaderboard.scores.rescore import rescore
from leaderboard.workflow.publish import advance

_STATISTICS_AFTER = (8, 64, 512, 4096)  # entries
_SCORING = ("pass_mark", "has_pass_mark", "max_score", "cluster_by", "scorer")


@dataclass
class Imported:
    """What an import did."""

    benchmark: Benchmark
    is_new: bool
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    records: int = 0
    job_ids: list[int] = field(default_factory=list)  # of the offline judge
    paid_jobs: Counter[tuple[str, str]] = field(default_factory=Counter)  # by judge and state
    warnings: list[str] = field(default_factory=list)
    # Published figures that do not match the votes, and how many files were compared.
    differences: list[Problem] = field(default_factory=list)
    verified_files: int = 0
    claim_set: ClaimSet | None = None  # the version that the entries were added to
    is_erratum: bool = False  # whether the import released that version, with verdicts carried over
    credited: list[str] = field(default_factory=list)  # settings filled from the repository's files
    ratings: str = ""  # what became of the checkout's ratings
    replaced: list[str] = field(default_factory=list)  # entries whose results were corrected


def check_slug(slug: str) -> None:
    try:
        Benchmark._meta.get_field("slug").clean(slug, None)
    except ValidationError:
        cause = "A slug must be 1 to 80 letters, digits, hyphens or underscores, like my-benchmark."
        raise InputError(cause, place="--slug") from None


def import_entries(
    slug: str,
    definition: Definition,
    folders: Iterable[EntryFolder],
    *,
    run_count: int,
    version: ClaimSetNote | None = None,
    carry_over: str = "",
    credits: dict[str, str] | None = None,
    correct: Callable[[ClaimSet], Collection[uuid.UUID]] | None = None,
    actor: audit.Actor = None,
    **new_fields: Any,
) -> Imported:
    """All or nothing. `version` comes with an export; `new_fields` set up a new benchmark.

    `carry_over` is the erratum for changed evidence. `credits` fill settings that are empty.
    `correct` runs first, in the same transaction, and returns the ids of the entries it changed.
    """
    if len(new_fields.get("name", "")) > MAX_NAME_LENGTH:
        raise InputError(f"A name may have at most {MAX_NAME_LENGTH} characters.", place="--name")
    given = definition.settings.model_dump(exclude_none=True, exclude={"kind", "runs", "strata"})
    given |= new_fields
    with only_import():
        loose_ends.discard_unpublished()  # of an import that was killed
        try:
            # PostgreSQL lets others write meanwhile, so there the import is one transaction.
            # So it is with an erratum or a correction, which must not stay if the import fails.
            in_one = carry_over or correct or not is_one_writer()
            with storage.atomic_with_files() if in_one else nullcontext():
                started = timezone.now()
                claim_set = _claim_set_for(slug, definition, given, run_count, version, carry_over)
                corrected = correct(claim_set) if correct else ()
                importer = _Importer(slug, claim_set, run_count, from_export=version is not None)
                importer.corrected, importer.actor = corrected, actor
                importer.credits = {k: v for k, v in (credits or {}).items() if not given.get(k)}
                if claim_set.released_at:
                    importer.report.is_erratum = claim_set.released_at >= started
                    importer.report.warnings += _left_as_they_are(claim_set, definition, given)
                importer.take_all(folders)
                loose_ends.follow_up(importer.note_job)
        except Exception:
            with suppress(Exception):  # the first fault is the one to report
                loose_ends.discard_unpublished()
            raise
    return importer.report


@transaction.atomic
def _claim_set_for(
    slug: str,
    definition: Definition,
    given: dict[str, Any],
    run_count: int,
    version: ClaimSetNote | None,
    erratum: str,
) -> ClaimSet:
    """The version to add entries to. A new benchmark gets its slug and its release at the end."""
    if benchmark := Benchmark.objects.named(slug).first():
        benchmarks.lock(benchmark)
        benchmark.refresh_from_db()
        _require_no_wider(benchmark, given.get("visibility"))
        _require_same_kind(benchmark, definition, run_count)
        if definition.is_tasks and claimsets.current(benchmark) is None:
            return _first_tasks(benchmark, definition, given)
        # An export of claims without their sources has neither their order nor their types.
        if version is None or version.source_digest:
            sources.fill(benchmark, definition.claims)
        found = versions.matching(versions.released(benchmark), definition)
        return found or versions.release_new_evidence(benchmark, definition, erratum)
    _require_secrecy(definition, given)
    defaults = {"name": slug, "kind": definition.settings.kind, "run_count": run_count}
    benchmark = Benchmark.objects.create(slug=f"importing-{uuid.uuid4().hex}", **defaults | given)
    LooseEnd.objects.create(benchmark=benchmark)
    return claimsets.draft(
        benchmark,
        definition.claims,
        strata=definition.strata,
        estate=definition.estate,
        erratum=version.erratum if version else "",
        version=version.version if version else None,
    )


def _first_tasks(benchmark: Benchmark, definition: Definition, given: dict[str, Any]) -> ClaimSet:
    """For a task board that was started in the browser. It keeps its name and its visibility."""
    scoring = {key: given[key] for key in _SCORING if key in given}
    for key, value in scoring.items():
        setattr(benchmark, key, value)
    benchmark.save(update_fields=scoring)
    return claimsets.draft(benchmark, definition.claims, strata=definition.strata)


def _require_secrecy(definition: Definition, settings: dict[str, Any]) -> None:
    """Claims and settings are shown and exported, so they must not contain the canary."""
    secret = settings.get("canary", "")
    if secret:
        check_canary(secret)
    shown = {key: value for key, value in settings.items() if key != "canary"}
    shown |= {f"claim {claim.spec.code}": claim for claim in definition.claims}
    shown["estate index"] = definition.estate
    cause = "The canary appears in this text, which pages show. Move the canary to a # comment."
    if places := [place for place, value in shown.items() if holds_canary(value, secret)]:
        raise InputError(Problem(cause, place=place) for place in places)


def _require_no_wider(benchmark: Benchmark, wanted: str | None) -> None:
    """Entries are published at once, so a mistake here could not be taken back."""
    if wanted not in (None, Benchmark.Visibility.PUBLIC, benchmark.visibility):
        raise InputError(
            f"This import is meant to be {wanted}, but {benchmark.slug} is {benchmark.visibility}. "
            f"Change its visibility on the site first, or add --visibility {benchmark.visibility}."
        )


def _require_same_kind(benchmark: Benchmark, definition: Definition, run_count: int) -> None:
    elsewhere = "Import it under another slug."
    if benchmark.kind != definition.settings.kind:
        cause = f"{benchmark.slug} is a benchmark of {benchmark.kind}. {elsewhere}"
        raise InputError(cause, place="--slug")
    if run_count != benchmark.run_count and not definition.is_tasks:
        cause = f"{benchmark.slug} needs {benchmark.run_count} runs, not {run_count}. {elsewhere}"
        raise InputError(cause, place="--slug")


def _left_as_they_are(
    claim_set: ClaimSet, definition: Definition, given: dict[str, Any]
) -> list[str]:
    """Importing again never undoes what maintainers have set since, such as sealing."""
    differs = {key: value != getattr(claim_set.benchmark, key) for key, value in given.items()}
    differs["tags"] = claim_set.tags != definition.tags
    if codes := sources.differing(claim_set, definition.claims):
        differs[f"other keys in the claim files ({listed(codes)})"] = True
    differs["strata"] = claim_set.strata != definition.strata
    differs["estate index"] = bool(definition.estate) and claim_set.estate != definition.estate
    differing = [name for name in differs if differs[name]]
    if not differing:
        return []
    return [f"These settings differ from the site's and were not imported: {', '.join(differing)}."]


class _Importer:
    def __init__(
        self, slug: str, claim_set: ClaimSet, run_count: int, *, from_export: bool
    ) -> None:
        self.slug, self.claim_set, self.run_count = slug, claim_set, run_count
        self.benchmark = claim_set.benchmark
        self.report = Imported(self.benchmark, is_new=claim_set.released_at is None)
        self.report.claim_set = claim_set
        self.from_export = from_export
        self.credits: dict[str, str] = {}
        self.corrected: Collection[uuid.UUID] = ()
        self.actor: audit.Actor = None
        self.known_boards: dict[Judge, list[Board]] = {}
        self.rescored: set[Board] = set()
        self.new_ids: set[uuid.UUID] = set()
        self.ranker = standings.Ranker()
        self.for_ledger: list[facts.EntryFacts] = []
        self.with_new_metadata: set[uuid.UUID] = set()

    def take_all(self, folders: Iterable[EntryFolder]) -> None:
        problems: list[Problem] = []

        def take(numbered: tuple[int, EntryFolder]) -> None:
            with collecting(problems), record.paused():
                self.take(numbered[1])
            if numbered[0] in _STATISTICS_AFTER:
                refresh_statistics(Vote, Verdict)

        with Stage() if is_one_writer() else nullcontext() as stage:
            in_steps(enumerate(folders, 1), take, stage.step if stage else nullcontext)
            if problems:
                raise InputError(problems)
            if stage:
                self.ranker.prepare(stage.scores())
            with transaction.atomic():
                self.require_same_benchmark()
                if stage:
                    stage.show()
                self.publish()

    def require_same_benchmark(self) -> None:
        """It must be as it was when the import was checked."""
        fields = ("slug", "visibility", "canary", "run_count", *measuring.SETTINGS)
        same = Benchmark.objects.filter(**{name: getattr(self.benchmark, name) for name in fields})
        others = Benchmark.objects.exclude(pk=self.benchmark.pk)
        if not same.filter(pk=self.benchmark.pk).exists() or others.named(self.slug).exists():
            raise Conflict(CHANGED_MEANWHILE)

    def publish(self) -> None:
        LooseEnd.objects.filter(entry=None).delete()
        if self.report.is_new:
            self.benchmark.slug = self.slug
        self.benchmark.run_count = max(self.benchmark.run_count, self.run_count)
        self.benchmark.save(update_fields=["slug", "run_count"])
        self.fill_credits()
        if self.report.is_new:
            claimsets.release(self.claim_set, actor=self.actor)
        record.imported(self.benchmark, self.for_ledger, self.with_new_metadata)
        loose_ends.judging_boards(self.benchmark)  # makes the preview's board
        for board in self.rescored:
            standings.rerank(board, self.ranker)
        report = self.report
        if report.is_new or report.added or report.updated or report.credited:
            advance(self.benchmark)
            benchmarks.touch(self.benchmark)
            audit.record(
                "benchmark.imported",
                self.benchmark,
                benchmark=self.benchmark,
                actor=self.actor,
                added=report.added,
                updated=report.updated,
                records=report.records,
            )
            wake("leaderboard.tasks.sweep")

    def fill_credits(self) -> None:
        """The stored row is tested, since a maintainer may have set one during the import."""
        for key, value in self.credits.items():
            unset = self.slug if key == "name" else ""
            row = Benchmark.objects.filter(pk=self.benchmark.pk, **{key: unset})
            is_usable = value != unset and not holds_canary(value, self.benchmark.canary)
            if is_usable and row.update(**{key: value}):
                setattr(self.benchmark, key, value)
                self.report.credited.append(key)

    def take(self, folder: EntryFolder) -> None:
        folder.metadata = redacted(folder.metadata, self.benchmark.canary)
        known = imported.find_entry(self.benchmark, folder)
        entry = known or imported.create_published(self.benchmark, folder, self.new_ids)
        self.report.warnings += corrections.keep_corrected(entry, folder) if known else []
        changed = known is not None and imported.update(entry, folder)
        changed |= corrections.store_exported(entry, folder)
        if known and changed:
            self.with_new_metadata.add(entry.pk)
        changed |= registrations.store_exported(entry, folder, is_new=known is None)
        has_new_files = imported.store_files(entry, folder, search=False)
        scored: list[Board] = []
        changed |= self.store_records(entry, folder, scored) or has_new_files
        if changed or known is None:
            shown = [b for b in scored if b.claim_set == self.claim_set or b.claim_set.released_at]
            self.for_ledger.append(facts.of_entry(entry, shown))
        if has_new_files or all(folder.books):
            LooseEnd.objects.create(entry=entry)
        if known is None:
            self.new_ids.add(entry.pk)
            self.report.added += 1
        elif changed or entry.pk in self.corrected:
            self.report.updated += 1
        else:
            self.report.unchanged += 1

    def store_records(self, entry: Entry, folder: EntryFolder, scored: list[Board]) -> bool:
        """Adds to `scored` the boards where the entry got a new score."""
        before = self.report.records
        for judging in folder.judgings:
            is_ours = self.from_export or votes.were_cast_here(entry, self.claim_set, judging)
            judge = records.judge_for(judging, from_export=is_ours)
            board, *other_versions = self.boards_of(judge)
            if votes.store_results(entry, board, judging) or not boards.score_of(entry, board):
                records.note_judged_on(board, judging.judged_on)
                self.report.records += 1
                # Versions share the cells of unchanged claims, and so their rulings.
                for each in (board, *other_versions):
                    if rescore(entry, each, rank=False):
                        self.rescored.add(each)
                        scored.append(each)
        return self.report.records > before

    def boards_of(self, judge: Judge) -> list[Board]:
        """The judge's board for the imported version, then those for other versions."""
        if judge not in self.known_boards:
            board = boards.ensure_board(self.claim_set, judge)
            others = judge.boards.filter(claim_set__benchmark=self.benchmark).exclude(pk=board.pk)
            self.known_boards[judge] = [board, *others.filter(claim_set__discarded_at=None)]
        return self.known_boards[judge]

    def note_job(self, job: Job, judge: Judge) -> None:
        if judge.is_paid:
            self.report.paid_jobs[judge.name, job.state] += 1
        else:
            self.report.job_ids.append(job.pk)
