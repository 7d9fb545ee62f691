"""A small site with something of everything, all invented."""

from pathlib import Path

from judging import benchmarks, claimsets, rulings, storage
from judging.core.verdicts import Outcome
from judging.models import Verdict
from leaderboard import entries
from leaderboard.access import Viewer
from leaderboard.boards import board_or_404, released_boards
from leaderboard.models import Attachment
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims
from portal.accounts import tokens
from portal.hosting.benchmark_settings import configure
from portal.submissions.correct import correct
from tests.support import factories, sample_reading
from tests.support import sample_features as features
from tests.support.experiments import plant_experiment
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider import Cell, LoopbackProvider, knowing
from tests.support.statements import WRONG_PRICE

# Ends in a carriage return and is not UTF-8, so that only the very bytes match its hash.
PROMPT = "Décrivez l’atelier.\r\n".encode("utf-16")
POTTER = "potter@example.org"
# The boards that are exported, and the entry whose receipt is kept with each.
EXPORTED = {
    ("pottery", "model"): "registered",
    ("pottery", "marker"): "registered",
    ("kilns", "grader"): "continued",
    ("chores", ""): "results",
    ("sealed-kiln", ""): "sealed",
}


def fill():
    """Make the site. Gives some people's API tokens, its entries, and the paths worth reading."""
    benchmark = factories.make_benchmark(
        "ceramics",
        name="Pottery",
        description="Pottery, “fired” at 1 280 °C. 陶器",
        quota_submissions=20,
    )
    keeper = factories.make_user("keeper@example.org", role="maintainer")
    reader = factories.make_user("reader@example.org", role="reviewer", benchmark=benchmark)
    potter = factories.make_user(POTTER, team="Slipware")
    team = potter.memberships.get().team
    by = Viewer(keeper)
    configure(benchmark, by, {"slug": "pottery"})
    features.accounts(benchmark, team, potter, by)
    factories.make_recorded(benchmark, ["ccpmmx", "cccmmm", "cmcmpm"], system_name="Elsewhere")

    with LoopbackProvider(_vote) as provider:
        judge = make_llm_judge(provider, official_for=benchmark, passes=3, stop_when_decided=True)
        made = _submissions(benchmark, team, potter, by)
        _correct_a_claim(benchmark, by)
        features.replaced_record(made["published"])
        features.precision(made["registered"], judge, potter, by)
        features.ratings(made["registered"], reader, by)
        features.judge_study(made["published"], make_llm_judge(provider, "rival", passes=1), by)
        made["continued"] = features.continued_board(provider, team, by)
        features.protocol_judge(benchmark, provider, by)
        features.checked_draft(benchmark, by)
    made["results"] = features.task_board(potter, by)
    made["sealed"] = _sealed(team, by)
    made["waiting"] = factories.make_entry(benchmark, team=team)
    factories.drain()
    experiment = plant_experiment(benchmark, potter)
    return {
        "tokens": {user.email: tokens.issue_token(user, "sample") for user in (keeper, potter)},
        "entries": {name: {"id": str(e.pk), "slug": e.slug} for name, e in made.items()},
        "api": [f"/api/v1/{path}" for path in _api_paths(made)],
        "own_api": {POTTER: [f"/api/v1/experiments/{experiment.pk}/"]},
        "pages": list(_pages(made)),
    }


def hand_out(sample, prefix):
    """Write each export as PREFIX-SLUG-JUDGE.zip, and its receipt as the same with .json."""
    for (slug, judge), name in EXPORTED.items():
        benchmark = benchmarks.find(slug)
        path = Path("-".join(filter(None, [prefix, slug, judge])) + ".zip")
        sample_reading.export(benchmark, board_or_404(released_boards(benchmark), judge, ""), path)
        route = f"/api/v1/submissions/{sample['entries'][name]['id']}/receipt/"
        with sample_reading.serving():
            receipt = sample_reading.get(route, sample["tokens"][POTTER])
        path.with_suffix(".json").write_bytes(receipt.content)


def _api_paths(made):
    """No answer may depend on the day that it is read, as an open registration's does."""
    board = "benchmarks/pottery/leaderboard/"
    yield from (board, f"{board}?version=1", "benchmarks/pottery/compare/judges/")
    yield from (f"{board}?judge={name}" for name in ("offline", "recorded", "marker"))
    yield from (f"benchmarks/{slug}/leaderboard/" for slug in ("kilns", "chores", "sealed-kiln"))
    for entry in made.values():
        yield f"submissions/{entry.pk}/"
        if entry.is_published:
            yield f"benchmarks/{entry.benchmark.slug}/entries/{entry.slug}/"


def _pages(made):
    yield "/"
    for slug in ("pottery", "kilns", "chores", "sealed-kiln"):
        yield from (f"/b/{slug}/{page}" for page in ("", "about/", "ledger/"))
    yield "/b/pottery/claims/"
    yield f"/b/pottery/books/{made['registered'].books[0].label}/"
    for entry in made.values():
        if entry.is_published:
            yield f"/b/{entry.benchmark.slug}/entries/{entry.slug}/"


def _vote(asked):
    is_dissent = isinstance(asked, Cell) and asked.answered == 1 and asked.code == "K-1"
    return "partial" if is_dissent else knowing([WRONG_PRICE])(asked)


def _submissions(benchmark, team, potter, by):
    states = ("published", "rejected", "withdrawn")
    made = {state: _judged(benchmark, team, state, by) for state in states}
    made["registered"] = features.registered_upload(benchmark, potter, by)
    made["taken down"] = features.taken_down(benchmark, team, by)
    with storage.atomic_with_files():
        entries.add_attachment(made["published"], Attachment.Kind.PROMPT, "prompt.md", PROMPT)
    missed = Verdict.objects.filter(book=made["published"].books[0], judge__name="model")
    rulings.append_ruling(
        missed.get(claim__code="K-6"),
        Outcome.CORRECT,
        "Stated in other words.",
        reviewer=by.user,
        rulings_seen=0,
    )
    features.appeal_and_ruling(made["registered"], potter, by)
    publishing.publish(made["published"], by)
    publishing.publish(made["registered"], by)
    correct(made["published"], by, {"model": "glaze-2"}, "The team named the wrong model.")
    publishing.reject(made["rejected"], by, "Not this benchmark's brief.")
    publishing.withdraw(made["withdrawn"], Viewer(potter))
    return made


def _sealed(team, by):
    benchmark = factories.make_benchmark("sealed-kiln", visibility="sealed", run_count=1)
    entry = factories.make_entry(benchmark, team=team, system_name="Wheel sealed")
    factories.drain()
    features.attach_record(entry, "cccpmm")
    publishing.publish(entry, by)
    return entry


def _judged(benchmark, team, name, by):
    texts = [book_quoting(*codes) for codes in (("K-1", "K-2"), ("K-1", "K-3"), ("K-1",))]
    entry = factories.make_entry(
        benchmark, texts, team=team, system_name=f"Wheel {name}", model_cost=(1.25, 0.1, 3.0)
    )
    publishing.approve(entry, by)
    factories.drain()
    return entry


def _correct_a_claim(benchmark, by):
    facts = factories.FACTS | {"K-3": "Saturday courier pickups are booked under Monday's date."}
    draft = claimsets.draft(benchmark, factories.make_claims(facts), strata=["area"])
    release_claims.judge_changes(draft, by)
    factories.drain()
    release_claims.release(draft, by, "K-3 named the wrong day.")
    factories.drain()
