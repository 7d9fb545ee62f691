"""A maintainer's changes to the claims. Each one updates the draft, or starts a draft."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from django.db import transaction

from judging import audit, benchmarks, claimsets, sources
from judging.core.citations.estate import Estate
from judging.core.claim_diff import changes
from judging.core.claims import TaggedClaim
from judging.core.digests import digest_json
from judging.core.errors import Conflict, InputError, Problem
from judging.core.formats.claimsheets.ids import Known
from judging.core.formats.claimtags import default_strata, map_entry, spelled_alike, tags_of
from judging.core.redacting import holds_canary
from judging.models import Benchmark, ClaimSet
from leaderboard.access import Viewer
from leaderboard.core.export_format.settings import SETTINGS, Settings
from leaderboard.workflow import release_claims
from portal.hosting import benchmark_settings, selfcheck
from portal.hosting.claim_uploads import ClaimUpload

Claims = dict[str, TaggedClaim]


def working_set(benchmark: Benchmark) -> ClaimSet | None:
    """The version that the next change builds on."""
    return claimsets.open_draft(benchmark) or claimsets.current(benchmark)


def claims_of(claim_set: ClaimSet | None) -> Claims:
    return {claim.spec.code: claim for claim in claim_set.tagged} if claim_set else {}


def known_claims(benchmark: Benchmark) -> Known:
    released = benchmark.claims.filter(listings__claim_set__released_at__isnull=False)
    texts = released.order_by("listings__claim_set__version").values_list("code", "text")
    return Known(list(claims_of(working_set(benchmark)).values()), dict(texts))


def fingerprint(claim: TaggedClaim | None) -> str:
    """A digest, used to check that a claim has not changed since a form showed it."""
    return digest_json(asdict(claim)) if claim else ""


@transaction.atomic
def take_upload(
    benchmark: Benchmark, by: Viewer, upload: ClaimUpload, *, retire_others: bool
) -> list[str]:
    """Put the uploaded claims in the draft. Return notes on what was ignored or changed."""
    _begin(benchmark, by)
    is_filled = sources.fill(benchmark, upload.found.claims)
    base = working_set(benchmark)
    before = claims_of(base)
    claims = {} if retire_others else dict(before)
    for claim in upload.found.claims:
        has_all_tags = upload.has_category_map or upload.is_sheet
        earlier = None if has_all_tags else before.get(claim.spec.code)
        claims[claim.spec.code] = _with_mapped_tags(claim, earlier) if earlier else claim
    notes = [f"Ignored (not claim files): {', '.join(upload.ignored)}."] if upload.ignored else []
    if is_filled:
        notes.append("The claims are now also stored as their files have them, for protocol files.")
    offered = upload.found.strata if upload.is_sheet else None
    _redraft(benchmark, by, claims, upload.estate or (base.estate if base else None), offered)
    if upload.settings and claimsets.current(benchmark):
        notes.append(f"{SETTINGS} was ignored: after the first release, use the settings page.")
    elif upload.settings:
        notes += _take_settings(benchmark, by, upload.settings)
    return notes


@transaction.atomic
def save_claim(benchmark: Benchmark, by: Viewer, claim: TaggedClaim, *, seen: str) -> None:
    """Add or fix one claim. `seen` is the fingerprint of the claim it replaces, or ""."""
    base = _begin(benchmark, by)
    claims, code = claims_of(base), claim.spec.code
    if not seen and code in claims:
        raise InputError("Another claim has this id. Choose a different id.", place="code")
    if fingerprint(claims.get(code)) != seen:
        raise Conflict(f"Someone changed {code} while you were editing. Open the claim again.")
    _redraft(benchmark, by, claims | {code: claim}, base.estate if base else None)


@transaction.atomic
def retire_claim(benchmark: Benchmark, by: Viewer, code: str) -> None:
    base = _begin(benchmark, by)
    claims = claims_of(base)
    if base is None or claims.pop(code, None) is None:
        raise Conflict(f"There is no claim {code} to retire.")
    _redraft(benchmark, by, claims, base.estate)


@transaction.atomic
def restore_claim(benchmark: Benchmark, by: Viewer, code: str) -> None:
    """Undo the draft's change to one claim."""
    base = _begin(benchmark, by)
    claims, released = claims_of(base), claims_of(claimsets.require_current(benchmark))
    claims.pop(code, None)
    if code in released:
        claims[code] = released[code]
    _redraft(benchmark, by, claims, base.estate if base else None)


@transaction.atomic
def set_estate(benchmark: Benchmark, by: Viewer, estate: Estate | None) -> None:
    """The digest covers the estate index, so changing the index also needs a new version."""
    base = _begin(benchmark, by)
    if base is None:
        raise Conflict("Add the claims first.")
    _redraft(benchmark, by, claims_of(base), estate)


