"""A small site with something of everything, all invented, and what can be seen of it."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.test import Client, override_settings

from judging import claimsets, rulings, storage
from judging.core.verdicts import Outcome
from judging.models import Verdict
from leaderboard import entries
from leaderboard.access import Viewer
from leaderboard.boards import released_boards
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.ledger import record
from leaderboard.models import Attachment
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims
from portal.accounts import tokens
from portal.ops import drift
from portal.ops.backups.writing import LEFT_OUT
from tests.support import factories
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider import LoopbackProvider, literal

# Ends in a carriage return and is not UTF-8, so that only the very bytes match its hash.
PROMPT = "Décrivez l’atelier.\r\n".encode("utf-16")


def fill():
    """Make the site. Gives some people's API tokens, its entries, and the paths worth reading."""
    benchmark = factories.make_benchmark(description="Pottery, “fired” at 1 280 °C. 陶器")
    keeper = factories.make_user("keeper@example.org", role="maintainer")
    factories.make_user("reader@example.org", role="reviewer", benchmark=benchmark)
    team, potter = factories.make_team("Slipware")
    factories.make_user("glazer@example.org", team=team)
    by = Viewer(keeper)
    factories.make_recorded(benchmark, ["ccpmmx", "cccmmm", "cmcmpm"], system_name="Elsewhere")
    factories.make_benchmark("sealed-kiln", visibility="sealed")

    with LoopbackProvider(_one_dissent) as provider:
        judge = make_llm_judge(provider, official_for=benchmark, passes=3)
        made = {state: _judged(benchmark, team, state, by) for state in _STATES}
        with storage.atomic_with_files():
            entries.add_attachment(made["published"], Attachment.Kind.PROMPT, "prompt.md", PROMPT)
        missed = Verdict.objects.filter(book=made["published"].books[0], judge=judge)
        rulings.append_ruling(
            missed.get(claim__code="K-6"),
            Outcome.CORRECT,
            "Stated in other words.",
            reviewer=keeper,
            rulings_seen=0,
        )
        publishing.publish(made["published"], by)
        publishing.publish(made["second"], by)
        publishing.reject(made["rejected"], by, "Not this benchmark's brief.")
        publishing.withdraw(made["withdrawn"], Viewer(potter))
        _correct_a_claim(benchmark, by)
    made["waiting"] = factories.make_entry(benchmark, team=team)
    factories.drain()

    board = "benchmarks/pottery/leaderboard/"
    api = [board, f"{board}?judge=offline", f"{board}?judge=recorded", f"{board}?version=1"]
    api += [f"benchmarks/pottery/entries/{made['published'].slug}/"]
    api += [f"submissions/{entry.pk}/" for entry in made.values()]
    return {
        "tokens": {user.email: tokens.issue_token(user, "sample") for user in (keeper, potter)},
        "entries": {name: {"id": str(e.pk), "slug": e.slug} for name, e in made.items()},
        "api": [f"/api/v1/{path}" for path in api],
        "pages": [
            *("/", "/b/pottery/", "/b/pottery/claims/", "/b/pottery/about/"),
            f"/b/pottery/entries/{made['published'].slug}/",
            f"/b/pottery/books/{made['published'].books[0].label}/",
        ],
    }


_STATES = ("published", "second", "rejected", "withdrawn", "judged")


def _one_dissent(cell):
    return "partial" if cell.answered == 1 and cell.code == "K-1" else literal(cell)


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


def observe(sample):
    """What the site holds, and what it tells the people and paths in `fill`'s answer."""
    models = apps.get_models(include_auto_created=True)
    tables = {model._meta.db_table: model for model in models}
    rows = {name: model.objects.count() for name, model in tables.items() if name not in LEFT_OUT}
    plain_static = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
    with override_settings(
        ALLOWED_HOSTS=["testserver"],
        STORAGES=settings.STORAGES | {"staticfiles": plain_static},
        STATIC_ROOT=None,
    ):
        api = dict(_read_api(sample))
        for path in sample["pages"]:
            assert Client().get(path).status_code == 200, path
    return {"rows": rows, "api": api, "drift": list(drift.differences(Counter()))}


def start_ledgers():
    """What is wrong once the ledgers have started: in `check_data`, and in each board's export."""
    record.start_missing()
    counts = Counter()
    found = list(drift.differences(counts))
    assert counts["ledger lines"]
    for benchmark in record.released_benchmarks():
        for board in released_boards(benchmark):
            with TemporaryDirectory() as folder:
                save(Export(board, Viewer(is_operator=True)).files(), Path(folder))
                findings = verify(Path(folder))
            found += map(str, findings.faults + findings.differences)
    return found


def _read_api(sample):
    for email, token in sample["tokens"].items():
        for path in sample["api"]:
            response = Client().get(path, headers={"Authorization": f"Bearer {token}"})
            assert response.status_code == 200, (path, response.content)
            yield f"{email} {path}", response.json()
