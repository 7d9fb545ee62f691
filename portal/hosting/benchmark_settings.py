"""Creating a benchmark and changing its settings."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from judging import audit, benchmarks, claimsets
from judging.core.checks.canary import check_canary
from judging.core.errors import InputError, Problem
from judging.core.redacting import holds_canary
from judging.judges import offline_judge
from judging.models import Benchmark, FormerSlug
from leaderboard import canary
from leaderboard.access import Viewer
from leaderboard.boards import ensure_board, has_preview
from leaderboard.models import Entry
from leaderboard.scores import measuring
from leaderboard.workflow import switch_judge
from leaderboard.workflow.publish import advance
from portal.hosting import selfcheck
from portal.hosting.in_house import preset
from portal.hosting.task_boards import regrading

_PUBLIC_TEXTS = (
    *("name", "slug", "description", "brief", "links", "licence", "citation"),
    "strata_descriptions",
)
_OPENNESS = ("private", "sealed", "public")
# Reviewers read the audit log, so it records that these fields changed, but not their values.
_UNLOGGED = ("canary", "description", "brief", "links", "citation", "strata_descriptions")


def create_benchmark(by: Viewer, name: str, *, slug: str = "", **fields: Any) -> Benchmark:
    """Until its claims are released, only its staff can see it."""
    by.require_site_maintainer()
    slug = slug or slugify(name)[:80].strip("-")
    if not slug:
        raise InputError("Enter a URL name in Latin letters, digits and hyphens.", place="slug")
    if fields.get("kind") == Benchmark.Kind.TASKS:
        fields["run_count"] = 1  # it grows with the results
    try:
        with transaction.atomic():
            if Benchmark.objects.named(slug).exists():
                raise _taken(slug)
            benchmark = Benchmark.objects.create(name=name, slug=slug, **fields)
            if benchmark.first_judge:
                switch_judge.adopt(benchmark, benchmark.first_judge, by)
            audit.record("benchmark.created", benchmark, benchmark=benchmark, actor=by.user)
    except IntegrityError:
        raise _taken(slug) from None
    return benchmark


def _taken(slug: str) -> InputError:
    return InputError(f"/b/{slug}/ is taken. Choose another URL name.", place="slug")


def reveals_more(before: str, after: str) -> bool:
    """Whether the change shows people more. From private to sealed makes the board public."""
    return _OPENNESS.index(after) > _OPENNESS.index(before)


@transaction.atomic
def configure(
    benchmark: Benchmark, by: Viewer, values: Mapping[str, Any], reason: str = ""
) -> list[str]:
    """Set all the given fields, or none if one is invalid. Return the names that changed.

    `reason` is shown with the results that a new pass mark or maximum changes.
    """
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db()
    changed = {name: value for name, value in values.items() if getattr(benchmark, name) != value}
    changed |= preset.undone_by(benchmark, changed)
    if problems := [*_problems(benchmark, changed), *_keep_under_ceiling(benchmark, by, changed)]:
        raise InputError(problems)
    if not changed:
        return []
    if changed.get("first_judge"):
        switch_judge.adopt(benchmark, changed["first_judge"], by)
    if "slug" in changed:
        FormerSlug.objects.update_or_create(slug=benchmark.slug, defaults={"benchmark": benchmark})
    if "pass_mark" in changed:
        changed["has_pass_mark"] = bool(changed["pass_mark"])
    was_sealed, old_maximum = benchmark.is_sealed, benchmark.max_score
    for name, value in changed.items():
        setattr(benchmark, name, value)
    benchmark.save(update_fields=changed)
    benchmarks.touch(benchmark)
    logged = {name: "changed" if name in _UNLOGGED else str(changed[name]) for name in changed}
    audit.record("benchmark.configured", benchmark, benchmark=benchmark, actor=by.user, **logged)

    if "canary" in changed:
        canary.changed(benchmark)
    if was_sealed and has_preview(benchmark) and (claim_set := claimsets.current(benchmark)):
        switch_judge.judge_all(ensure_board(claim_set, offline_judge()), approved=True)
    if changed.keys() & regrading.SETTINGS:
        regrading.regrade(benchmark, old_maximum, reason, by.user)
    elif changed.keys() & measuring.SETTINGS:
        measuring.measure_again(benchmark)
    advance(benchmark)
    if "first_judge" in changed and (draft := claimsets.open_draft(benchmark)):
        selfcheck.start_if_free(draft)
    return list(changed)


def _keep_under_ceiling(benchmark: Benchmark, by: Viewer, changed: dict[str, Any]) -> list[Problem]:
    """When a site maintainer raises a monthly cap, its ceiling is added to `changed`."""
    problems = []
    for unit in ("usd", "tokens"):
        cap, ceiling = f"month_cap_{unit}", f"ceiling_{unit}"
        if ceiling in changed:
            by.require_site_maintainer()
        if changed.get(cap, 0) > (most := changed.get(ceiling, getattr(benchmark, ceiling))):
            if by.maintains_site:
                changed[ceiling] = changed[cap]
            else:
                cause = f"This benchmark's ceiling is {most:,}. Ask a site maintainer to raise it."
                problems.append(Problem(cause, place=cap))
    return problems


def _problems(benchmark: Benchmark, changed: Mapping[str, Any]) -> Iterator[Problem]:
    def value(name: str) -> Any:
        return changed.get(name, getattr(benchmark, name))

    if "slug" in changed and Benchmark.objects.named(changed["slug"]).exclude(pk=benchmark.pk):
        yield from _taken(changed["slug"]).problems
    if "first_judge" in changed and claimsets.current(benchmark):
        yield Problem("The claims are released, so change the judge under Judges and boards.")
    if "run_count" in changed and benchmark.entries.filter(state__in=Entry.LIVE).exists():
        cause = "The number of runs is fixed while there are entries, to keep scores comparable."
        yield Problem(cause, place="run_count")
    if value("opens_at") and value("closes_at") and value("closes_at") <= value("opens_at"):
        yield Problem("Submissions must close after they open.", place="closes_at")

    yield from preset.problems(benchmark, changed)
    if changed.get("canary"):
        yield from _canary_problems(benchmark, changed["canary"])
    for name in _PUBLIC_TEXTS:
        if {name, "canary"} & changed.keys() and holds_canary(value(name), value("canary")):
            cause = f"The canary appears in the {name}, which teams can read. Remove it from there."
            yield Problem(cause, place=name if name in changed else "canary")


def _canary_problems(benchmark: Benchmark, secret: str) -> list[Problem]:
    try:
        check_canary(secret)
    except InputError as error:
        return error.problems
    places = set()
    for version in benchmark.claim_sets.filter(discarded_at=None):
        places |= {f"claim {c.spec.code}" for c in version.tagged if holds_canary(c, secret)}
        if holds_canary(version.erratum, secret):
            places.add(f"the erratum of {version}")
    cause = f"The canary appears in {', '.join(sorted(places))}. Choose another canary."
    return [Problem(cause, place="canary")] if places else []