@transaction.atomic
def choose_strata(benchmark: Benchmark, by: Viewer, strata: Sequence[str]) -> None:
    """Strata only group results, so they change at once, whatever becomes of a draft."""
    base = _begin(benchmark, by)
    if base is None:
        raise Conflict("Add the claims first.")
    tags = _tags(claims_of(base))
    if unknown := [tag for tag in strata if tag not in tags]:
        known = ", ".join(sorted(tags)) or "none"
        causes = (f"No claim has the tag {tag!r}. The tags are: {known}." for tag in unknown)
        raise InputError(Problem(cause, place="strata") for cause in causes)
    base.strata = list(dict.fromkeys(strata))
    base.save(update_fields=["strata"])
    if (released := claimsets.current(benchmark)) and released != base:
        own = _tags(claims_of(released))
        not_offered = [tag for tag in released.strata if tag not in tags]
        released.strata = [tag for tag in base.strata if tag in own] + not_offered
        released.save(update_fields=["strata"])
    benchmarks.touch(benchmark)
    _record("claimset.strata_chosen", base, by, strata=", ".join(base.strata))


@transaction.atomic
def discard(benchmark: Benchmark, by: Viewer) -> None:
    _begin(benchmark, by)
    if draft := claimsets.open_draft(benchmark):
        _record("claimset.discarded", draft, by)
        release_claims.discard(benchmark)


@transaction.atomic
def release(
    draft: ClaimSet,
    by: Viewer,
    erratum: str = "",
    *,
    unchecked: bool = False,
    carry_over: bool = False,
) -> None:
    """Release the draft. `unchecked` allows a self-check that has not passed, and is logged."""
    _begin(draft.benchmark, by)
    if holds_canary(erratum, draft.benchmark.canary):
        raise InputError("The secret canary appears in this text. Remove it.", place="erratum")
    if not selfcheck.report(draft).has_passed:
        if not unchecked:
            cause = "The self-check has not passed. Tick the override box to release anyway."
            raise InputError(cause, place="unchecked")
        _record("claimset.check_waived", draft, by)
    release_claims.release(draft, by, erratum, carry_over=carry_over)


def _begin(benchmark: Benchmark, by: Viewer) -> ClaimSet | None:
    by.require_maintainer(benchmark)
    if benchmark.kind != Benchmark.Kind.BOOKS:
        raise Conflict("This benchmark's tasks come from its imported results.")
    benchmarks.lock(benchmark)
    return working_set(benchmark)


def _redraft(
    benchmark: Benchmark,
    by: Viewer,
    claims: Claims,
    estate: Estate | None,
    offered: list[str] | None = None,
) -> None:
    base, latest = working_set(benchmark), claimsets.current(benchmark)
    before = claims_of(base)
    # Spell the tags as if all the claims had come in one upload.
    alike = zip(claims.values(), spelled_alike([c.tags for c in claims.values()]), strict=True)
    claims = {claim.spec.code: replace(claim, tags=tags) for claim, tags in alike}
    if holding := [code for code in claims if holds_canary(claims[code], benchmark.canary)]:
        cause = "The canary appears in this claim, which pages may show. Move it to a # comment."
        raise InputError(Problem(cause, place=f"claim {code}") for code in holding)
    is_same = before == claims and not changes(before.values(), claims.values())
    if base and is_same and base.estate == estate:
        return
    if latest and latest.estate == estate and not changes(latest.tagged, claims.values()):
        discard(benchmark, by)
        return
    # Keep the chosen strata, and add each new tag that is a stratum by default.
    known, present = _tags(before), _tags(claims)
    strata = [tag for tag in (base.strata if base else []) if tag in present]
    offered = default_strata(list(claims.values())) if offered is None else offered
    strata += [tag for tag in offered if tag not in known]
    release_claims.discard(benchmark)
    draft = claimsets.draft(benchmark, list(claims.values()), strata=strata, estate=estate)
    _record("claimset.drafted", draft, by, claims=len(claims))
    selfcheck.start_if_free(draft)


def _with_mapped_tags(claim: TaggedClaim, earlier: TaggedClaim) -> TaggedClaim:
    """A file sent without the category map keeps the tags that the map gave its claims."""
    mapped = map_entry(earlier.tags, earlier.extras)
    said, says = tags_of(earlier.extras, {}), tags_of(claim.extras, {})
    kept = {name: group for name, group in mapped.items() if said.get(name) == says.get(name)}
    return replace(claim, tags=tags_of(claim.extras, kept))


def _take_settings(benchmark: Benchmark, by: Viewer, settings: Settings) -> list[str]:
    values = settings.model_dump(exclude_none=True, exclude={"name", "kind", "strata"})
    if "runs" in values:
        values["run_count"] = values.pop("runs")
    notes = []
    current = benchmark.visibility
    if benchmark_settings.reveals_more(current, settings.visibility or current):
        del values["visibility"]
        notes.append(f"{SETTINGS} cannot widen visibility. The benchmark stays {current}.")
    try:
        changed = benchmark_settings.configure(benchmark, by, values)
        if settings.strata is not None:
            choose_strata(benchmark, by, settings.strata)
    except InputError as error:
        raise InputError(replace(problem, file=SETTINGS) for problem in error.problems) from None
    if changed:
        names = ", ".join(name.replace("_", " ") for name in changed)
        notes.append(f"Settings changed by {SETTINGS}: {names}.")
    return notes


def _tags(claims: Claims) -> set[str]:
    return {tag for claim in claims.values() for tag in claim.tags}


def _record(action: str, claim_set: ClaimSet, by: Viewer, **detail: object) -> None:
    benchmark = claim_set.benchmark
    detail["version"] = claim_set.version
    audit.record(action, claim_set, benchmark=benchmark, actor=by.user, reason="", **detail)
